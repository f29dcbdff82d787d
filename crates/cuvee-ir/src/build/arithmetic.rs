//! The operators and methods of a [`Value`]. [`Op`] says what each means.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use super::builder::push;
use super::{Operand, Value};
use crate::{Approximate, Binary, Comparison, Math, Op, Rounding, Type, Unary};

macro_rules! unary_methods {
    ($($(#[$doc:meta])* $method:ident $unary:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self) -> Self {
            self.unary(Unary::$unary)
        }
    )*};
}

macro_rules! binary_methods {
    ($($(#[$doc:meta])* $method:ident $binary:ident;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self, other: impl Operand) -> Self {
            self.binary(Binary::$binary, other)
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $comparison:ident $operator:literal;)*) => {$(
        #[doc = concat!("`self ", $operator, " other`, as a `Bool`.")]
        #[track_caller]
        pub fn $method(self, other: impl Operand) -> Self {
            self.compare(Comparison::$comparison, other)
        }
    )*};
}

impl Value {
    /// Applies an operation on one value.
    #[track_caller]
    pub fn unary(self, unary: Unary) -> Self {
        use Unary::*;
        let ty = self.ty();
        let (applies, result) = match unary {
            Neg | Abs => (ty != Type::Bool, ty),
            Not => (!ty.is_float(), ty),
            Sqrt | Round(_) => (ty.is_float(), ty),
            CountOnes | LeadingZeros | HighestBit => (ty.is_integer(), Type::U32),
            ReverseBits => (ty.is_integer(), ty),
            Low | High => (ty == Type::U64, Type::U32),
        };
        assert!(applies, "{unary:?} does not apply to {ty}");
        push(Op::Unary(unary), result, &[self])
    }

    /// Applies an operation on two values.
    #[track_caller]
    pub fn binary(self, binary: Binary, other: impl Operand) -> Self {
        let is_shift = matches!(binary, Binary::Shl | Binary::Shr);
        self.binary_of_values(binary, other.to_value(if is_shift { Type::U32 } else { self.ty() }))
    }

    #[track_caller]
    #[inline]
    fn binary_of_values(self, binary: Binary, other: Self) -> Self {
        use Binary::*;
        let ty = self.ty();
        let (applies, result) = match binary {
            Rem if ty.is_float() => return self.math(Math::Remainder, Some(other)),
            Add | Sub | Mul | Div | Min | Max => (ty != Type::Bool, ty),
            And | Or | Xor => (!ty.is_float(), ty),
            Rem | Shl | Shr | SaturatingAdd => (ty.is_integer(), ty),
            MulHigh => (ty.is_integer() && ty.bytes() >= 4, ty),
            MulWide if ty == Type::I32 => (true, Type::I64),
            MulWide | Join => (ty == Type::U32, Type::U64),
        };
        assert!(applies, "{binary:?} does not apply to {ty}");
        push(Op::Binary(binary), result, &[self, other])
    }

    /// Whether the relation holds, as a `Bool`.
    #[track_caller]
    pub fn compare(self, comparison: Comparison, other: impl Operand) -> Self {
        push(Op::Compare(comparison), Type::Bool, &[self, other.to_value(self.ty())])
    }

    unary_methods! {
        /// The magnitude. The least signed integer stays as it is.
        abs Abs;
        /// The correctly rounded square root of a float.
        sqrt Sqrt;
        /// The number of ones in an integer, as a `U32`.
        count_ones CountOnes;
        /// The number of zeros above the highest one, as a `U32`.
        leading_zeros LeadingZeros;
        /// The place of the highest one, as a `U32`. With no ones it is `u32::MAX`.
        highest_bit HighestBit;
        /// The bits in the opposite order.
        reverse_bits ReverseBits;
    }

    binary_methods! {
        /// The lesser value. A NaN loses to a number.
        min Min;
        /// The greater value. A NaN loses to a number.
        max Max;
        /// The sum of two integers, or the nearest number that their type has.
        saturating_add SaturatingAdd;
        /// The upper half of the full product of two 32-bit or 64-bit integers.
        mul_high MulHigh;
        /// The 64-bit product of two 32-bit integers.
        mul_wide MulWide;
        /// The `U64` whose low half is this `U32`, and whose high half is the other.
        join Join;
    }

    comparisons! {
        eq Eq "==";
        ne Ne "!=";
        lt Lt "<";
        le Le "<=";
        gt Gt ">";
        ge Ge ">=";
    }

    /// Whether a float is NaN.
    #[track_caller]
    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    /// The number of zeros below the lowest one, as a `U32`.
    #[track_caller]
    pub fn trailing_zeros(self) -> Self {
        self.reverse_bits().leading_zeros()
    }

    /// Rounds a float to a whole number of the same type.
    #[track_caller]
    pub fn round(self, rounding: Rounding) -> Self {
        self.unary(Unary::Round(rounding))
    }

    /// `self * factor + addend`, rounded once for `F32` and `F64`.
    #[track_caller]
    pub fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        let ty = self.ty();
        assert!(ty != Type::Bool, "mul_add does not apply to bool");
        push(Op::MulAdd, ty, &[self, factor.to_value(ty), addend.to_value(ty)])
    }

    /// `then` where this `Bool` is true, and `otherwise` elsewhere.
    #[track_caller]
    pub fn select(self, then: Self, otherwise: impl Operand) -> Self {
        push(Op::Select, then.ty(), &[self.expect(Type::Bool), then, otherwise.to_value(then.ty())])
    }

    /// Converts as Rust's `as` does: integers truncate or extend, floats round to nearest, and a
    /// float saturates to an integer, with NaN as zero. Any value but zero is a true `Bool`.
    #[track_caller]
    #[inline]
    pub fn cast(self, to: Type) -> Self {
        if to == self.ty() { self } else { push(Op::Cast, to, &[self]) }
    }

    /// The same bits as another type of the same size.
    #[track_caller]
    #[inline]
    pub fn bitcast(self, to: Type) -> Self {
        let from = self.ty();
        let fits = from.bytes() == to.bytes() && from != Type::Bool && to != Type::Bool;
        assert!(fits, "{from} and {to} differ in size");
        match from != to && (from.is_float() || to.is_float()) {
            true => push(Op::Bitcast, to, &[self]),
            false => self.cast(to),
        }
    }

    /// The same bits as an unsigned integer.
    #[track_caller]
    #[inline]
    pub fn to_bits(self) -> Self {
        match self.ty() {
            Type::Bool => self.cast(Type::U8),
            ty => self.bitcast(Type::unsigned(ty.bytes())),
        }
    }

    /// The low and the high `U32` of a 64-bit value.
    #[track_caller]
    pub fn split(self) -> [Self; 2] {
        let bits = self.to_bits();
        [bits.unary(Unary::Low), bits.unary(Unary::High)]
    }

    /// The `len` bits from bit `start` of an unsigned integer.
    #[track_caller]
    pub fn bit_field(self, start: impl Operand, len: impl Operand) -> Self {
        let ty = self.ty();
        assert!(ty.is_integer() && !ty.is_signed(), "bit_field does not apply to {ty}");
        push(Op::BitField, ty, &[self, start.to_value(Type::U32), len.to_value(Type::U32)])
    }

    /// Picks four of the eight bytes of two `U32`s: one for each hex digit of `selector`, where
    /// 0 to 3 name the bytes of `self` and 4 to 7 those of `high`.
    #[track_caller]
    pub fn permute_bytes(self, high: impl Operand, selector: impl Operand) -> Self {
        let ty = Type::U32;
        push(Op::PermuteBytes, ty, &[self.expect(ty), high.to_value(ty), selector.to_value(ty)])
    }

    /// Applies a function of floats, with its second argument if it has one.
    #[track_caller]
    pub fn math(self, function: Math, other: Option<Self>) -> Self {
        use Math::*;
        let ty = self.ty();
        let second = match function {
            Powi => Some(Type::I32),
            Powf | Atan2 | Hypot | Remainder => Some(ty),
            _ => None,
        };
        assert!(ty.is_float() && other.map(Self::ty) == second, "{function:?} takes other types");
        let operands = [self, other.unwrap_or(self)];
        push(Op::Math(function), ty, &operands[..1 + usize::from(other.is_some())])
    }

    /// Applies the hardware's approximation of a function to an `F32`. Only `Div` takes `other`.
    #[track_caller]
    pub fn approximate(self, function: Approximate, other: Option<Self>) -> Self {
        assert_eq!(other.is_some(), function == Approximate::Div, "only Div takes two values");
        let operands = [self.expect(Type::F32), other.unwrap_or(self).expect(Type::F32)];
        push(Op::Approximate(function), Type::F32, &operands[..1 + usize::from(other.is_some())])
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<O: Operand> $trait<O> for Value {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: O) -> Self {
                self.binary(operators!(@binary $trait), other)
            }
        }
    )*};
    (@binary BitAnd) => { Binary::And };
    (@binary BitOr) => { Binary::Or };
    (@binary BitXor) => { Binary::Xor };
    (@binary $same:ident) => { Binary::$same };
}
operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);
operators!(BitAnd bitand, BitOr bitor, BitXor bitxor, Shl shl, Shr shr);

impl Neg for Value {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl Not for Value {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self.unary(Unary::Not)
    }
}
