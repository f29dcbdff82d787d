//! A kernel in a form close to Rust, for the message of a failure.

use std::fmt::{Display, Formatter, Result};

use crate::program::{Expr, Items, Part, Place, Program, Statement};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let [shared, scratch, quads] = &self.shared_lengths;
        writeln!(f, "// threads {:?}; shared lengths {shared}, {scratch}, {quads}", self.threads)?;
        write_body(f, &self.body, 0)
    }
}

fn write_body(f: &mut Formatter<'_>, body: &[Statement], indent: usize) -> Result {
    for statement in body {
        let (head, bodies) = match statement {
            Statement::Assign(number, value) => (format!("v{number} = {value};"), vec![]),
            Statement::Store(place, value) => (format!("{place} = {value};"), vec![]),
            Statement::Update(update, at, value) => (format!("{at}.{update:?}({value});"), vec![]),
            Statement::SetRegister(at, value) => (format!("registers[{at}] = {value};"), vec![]),
            Statement::Observe(value) => (format!("observe({value});"), vec![]),
            Statement::Assert(condition) => (format!("assert!({condition});"), vec![]),
            Statement::If(condition, then, otherwise) => {
                let bodies = if otherwise.is_empty() { vec![then] } else { vec![then, otherwise] };
                (format!("if {condition}"), bodies)
            }
            Statement::For(numbers, items, body) => {
                (format!("for v{numbers:?} in {items}"), vec![body])
            }
            Statement::While(condition, body) => (format!("while {condition}"), vec![body]),
            _ if *statement == Statement::RETURN => ("return;".into(), vec![]),
            _ => (format!("{statement:?};"), vec![]),
        };
        write!(f, "{:indent$}{head}", "")?;
        for (body, opening) in bodies.into_iter().zip([" {", " else {"]) {
            writeln!(f, "{opening}")?;
            write_body(f, body, indent + 4)?;
            write!(f, "{:indent$}}}", "")?;
        }
        writeln!(f)?;
    }
    Ok(())
}

impl Display for Items {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self::Range { start, end, step, is_inclusive, order } = self else {
            return write!(f, "{self:?}");
        };
        write!(f, "{order:?}({start}..{}{end} by {step})", if *is_inclusive { "=" } else { "" })
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{:?}", self.array)?;
        self.parts.iter().try_for_each(|part| match part {
            Part::Row(row) => write!(f, "[{row}]"),
            Part::Column(column) => write!(f, ".column({column})"),
            Part::Slice(start, end) => write!(f, ".slice({start}, {end})"),
            Part::Tile(top, left) => write!(f, ".tile({top}, {left})"),
            Part::Masked => write!(f, ".masked()"),
        })?;
        match self.width {
            1 => write!(f, "[{}]", self.index),
            width => write!(f, "[{}..][..{width}]", self.index),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Constant(ty, bits) => write!(f, "{}_{ty}", ty.number(*bits)),
            Self::Variable(_, number) => write!(f, "v{number}"),
            Self::Argument(argument) => write!(f, "{argument:?}"),
            Self::Position(position) => write!(f, "{position:?}"),
            Self::Len(array, axis) => write!(f, "{array:?}.shape()[{axis}]"),
            Self::Cast(ty, a) => write!(f, "({a} as {ty})"),
            Self::Unary(unary, a) => write!(f, "{unary:?}({a})"),
            Self::Binary(binary, it) => write!(f, "({} {binary:?} {})", it[0], it[1]),
            Self::Compare(comparison, it) => write!(f, "({} {comparison:?} {})", it[0], it[1]),
            Self::Select(it) => write!(f, "{}.select({}, {})", it[0], it[1], it[2]),
            Self::Choose(it) => write!(f, "if {} {{ {} }} else {{ {} }}", it[0], it[1], it[2]),
            Self::Load(place) => write!(f, "{place}"),
            Self::Atomic(update, place, value) => write!(f, "{place}.{update:?}({value})"),
            Self::Register(index) => write!(f, "registers[{index}]"),
            Self::Collective(team, collective, a) => write!(f, "{team:?}.{collective:?}({a})"),
            Self::Shuffle(mode, it) => write!(f, "Shuffle{mode:?}({}, {})", it[0], it[1]),
        }
    }
}
