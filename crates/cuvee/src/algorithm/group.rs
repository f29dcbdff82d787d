use bytemuck::Pod;

use super::call::Call;
use super::collect::Buffers;
use super::columns::{Columns, Plain, Stored, store};
use super::iter::starts_run;
use super::launch::ChainGrid;
use super::lookup::fail_if;
use super::reduce::{Host, start};
use super::results::invalid;
use super::skeleton::{Skeleton, segments};
use super::trace::{Role, close, length, routine};
use super::{DeviceIterator, Integer, Iter, Lookup, Positioned, Submit, Symbolic, Val, val};
use crate::{DeviceSlice, Result};

/// The buffers of the keys, and those of the totals.
type Groups<K, KeyForm, V, Form, S> = (Stored<K, KeyForm, S>, Stored<V, Form, S>);

/// Ends a chain in one value for each group of consecutive items.
///
/// Each operation must be associative, and need not commute.
pub trait Group: DeviceIterator {
    /// For each run of `(key, value)` items with equal keys: its first key, and its values
    /// combined. Sort by key first to get one result for each distinct key.
    ///
    /// The results start with room for a run for each item. With `&stream` they are then fitted as
    /// by [`into_buffer`](super::DeviceVec::into_buffer); `stream.deferred()` spares that copy.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let text = DeviceBuffer::from_slice(&stream, b"aaabcc")?;
    /// let (letters, runs) = text.iter().zip(repeat(1u32)).reduce_by_key(&stream, |a, b| a + b)?;
    /// assert_eq!(letters.to_vec(&stream)?, b"abc");
    /// assert_eq!(runs.to_vec(&stream)?, [3, 1, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn reduce_by_key<S: Submit, K, V>(
        self,
        stream: S,
        op: impl FnOnce(V, V) -> V,
    ) -> Result<Buffers<S, K::Host, V::Host>>
    where
        Self: DeviceIterator<Item = (K, V), Kind: Positioned>,
        K: Symbolic<Host: Pod>,
        V: Symbolic<Host: Pod>,
    {
        self.reduce_columns_by_key::<S, K, V, Plain, Plain>(stream, op)
    }

    /// Like [`reduce_by_key`](Self::reduce_by_key), for keys and values that may be tuples. Each of
    /// their [`Columns`] gets a buffer, so one pass computes several aggregates.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let shops = DeviceBuffer::from_slice(&stream, b"aab")?;
    /// let sales = DeviceBuffer::from_slice(&stream, &[2.5f32, 4.0, 1.0])?;
    /// let rows = shops.iter().zip(sales.iter().map(|sale| (val(1u32), sale, sale)));
    /// let (_, (counts, totals, best)) =
    ///     rows.reduce_columns_by_key(&stream, |a, b| (a.0 + b.0, a.1 + b.1, a.2.max(b.2)))?;
    /// assert_eq!(counts.to_vec(&stream)?, [2, 1]);
    /// assert_eq!(totals.to_vec(&stream)?, [6.5, 1.0]);
    /// assert_eq!(best.to_vec(&stream)?, [4.0, 1.0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn reduce_columns_by_key<S: Submit, K, V, KeyForm, Form>(
        self,
        stream: S,
        op: impl FnOnce(V, V) -> V,
    ) -> Result<Groups<K, KeyForm, V, Form, S>>
    where
        Self: DeviceIterator<Item = (K, V), Kind: Positioned>,
        K: Columns<KeyForm>,
        V: Columns<Form>,
    {
        let mut call = Call::new("reduce_by_key");
        let (key, value) = self.trace(&mut call);
        close((starts_run(key), value, key));
        routine(Role::Combine, |(a, b)| op(a, b));
        store::<(K, V), (KeyForm, Form), S>(call, stream, Skeleton::Runs)
    }

    /// For each pair of neighbours in `offsets`: `initial` combined with the items from the first
    /// offset up to the second. Offsets that fall or pass the end are an error.
    ///
    /// The time follows the number of items and segments, whatever the mix of their lengths.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let offsets = DeviceBuffer::from_slice(&stream, &[0u32, 2, 2, 5])?;
    /// let sums = range(1..6).reduce_segments(&stream, &offsets, 0, |a, b| a + b)?;
    /// assert_eq!(sums.to_vec(&stream)?, [3, 0, 12]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn reduce_segments<S: Submit, I: Integer>(
        self,
        stream: S,
        offsets: &DeviceSlice<I>,
        initial: Host<Self>,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> Result<S::Buffer<Host<Self>>>
    where
        Self: DeviceIterator<Item: Symbolic<Host: Pod>, Kind: Positioned>,
    {
        self.reduce_columns_of_segments::<S, I, Plain>(stream, offsets.iter(), initial, op)
    }

    /// Like [`reduce_segments`](Self::reduce_segments), with a buffer for each of the [`Columns`] of
    /// a tuple. The offsets are the `iter()` of a slice or of a [`DeviceVec`](super::DeviceVec).
    #[track_caller]
    fn reduce_columns_of_segments<S: Submit, I: Integer, Form>(
        self,
        stream: S,
        offsets: Iter<'_, I>,
        initial: Host<Self>,
        op: impl FnOnce(Self::Item, Self::Item) -> Self::Item,
    ) -> Result<Stored<Self::Item, Form, S>>
    where
        Self: DeviceIterator<Item: Columns<Form>, Kind: Positioned>,
    {
        if offsets.elements.is_empty() && offsets.len.is_none() {
            return Err(invalid("reduce_segments", "there must be one more offset than segments"));
        }
        let segments = offsets.elements.len().saturating_sub(1);
        let mut output = Self::Item::allocate(stream, segments)?;
        let mut call = start("reduce_segments", self, op);
        call.finds_its_result = offsets.len.is_some();
        routine(Role::Settings, |()| {
            let (offsets, zero) = (Lookup::of(offsets.elements, offsets.len), Val::constant(0));
            let count = offsets.len() - Val::constant(1);
            // The kernel checks that the offsets between these do not fall.
            let [first, last] = [zero, count].map(|i| offsets.at(i).cast::<usize>());
            let is_valid = [(last, length()), (first, last)].into_iter().fold(
                offsets.len().gt(Val::constant(1)),
                |is_valid, (offset, most)| {
                    fail_if(is_valid & offset.gt(most), offset, most);
                    is_valid & offset.le(most)
                },
            );
            (
                Val::constant(offsets.buffer),
                is_valid.select([count, first, last], [zero; 3]),
                val(initial),
            )
        });
        Self::Item::bind(&mut output, &mut call);
        let multiprocessors = stream.stream().multiprocessor_count()? as usize;
        let blocks = segments::blocks(call.most_items()? + segments, multiprocessors);
        let grid = ChainGrid::Given { blocks, shared_bytes: 0 };
        let results = call.run_on(stream.stream(), S::MODE, Skeleton::Segments, grid)?;
        drop(call);
        // SAFETY: the kernel writes an element for each segment, and publishes their number.
        unsafe { Self::Item::finish(output, stream, &results, 0) }
    }
}

impl<I: DeviceIterator> Group for I {}
