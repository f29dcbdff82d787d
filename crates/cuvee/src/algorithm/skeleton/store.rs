//! Writes a warp's items to its outputs in coalesced accesses.

use super::frame::Binding;
use super::{Frame, Item, Window};
use crate::algorithm::parts::{Unaligned, VECTOR_BYTES, access_width, store_bytes, word};
use crate::kernel::raw::build::{self, for_range, if_else, lane, sync_warp, warp_index};
use crate::kernel::raw::{Address, Type, Value, WARP_SIZE};

/// An item that is larger fills whole sectors by itself, and would not fit in shared memory.
pub(super) const LARGEST_STAGED_ITEM: u32 = 64;

/// How many words each lane has in flight while it copies.
const COPY_UNROLL: u32 = 4;

/// Reserves `bytes` of shared memory for each warp, and gives this warp's.
pub(super) fn staging_area(threads: u32, bytes: u32) -> Address {
    let stride = bytes.next_multiple_of(VECTOR_BYTES);
    build::shared(threads / WARP_SIZE * stride).index(warp_index(), stride)
}

/// Each output with the range of an item's values that goes to it.
pub(super) fn split_among(outputs: &[Binding]) -> Vec<(Binding, std::ops::Range<usize>)> {
    let mut end = 0;
    let with_range = |&output: &Binding| {
        let start = end;
        end += (output.layout.fields)().len();
        (output, start..end)
    };
    outputs.iter().map(with_range).collect()
}

/// Copies `count` elements from shared memory to `output[start..]`, with the whole warp.
pub(super) fn copy_out(from: Address, output: Binding, start: Value, count: Value) {
    let (to, bytes, lane) = (output.element(start), count * output.layout.bytes, lane());
    if access_width(output.layout.bytes, output.layout.align) >= 4 {
        return copy_words(from, to, bytes >> 2, |at| at.load(Type::U32));
    }
    let head = (-to.value().cast(Type::U32) & 3).min(bytes);
    // A load reaches up to a word further, so the last word goes as bytes too.
    let words = ((bytes - head) >> 2).max(1) - 1;
    // The first lanes take the bytes before the aligned words, and the next those after them.
    let edge = lane.lt(head).select(lane, lane + (words << 2));
    let is_edge = edge.lt(bytes);
    to.index(edge, 1).when(is_edge).store(from.index(edge, 1).when(is_edge).load(Type::U8));
    let source = Unaligned::new(from.index(head, 1));
    copy_words(source.aligned, to.index(head, 1), words, |at| source.load(at, 1)[0]);
}

/// Each store of the warp covers one aligned line of 128 bytes.
fn copy_words(from: Address, to: Address, words: Value, load: impl Fn(Address) -> Value) {
    let skew = (to.value().cast(Type::U32) >> 2) & (WARP_SIZE - 1);
    for_range(word(0), words + skew, COPY_UNROLL * WARP_SIZE, |done| {
        // An index before the start wraps, and so fails the guard.
        let index = done + lane() - skew;
        let [from, to] = [from, to].map(|address| address.index(index.cast(Type::I32), 4));
        let lines = (0..COPY_UNROLL).map(|line| line * WARP_SIZE);
        let guarded = lines.map(|line| (4 * line, (index + line).lt(words)));
        let loaded: Vec<_> = guarded
            .map(|(offset, guard)| {
                (to.offset(offset).when(guard), load(from.offset(offset).when(guard)))
            })
            .collect();
        loaded.into_iter().for_each(|(to, loaded)| to.store(loaded));
    });
}

impl Window {
    /// Writes each item's values at its own position in the outputs.
    pub fn store(self, frame: &Frame, threads: u32, items: &[Item]) {
        let tile = self.tile;
        let outputs = frame.outputs();
        let item_bytes: u32 = outputs.iter().map(|output| output.layout.bytes).sum();
        for (output, fields) in split_among(&outputs) {
            let (bytes, align) = (output.layout.bytes, output.layout.align);
            let store_runs = |first: Address, align| {
                for (row, run) in (0..).zip(items.chunks(tile.run as usize)) {
                    let values = run.iter().flat_map(|item| &item.values[fields.clone()]);
                    let at = first.offset(row * tile.row_items() * bytes);
                    store_bytes(at, &values.copied().collect::<Vec<_>>(), align);
                }
            };
            let run_bytes = tile.run * bytes;
            // A run that takes several accesses would write each sector several times.
            if access_width(run_bytes, align) < run_bytes && item_bytes <= LARGEST_STAGED_ITEM {
                let staged = staging_area(threads, tile.items() * bytes);
                store_runs(staged.index(lane(), run_bytes), VECTOR_BYTES);
                sync_warp();
                let count = self.count.unwrap_or_else(|| word(tile.items()));
                copy_out(staged, output, self.start, count);
                continue;
            }
            let first = output.element(self.lane_start);
            let store_each = || {
                for Item { values, place, .. } in items {
                    let at = first.offset(place.offset * bytes);
                    let at = place.live.map_or(at, |live| at.when(live));
                    store_bytes(at, &values[fields.clone()], align);
                }
            };
            match self.is_whole() {
                Some(is_whole) => if_else(is_whole, || store_runs(first, align), store_each),
                None => store_runs(first, align),
            }
        }
    }
}
