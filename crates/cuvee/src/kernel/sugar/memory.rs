//! Indexing of views, and `*` on cells.

use std::ops::{RangeFrom, RangeFull, RangeTo, RangeToInclusive};

use super::probe::{Last, Loaded, Probe, Second, methods};
use crate::kernel::{
    Access, Cell, Integer, ReadWrite, Readable, Scalar, Steps, Subscript, Traceable, Val, View,
};

/// What a subscript gave, of which it is not yet known whether it is a cell.
pub struct Part<T>(T);

/// An element that has been read from a [`Table`].
pub struct Entry<T: Traceable>(pub T::Val);

/// A buffer that the closure of an algorithm captures and indexes.
pub trait Table<T: Traceable> {
    #[track_caller]
    fn __at<I: Integer>(&self, index: Val<I>) -> Entry<T>;
}

/// A result on the device that the closure of an algorithm captures, and reads by `*`.
pub trait Pending {
    type Val;

    #[track_caller]
    fn read_on_device(&self) -> Self::Val;
}

impl<P: Pending> Pending for &P {
    type Val = P::Val;

    fn read_on_device(&self) -> P::Val {
        P::read_on_device(self)
    }
}

methods! {
    Second[P: Pending] &P: referent -> Loaded<P::Val> = |_, result| Loaded(P::read_on_device(result));

    Probe[S: Scalar] Entry<S>: read -> Loaded<Val<S>> = |_, entry| Loaded(entry.0);
    Second[T: Traceable] Entry<T>: read -> Loaded<T::Val> = |_, entry| Loaded(entry.0);
    Second[T: Traceable] Entry<T>: entered -> Loaded<T::Val> = |_, entry| Loaded(entry.0);

    Probe[T: Traceable, A: Readable] Part<Cell<T, A>>: read -> Loaded<T::Val> = |_, cell| Loaded(cell.0.get());
    Last[T] Part<T>: read -> Loaded<T> = |_, part| Loaded(part.0);
    Last[T] Part<T>: entered -> Loaded<T> = |_, part| Loaded(part.0);

    Probe[T: Traceable, A: Readable] &Cell<T, A>: referent -> Loaded<T::Val> = |_, cell| Loaded(cell.get());
}

/// What indexing does to a view. It needs no `mut`, since a view is only a handle.
pub trait Memory<I>: Subscript<I> {
    #[track_caller]
    fn __at(&self, index: I) -> Part<Self::Output> {
        Part(self.at(index))
    }

    #[track_caller]
    fn __enter(&self, index: I, change: impl FnOnce(&mut Self::Output)) {
        change(&mut self.at(index));
    }

    #[track_caller]
    fn __store(&self, index: I, value: <Self::Output as Writable>::Val)
    where
        Self::Output: Writable,
    {
        self.at(index).__assign(value);
    }

    #[track_caller]
    fn __update(&self, index: I, change: impl FnOnce(&mut <Self::Output as Writable>::Val))
    where
        Self::Output: Writable,
    {
        self.at(index).__modify(change);
    }
}

impl<I, S: Subscript<I> + ?Sized> Memory<I> for S {}

/// What assigning through `*` does to a cell.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be assigned to",
    note = "an output is a `&mut [T]`, `MatrixMut` or `TensorMut`, and each of its axes takes an index",
    note = "an atomic cell has methods, such as `store` and `fetch_add`"
)]
pub trait Writable {
    type Val;

    #[track_caller]
    fn __assign(&self, value: Self::Val);

    #[track_caller]
    fn __modify(&self, change: impl FnOnce(&mut Self::Val));
}

impl<T: Traceable> Writable for Cell<T, ReadWrite> {
    type Val = T::Val;

    fn __assign(&self, value: T::Val) {
        self.set(value);
    }

    fn __modify(&self, change: impl FnOnce(&mut T::Val)) {
        self.update(change);
    }
}

#[track_caller]
fn consecutive<I: Integer>(range: Steps<I>) -> Steps<I> {
    assert!(range.step().known() == Some(I::ONE), "a range with a step cannot be an index");
    range
}

/// Lets a range index a list, as [`View::slice`] does.
macro_rules! ranges {
    ($([$($generics:tt)*] $range:ty: |$view:pat_param, $it:pat_param| $start:expr, $end:expr;)*) => {$(
        impl<T: Traceable, A: Access, $($generics)*> Subscript<$range> for View<T, 1, A> {
            type Output = Self;

            fn at(&self, $it: $range) -> Self {
                let $view = *self;
                self.slice($start, $end)
            }
        }
    )*};
}

ranges! {
    [I: Integer] RangeFrom<Val<I>>: |view, range| range.start, view.len();
    [I: Integer] RangeTo<Val<I>>: |_, range| 0, range.end;
    [I: Integer] RangeToInclusive<Val<I>>: |_, range| 0, Steps::inclusive(range.end, range.end).end();
    [I: Integer] Steps<I>: |_, range| consecutive(range).start(), range.end();
    [] RangeFull: |view, _| 0, view.len();
}
