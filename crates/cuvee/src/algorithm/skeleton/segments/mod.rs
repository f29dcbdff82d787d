//! Reduces each of many segments, in one pass whose speed does not depend on their lengths.
//!
//! A warp goes through its [`stretch`] a tile at a time. It marks where segments end,
//! scans the items, and looks up the total before each end. Only its first segment can have begun
//! in an earlier warp, and waits for a look-back.
//!
//! `Settings` gives the number of the buffer that holds the offsets, the number of segments, the
//! first and last offsets, and the initial value.

mod exchange;
mod stretch;

use self::exchange::{RunningTotals, StartMarks};
use self::stretch::Offsets;
use super::grouped::{Grouped, by_group};
use super::lookback::{THREADS, lookback_geometry};
use super::{Budget, Elements, Frame, Geometry};
use crate::algorithm::parts::{Accumulator, Partial, word};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{self, ballot, block_index, for_range, if_then, lane, warp_index};
use crate::kernel::raw::{Type, Value, Variable, WARP_SIZE};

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

pub(super) fn generate(frame: &Frame) -> Geometry {
    let lane = lane();
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = frame.fit_tile(BUDGET).flattened();
    let operation = frame.operation();
    let settings = frame.call(Role::Settings, &[]);
    let [offsets, segments, first, last, ref initial @ ..] = settings[..] else { unreachable!() };
    frame.publish_length(segments);
    let buffer = frame.table(offsets.known_bits().expect("it is a constant") as u32);
    let (offsets, output) =
        (Offsets { buffer, segments, first, last }, Elements::of(&frame.outputs()));
    let [from, to] = offsets.stretch();
    let initial = operation.widen(initial);
    let deliver = |segment: Value, guard: Value, total: Partial| {
        output.index(segment).when(guard).store(&total.values);
    };

    let (marks, totals) = (StartMarks::new(tile), RunningTotals::new(tile, &operation.types));
    // Tiles start where wide loads can. A mark cuts off the items before the stretch.
    let (tile_start, unended) =
        (Variable::new(from.item & !u64::from(tile.run - 1)), Variable::new(from.segment));
    marks.set(from.item - tile_start.get(), lane.eq(0));
    let [carried, head, tail] = [(); 3].map(|()| Accumulator::new(initial.clone()));
    build::repeat(|tiles| {
        let (start, first_unended) = (tile_start.get(), unended.get());
        let is_last = (start + tile.items()).gt(to.item);
        let mark_ends = || {
            build::repeat(|batches| {
                let own = unended.get() + lane.cast(Type::U64);
                let left = (to.segment - own.min(to.segment)).min(u32::MAX).cast(Type::U32);
                let read = |ahead| (left.gt(ahead), offsets.read(own, ahead + 1, left.gt(ahead)));
                let ends: Vec<_> = (0..OFFSETS_IN_FLIGHT).map(|i| read(i * WARP_SIZE)).collect();
                let mut count = word(0);
                for (is_own, end) in ends {
                    let is_here = is_own & (is_last | end.lt(start + tile.items()));
                    marks.set(end - start, is_here);
                    count = count + ballot(is_here).count_ones();
                }
                unended.set(unended.get() + count.cast(Type::U64));
                batches.break_if(count.lt(OFFSETS_IN_FLIGHT * WARP_SIZE));
            });
        };
        let mut items =
            frame.window(tile, start).only(from.item, to.item).items_after(frame, mark_ends);
        frame.make_real(&mut items);
        let widened: Vec<_> = items.iter().map(|item| operation.widen(&item.values)).collect();
        let values = widened.iter().map(|item| &item.values[..]).collect();
        let groups = Grouped { operation: &operation, start_bits: marks.take(), values };
        let (before_lane, after_warp) = groups.scan(&carried.get());
        carried.set(&Partial::certain(after_warp));

        if_then(unended.get().gt(first_unended) | is_last, || {
            let mut own = Vec::new();
            groups.walk(&before_lane, |_, _, total| own.extend(total));
            let before = totals.keep(own);
            let total_before = |position: Value| Partial::certain(before(position - start));
            if_then(first_unended.eq(from.segment), || {
                let has_end = from.segment.lt(to.segment);
                head.set(&total_before(offsets.read(from.segment, 1, has_end)));
            });
            tail.set(&total_before(to.item));
            for_range(first_unended, unended.get(), WARP_SIZE, |batch| {
                let segment = batch + lane.cast(Type::U64);
                let is_here = segment.lt(unended.get());
                let [begin, end] = [0, 1].map(|ahead| offsets.read(segment, ahead, is_here));
                let total = total_before(end).only_if(begin.lt(end));
                deliver(segment, is_here, operation.combine(&initial, &total));
                if_then(begin.gt(end), || frame.note_bad_index(is_here, begin, end));
            });
        });
        tiles.break_if(is_last);
        tile_start.set(start + tile.items());
    });

    // The warp in which a segment begins gives it the initial value.
    let has_end = from.segment.lt(to.segment);
    let is_first_warp = (block_index() | warp_index()).eq(0);
    let [head_end, tail_begin] =
        [(from.segment, 1), (to.segment, 0)].map(|(at, ahead)| offsets.read(at, ahead, has_end));
    let tail = tail.get().only_if(tail_begin.max(from.item).lt(to.item));
    let tail = operation.combine(&initial.clone().only_if(has_end | is_first_warp), &tail);
    let (_, before_warp) = frame.look_back_by_group(&operation, has_end, tail.values);
    let total = operation.combine(&before_warp, &head.get().only_if(from.item.lt(head_end)));
    deliver(from.segment, has_end & !is_first_warp & lane.eq(0), total);
    Geometry { items_per_block: 1, ..lookback_geometry(&by_group(&operation), tile) }
}
