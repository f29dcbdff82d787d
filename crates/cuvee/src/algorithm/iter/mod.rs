//! Chains: lazy sequences whose item is a function of its position.

mod adaptors;
mod kinds;
mod length;
mod reindexed;
mod scan;
mod shared;
mod sources;

pub use adaptors::Map;
pub(crate) use adaptors::starts_run;
use adaptors::{Rev, Zip, keep_if};
pub use kinds::{Arranged, Exact, Filtered, Kind, Positioned, Scanned, Unscanned};
pub use length::Length;
use reindexed::{Concatenated, Stride};
use scan::Scan;
pub use shared::Shared;
pub(crate) use sources::Generated;
pub use sources::{IntoDeviceIterator, Iter, range, range_to, repeat, repeat_n};

use super::call::Call;
use super::trace::position;
use super::{Integer, Lines, Lookup, Segments, Symbolic, Traceable, Val};

/// A lazy sequence on the device. Nothing runs until a method of [`Reduce`](super::Reduce),
/// [`Collect`](super::Collect) or [`Group`](super::Group) ends the chain, which is then one kernel.
#[must_use = "a chain does nothing until it is reduced, collected or written"]
pub trait DeviceIterator: Sized {
    /// What the next closure is given: a [`Val`], or a tuple, array or struct of them.
    type Item;

    /// [`Exact`], [`Filtered`], [`Scanned`] or [`Arranged`], which decides what can follow.
    type Kind: Kind;

    /// Only an [`Exact`] chain is asked.
    #[doc(hidden)]
    fn length(&self, call: &mut Call<'_>) -> Length;

    #[doc(hidden)]
    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a;

    /// Replaces each item by what `f` makes of it.
    fn map<U, F: FnOnce(Self::Item) -> U>(self, f: F) -> Map<Self, F, Self::Kind> {
        Map::new(self, f)
    }

    /// Pairs each item with that of another sequence. Unequal lengths are an error.
    fn zip<O: IntoDeviceIterator>(
        self,
        other: O,
    ) -> impl DeviceIterator<Item = (Self::Item, O::Item), Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Zip(self, other.into_device_iter())
    }

