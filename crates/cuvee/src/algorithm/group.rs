use bytemuck::Pod;

use super::call::Call;
use super::collect::{Buffers, two_outputs};
use super::iter::starts_run;
use super::launch::ChainGrid;
use super::lookup::fail_if;
use super::reduce::{Host, start};
use super::results::invalid;
use super::skeleton::{Skeleton, segments};
use super::submit::allocate;
use super::trace::{Role, close, length, routine};
use super::{DeviceIterator, Exact, Integer, Submit, Symbolic, Val, val};
use crate::{DeviceSlice, Result};

/// Ends a chain in one value for each group of consecutive items.
///
/// Each operation must be associative, and need not commute.
pub trait Group: DeviceIterator<Kind = Exact> {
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
        Self: DeviceIterator<Item = (K, V)>,
        K: Symbolic<Host: Pod>,
        V: Symbolic<Host: Pod>,
    {
        let mut call = Call::new("reduce_by_key");
        let (key, value) = self.trace(&mut call);
        close((starts_run(key), value, key));
        routine(Role::Combine, |(a, b)| op(a, b));
        two_outputs(call, stream, Skeleton::Runs, 0)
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
        Self::Item: Symbolic<Host: Pod>,
    {
        let Some(segments) = offsets.len().checked_sub(1) else {
            return Err(invalid("reduce_segments", "there must be one more offset than segments"));
        };
        let mut output = allocate::<S, Host<Self>>(stream, segments)?;
        let mut call = start("reduce_segments", self, op);
        routine(Role::Settings, |()| {
            let (offsets, count, zero) = (offsets.lookup(), val(segments), Val::constant(0));
            // The kernel checks that the offsets between these do not fall.
            let [first, last] = [zero, count].map(|i| offsets.at(i).cast::<usize>());
            let is_valid = [(last, length()), (first, last)].into_iter().fold(
                count.ne(zero),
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
        call.output::<Host<Self>>(&mut output);
        let multiprocessors = stream.stream().device().multiprocessor_count()? as usize;
        let blocks = segments::blocks(call.most_items()? + segments, multiprocessors);
        let grid = ChainGrid::Given { blocks, shared_bytes: 0 };
        let results = call.run_on(stream.stream(), S::MODE, Skeleton::Segments, grid)?;
        // SAFETY: the kernel writes an element for each segment, and publishes their number.
        unsafe { stream.buffer(output, &results, 0) }
    }
}

impl<I: DeviceIterator<Kind = Exact>> Group for I {}
