//! Sorts, merges and set operations for any items, in any order.

mod merged;
mod ordering;
mod sorted;
mod source;

use bytemuck::Pod;
pub use merged::Merged;
pub(super) use ordering::ByKey;
pub use ordering::Ordering;
use ordering::{By, Descending, Natural, trace_for_sort};
pub use sorted::Sorted;
use source::Whole;

use super::arrangement::Arrangement;
use super::call::Call;
use super::reduce::Host;
use super::skeleton::Skeleton;
use super::skeleton::merge::Keeps;
use super::skeleton::merge_sort::SortJob;
use super::trace::{Role, close, open};
use super::{
    DeviceIterator, IntoDeviceIterator, Positioned, Reduce, Submit, Symbolic, Traceable, Unscanned,
    Val,
};
use crate::{DeviceSlice, Result};

/// Puts the items of a chain in order, or combines two chains that are.
///
/// In a set operation, equal items of the two chains pair up in their order, as in Thrust and C++. So
/// of an item that one chain has `m` times and the other `n` times, an intersection has the lesser number.
pub trait Order: DeviceIterator<Item: Symbolic> {
    /// The items in order. For numbers in a slice, [`sort`](DeviceSlice::sort) is faster.
    fn sorted(self) -> Sorted<Whole<Self>>
    where
        Self::Kind: Positioned,
    {
        Sorted::new(Whole(self))
    }

    /// The items of two sorted chains, in order. Of equal items, those of this chain come first.
    ///
    /// ```
    /// # use cuvee::{Device, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let multiples = |of: u32| range(1..4u32).map(move |i| i * of);
    /// let all = multiples(2).merge(multiples(3)).collect(&stream)?;
    /// assert_eq!(all.to_vec(&stream)?, [2, 3, 4, 6, 6, 9]);
    /// let common = multiples(2).intersection(multiples(3)).collect(&stream)?;
    /// assert_eq!(common.to_vec(&stream)?, [6]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    fn merge(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> Merged<Self, impl DeviceIterator<Item = Self::Item>>
    where
        Self::Kind: Positioned,
    {
        Merged { first: self, second: other.into_device_iter(), keeps: Keeps::All, order: Natural }
    }

    /// The items of this sorted chain, and those of the other that have no partner in it.
    fn union(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> Merged<Self, impl DeviceIterator<Item = Self::Item>>
    where
        Self::Kind: Positioned,
    {
        Merged {
            first: self,
            second: other.into_device_iter(),
            keeps: Keeps::Union,
            order: Natural,
        }
    }

    /// The items of this sorted chain that have a partner in the other.
    fn intersection(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> Merged<Self, impl DeviceIterator<Item = Self::Item>>
    where
        Self::Kind: Positioned,
    {
        Merged {
            first: self,
            second: other.into_device_iter(),
            keeps: Keeps::Intersection,
            order: Natural,
        }
    }

    /// The items of this sorted chain that have no partner in the other.
    fn difference(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> Merged<Self, impl DeviceIterator<Item = Self::Item>>
    where
        Self::Kind: Positioned,
    {
        Merged {
            first: self,
            second: other.into_device_iter(),
            keeps: Keeps::Difference,
            order: Natural,
        }
    }

    /// The items of either sorted chain that have no partner in the other.
    fn symmetric_difference(
        self,
        other: impl IntoDeviceIterator<Item = Self::Item>,
    ) -> Merged<Self, impl DeviceIterator<Item = Self::Item>>
    where
        Self::Kind: Positioned,
    {
        Merged {
            first: self,
            second: other.into_device_iter(),
            keeps: Keeps::SymmetricDifference,
            order: Natural,
        }
    }

    /// The first item that has the least key. Keys compare as in [`Sorted::by_key`].
    #[track_caller]
    fn min_by_key<S: Submit, K: Symbolic>(
        self,
        stream: S,
        key: impl Fn(Self::Item) -> K,
    ) -> Result<S::Scalar<Option<Host<Self>>>>
    where
        Self::Kind: Unscanned,
    {
        self.reduce(stream, |a, b| ByKey(key).precedes(b, a).select(b, a))
    }

    /// The first item that has the greatest key.
    #[track_caller]
    fn max_by_key<S: Submit, K: Symbolic>(
        self,
        stream: S,
        key: impl Fn(Self::Item) -> K,
    ) -> Result<S::Scalar<Option<Host<Self>>>>
    where
        Self::Kind: Unscanned,
    {
        self.reduce(stream, |a, b| Descending(ByKey(key)).precedes(b, a).select(b, a))
    }
}

impl<I: DeviceIterator<Item: Symbolic>> Order for I {}

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Sorts the elements, stably, by a closure that tells whether the first goes before the second.
    ///
    /// If that is no strict weak order, or fails, some elements may be lost and others doubled.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut fractions = DeviceBuffer::from_slice(&stream, &[[2u32, 3], [1, 9], [3, 5]])?;
    /// fractions.sort_by(&stream, |[a, b], [c, d]| (a * d).lt(c * b))?;
    /// assert_eq!(fractions.to_vec(&stream)?, [[1, 9], [3, 5], [2, 3]]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_by<S: Submit>(
        &mut self,
        stream: S,
        is_less: impl FnOnce(T::Val, T::Val) -> Val<bool>,
    ) -> Result<S::Scalar<()>> {
        self.sort_in(stream, By(is_less))
    }

    /// Sorts the elements, stably, by a key that is computed from each, as in [`Sorted::by_key`].
    #[track_caller]
    pub fn sort_on<S: Submit, K: Symbolic>(
        &mut self,
        stream: S,
        key: impl Fn(T::Val) -> K,
    ) -> Result<S::Scalar<()>> {
        self.sort_in(stream, ByKey(key))
    }

    #[track_caller]
    fn sort_in<S: Submit, O: Ordering<T::Val>>(
        &mut self,
        stream: S,
        order: O,
    ) -> Result<S::Scalar<()>> {
        let mut call = Call::new("sort_by");
        let shape = source::measure(&self.iter(), &mut call, usize::MAX);
        let job = SortJob { shape, wanted: usize::MAX, has_indices: false, segments: None };
        call.arrangement = Some(Arrangement::Sort(job));
        close(O::encode(call.in_place(self)));
        trace_for_sort(order);
        close(O::decode(open(Role::Finish)));
        Ok(S::scalar(&call.run(stream, Skeleton::Map)?))
    }
}
