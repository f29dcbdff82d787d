//! Logic on integers and `Bool`s, shifts, and bit counts.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use crate::{Operand, Type, Value};

macro_rules! logic {
    ($($trait:ident $method:ident $opcode:literal;)*) => {$(
        impl<'k, O: Operand<'k>> $trait<O> for Value<'k> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: O) -> Self {
                self.logic($opcode, self.peer(other))
            }
        }
    )*};
}

logic! {
    BitAnd bitand "and";
    BitOr bitor "or";
    BitXor bitxor "xor";
}

impl Not for Value<'_> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        match self.ty {
            Type::Bool => self.kernel.compute(self.ty, "not.pred", &[&self]),
            _ => self ^ u64::MAX,
        }
    }
}

/// The amount is a `U32`. Shifting by the width or more gives zero.
impl<'k, O: Operand<'k>> Shl<O> for Value<'k> {
    type Output = Self;

    #[track_caller]
    fn shl(self, amount: O) -> Self {
        self.shift(self.ty.register_suffix(), "shl", amount).cast(self.ty)
    }
}

/// The amount is a `U32`. Shifting by the width or more leaves only the sign.
impl<'k, O: Operand<'k>> Shr<O> for Value<'k> {
    type Output = Self;

    #[track_caller]
    fn shr(self, amount: O) -> Self {
        self.shift(&self.ty.widened().to_string(), "shr", amount).retyped(self.ty)
    }
}

impl<'k> Value<'k> {
    #[track_caller]
    fn logic(self, opcode: &str, other: String) -> Self {
        assert!(!self.ty.is_float(), "{opcode} does not apply to {:?}", self.ty);
        let suffix = self.ty.register_suffix();
        self.kernel.compute(self.ty, format_args!("{opcode}.{suffix}"), &[&self, &other])
    }

    #[track_caller]
    fn shift(self, suffix: &str, opcode: &str, amount: impl Operand<'k>) -> Self {
        assert!(self.ty.is_integer(), "{opcode} does not apply to {:?}", self.ty);
        let amount = amount.spell(self.kernel, Type::U32);
        self.kernel.compute(self.ty.widened(), format_args!("{opcode}.{suffix}"), &[&self, &amount])
    }

    /// Applies an instruction to the bits, which are extended by zeros to fill their register.
    fn on_bits(self, result: Type, opcode: &str) -> Self {
        let bits = self.to_bits();
        let suffix = bits.ty.register_suffix();
        self.kernel.compute(result, format_args!("{opcode}.{suffix}"), &[&bits])
    }

    /// The bits of the register that lie above the value's own.
    fn padding(self) -> u32 {
        32u32.saturating_sub(self.ty.bits())
    }

    /// The number of ones, as a `U32`.
    pub fn count_ones(self) -> Self {
        self.on_bits(Type::U32, "popc")
    }

    /// The number of zeros above the highest one, as a `U32`.
    pub fn leading_zeros(self) -> Self {
        let zeros = self.on_bits(Type::U32, "clz");
        if self.padding() == 0 { zeros } else { zeros - self.padding() }
    }

    /// The place of the highest one, as a `U32`. With no ones it is `u32::MAX`.
    pub fn highest_bit(self) -> Self {
        let bits = self.to_bits();
        self.kernel.compute(Type::U32, format_args!("bfind.{}", bits.ty.widened()), &[&bits])
    }

    /// The number of zeros below the lowest one, as a `U32`.
    pub fn trailing_zeros(self) -> Self {
        self.reverse_bits().leading_zeros()
    }

    /// The bits in the opposite order.
    pub fn reverse_bits(self) -> Self {
        let reversed = self.on_bits(Type::unsigned(self.ty.bytes().max(4)), "brev");
        if self.padding() == 0 { reversed } else { reversed >> self.padding() }.cast(self.ty)
    }

    /// The `len` bits from bit `start` of an unsigned integer.
    #[track_caller]
    pub fn bit_field(self, start: impl Operand<'k>, len: impl Operand<'k>) -> Self {
        assert!(self.ty == self.to_bits().ty, "bit_field does not apply to {:?}", self.ty);
        let (start, len) = (start.spell(self.kernel, Type::U32), len.spell(self.kernel, Type::U32));
        let opcode = format!("bfe.{}", self.ty.widened());
        self.kernel.compute(self.ty, opcode, &[&self, &start, &len])
    }

    /// Picks four of the eight bytes of two `U32`s: one for each hex digit of `selector`, where
    /// 0 to 3 name the bytes of `self` and 4 to 7 those of `high`.
    #[track_caller]
    pub fn permute_bytes(self, high: impl Operand<'k>, selector: impl Operand<'k>) -> Self {
        let low = self.expect(Type::U32);
        self.kernel.compute(Type::U32, "prmt.b32", &[&low, &low.peer(high), &low.peer(selector)])
    }
}
