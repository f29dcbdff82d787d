//! One thread's way through the elements of a list.

use super::{Cell, IntoIndex, ReadWrite, Readable, Subscript, View};
use crate::kernel::{Loops, Maybe, Sequence, Steps, Traceable, Val, at_caller};

/// Something that has an item for each index below its length.
pub trait Indexed: Copy {
    /// What it has at an index.
    type Item;

    /// How many items there are.
    fn length(self) -> Val<usize>;

    /// The item at an index.
    fn item(self, index: Val<usize>) -> Self::Item;
}

/// The elements that [`View::iter`] gives, as a loop of one thread.
///
/// It is a [`Sequence`]. Since it can reach any element, it can also be reversed, cut and zipped,
/// before any `map` or `filter`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Iter<S> {
    source: S,
    first: Val<usize>,
    len: Val<usize>,
    is_reversed: bool,
}

impl<S: Indexed> Iter<S> {
    fn new(source: S) -> Self {
        Self { source, first: Val::constant(0), len: source.length(), is_reversed: false }
    }

    /// Pairs its items with those of a list or another `Iter`, until either ends.
    #[track_caller]
    pub fn zip<O: Indexed>(self, other: O) -> Iter<(Self, O)> {
        at_caller(|| Iter::new((self, other)))
    }

    /// The same items, from the last to the first.
    pub fn rev(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    /// Leaves out the first `count` items.
    #[track_caller]
    pub fn skip(self, count: impl IntoIndex) -> Self {
        at_caller(|| {
            let count = count.into_index().min(self.len);
            let first = if self.is_reversed { self.first } else { self.first + count };
            Self { first, len: self.len - count, ..self }
        })
    }

    /// Ends after `count` items.
    #[track_caller]
    pub fn take(self, count: impl IntoIndex) -> Self {
        at_caller(|| {
            let len = count.into_index().min(self.len);
            let first = if self.is_reversed { self.first + (self.len - len) } else { self.first };
            Self { first, len, ..self }
        })
    }

    /// The same. Its items are values already, where Rust's would be references.
    pub fn copied(self) -> Self {
        self
    }
}

impl<S: Indexed> Indexed for Iter<S> {
    type Item = S::Item;

    fn length(self) -> Val<usize> {
        self.len
    }

    fn item(self, index: Val<usize>) -> S::Item {
        let index = if self.is_reversed { self.len - Val::constant(1) - index } else { index };
        self.source.item(self.first + index)
    }
}

impl<A: Indexed, B: Indexed> Indexed for (A, B) {
    type Item = (A::Item, B::Item);

    fn length(self) -> Val<usize> {
        self.0.length().min(self.1.length())
    }

    fn item(self, index: Val<usize>) -> Self::Item {
        (self.0.item(index), self.1.item(index))
    }
}

impl<T: Traceable, A: Readable> Indexed for View<T, 1, A> {
    type Item = T::Val;

    fn length(self) -> Val<usize> {
        self.len()
    }

    fn item(self, index: Val<usize>) -> T::Val {
        self.at(index).get()
    }
}

/// A list, as the places of its elements.
#[derive(Clone, Copy, Debug)]
pub struct Places<T>(View<T, 1, ReadWrite>);

impl<T: Traceable> Indexed for Places<T> {
    type Item = Cell<T>;

    fn length(self) -> Val<usize> {
        self.0.len()
    }

    fn item(self, index: Val<usize>) -> Cell<T> {
        self.0.at(index)
    }
}

impl<S: Indexed> Sequence for Iter<S> {
    type Item = S::Item;

    fn begin(self, loops: &mut Loops) -> S::Item {
        at_caller(|| self.item(Steps::new(Val::constant(0), self.len).begin(loops)))
    }
}

/// `for value in list`.
impl<T: Traceable, A: Readable> Sequence for View<T, 1, A> {
    type Item = T::Val;

    fn begin(self, loops: &mut Loops) -> T::Val {
        self.iter().begin(loops)
    }
}

impl<T: Traceable, A: Readable> View<T, 1, A> {
    /// Goes through all the elements in this thread. [`cells`](Self::cells) shares them among threads.
    #[track_caller]
    pub fn iter(self) -> Iter<Self> {
        at_caller(|| Iter::new(self))
    }

    /// The element at an index, unless that is out of range.
    #[track_caller]
    pub fn get(self, index: impl IntoIndex) -> Maybe<T::Val> {
        at_caller(|| {
            let index = index.into_index();
            index.lt(self.len()).then_some(self.masked().at(index).get())
        })
    }
}

impl<T: Traceable> View<T, 1, ReadWrite> {
    /// Goes through the cells of all the elements in this thread.
    #[track_caller]
    pub fn iter_mut(self) -> Iter<Places<T>> {
        at_caller(|| Iter::new(Places(self)))
    }

    /// Exchanges two elements.
    #[track_caller]
    pub fn swap(self, a: impl IntoIndex, b: impl IntoIndex) {
        at_caller(|| {
            let cells = [self.at(a), self.at(b)];
            let [first, second] = cells.map(Cell::get);
            cells[0].set(second);
            cells[1].set(first);
        });
    }
}

impl<T: Traceable, const N: usize, A: Readable> Cell<[T; N], A> {
    /// As [`View::iter`].
    #[track_caller]
    pub fn iter(self) -> Iter<View<T, 1, A>> {
        self.as_slice().iter()
    }
}

impl<T: Traceable, const N: usize> Cell<[T; N], ReadWrite> {
    /// As [`View::swap`].
    #[track_caller]
    pub fn swap(self, a: impl IntoIndex, b: impl IntoIndex) {
        self.as_slice().swap(a, b);
    }
}
