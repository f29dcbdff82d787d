//! Reduces each of many segments, in one pass whose speed does not depend on their lengths.
//!
//! A warp goes through its [`stretch`] a tile at a time. It marks where segments end,
//! scans the items, and looks up the total before each end. Only its first segment can have begun
//! in an earlier warp, and waits for a look-back.
//!
//! `Settings` gives the number of segments, the first and last offsets, and the initial value.

mod exchange;
mod stretch;

use cuvee_ptx::{Type, Value, WARP_SIZE};

use self::exchange::{Marks, Totals};
use self::stretch::Offsets;
use super::bytes::store_bytes;
use super::grouped::Grouped;
use super::lookback::THREADS;
use super::operation::Operation;
use super::partial::{Accumulator, Partial};
use super::{Budget, Frame, Geometry, Tile};
use crate::algorithm::trace::Role;

const RESIDENT_BLOCKS: u32 = 3;
const BUDGET: Budget = Budget { items: 16, bytes: 64, holds_items: true };
const OFFSETS_IN_FLIGHT: u32 = 4;

/// Half a tile, so that a stretch seldom reaches into a second.
const FEWEST_STEPS_PER_THREAD: u32 = 8;

/// Blocks share a multiprocessor only if each has this much, to repay its search and look-back.
const STEPS_PER_THREAD_TO_SHARE: u32 = 64;

/// The size of the grid, for this many items and segments together.
pub(crate) fn blocks(steps: usize, multiprocessors: usize) -> usize {
    let resident = steps / (multiprocessors * (THREADS * STEPS_PER_THREAD_TO_SHARE) as usize);
    let most = resident.clamp(1, RESIDENT_BLOCKS as usize) * multiprocessors;
    steps.div_ceil((THREADS * FEWEST_STEPS_PER_THREAD) as usize).min(most)
}

/// The last two buffers are the offsets and the output.
pub(crate) fn generate<'k>(frame: &Frame<'k>) -> Geometry {
    let (kernel, lane) = (frame.kernel, frame.lane);
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = Tile::fit(frame, BUDGET).flattened();
    let operation = Operation::traced(frame);
    let settings = frame.call(Role::Settings, &[]);
    let [segments, first, last, ref initial @ ..] = settings[..] else { unreachable!() };
    frame.publish(frame.is_first_thread(), &[segments]);
    let buffer = frame.buffer(frame.shape.buffers.len() as u32 - 2);
    let (offsets, output) = (Offsets { buffer, segments, first, last }, frame.outputs()[0]);
    let [from, to] = offsets.stretch(frame);
    let initial = Partial::certain(initial.to_vec());
    let deliver = |segment: Value<'k>, guard: Value<'k>, total: Partial<'k>| {
        store_bytes(output.element(segment).when(guard), &total.values, output.shape.align);
    };

    let (marks, totals) = (Marks::new(frame, tile), Totals::new(frame, tile, &operation.types));
    // Tiles start where wide loads can. A mark cuts off the items before the stretch.
    let (tile_start, unended) =
        (kernel.variable(from.item & !u64::from(tile.run - 1)), kernel.variable(from.segment));
    marks.set(from.item - tile_start.get(), lane.eq(0));
    let [carried, head, tail] = [(); 3].map(|()| Accumulator::new(kernel, initial.clone()));
    kernel.repeat(|tiles| {
        let (start, first_unended) = (tile_start.get(), unended.get());
        let is_last = (start + tile.items()).gt(to.item);
        let mark_ends = || {
            kernel.repeat(|batches| {
                let own = unended.get() + lane.cast(Type::U64);
                let left = (to.segment - own.min(to.segment)).min(u32::MAX).cast(Type::U32);
                let read = |ahead| (left.gt(ahead), offsets.read(own, ahead + 1, left.gt(ahead)));
                let ends: Vec<_> = (0..OFFSETS_IN_FLIGHT).map(|i| read(i * WARP_SIZE)).collect();
                let mut count = kernel.constant(Type::U32, 0);
                for (is_own, end) in ends {
                    let is_here = is_own & (is_last | end.lt(start + tile.items()));
                    marks.set(end - start, is_here);
                    count = count + kernel.ballot(is_here).count_ones();
                }
                unended.set(unended.get() + count.cast(Type::U64));
                batches.break_if(count.lt(OFFSETS_IN_FLIGHT * WARP_SIZE));
            });
        };
        let items = tile.at(frame, start).only(from.item, to.item).items_after(frame, mark_ends);
        let values = items.iter().map(|item| &item.values[..]).collect();
        let groups = Grouped { operation: &operation, start_bits: marks.take(), values };
        let (before_lane, after_warp) = groups.scan(&carried.get());
        carried.set(&Partial::certain(after_warp));

        kernel.if_then(unended.get().gt(first_unended) | is_last, || {
            let mut own = Vec::new();
            groups.walk(&before_lane, |_, _, total| own.extend(total));
            let before = totals.keep(own);
            let total_before = |position: Value<'k>| Partial::certain(before(position - start));
            kernel.if_then(first_unended.eq(from.segment), || {
                let has_end = from.segment.lt(to.segment);
                head.set(&total_before(offsets.read(from.segment, 1, has_end)));
            });
            tail.set(&total_before(to.item));
            kernel.for_range(first_unended, unended.get(), WARP_SIZE, |batch| {
                let segment = batch + lane.cast(Type::U64);
                let is_here = segment.lt(unended.get());
                let [begin, end] = [0, 1].map(|ahead| offsets.read(segment, ahead, is_here));
                let total = total_before(end).only_if(begin.lt(end));
                deliver(segment, is_here, operation.combine(&initial, &total));
                kernel.if_then(begin.gt(end), || frame.note_bad_index(is_here, begin, end));
            });
        });
        tiles.break_if(is_last);
        tile_start.set(start + tile.items());
    });

    // The warp in which a segment begins gives it the initial value.
    let has_end = from.segment.lt(to.segment);
    let is_first_warp = (kernel.block_index() | kernel.warp_index()).eq(0);
    let [head_end, tail_begin] =
        [(from.segment, 1), (to.segment, 0)].map(|(at, ahead)| offsets.read(at, ahead, has_end));
    let tail = tail.get().only_if(tail_begin.max(from.item).lt(to.item));
    let tail = operation.combine(&initial.clone().only_if(has_end | is_first_warp), &tail);
    let (_, before_warp) = operation.look_back_by_group(has_end, tail.values);
    let total = operation.combine(&before_warp, &head.get().only_if(from.item.lt(head_end)));
    deliver(from.segment, has_end & !is_first_warp & lane.eq(0), total);
    Geometry { items_per_block: 1, ..operation.by_group().lookback_geometry(tile) }
}
