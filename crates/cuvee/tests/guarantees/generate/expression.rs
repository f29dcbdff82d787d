//! Random numbers, conditions and places.

use super::{Choices, EDGES, Generator, Level, rank};
use crate::program::{Argument, Array, Axis, Binary, Comparison, Expr, Operand, Part, Place};
use crate::program::{Position, Team, Type, Unary, WARP, size};

pub const INTEGERS: [Type; 10] = {
    use Type::*;
    [U8, I8, U16, I16, U32, U32, I32, I32, I64, U64]
};

pub const COMPARISONS: [Comparison; 8] = {
    use Comparison::*;
    [Lt, Lt, Lt, Le, Gt, Ge, Eq, Ne]
};

pub const OPERATIONS: [Binary; 18] = {
    use Binary::*;
    [
        Add,
        Add,
        Add,
        Add,
        Sub,
        Sub,
        Mul,
        Mul,
        Div,
        Rem,
        And,
        Or,
        Xor,
        Shl,
        Shr,
        Min,
        Max,
        SaturatingAdd,
    ]
};

impl Generator {
    pub(super) fn constant(&mut self) -> u64 {
        let (count, small) = (self.count(), self.random.u64(..5));
        match self.random.u8(..12) {
            0 => self.random.pick(&EDGES).wrapping_sub(self.random.pick(&[0, 0, 1, count])),
            1 => small.wrapping_neg(),
            2..5 => self.random.pick(&[count, count, count - 1, count + 1, count / 2, 2 * count]),
            5 | 6 => self.random.pick(&[7, 8, 15, 16, 31, WARP, 64]),
            _ => small,
        }
    }

    /// A level that varies no less than the control here.
    pub(super) fn level(&mut self) -> Level {
        let levels = [Level::Launch, Level::Block, Level::Warp, Level::Thread, Level::Thread];
        self.random.pick(&levels).max(self.scope.control)
    }

    pub(super) fn atom(&mut self, level: Level) -> Expr {
        let own = self.scope.variables.iter().filter(|variable| variable.1 <= level);
        let own: Vec<_> = own.map(|variable| variable.0.clone()).collect();
        let axis = self.random.pick(&[Axis::X, Axis::X, Axis::X, Axis::X, Axis::Y, Axis::Z]);
        match (self.random.u8(..16), level) {
            (0..6, _) if !own.is_empty() => self.random.pick(&own[own.len().saturating_sub(4)..]),
            (0..8, Level::Thread) => rank(),
            (8, Level::Thread) => Expr::Position(Position::Thread(axis)),
            (9, Level::Thread) => Expr::Position(Position::Rank(Team::Grid)),
            (0..7, Level::Warp) => rank() / WARP,
            (7..9, Level::Warp) => Expr::Position(Position::Rank(Team::Grid)) / WARP,
            (..11, Level::Block | Level::Warp | Level::Thread) => {
                Expr::Position(self.random.pick(&[Position::Block(axis), Position::BlockNumber]))
            }
            (11, _) => self.random.pick(&[Array::Input, Array::Input, Array::Output]).len(),
            (12, _) if self.random.one_in(3) => Expr::Position(Position::Blocks(axis)),
            (12 | 13, _) => Expr::Argument(self.random.pick(&Argument::ALL)),
            (14, _) => size(self.constant()),
            _ => Expr::Argument(self.random.pick(&[Argument::N, Argument::M])),
        }
    }

    /// An integer of any type.
    pub(super) fn number(&mut self, level: Level) -> Expr {
        let depth = self.random.pick(&[0, 1, 1, 2, 2, 3]);
        self.nested_number(level, depth)
    }

