//! Reduces each of many segments, with a thread, a warp or a block as its length deserves.
//!
//! `Settings` gives the number of segments and how many of them each block takes.

use cuvee_ptx::{Type, Value, WARP_SIZE};

use super::bytes::store_bytes;
use super::evaluate::{Place, both};
use super::operation::Operation;
use super::partial::{Accumulator, Partial};
use super::{Budget, Frame, Geometry, Tile};
use crate::algorithm::trace::Role;

/// The size of a block, and so the most segments that one can take.
pub(crate) const THREADS: u32 = 256;

/// A thread takes a segment of up to this length.
pub(crate) const LONGEST_FOR_THREAD: u32 = 32;

/// A warp takes a longer one of up to this length.
pub(crate) const LONGEST_FOR_WARP: u32 = 4096;

pub(crate) fn generate<'k>(frame: &Frame<'k>) -> Geometry {
    let (kernel, thread, warp) =
        (frame.kernel, frame.kernel.thread_index(), frame.kernel.warp_index());
    frame.launch_bounds(THREADS, 4);
    let operation = Operation::traced(frame);
    let [tile, long_tile] = [32, 64]
        .map(|bytes| Tile::fit(frame, Budget { items: 16, bytes, holds_items: false }).flattened());
    let [segments, per_block] = frame.call(Role::Settings, &[])[..] else { unreachable!() };
    frame.publish(frame.is_first_thread(), &[segments]);
    let first = kernel.block_index().mul_wide(per_block);
    let count = (segments - first.min(segments)).min(per_block.cast(Type::U64)).cast(Type::U32);

    let bounds = |offset: Value<'k>| {
        let place =
            Place { base: first + offset.cast(Type::U64), offset: 0, live: Some(offset.lt(count)) };
        let [start, end] = frame.call_at(Role::Segment, &[], place).values[..] else {
            unreachable!()
        };
        (start, end, end - start)
    };
    let output = frame.outputs()[0];
    let deliver = |offset: Value<'k>, guard: Value<'k>, total: &Partial<'k>| {
        let at = output.element(first).index(offset, output.shape.bytes).when(guard);
        store_bytes(at, &operation.combine(&operation.seed(), total).values, output.shape.align);
    };

    let (start, end, own_len) = bounds(thread);
    kernel.if_then(thread.lt(count) & own_len.le(LONGEST_FOR_THREAD), || {
        let total = Accumulator::new(kernel, operation.nothing());
        kernel.for_range(start, end, 1, |position| {
            let item = operation.combine_items(vec![frame.item_at(position)]);
            total.set(&operation.combine(&total.get(), &item));
        });
        deliver(thread, kernel.constant(Type::Bool, true), &total.get());
    });
    kernel.if_then(kernel.sync_block_any(own_len.gt(LONGEST_FOR_THREAD)), || {
        kernel.for_range(warp, count, THREADS / WARP_SIZE, |offset| {
            let (start, end, len) = bounds(offset);
            kernel.if_then(len.gt(LONGEST_FOR_THREAD) & len.le(LONGEST_FOR_WARP), || {
                deliver(offset, frame.lane.eq(0), &reduce_range(&operation, tile, start, end));
            });
        });
    });
    kernel.if_then(kernel.sync_block_any(own_len.gt(LONGEST_FOR_WARP)), || {
        kernel.for_range(kernel.constant(Type::U32, 0), count, 1, |offset| {
            let (start, end, len) = bounds(offset);
            kernel.if_then(len.gt(LONGEST_FOR_WARP), || {
                let share = (len >> (THREADS / WARP_SIZE).ilog2()) + 1;
                let from = start + share * warp.cast(Type::U64);
                let part = reduce_range(&operation, long_tile, from, (from + share).min(end));
                deliver(offset, thread.eq(0), &operation.reduce_warps(part, THREADS));
                kernel.sync_block();
            });
        });
    });
    Geometry { items_per_block: 1, ..Geometry::tiled(THREADS, tile) }
}

/// In lane 0, the combination of the items from `start` to `end`.
fn reduce_range<'k>(
    operation: &Operation<'_, 'k>,
    tile: Tile,
    start: Value<'k>,
    end: Value<'k>,
) -> Partial<'k> {
    let (frame, kernel) = (operation.frame, operation.frame.kernel);
    let total = Accumulator::new(kernel, operation.nothing());
    // Tiles start where wide loads can, and leave out what lies around the range.
    kernel.for_range(start & !u64::from(tile.run - 1), end, tile.items(), |tile_start| {
        let within = |position: Value<'k>| (position - tile_start.min(position)).min(tile.items());
        let [from, to] = [start, end].map(|bound| within(bound).cast(Type::U32));
        let mut items = tile.at(frame, tile_start).items(frame);
        for item in &mut items {
            let offset = frame.lane * tile.run + item.place.offset;
            item.present = both(item.present, Some(offset.ge(from) & offset.lt(to)));
        }
        let part = operation.reduce_lanes(operation.combine_items(items), WARP_SIZE);
        total.set(&operation.combine(&total.get(), &part));
    });
    total.get()
}