    /// Pairs each item with its index, which comes first.
    fn enumerate(self) -> impl DeviceIterator<Item = (Val<usize>, Self::Item), Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Map::new(self, |item| (position(), item))
    }

    /// The items from last to first.
    fn rev(self) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Rev(self)
    }

    /// The first `count` items, or all if there are fewer.
    ///
    /// This and the three adaptors after it read their sources an element at a time. Where you can,
    /// slice the buffer instead.
    fn take(self, count: usize) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Stride { items: self, first: 0, step: 1, count }
    }

    /// The items after the first `count`.
    fn skip(self, count: usize) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Stride { items: self, first: count, step: 1, count: usize::MAX }
    }

    /// The first item, and every `step`th after it. A step of zero is an error.
    fn step_by(self, step: usize) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Stride { items: self, first: 0, step, count: usize::MAX }
    }

    /// These items, and then those of `other`.
    ///
    /// ```
    /// # use cuvee::{Device, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let padded = range(1..9).skip(5).chain(repeat(0)).take(5).collect(&stream)?;
    /// assert_eq!(padded.to_vec(&stream)?, [6, 7, 8, 0, 0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    fn chain(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> impl DeviceIterator<Item = Self::Item, Kind = Exact>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        Concatenated(self, other.into_device_iter())
    }

    /// The rows of the matrix that the items form, if it has `width` columns.
    fn rows(self, width: usize) -> Lines<Self>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Lines::rows_of(self, width)
    }

    /// The columns of the same matrix.
    fn columns(self, width: usize) -> Lines<Self>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Lines::rows_of(self, width).crosswise()
    }

    /// The items from each of `offsets` up to the next. Offsets that fall or pass the end are an error.
    fn segments<N: Integer>(
        self,
        offsets: impl IntoDeviceIterator<Item = Val<N>>,
    ) -> Segments<Self, impl DeviceIterator<Item = Val<N>, Kind = Exact>>
    where
        Self: DeviceIterator<Kind: Positioned>,
    {
        Segments { items: self, offsets: offsets.into_device_iter() }
    }

    /// Pairs every item with the same thing: a [`Lookup`] into a buffer, or the value of a
    /// [`DeviceScalar`](super::DeviceScalar).
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[1, 4, 9])?;
    /// let steps = range(0..3i64).with(&x).map(|(i, x)| x.at(i) - x.get_or(i - 1, 0));
    /// assert_eq!(steps.collect(&stream)?.to_vec(&stream)?, [1, 3, 5]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    fn with<S: Shared>(
        self,
        shared: S,
    ) -> impl DeviceIterator<Item = (Self::Item, S::Item), Kind = Self::Kind> {
        Map::new(self, |item| (item, shared.share()))
    }

    /// Replaces each index by that element of `table`. An index out of range is an error.
    fn gather<I: Integer, T: Traceable>(
        self,
        table: impl Shared<Item = Lookup<T>>,
    ) -> impl DeviceIterator<Item = T::Val, Kind = Self::Kind>
    where
        Self: DeviceIterator<Item = Val<I>>,
    {
        self.with(table).map(|(index, table)| table.at(index))
    }

    /// Replaces each item by one if `predicate` holds, and else by zero. A buffer can hold that, and
    /// [`count_nonzero`](super::Reduce::count_nonzero) counts it.
    fn mask(
        self,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> impl DeviceIterator<Item = Val<u8>, Kind = Self::Kind> {
        self.map(|item| predicate(item).cast())
    }

    /// Keeps the items for which `predicate` holds, in their order.
    fn filter(
        self,
        predicate: impl FnOnce(Self::Item) -> Val<bool>,
    ) -> impl DeviceIterator<Item = Self::Item, Kind = Filtered>
    where
        Self: DeviceIterator<Item: Copy, Kind: Unscanned>,
    {
        Map::new(self, |item| keep_if(predicate(item), item))
    }

    /// Keeps the first of each run of equal items, as `Vec::dedup` does.
    fn dedup(self) -> impl DeviceIterator<Item = Self::Item, Kind = Filtered>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        self.dedup_by_key(|item| item)
    }

    /// Keeps the first of each run of items that have equal keys.
    fn dedup_by_key<K: Symbolic>(
        self,
        key: impl FnOnce(Self::Item) -> K,
    ) -> impl DeviceIterator<Item = Self::Item, Kind = Filtered>
    where
        Self: DeviceIterator<Item: Copy, Kind: Positioned>,
    {
        Map::new(self, |item| keep_if(starts_run(key(item)), item))
    }

    /// Replaces each item by the combination of the items up to and with it. `op` must be
    /// associative, and need not commute.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[3u32, 1, 4, 1, 5])?;
    /// let peaks = x.iter().inclusive_scan(|a, b| a.max(b)).collect(&stream)?;
    /// assert_eq!(peaks.to_vec(&stream)?, [3, 3, 4, 4, 5]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    fn inclusive_scan(
        self,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> impl DeviceIterator<Item = Self::Item, Kind = Scanned>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        Map::new(self, |item| Scan::of(item).with(op).inclusive())
    }

    /// Replaces each item by the combination of `initial` and the items before it.
    fn exclusive_scan(
        self,
        initial: <Self::Item as Symbolic>::Host,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> impl DeviceIterator<Item = Self::Item, Kind = Scanned>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        Map::new(self, move |item| Scan::of(item).with(op).exclusive(initial))
    }

    /// Replaces each item by the [`sum`](super::Reduce::sum) of the items up to and with it.
    fn inclusive_sum(self) -> impl DeviceIterator<Item = Self::Item, Kind = Scanned>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        Map::new(self, |item| Scan::of(item).inclusive())
    }

    /// Replaces each item by the [`sum`](super::Reduce::sum) of the items before it.
    fn exclusive_sum(self) -> impl DeviceIterator<Item = Self::Item, Kind = Scanned>
    where
        Self: DeviceIterator<Item: Symbolic, Kind: Positioned>,
    {
        Map::new(self, |item| Scan::of(item).exclusive_from_zero())
    }

    /// Replaces each `(key, value)` by the [`inclusive_scan`](Self::inclusive_scan) of the values,
    /// which starts afresh with each run of equal keys.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let accounts = DeviceBuffer::from_slice(&stream, b"aaabb")?;
    /// let balances = accounts.iter().zip(range(1..6)).inclusive_scan_by_key(|a, b| a + b);
    /// assert_eq!(balances.collect(&stream)?.to_vec(&stream)?, [1, 3, 6, 4, 9]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    fn inclusive_scan_by_key<K: Symbolic, V: Symbolic>(
        self,
        op: impl FnOnce(V, V) -> V,
    ) -> impl DeviceIterator<Item = V, Kind = Scanned>
    where
        Self: DeviceIterator<Item = (K, V), Kind: Positioned>,
    {
        Map::new(self, |item| Scan::by_key(item).with(op).inclusive())
    }

    /// The same for an [`exclusive_scan`](Self::exclusive_scan). Each run starts from `initial`.
    fn exclusive_scan_by_key<K: Symbolic, V: Symbolic>(
        self,
        initial: V::Host,
        op: impl FnOnce(V, V) -> V,
    ) -> impl DeviceIterator<Item = V, Kind = Scanned>
    where
        Self: DeviceIterator<Item = (K, V), Kind: Positioned>,
    {
        Map::new(self, move |item| Scan::by_key(item).with(op).exclusive(initial))
    }
}
