//! The greatest elements. One read narrows a long slice down to [`candidates`]. If those are few,
//! the result is the start of their merge sort. Otherwise a [`threshold`] is found, what passes it
//! is taken, and only that is sorted.

mod candidates;
mod take;
mod threshold;

use super::arrays::Arrays;
use super::chunks::Chunks;
use super::key::{Encoding, Order};
use super::sizes::Items;
use super::{merge, room, sort};
use crate::algorithm::collect::Buffers;
use crate::algorithm::parts::Tile;
use crate::algorithm::results::Results;
use crate::algorithm::submit::{Mode, allocate};
use crate::algorithm::{Number, Submit};
use crate::graph::Step;
use crate::kernel::raw::{Bytes, WARP_SIZE};
use crate::{DeviceSlice, Result, Stream};

/// The keys that a warp reads at once.
const WARP_TILE: Tile = Tile::striped(WARP_SIZE, 16);

impl<T: Number> DeviceSlice<T> {
    /// The `k` greatest elements, from the greatest down, and their indices. Of equal elements the
    /// earlier come first. If there are fewer than `k`, it gives them all.
    ///
    /// Floats order as `total_cmp` does, so a positive NaN is greater than every number.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let scores = DeviceBuffer::from_slice(&stream, &[0.1f32, 0.7, 0.2, 0.7])?;
    /// let (best, indices) = scores.top_k(&stream, 3)?;
    /// assert_eq!(best.to_vec(&stream)?, [0.7, 0.7, 0.2]);
    /// assert_eq!(indices.to_vec(&stream)?, [1, 3, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn top_k<S: Submit>(&self, stream: S, k: usize) -> Result<Buffers<S, T, usize>> {
        let (k, key) =
            (room::<S>(k.min(self.len())), Encoding { ty: T::TYPE, order: Order::Descending });
        let (mut best, mut indices) =
            (allocate::<S, T>(stream, k)?, allocate::<S, usize>(stream, k)?);
        let outputs = [best.untyped_mut(), indices.untyped_mut()];
        select(stream.stream(), S::MODE, key, self.untyped(), outputs)?;
        let results = Results::known(k);
        // SAFETY: exactly `k` elements were taken, each to a slot of its own.
        unsafe { Ok((stream.buffer(best, &results, 0)?, stream.buffer(indices, &results, 0)?)) }
    }
}

/// Fills `best` with the first keys in sorted order, and `indices` with their `usize` indices.
fn select(
    stream: &Stream,
    mode: Mode,
    key: Encoding,
    keys: &Bytes,
    [best, indices]: [&mut Bytes; 2],
) -> Result<()> {
    let [len, k] = [keys.len(), best.len()].map(|bytes| bytes / key.bytes() as usize);
    let numbered = Items::numbered::<usize>(key);
    if mode == Mode::LoadOnly {
        merge::load(stream.device(), numbered)?;
        candidates::load(stream.device(), key)?;
    } else if k == 0 || merge::suits(stream.device(), numbered, len, k)? {
        return merge::sort(stream, numbered, Arrays::indexing(keys, best, indices));
    }
    // Each launch relies on what the earlier ones saw, so no graph replay may change the keys.
    let _step = Step::begin();
    let (found, all) = (candidates::find(stream, key, keys, k)?, Chunks::all(len));
    let chunks = found.as_ref().map_or(all, |(which, chunk)| all.only(which.untyped(), *chunk));
    if k > 0 && merge::suits(stream.device(), numbered, chunks.most(), k)? {
        let arrays = Arrays::indexing(keys, best, indices);
        return merge::sort_chunks(stream, numbered, arrays, chunks);
    }
    let threshold = threshold::find(stream, key, (keys, chunks), k)?;
    take::take(stream, key, (keys, chunks), &threshold, [&mut *best, &mut *indices])?;
    let items = Items { is_numbered: false, ..numbered };
    sort(stream, mode, items, Arrays::in_place(best, Some(indices)))
}
