//! Binary search in sorted slices.

use super::order::{ByKey, Ordering};
use super::parts::partition_point;
use super::trace::{Hole, record};
use super::{
    DeviceIterator, IntoVal, Lookup, Number, Shared, Symbolic, Traceable, Val, leaves, val,
};
use crate::kernel::raw::Type;
use crate::kernel::raw::build::constant;

/// Which end of a run of equal elements a search finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The index of the first of them, which is the number of lesser elements.
    #[doc(alias = "lower_bound")]
    Left,
    /// The index after the last of them.
    #[doc(alias = "upper_bound")]
    Right,
}

impl<T: Number> Lookup<T> {
    /// The index at which `value` would go into these elements to keep them sorted.
    ///
    /// They must be in the order that [`sort`](crate::DeviceSlice::sort) gives. If they are not,
    /// the result is some index up to their number.
    #[track_caller]
    pub fn searchsorted(self, value: impl IntoVal<T>, side: Side) -> Val<usize> {
        // A lookup of another call is refused, whatever it marks here.
        record(|recording| {
            if let Some(table) = recording.trace.buffers.get_mut(self.buffer as usize) {
                table.is_searched = true;
            }
        });
        let operands = leaves((self.len(), value.into_val(), val(side == Side::Right)));
        Val::from_value(Hole::Search(self.buffer).leave(Type::U64, &operands))
    }
}

impl<T: Traceable> Lookup<T> {
    /// The number of elements for which `predicate` holds, if those all come before the others. This
    /// searches by any order, as [`slice::partition_point`] does.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let prices = DeviceBuffer::from_slice(&stream, &[[9u32, 0], [5, 1], [5, 2], [1, 3]])?;
    /// let dearer = range(4..7u32).map(|p| prices.lookup().partition_point(|[price, _]| price.gt(p)));
    /// assert_eq!(dearer.collect(&stream)?.to_vec(&stream)?, [3, 1, 1]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn partition_point(self, predicate: impl FnOnce(T::Val) -> Val<bool>) -> Val<usize> {
        let holds = |index| predicate(self.get_or_zero(Val::from_value(index))).value();
        Val::from_value(partition_point(constant(Type::U64, 0), self.len().value(), holds))
    }

    /// Like [`searchsorted`](Self::searchsorted), for elements that are in the order of a key, as
    /// [`sort_on`](crate::DeviceSlice::sort_on) leaves them. That may be a tuple, an array or a struct.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::{Side, prelude::*}};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let dates = DeviceBuffer::from_slice(&stream, &[[9u32, 1], [2, 3], [30, 3], [1, 4]])?;
    /// let before_the_ides = range(1..5u32).map(|month| {
    ///     dates.lookup().searchsorted_on((month, val(15u32)), Side::Left, |[day, month]| (month, day))
    /// });
    /// assert_eq!(before_the_ides.collect(&stream)?.to_vec(&stream)?, [1, 1, 2, 4]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn searchsorted_on<K: Symbolic>(
        self,
        wanted: K,
        side: Side,
        key: impl FnOnce(T::Val) -> K,
    ) -> Val<usize> {
        let precedes = |a, b| ByKey(|key: K| key).precedes(a, b);
        self.partition_point(|element| match side {
            Side::Left => precedes(key(element), wanted),
            Side::Right => !precedes(wanted, key(element)),
        })
    }
}

/// Looks the items of a chain up in a sorted slice.
pub trait Search<T: Number>: DeviceIterator<Item = Val<T>> {
    /// Replaces each item by the index that [`Lookup::searchsorted`] gives for it.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::{Side, prelude::*}};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let thresholds = DeviceBuffer::from_slice(&stream, &[50, 65, 80])?;
    /// let marks = DeviceBuffer::from_slice(&stream, &[91, 12, 65])?;
    /// let grades = marks.iter().searchsorted(&thresholds, Side::Right).collect(&stream)?;
    /// assert_eq!(grades.to_vec(&stream)?, [3, 0, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "binary_search")]
    fn searchsorted(
        self,
        sorted: impl Shared<Item = Lookup<T>>,
        side: Side,
    ) -> impl DeviceIterator<Item = Val<usize>, Kind = Self::Kind> {
        self.with(sorted).map(move |(value, sorted)| sorted.searchsorted(value, side))
    }
}

impl<T: Number, I: DeviceIterator<Item = Val<T>>> Search<T> for I {}
