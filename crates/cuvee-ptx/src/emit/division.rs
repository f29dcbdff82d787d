//! Integer division. The assembler makes about twenty instructions of every `div`, even for a
//! divisor of two, so a constant divisor becomes a shift or a multiplication here.

use cuvee_ir::{Binary, Comparison, Type, Unary};

use super::Emitter;
use super::operand::{Operand, widened};

impl Emitter<'_> {
    /// A quotient or a remainder. PTX leaves a divisor of zero, and `MIN / -1`, to the machine.
    pub(super) fn divide(&self, binary: Binary, a: Operand, b: Operand) -> Operand {
        let at_edge = || match (binary, a.ty.is_signed()) {
            (Binary::Div, false) => a.peer(0),
            (Binary::Div, true) => self.binary(Binary::Mul, a, b),
            (_, false) => a,
            (_, true) => self.arithmetic("mad.lo", "", &[a, b, a]),
        };
        match b.bits().map(|bits| a.ty.number(bits)) {
            Some(0 | -1) => at_edge(),
            Some(divisor) => self.divide_by_constant(binary, a, divisor),
            None => {
                let differs = |bits| self.compare(Comparison::Ne, b, b.peer(bits));
                let is_plain = match a.ty.is_signed() {
                    true => self.binary(Binary::And, differs(0), differs(u64::MAX)),
                    false => differs(0),
                };
                let opcode = if binary == Binary::Div { "div" } else { "rem" };
                let result = self.arithmetic(opcode, "", &[a, self.select(is_plain, b, b.peer(1))]);
                self.select(is_plain, result, at_edge())
            }
        }
    }

    /// Divides the magnitudes, and then gives the result its sign.
    fn divide_by_constant(&self, binary: Binary, a: Operand, divisor: i128) -> Operand {
        let wide = self.cast(a, widened(a.ty));
        let magnitude = self.unary(Unary::Abs, wide).retyped(Type::unsigned(wide.ty.bytes()));
        let (least, most) = a.ty.range();
        let (by, largest) = (divisor.unsigned_abs() as u64, most.max(-least) as u64);
        let quotient = || self.quotient(magnitude, by, largest);
        let result = match binary {
            Binary::Div => quotient(),
            _ if by.is_power_of_two() => {
                self.binary(Binary::And, magnitude, magnitude.peer(by - 1))
            }
            _ => {
                let operands = [quotient(), magnitude.peer(by.wrapping_neg()), magnitude];
                self.arithmetic("mad.lo", "", &operands)
            }
        };
        let mut result = result.retyped(wide.ty);
        if a.ty.is_signed() {
            let flips = binary == Binary::Div && divisor < 0;
            let negative_if = if flips { Comparison::Gt } else { Comparison::Lt };
            let is_negative = self.compare(negative_if, wide, wide.peer(0));
            result = self.select(is_negative, self.unary(Unary::Neg, result), result);
        }
        self.cast(result, a.ty)
    }

    /// `a / divisor` for an unsigned `a` of at most `largest`, by Granlund and Montgomery's method:
    /// the upper half of a product with the divisor's reciprocal, rounded up.
    fn quotient(&self, a: Operand, divisor: u64, largest: u64) -> Operand {
        let shift = divisor.ilog2();
        let shifted = |x, by| self.binary(Binary::Shr, x, Operand::u32(by));
        if divisor.is_power_of_two() {
            return shifted(a, shift);
        }
        let (divisor, scale) = (u128::from(divisor), 1_u128 << (a.ty.bits() + shift));
        let upper_half = |factor: u128| self.binary(Binary::MulHigh, a, a.peer(factor as u64));
        let reciprocal = scale.div_ceil(divisor);
        if (reciprocal * divisor - scale) * u128::from(largest) < scale {
            return shifted(upper_half(reciprocal), shift);
        }
        // The rounding would show. A reciprocal with one more bit is exact, and its top bit, which
        // no register holds, comes to adding `a` once more.
        let longer = 2 * (scale / divisor) + (2 * (scale % divisor)).div_ceil(divisor);
        let part = upper_half(longer);
        let half_of_rest = shifted(self.binary(Binary::Sub, a, part), 1);
        shifted(self.binary(Binary::Add, part, half_of_rest), shift)
    }
}
