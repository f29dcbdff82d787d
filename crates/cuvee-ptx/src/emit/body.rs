//! The statements of a kernel. Needless branches go as each label is placed.

use std::collections::HashSet;
use std::fmt::Write;

use cuvee_ir::{Id, Line};

use super::operand::Operand;

#[derive(Default)]
pub(super) struct Body {
    statements: Vec<(Statement, Option<Line>)>,
    /// The Rust source of the statements that come next.
    pub line: Option<Line>,
}

enum Statement {
    Text(String),
    Label(Id),
    Branch(Option<Guard>, Id),
}

/// The threads that take a branch: those where `condition` is `holds`.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub condition: Operand,
    pub holds: bool,
}

impl Body {
    pub fn push(&mut self, text: String) {
        self.statements.push((Statement::Text(text), self.line));
    }

    pub fn branch(&mut self, guard: Option<Guard>, label: Id) {
        self.statements.push((Statement::Branch(guard, label), self.line));
    }

    /// Starts a loop, which has been unrolled as far as it should be.
    pub fn loop_label(&mut self, label: Id) {
        self.statements.push((Statement::Label(label), None));
        self.statements.push((Statement::Text(".pragma \"nounroll\";".into()), None));
    }

    /// Places a label that only earlier branches go to.
    pub fn label(&mut self, label: Id) {
        loop {
            let end = self.end_of_code();
            match &mut self.statements[..end] {
                [.., (Statement::Branch(_, to), _)] if *to == label => {}
                // A branch over a branch becomes one, on the opposite condition.
                [
                    ..,
                    (Statement::Branch(Some(guard), to), _),
                    (Statement::Branch(None, far), _),
                ] if *to == label => {
                    (guard.holds, *to) = (!guard.holds, *far);
                }
                _ => break,
            }
            self.statements.remove(end - 1);
        }
        self.statements.push((Statement::Label(label), None));
    }

    /// How many statements there are before the labels that come last.
    fn end_of_code(&self) -> usize {
        let is_code = |(statement, _): &(_, _)| !matches!(statement, Statement::Label(_));
        self.statements.iter().rposition(is_code).map_or(0, |last| last + 1)
    }

    /// The text, and the source files that its `.loc`s number from one.
    pub fn finish(&self) -> (String, Vec<&'static str>) {
        let (code, last) = self.statements.split_at(self.end_of_code());
        let is_exit = |to| last.iter().any(|(it, _)| matches!(it, Statement::Label(l) if *l == to));
        let target = |(statement, _): &(_, _)| match statement {
            Statement::Branch(_, to) => Some(*to),
            _ => None,
        };
        let targets: HashSet<_> = code.iter().filter_map(target).collect();
        let (mut text, mut files, mut said) = (String::new(), Vec::new(), None);
        for (statement, line) in code {
            if let Some(line) = line
                && said.replace((line.line(), line.file())) != said
            {
                let file =
                    files.iter().position(|&file| file == line.file()).unwrap_or_else(|| {
                        files.push(line.file());
                        files.len() - 1
                    });
                let _ = writeln!(text, "\t.loc {} {} {}", file + 1, line.line(), line.column());
            }
            let _ = match statement {
                Statement::Text(statement) => writeln!(text, "\t{statement}"),
                Statement::Label(id) if targets.contains(id) => writeln!(text, "$L{}:", id.index()),
                Statement::Label(_) => Ok(()),
                Statement::Branch(guard, to) => {
                    let guard = guard.map_or_else(String::new, |Guard { condition, holds }| {
                        format!("@{}{condition} ", if holds { "" } else { "!" })
                    });
                    match is_exit(*to) {
                        true => writeln!(text, "\t{guard}ret;"),
                        false => writeln!(text, "\t{guard}bra $L{};", to.index()),
                    }
                }
            };
        }
        (text, files)
    }
}
