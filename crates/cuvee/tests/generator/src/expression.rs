//! Expressions. None of them can overflow or divide by zero, and some have effects.

use crate::{INTEGERS, Label, Writer};

impl Writer {
    fn literal(&mut self, ty: &str) -> String {
        format!("{}{ty}", self.pick(&[0, 1, 2, 3, 5, 7, 31, 100, 127]))
    }

    fn leaf(&mut self, ty: &'static str) -> String {
        let visible = self.visible();
        match self.rng.u8(..8) {
            0 => self.literal(ty),
            1 => format!("({} as {ty})", self.pick(&["pair.0", "pair.1", "row[1]", "trail"])),
            2..6 if !visible.is_empty() => match self.pick(&visible) {
                same if same.ty == ty => same.name.into(),
                other => format!("({} as {ty})", other.name),
            },
            _ => format!("({} as {ty})", self.pick(&["a", "b"])),
        }
    }

    /// An expression of an integer type, nested at most `depth` deep.
    pub fn integer(&mut self, ty: &'static str, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let x = self.integer(ty, depth);
        match self.rng.u8(..14) {
            0..3 => {
                let methods =
                    ["wrapping_add", "wrapping_sub", "wrapping_mul", "min", "saturating_add"];
                format!("{x}.{}({})", self.pick(&methods), self.integer(ty, depth))
            }
            3 => format!("({x} {} {})", self.pick(&["^", "&", "|"]), self.integer(ty, depth)),
            4 => format!("({x} {} ({} & 15 | 1))", self.pick(&["/", "%"]), self.leaf(ty)),
            5 => format!("({x} {} ({} & 7))", self.pick(&["<<", ">>"]), self.leaf("u8")),
            6 => format!("(row[({x} & 3) as usize] as {ty})"),
            7 | 8 => {
                let (condition, other) = (self.condition(depth), self.value_block(ty, depth));
                format!("(if {condition} {other} else {{ {x} }})")
            }
            9 => format!("({})", self.matching(depth, &mut |this| this.value_block(ty, depth))),
            10 => {
                let label = self.open(false, Some(ty));
                let block = self.value_block(ty, depth);
                self.labels.pop();
                format!("({label}: {block})")
            }
            11 => format!("({} as {ty})", self.condition(depth)),
            _ => x,
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let ty = self.pick(&INTEGERS);
        match (self.rng.u8(..12), depth.checked_sub(1)) {
            (0..4, Some(depth)) => {
                let operator = self.pick(&["&&", "&&", "||"]);
                format!("({} {operator} {})", self.condition(depth), self.condition(depth))
            }
            (4, Some(depth)) => format!("(!{})", self.condition(depth)),
            (5, Some(depth)) => {
                format!("({{ trail = trail.wrapping_mul(3) ^ 1; {} }})", self.condition(depth))
            }
            (6..9, _) => format!("({} & {} == 0)", self.leaf(ty), self.pick(&[1, 2, 3, 4])),
            _ => {
                let (x, y) = (self.integer(ty, depth.min(1)), self.leaf(ty));
                format!("({x} {} {y})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
            }
        }
    }

    fn value_block(&mut self, ty: &'static str, depth: u32) -> String {
        self.block(depth, &mut |this| this.integer(ty, depth))
    }

    /// A `match` on a small number, with literals, ranges, a guard and a binding.
    pub fn matching(&mut self, depth: u32, arm: &mut dyn FnMut(&mut Self) -> String) -> String {
        let mut text = format!("match {} & 7 {{\n", self.integer("u32", depth.min(1)));
        for pattern in ["0", "1 | 5", "n @ 2..=4", "6.."] {
            if self.rng.bool() {
                let guard = self.rng.bool().then(|| format!("if {}", self.condition(depth.min(1))));
                let note = if pattern.contains('@') { "trail ^= n as u64;" } else { "" };
                text += &format!(
                    "{pattern} {} => {{ {note} {} }}\n",
                    guard.unwrap_or_default(),
                    arm(self)
                );
            }
        }
        text + &format!("7 | _ => {}\n}}", arm(self))
    }

    /// Begins a loop or a block that jumps can leave, and gives its label.
    pub fn open(&mut self, is_loop: bool, gives: Option<&'static str>) -> String {
        let number = self.labels.len();
        self.labels.push(Label { number, is_loop, gives });
        format!("'l{number}")
    }
}
