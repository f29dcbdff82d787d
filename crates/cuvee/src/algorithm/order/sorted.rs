use std::marker::PhantomData;

use super::ordering::{By, ByKey, Descending, Natural, Ordering, order_methods, trace_for_sort};
use super::source::Source;
use crate::algorithm::arrangement::Arrangement;
use crate::algorithm::call::Call;
use crate::algorithm::iter::Length;
use crate::algorithm::skeleton::merge_sort::SortJob;
use crate::algorithm::trace::{Role, close, open};
use crate::algorithm::{Arranged, DeviceIterator, Integer, Lines, Number, Segments, Symbolic, Val};
use crate::kernel::raw::build;

/// The items of a chain, or of each of its [`Lines`] or [`Segments`], in order. The sort is stable.
///
/// Unless it is told otherwise, numbers go from least to greatest, floats compare as in `total_cmp`, and
/// tuples, arrays and structs compare field by field.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let x = DeviceBuffer::from_slice(&stream, &[3i32, -7, 1, -2, 9, 4])?;
/// let by_size = x.iter().sorted().by_key(|x| x.abs()).collect(&stream)?;
/// assert_eq!(by_size.to_vec(&stream)?, [1, -2, 3, 4, -7, 9]);
///
/// let (least, places) = x.iter().rows(3).sorted().take(2).with_indices().unzip(&stream)?;
/// assert_eq!(least.to_vec(&stream)?, [-7, 1, -2, 4]);
/// assert_eq!(places.to_vec(&stream)?, [1, 2, 0, 2]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a chain does nothing until it is collected or written"]
pub struct Sorted<S, X = Bare, O = Natural> {
    source: S,
    wanted: usize,
    form: PhantomData<X>,
    order: O,
}

/// What a sorted chain gives for an item of type `V`.
pub trait Form<V> {
    type Item;
    const HAS_INDICES: bool;

    fn item(sorted: V, index: Val<usize>) -> Self::Item;
}

#[derive(Clone, Copy, Debug)]
pub enum Bare {}

#[derive(Clone, Copy, Debug)]
pub enum Indexed {}

impl<V> Form<V> for Bare {
    type Item = V;
    const HAS_INDICES: bool = false;

    fn item(sorted: V, _: Val<usize>) -> V {
        sorted
    }
}

impl<V> Form<V> for Indexed {
    type Item = (V, Val<usize>);
    const HAS_INDICES: bool = true;

    fn item(sorted: V, index: Val<usize>) -> Self::Item {
        (sorted, index)
    }
}

impl<S> Sorted<S> {
    pub(super) fn new(source: S) -> Self {
        Self { source, wanted: usize::MAX, form: PhantomData, order: Natural }
    }
}

impl<I: DeviceIterator<Item: Symbolic>> Lines<I> {
    /// The matrix with the items of each line in order.
    pub fn sorted(self) -> Sorted<Self> {
        Sorted::new(self)
    }

    /// The `k` greatest items of each line, from the greatest down, each with its index in the line.
    /// Of equal items the earlier come first. Lines that have fewer give them all.
    pub fn top_k<T: Number>(self, k: usize) -> Sorted<Self, Indexed, Descending<Natural>>
    where
        I: DeviceIterator<Item = Val<T>>,
    {
        self.sorted().descending().take(k).with_indices()
    }
}

impl<I: DeviceIterator<Item: Symbolic>, O: DeviceIterator<Item = Val<N>>, N: Integer>
    Segments<I, O>
{
    /// The chain with the items of each segment in order. The offsets must start at zero, and end at
    /// the number of items. There must be fewer than 2^32 of them.
    pub fn sorted(self) -> Sorted<Self> {
        Sorted::new(self)
    }

    /// The `k` greatest items of each segment, as in [`Lines::top_k`]. A segment that has fewer is
    /// filled up with zeros, whose index is `usize::MAX`.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let scores = DeviceBuffer::from_slice(&stream, &[3u8, 9, 5, 7])?;
    /// let offsets = DeviceBuffer::from_slice(&stream, &[0u32, 3, 4])?;
    /// let (best, places) = scores.iter().segments(&offsets).top_k(2).unzip(&stream)?;
    /// assert_eq!(best.to_vec(&stream)?, [9, 5, 7, 0]);
    /// assert_eq!(places.to_vec(&stream)?, [1, 2, 0, usize::MAX]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn top_k<T: Number>(self, k: usize) -> Sorted<Self, Indexed, Descending<Natural>>
    where
        I: DeviceIterator<Item = Val<T>>,
    {
        self.sorted().descending().take(k).with_indices()
    }
}

impl<S: Source, X, O> Sorted<S, X, O> {
    order_methods!(Sorted<S, X> of S::Item { source, wanted, form });

    /// Keeps the first `count` items, of each line or segment if there are any. A few of a line cost
    /// far less than all. A segment that has fewer is filled up, as in [`Segments::top_k`].
    pub fn take(self, count: usize) -> Self {
        Self { wanted: self.wanted.min(count), ..self }
    }

    /// Pairs each item with the index that it had, in its line or segment if there are any. There must
    /// be fewer than 2^32.
    #[doc(alias = "argsort")]
    pub fn with_indices(self) -> Sorted<S, Indexed, O> {
        Sorted { source: self.source, wanted: self.wanted, form: PhantomData, order: self.order }
    }
}

impl<S: Source, X: Form<S::Item>, O: Ordering<S::Item>> DeviceIterator for Sorted<S, X, O> {
    type Item = X::Item;
    type Kind = Arranged;

    fn length(&self, _: &mut Call<'_>) -> Length {
        unreachable!("only an exact chain is measured")
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> X::Item
    where
        Self: 'a,
    {
        let wanted = self.wanted;
        let (shape, segments, item) = self.source.trace(call, wanted);
        if X::HAS_INDICES && u32::try_from(shape.len).is_err() {
            call.fail(format!("indices need fewer than 2^32 items, and there are {}", shape.len));
        }
        let job = SortJob { shape, wanted, has_indices: X::HAS_INDICES, segments };
        call.arrangement = Some(Arrangement::Sort(job));
        close(O::encode(item));
        trace_for_sort(self.order);
        let (code, index): (S::Item, Val<usize>) = open(Role::Finish);
        let mut item = O::decode(code);
        if segments.is_some() {
            let zero = S::Item::from_leaves(&mut |ty| build::from_bits(ty, 0));
            item = index.eq(Val::constant(usize::MAX)).select(zero, item);
        }
        X::item(item, index)
    }
}
