use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::{Integer, IntoVal, Number, Val};

/// Implements an operator and its assigning form.
macro_rules! operator {
    ($(#[$doc:meta])* [$($generics:tt)*] $left:ty, $right:ty:
        $trait:ident $method:ident, $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $result:expr) => {
        $(#[$doc])*
        impl<R: IntoVal<$right>, $($generics)*> $trait<R> for Val<$left> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: R) -> Self {
                let ($a, $b) = (self.value, other.into_val().value);
                Self::from_value($result)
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
    [T: Number] T, T: Div div, DivAssign div_assign, |a, b| a / b
);
operator!(
    /// The remainder of an integer by zero is that integer. That of a float is exact.
    [T: Number] T, T: Rem rem, RemAssign rem_assign, |a, b| a % b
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
                Self::from_value(!self.value)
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
        Self::from_value(-self.value)
    }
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
