use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use cuvee_ir::Type;
use cuvee_ir::build::Value;

use super::{AnyInteger, Integer, IntoVal, Number, Val};

/// Implements an operator, the same on a reference, and its assigning form.
macro_rules! operator {
    ($(#[$doc:meta])* [$($generics:tt)*] $left:ty, $right:path:
        $trait:ident $method:ident, $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $result:expr) => {
        $(#[$doc])*
        impl<R: $right, $($generics)*> $trait<R> for Val<$left> {
            type Output = Self;

            #[track_caller]
            fn $method(self, $b: R) -> Self {
                let $a = self.value;
                Self::from_value($result)
            }
        }

        impl<R: $right, $($generics)*> $trait<R> for &Val<$left> {
            type Output = Val<$left>;

            #[track_caller]
            fn $method(self, other: R) -> Val<$left> {
                $trait::$method(*self, other)
            }
        }

        impl<R: $right, $($generics)*> $assign_trait<R> for Val<$left> {
            #[track_caller]
            fn $assign(&mut self, other: R) {
                // The result may have been folded to a value from outside this branch.
                self.value = $trait::$method(*self, other).value.scoped();
            }
        }
    };
    ($(#[$doc:meta])* [$($generics:tt)*] $ty:ty: $trait:ident $method:ident, $assign_trait:ident $assign:ident) => {
        operator!(
            $(#[$doc])* [$($generics)*] $ty, IntoVal<$ty>: $trait $method, $assign_trait $assign,
            |a, b| $trait::$method(a, b.into_val().value)
        );
    };
}

operator!([T: Number] T: Add add, AddAssign add_assign);
operator!([T: Number] T: Sub sub, SubAssign sub_assign);
operator!([T: Number] T: Mul mul, MulAssign mul_assign);
operator!(
    /// An integer divided by zero is zero, and `MIN / -1` wraps to `MIN`.
    [T: Number] T: Div div, DivAssign div_assign
);
operator!(
    /// The remainder of an integer by zero is that integer. That of a float is exact.
    [T: Number] T: Rem rem, RemAssign rem_assign
);
operator!(
    /// The amount wraps at the width, as in `wrapping_shl`.
    [T: Integer] T, AnyInteger: Shl shl, ShlAssign shl_assign, |a, by| a << amount::<T>(by)
);
operator!(
    /// The amount wraps at the width, as in `wrapping_shr`.
    [T: Integer] T, AnyInteger: Shr shr, ShrAssign shr_assign, |a, by| a >> amount::<T>(by)
);

#[track_caller]
fn amount<T: Integer>(by: impl AnyInteger) -> Value {
    by.into_value().cast(Type::U32) & (T::TYPE.bits() - 1)
}

macro_rules! logic {
    ([$($generics:tt)*] $ty:ty) => {
        operator!([$($generics)*] $ty: BitAnd bitand, BitAndAssign bitand_assign);
        operator!([$($generics)*] $ty: BitOr bitor, BitOrAssign bitor_assign);
        operator!([$($generics)*] $ty: BitXor bitxor, BitXorAssign bitxor_assign);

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

/// Lets a host integer be shifted by a `Val`.
macro_rules! shifts_of_host {
    ($host:ty) => {
        super::operators::shifts_of_host!($host: Shl shl, Shr shr);
    };
    ($host:ty: $($trait:ident $method:ident),*) => {$(
        impl<I: Integer> std::ops::$trait<Val<I>> for $host {
            type Output = Val<$host>;

            #[track_caller]
            fn $method(self, amount: Val<I>) -> Val<$host> {
                std::ops::$trait::$method(val(self), amount)
            }
        }
    )*};
}
pub(super) use shifts_of_host;

/// Implements `Sum` or `Product`, over values and over references.
macro_rules! fold {
    ($trait:ident $method:ident $empty:ident $operator:path) => {
        impl<T: Number, R: IntoVal<T>> std::iter::$trait<R> for Val<T> {
            #[track_caller]
            fn $method<I: Iterator<Item = R>>(items: I) -> Self {
                items
                    .map(R::into_val)
                    .reduce($operator)
                    .unwrap_or_else(|| Self::constant(T::$empty))
            }
        }
    };
}

fold!(Sum sum ZERO Add::add);
fold!(Product product ONE Mul::mul);
