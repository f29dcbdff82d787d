//! Comparisons, which give a `Val<bool>` for numbers and a `bool` for the host's other types.

use crate::kernel::{Scalar, Val};

macro_rules! comparisons {
    ($(#[$meta:meta])* $trait:ident $host:ident: $($method:ident),*) => {
        $(#[$meta])*
        #[diagnostic::on_unimplemented(
            message = "`{Self}` cannot be compared with `{Other}`",
            note = "numbers must be of one type: convert one with `as`",
            note = "compare tuples, arrays and structs part by part"
        )]
        pub trait $trait<Other> {
            type Output;

            $(
                #[track_caller]
                fn $method(self, other: Other) -> Self::Output;
            )*
        }

        impl<T: Scalar> $trait<Self> for Val<T> {
            type Output = Val<bool>;

            $(fn $method(self, other: Self) -> Val<bool> {
                Val::$method(self, other)
            })*
        }

        impl<A: $host<B> + ?Sized, B: ?Sized> $trait<&B> for &A {
            type Output = bool;

            $(fn $method(self, other: &B) -> bool {
                $host::$method(self, other)
            })*
        }
    };
}

comparisons!(
    /// `==` and `!=`.
    Equal PartialEq: eq, ne
);
comparisons!(
    /// `<`, `<=`, `>` and `>=`.
    Ordered PartialOrd: lt, le, gt, ge
);
