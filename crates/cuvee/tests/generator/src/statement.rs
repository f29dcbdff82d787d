//! Statements. Every loop ends within a few passes.

use crate::{INTEGERS, NAMES, Variable, Writer};

impl Writer {
    pub fn declaration(&mut self, is_mut: bool, depth: u32) -> String {
        let (name, ty) = (self.pick(&NAMES), self.pick(&INTEGERS));
        let value = self.integer(ty, depth);
        self.variables.push(Variable { name, ty, is_mut });
        format!("let {} {name} = {value};\n", if is_mut { "mut" } else { "" })
    }

    /// A block of a few statements, and then what `last` writes.
    pub fn block(&mut self, depth: u32, last: &mut dyn FnMut(&mut Self) -> String) -> String {
        let (scope, mut text) = (self.variables.len(), String::new());
        for _ in 0..self.rng.u32(..3).min(self.budget) {
            text += &self.statement(depth);
        }
        text += &last(self);
        self.variables.truncate(scope);
        format!("{{\n{text}\n}}")
    }

    fn arm(&mut self, depth: u32) -> String {
        self.block(depth, &mut |this| {
            if this.rng.u8(..4) == 0 { this.jump() } else { this.assignment(0) }
        })
    }

    pub fn statement(&mut self, depth: u32) -> String {
        self.budget = self.budget.saturating_sub(1);
        let Some(depth) = depth.checked_sub(1) else { return self.assignment(0) };
        let shallow = depth.min(2);
        match self.rng.u8(..14) {
            0 | 1 => {
                let is_mut = self.rng.u8(..4) > 0;
                self.declaration(is_mut, shallow)
            }
            2..5 => self.assignment(shallow),
            5 => format!("if {} {}\n", self.condition(shallow), self.arm(depth)),
            6 => format!(
                "if {} {} else {}\n",
                self.condition(shallow),
                self.arm(depth),
                self.arm(depth)
            ),
            7 => {
                let mut alternative =
                    || format!("if {} {}", self.condition(shallow), self.arm(depth));
                format!("{} else {} else {}\n", alternative(), alternative(), self.arm(depth))
            }
            8 => self.matching(depth, &mut |this| this.arm(depth)) + "\n",
            9 => format!("if {} {{ {} }}\n", self.condition(shallow), self.jump()),
            10..12 => self.for_loop(depth),
            _ => self.open_loop(depth),
        }
    }

    fn assignment(&mut self, depth: u32) -> String {
        let changing: Vec<_> = self.visible().into_iter().filter(|it| it.is_mut).collect();
        let (place, ty) = match self.rng.u8(..8) {
            0 => (format!("row[{} as usize % 4]", self.integer("u8", 0)), "u32"),
            1 => return "(row[0], row[2], pair.1) = (row[2], row[0], pair.0 as u8);\n".into(),
            2 => ("pair.0".into(), "i16"),
            3..7 if !changing.is_empty() => {
                let Variable { name, ty, .. } = self.pick(&changing);
                (name.into(), ty)
            }
            _ => return format!("trail = {};\n", self.digest()),
        };
        let value = self.integer(ty, depth + 1);
        if self.rng.u8(..6) == 0 && !place.starts_with("row") {
            let condition = self.integer("u8", 0);
            return format!(
                "{{ let (value, is_odd) = ({value}, {condition} & 1 == 1); let place = &mut {place};
                 if is_odd {{ *place ^= value; }} }}\n"
            );
        }
        format!("{place} {} {value};\n", self.pick(&["=", "=", "^=", "|="]))
    }

    fn jump(&mut self) -> String {
        if self.labels.is_empty() || self.rng.u8(..8) == 0 {
            return format!("if a % 5 == 0 {{ return {}; }}", self.digest());
        }
        let label = self.pick(&self.labels.clone());
        let is_innermost = label.number + 1 == self.labels.len() && label.is_loop;
        let name = if is_innermost { String::new() } else { format!("'l{}", label.number) };
        match label.gives {
            _ if label.is_loop && self.rng.bool() => format!("continue {name};"),
            Some(ty) => format!("break {name} {};", self.integer(ty, 0)),
            None => format!("break {name};"),
        }
    }

    fn for_loop(&mut self, depth: u32) -> String {
        let (name, ty) = (self.pick(&NAMES), self.pick(&INTEGERS));
        let (low, high) = (self.integer(ty, 0), self.integer(ty, 0));
        let (attribute, items) = match self.rng.u8(..8) {
            0 => ("", format!("[{low}, {high}]")),
            1 => ("#[unroll]", format!("(1{ty}..3)")),
            2 => ("", format!("({ty}::MAX - ({low} & 3)..={ty}::MAX)")),
            _ => ("", format!("({low} & 3{}{high} & 7)", self.pick(&["..", "..="]))),
        };
        let adaptors = ["", "", ".rev()", ".step_by(2)", ".step_by(3).rev()", ".rev().step_by(2)"];
        // Rust cannot reverse the stepped form of every range.
        let applies = |it: &&str| ty == "u8" || ty == "i16" || *it != ".step_by(3).rev()";
        let adaptor = Some(self.pick(&adaptors)).filter(applies).filter(|_| items.starts_with('('));
        let (label, scope) = (self.open(true, None), self.variables.len());
        self.variables.push(Variable { name, ty, is_mut: false });
        let body = self.block(depth, &mut |this| this.assignment(1));
        self.variables.truncate(scope);
        self.labels.pop();
        format!(
            "{attribute} {label}: for {name} in {items}{} {body}\n",
            adaptor.unwrap_or_default()
        )
    }

    /// A `while`, or a `loop` that gives a value.
    fn open_loop(&mut self, depth: u32) -> String {
        let gives = self.rng.bool().then_some("u64");
        let (fuel, condition) = (self.integer("u8", 0), self.condition(0));
        let label = self.open(true, gives);
        let body = self.block(depth, &mut |this| this.assignment(1));
        self.labels.pop();
        let run = match gives {
            Some(_) => format!(
                "trail ^= {label}: loop {{ if fuel == 0 {{ break 5; }} fuel -= 1; {body} }};"
            ),
            None => format!("{label}: while fuel > 0 && {condition} {{ fuel -= 1; {body} }}"),
        };
        format!("{{ let mut fuel = {fuel} & 3; {run} }}\n")
    }
}