    fn nested_number(&mut self, level: Level, depth: u32) -> Expr {
        if depth == 0 {
            return self.atom(level);
        }
        let mut first = self.nested_number(level, depth - 1);
        if self.random.one_in(5) {
            first = first.cast(self.random.pick(&INTEGERS));
        }
        let second_depth = self.random.u32(..depth);
        match self.random.u8(..24) {
            0 => Expr::Unary(self.random.pick(&[Unary::Neg, Unary::Not, Unary::Abs]), first.into()),
            1 | 2 => {
                let other = self.nested_number(level, second_depth).cast(first.ty());
                let operands = [self.comparison(level, second_depth), first, other].into();
                if self.random.bool() { Expr::Select(operands) } else { Expr::Choose(operands) }
            }
            3 | 4 if level > Level::Launch => {
                let parts = if self.random.one_in(3) { Vec::new() } else { vec![Part::Masked] };
                Place { parts, ..Array::Input.at(first) }.load().cast(Type::U64)
            }
            5 if level == Level::Thread && !self.scope.owned.is_empty() => {
                first + self.random.pick(&self.scope.owned).load()
            }
            6 => first + self.comparison(level, second_depth),
            7..15 => first.binary(self.random.pick(&OPERATIONS), self.constant()),
            choice => {
                let second = self.nested_number(level, second_depth);
                let (a, b) = if choice % 3 == 0 { (second, first) } else { (first, second) };
                a.binary(self.random.pick(&OPERATIONS), b)
            }
        }
    }

    fn comparison(&mut self, level: Level, depth: u32) -> Expr {
        let (first, comparison) =
            (self.nested_number(level, depth), self.random.pick(&COMPARISONS));
        let second = match self.random.bool() {
            true => self.constant().to_expr(first.ty()),
            false => self.nested_number(level, depth.saturating_sub(1)),
        };
        first.compare(comparison, second)
    }

    pub(super) fn condition(&mut self, level: Level) -> Expr {
        let depth = self.random.u32(..3);
        let (first, second) = (self.comparison(level, depth), self.comparison(level, 0));
        match self.random.u8(..14) {
            0 => first.and_then(second),
            1 => first.or_else(second),
            2 => first.binary(self.random.pick(&[Binary::And, Binary::Or, Binary::Xor]), second),
            3 => Expr::Unary(Unary::Not, first.and_then(second).into()),
            _ => first,
        }
    }

    /// A value to store.
    pub(super) fn word(&mut self) -> Expr {
        (self.number(Level::Thread) + rank() + 1).cast(Type::U32)
    }

    /// Any elements of an array, which are often out of range.
    pub(super) fn place(&mut self, array: Array, level: Level) -> Place {
        let mut parts = Vec::new();
        if array.is_matrix() {
            match self.random.u8(..5) {
                0 => parts.push(Part::Tile(self.number(level), self.number(level))),
                1 => parts.push(Part::Masked),
                _ => {}
            }
        }
        if !array.is_list() {
            let is_column = array.is_matrix() && self.random.one_in(4);
            let mut line = self.number(level);
            if self.random.bool() {
                line = line.cast(Type::U64) % Expr::Len(array, is_column.into());
            }
            parts.push(if is_column { Part::Column(line) } else { Part::Row(line) });
        }
        if self.random.one_in(8) {
            let start = self.number(level);
            parts.push(Part::Slice(start.clone(), start + self.number(level)));
        }
        if self.random.one_in(3) {
            parts.push(Part::Masked);
        }
        let mut index = self.number(level);
        if array.is_list() && self.random.one_in(3) {
            index = index.cast(Type::U64) % array.len();
        }
        Place { array, parts, index, width: self.random.pick(&[1, 1, 1, 1, 1, 1, 2, 4]) }
    }

    /// One of the ways to say that `width` elements from `index` on lie below `len`.
    pub(super) fn in_range(&mut self, index: &Expr, width: usize, len: Expr) -> Expr {
        let (last, wide) = (width as u64 - 1, index.clone().cast(Type::U64));
        match self.random.u8(..8) {
            0 => Expr::Unary(Unary::Not, (wide + last).compare(Comparison::Ge, len).into()),
            1 => (wide + width as u64).compare(Comparison::Le, len),
            2 => wide.below(len - last),
            3 => {
                let signed = index.clone().cast(self.random.pick(&[Type::I32, Type::I64]));
                signed.clone().compare(Comparison::Ge, 0).and_then((signed + last).below(len))
            }
            4 => (index.clone() + last).below(len),
            _ => (wide + last).below(len),
        }
    }
}
