//! Indexing of views, and of cells that hold arrays.

use super::{Access, Cell, View};
use crate::kernel::{Integer, Traceable, Val, at_caller};

/// An integer of the device or the host, of any type. A negative one is out of every range.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer, so it cannot be an index")]
pub trait IntoIndex: Copy {
    /// The same number as a `usize`.
    #[track_caller]
    fn into_index(self) -> Val<usize>;
}

impl<I: Integer> IntoIndex for Val<I> {
    fn into_index(self) -> Val<usize> {
        self.cast()
    }
}

impl<I: Integer> IntoIndex for I {
    fn into_index(self) -> Val<usize> {
        Val::constant(self.to_i128() as usize)
    }
}

/// What `a[index]` means in a kernel. It checks nothing: an access to the [`Cell`] does.
///
/// An index for each axis gives a cell, and one index gives what is left of the view.
pub trait Subscript<I> {
    /// A cell, or a view with one axis less.
    type Output;

    /// `self[index]`.
    #[track_caller]
    fn at(&self, index: I) -> Self::Output;
}

macro_rules! one_index {
    ([$($generics:tt)*] $from:ty => $to:ty) => {
        impl<T: Traceable, A: Access, I: IntoIndex, $($generics)*> Subscript<I> for $from {
            type Output = $to;

            fn at(&self, index: I) -> $to {
                <$to>::new(self.path.index(0, index.into_index().value()))
            }
        }
    };
}

one_index!([const N: usize] Cell<[T; N], A> => Cell<T, A>);
one_index!([] View<T, 1, A> => Cell<T, A>);
one_index!([] View<T, 2, A> => View<T, 1, A>);
one_index!([] View<T, 3, A> => View<T, 2, A>);
one_index!([] View<T, 4, A> => View<T, 3, A>);

macro_rules! all_indices {
    ([$($generics:tt)*] $from:ty: $($index:ident $number:tt)*) => {
        impl<T: Traceable, A: Access, $($index: IntoIndex,)* $($generics)*> Subscript<($($index,)*)>
            for $from
        {
            type Output = Cell<T, A>;

            fn at(&self, index: ($($index,)*)) -> Cell<T, A> {
                at_caller(|| Cell::new(self.path$(.index(0, index.$number.into_index().value()))*))
            }
        }
    };
}

all_indices!([const H: usize, const W: usize] Cell<[[T; W]; H], A>: I 0 J 1);
all_indices!([] View<T, 2, A>: I 0 J 1);
all_indices!([] View<T, 3, A>: I 0 J 1 K 2);
all_indices!([] View<T, 4, A>: I 0 J 1 K 2 L 3);
