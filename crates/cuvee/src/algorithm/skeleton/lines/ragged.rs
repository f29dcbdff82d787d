//! Runs a closure over each of many segments, whose lengths only the device knows.
//!
//! The first launch gives each segment to a few lanes, as many as suit the average length. They put
//! one that is too long for them on a list, and the second launch gives each of those to a block.
//! Either sweeps its segment once for each reduction, and all but the first of those read the caches.
//!
//! If each segment gives a value, `Settings` gives that of an empty one.

use super::stage::Stage;
use super::stretch::{ALONE, Stretch};
use super::{Matrix, Team, room};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::Accumulator;
use crate::algorithm::skeleton::offsets::{Offsets, Segment};
use crate::algorithm::skeleton::{Elements, Frame, Geometry};
use crate::algorithm::trace::{ChainTrace, Role};
use crate::kernel::raw::build::{
    self, block_index, constant, for_range, grid_size, if_then, thread_index,
};
use crate::kernel::raw::{Atomic, Type, Value, WARP_SIZE, WarpReduction};

const THREADS: u32 = 256;

/// A segment is long if the lanes would take more steps than this to sweep it.
const MOST_STEPS: u32 = 16;

/// The blocks that share the long segments. So many fill any device.
const MOST_BLOCKS: usize = 1024;

const SHORT_TAG: u32 = 1;
const LONG_TAG: u32 = 2;

/// Before the list, the scratch has its length, and whether an offset is wrong.
const HEADER_WORDS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RaggedPlan {
    lanes: Team,
    block: Team,
    gives_totals: bool,
}

impl RaggedPlan {
    pub(crate) fn new(trace: &ChainTrace, [count, items]: [usize; 2], gives_totals: bool) -> Self {
        // Each sweep has its own copies of the closure.
        let (_, most, usual) = room(trace, gives_totals);
        let rows = usual.min(1 << (most / trace.line_holes().count().max(1)).max(1).ilog2());
        let block = Team { threads: THREADS, run: 1, rows: rows as u32 };
        let rows = rows.min(8);
        let threads = items.div_ceil(count.max(1) * rows).clamp(2, WARP_SIZE as usize);
        let lanes = Team { threads: threads.next_power_of_two() as u32, run: 1, rows: rows as u32 };
        Self { lanes, block, gives_totals }
    }

    fn longest_short(self) -> u32 {
        self.lanes.items() * MOST_STEPS
    }

    pub(crate) fn launches(self, [count, items]: [usize; 2]) -> Launches {
        let most_long = items / self.longest_short() as usize;
        let mut steps = vec![(SHORT_TAG, count.div_ceil((THREADS / self.lanes.threads) as usize))];
        if most_long > 0 {
            steps.push((LONG_TAG, most_long.min(count).min(MOST_BLOCKS)));
        }
        Launches { steps, words: HEADER_WORDS as usize + most_long, needs_zeros: true }
    }

    pub(in crate::algorithm::skeleton) fn generate(self, frame: &Frame) -> Geometry {
        build::most_threads(THREADS);
        frame.publish_length(frame.len);
        let offsets = Offsets::new(frame);
        let room = offsets.most_items / self.longest_short();
        let [listed, is_broken, list] =
            [0, 1, HEADER_WORDS].map(|word| frame.scratch.offset(8 * word));
        let stages: Vec<_> = frame.trace.line_holes().map(|id| Stage::new(frame, id)).collect();
        let one = constant(Type::U64, 1);

        if_then(frame.tag.eq(SHORT_TAG), || {
            let lanes = self.lanes;
            let number = block_index().mul_wide(THREADS / lanes.threads)
                + (thread_index() / lanes.threads).cast(Type::U64);
            let (Segment { start, len, is_wrong }, leads) =
                (offsets.segment(number), lanes.rank().eq(0));
            if_then(is_wrong & leads, || _ = is_broken.fetch(Atomic::Max, one));
            if self.gives_totals {
                let is_empty = number.lt(offsets.count) & leads & len.eq(0);
                let output = Elements::of(&frame.outputs()).index(number);
                output.when(is_empty).store(&frame.call(Role::Settings, &[]));
            } else {
                offsets.require_all_items();
            }

            let is_long = len.gt(self.longest_short());
            if_then(is_long & leads, || {
                let place = listed.fetch(Atomic::Add, one);
                list.index(place, 8).when(place.lt(room)).store(number);
            });
            let len = (!is_long).select(len, 0);
            // The lanes of a warp shuffle together, so all go on for as long as any has items.
            let longest = len.cast(Type::U32).reduce_warp(WarpReduction::Max);
            self.run(frame, &stages, lanes, [number, start, len, longest.cast(Type::U64)]);
        });

        if_then(frame.tag.eq(LONG_TAG), || {
            // Segments that overlap could take a time that grows with the square of the items.
            let listed =
                is_broken.load(Type::U64).eq(0).select(listed.load(Type::U64).min(room), 0);
            let [block, blocks] = [block_index(), grid_size()].map(|it| it.cast(Type::U64));
            for_range(block, listed, blocks, |place| {
                let number = list.index(place, 8).load(Type::U64);
                let Segment { start, len, .. } = offsets.segment(number);
                self.run(frame, &stages, self.block, [number, start, len, len]);
            });
        });
        Geometry::tiled(THREADS, self.lanes.tile())
    }

    /// Has a team run the closure over a segment. Its sweeps go on up to index `reach`.
    fn run(
        self,
        frame: &Frame,
        stages: &[Stage<'_>],
        team: Team,
        [number, start, len, reach]: [Value; 4],
    ) {
        let (matrix, zero) = (Matrix::of_segment(start, len), constant(Type::U64, 0));
        let (mut known, all) = (Vec::new(), [zero, reach]);
        for stage in stages {
            let total = Accumulator::new(stage.operation.nothing());
            if !stage.is_scan() {
                Stretch::sweep(frame, matrix, team, number, all, &known, |mut stretch| {
                    total.set(&stretch.total(stage, &total.get()));
                });
            }
            known.push((stage, total.get()));
        }
        if self.gives_totals {
            let matrix = Matrix::of_segment(start, team.rank().eq(0).select(len, 0));
            let first_item = [zero, constant(Type::U64, 1)];
            Stretch::sweep(frame, matrix, ALONE, number, first_item, &known, Stretch::store_total);
        } else {
            Stretch::sweep(frame, matrix, team, number, all, &known, Stretch::store_items);
        }
    }
}
