//! Works out what can be known as an instruction is recorded, so that code can branch on constants.

use super::Builder;
use crate::{Binary, Comparison, Id, Line, Op, Type, Unary, evaluate};

impl Builder {
    /// A quick test that most instructions fail, and that all pass which [`fold`](Self::fold).
    #[inline(always)]
    pub(super) fn may_fold(&self, op: Op, operands: &[Id]) -> bool {
        let may_be_constant = |&id: &Id| matches!(self.function[id].op, Op::Constant(_) | Op::Copy);
        match (op, operands) {
            (Op::Cast | Op::Bitcast | Op::Unary(Unary::Not), _) => true,
            (Op::Select, &[condition, a, b]) => a == b || may_be_constant(&condition),
            (Op::Compare(_), &[a, _]) if self.function[a].op == Op::Cast => true,
            _ => operands.iter().any(may_be_constant),
        }
    }

    /// A value that the instruction would be equal to, if there is a simpler one.
    #[inline(never)]
    pub(super) fn fold(&mut self, op: Op, ty: Type, operands: &[Id], line: Line) -> Option<Id> {
        // A copy is made on purpose, to belong to the region that it is in.
        if !op.is_arithmetic() || op == Op::Copy {
            return None;
        }
        let (mut known, mut constants) = ([(ty, 0); 3], 0);
        for (slot, &operand) in known.iter_mut().zip(operands) {
            if let Some(bits) = self.function.constant(operand) {
                (*slot, constants) = ((self.function[operand].ty, bits), constants + 1);
            }
        }
        if constants == operands.len()
            && let Some(bits) = evaluate(op, ty, &known[..constants])
        {
            return Some(self.push_ids(Op::Constant(bits), ty, &[], line));
        }
        match (op, operands) {
            (Op::Cast | Op::Bitcast, &[a]) if self.function[a].ty == ty => Some(a),
            (Op::Cast, &[a]) => self.fold_two_casts(a, ty, line),
            (Op::Unary(Unary::Not), &[a]) => self.fold_not(self.function.original(a), line),
            (Op::Compare(_), &[a, b]) => self.fold_wide_comparison(op, [a, b], line),
            (Op::Select, &[_, a, b]) if a == b => Some(a),
            (Op::Select, &[condition, a, b]) => {
                self.function.constant(condition).map(|holds| if holds != 0 { a } else { b })
            }
            (Op::Binary(binary), &[a, b]) if constants == 1 && !ty.is_float() => {
                self.fold_identity(binary, ty, a, b)
            }
            _ => None,
        }
    }

    /// An integer that was widened and is now cut again need not have been widened.
    fn fold_two_casts(&mut self, middle: Id, to: Type, line: Line) -> Option<Id> {
        let function = &self.function;
        let &[first] = function.operands(middle) else { return None };
        let (from, by) = (function[first].ty, function[middle].ty);
        let is_detour = function[middle].op == Op::Cast
            && [from, by, to].iter().all(|ty| ty.is_integer())
            && by.bytes() >= to.bytes();
        is_detour.then(|| self.push_ids(Op::Cast, to, &[first], line))
    }

    /// Two `U32`s that were widened compare as they did before, in one instruction and not two.
    fn fold_wide_comparison(&mut self, op: Op, operands: [Id; 2], line: Line) -> Option<Id> {
        let function = &self.function;
        let [a, b] = operands.map(|id| match (function[id].op, function.operands(id)) {
            (Op::Cast, &[narrow]) if function[id].ty == Type::U64 => {
                (function[narrow].ty == Type::U32).then_some(narrow)
            }
            _ => None,
        });
        Some(self.push_ids(op, Type::Bool, &[a?, b?], line))
    }

    /// `!!a` is `a`, and the opposite of a comparison is another one, unless NaN fails both.
    fn fold_not(&mut self, id: Id, line: Line) -> Option<Id> {
        use Comparison::*;
        let (comparison, a, b) = match (self.function[id].op, self.function.operands(id)) {
            (Op::Unary(Unary::Not), &[a]) => return Some(a),
            (Op::Compare(comparison), &[a, b]) => (comparison, a, b),
            _ => return None,
        };
        let opposite = match comparison {
            Eq => Ne,
            Ne => Eq,
            _ if self.function[a].ty.is_float() => return None,
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
        };
        Some(self.push_ids(Op::Compare(opposite), Type::Bool, &[a, b], line))
    }

    /// `a + 0`, `a * 1`, `a & 0` and their kin, for integers and `Bool`s.
    fn fold_identity(&self, binary: Binary, ty: Type, a: Id, b: Id) -> Option<Id> {
        use Binary::*;
        let commutes = matches!(binary, Add | SaturatingAdd | Mul | And | Or | Xor);
        let (a, b) = if commutes && self.function.constant(a).is_some() { (b, a) } else { (a, b) };
        match (binary, self.function.constant(b)?) {
            (Add | SaturatingAdd | Sub | Or | Xor | Shl | Shr, 0) | (Mul | Div, 1) => Some(a),
            (Mul | And, 0) => Some(b),
            (And, bits) if bits == ty.mask() => Some(a),
            (Or, bits) if bits == ty.mask() => Some(b),
            _ => None,
        }
    }
}
