use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use cuvee_ptx::Value;

use super::{Integer, IntoVal, Number, Val};

/// Implements an operator and its assigning form.
macro_rules! operator {
    ($(#[$doc:meta])* [$($generics:tt)*] $left:ty, $right:ty:
        $trait:ident $method:ident, $assign_trait:ident $assign:ident, $lower:expr) => {
        $(#[$doc])*
        impl<R: IntoVal<$right>, $($generics)*> $trait<R> for Val<$left> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: R) -> Self {
                self.binary(other, $lower)
            }
        }

        impl<R: IntoVal<$right>, $($generics)*> $assign_trait<R> for Val<$left> {
            #[track_caller]
            fn $assign(&mut self, other: R) {
                *self = $trait::$method(*self, other);
            }
        }
    };
}

operator!([T: Number] T, T: Add add, AddAssign add_assign, |a, b| a + b);
operator!([T: Number] T, T: Sub sub, SubAssign sub_assign, |a, b| a - b);
operator!([T: Number] T, T: Mul mul, MulAssign mul_assign, |a, b| a * b);
operator!(
    /// An integer divided by zero is zero, and `MIN / -1` wraps to `MIN`.
    [T: Number] T, T: Div div, DivAssign div_assign, divide
);
operator!(
    /// The remainder of an integer by zero is that integer. That of a float is exact.
    [T: Number] T, T: Rem rem, RemAssign rem_assign, remainder
);
operator!(
    /// The amount wraps at the width, as in `wrapping_shl`.
    [T: Integer] T, u32: Shl shl, ShlAssign shl_assign, |a, by| a << (by & (a.ty().bits() - 1))
);
operator!(
    /// The amount wraps at the width, as in `wrapping_shr`.
    [T: Integer] T, u32: Shr shr, ShrAssign shr_assign, |a, by| a >> (by & (a.ty().bits() - 1))
);

macro_rules! logic {
    ([$($generics:tt)*] $ty:ty) => {
        operator!([$($generics)*] $ty, $ty: BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
        operator!([$($generics)*] $ty, $ty: BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
        operator!([$($generics)*] $ty, $ty: BitXor bitxor, BitXorAssign bitxor_assign, |a, b| a ^ b);

        impl<$($generics)*> Not for Val<$ty> {
            type Output = Self;

            #[track_caller]
            fn not(self) -> Self {
                self.unary(|a| !a)
            }
        }
    };
}

logic!([T: Integer] T);
logic!([] bool);

/// An integer wraps, as in `wrapping_neg`.
impl<T: Number> Neg for Val<T> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.unary(|a| -a)
    }
}

/// Divides, and defines the two cases that PTX leaves to the hardware.
fn divide<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    if a.ty().is_float() {
        return a / b;
    }
    let is_plain = if a.ty().is_signed() { b.ne(0) & b.ne(-1) } else { b.ne(0) };
    is_plain.select(a / is_plain.select(b, 1), a * b)
}

fn remainder<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    if a.ty().is_float() { super::math::remainder(a, b) } else { a - divide(a, b) * b }
}

/// Lets a host number stand on the left of these operators.
macro_rules! on_the_left {
    ($host:ty: $($trait:ident $method:ident),*) => {$(
        impl std::ops::$trait<Val<$host>> for $host {
            type Output = Val<$host>;

            #[track_caller]
            fn $method(self, other: Val<$host>) -> Val<$host> {
                std::ops::$trait::$method(val(self), other)
            }
        }
    )*};
}
pub(super) use on_the_left;
