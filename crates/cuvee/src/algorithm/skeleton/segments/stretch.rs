//! Shares segments out evenly, whatever their lengths.
//!
//! The items and the ends of the segments, in their order, are the steps of one path. Each warp
//! takes an equal stretch of it, so a long segment spreads over many and short ones share one.

use std::iter::zip;

use crate::algorithm::skeleton::frame::Binding;
use crate::algorithm::skeleton::lookback::THREADS;
use crate::kernel::raw::build::{ballot, block_index, grid_size, lane, warp_index, while_loop};
use crate::kernel::raw::{Access, Type, Value, Variable, WARP_SIZE};

/// The bounds of the segments. Nothing has checked those between the first and the last.
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub buffer: Binding,
    pub segments: Value,
    pub first: Value,
    pub last: Value,
}

/// A place on the path.
#[derive(Clone, Copy)]
pub(super) struct PathPoint {
    /// The first segment that has not ended.
    pub segment: Value,
    /// The position of the next item, no greater than the length.
    pub item: Value,
}

impl Offsets {
    /// Offset number `index + ahead` as a `U64`, where `guard` holds.
    pub fn read(self, index: Value, ahead: u32, guard: Value) -> Value {
        let at = self.buffer.element(index).offset(ahead * self.buffer.layout.bytes);
        at.with(Access::ReadOnly).when(guard).load((self.buffer.layout.fields)()[0]).cast(Type::U64)
    }

    /// Where this warp's stretch starts and ends. Even if the offsets fall, every segment ends in
    /// the stretch of some warp.
    pub fn stretch(self) -> [PathPoint; 2] {
        let warps_per_block = THREADS / WARP_SIZE;
        let warp = block_index().mul_add(warps_per_block, warp_index());
        let steps = self.last - self.first + self.segments;
        let share = steps / grid_size().mul_wide(warps_per_block) + 1;
        let goals = [warp, warp + 1].map(|warp| (share * warp.cast(Type::U64)).min(steps));

        // Both searches go on together. In each round every lane tries the end of one segment.
        let searches = goals.map(|goal| {
            let ended = goal.eq(steps).select(self.segments, 0);
            (goal, Variable::new(ended), Variable::new(self.segments))
        });
        let [a, b] = searches;
        while_loop(
            || a.1.get().lt(a.2.get()) | b.1.get().lt(b.2.get()),
            || {
                let probes = searches.map(|(_, ended, limit)| {
                    let stride = ((limit.get() - ended.get()) >> WARP_SIZE.ilog2()) + 1;
                    let probe = stride.mul_add((lane() + 1).cast(Type::U64), ended.get());
                    let is_open = probe.le(limit.get());
                    (stride, probe, is_open, self.read(probe, 0, is_open))
                });
                for ((goal, ended, limit), (stride, probe, is_open, end)) in zip(searches, probes) {
                    let steps_to_end = end - self.first + (probe - 1);
                    let passed = ballot(is_open & steps_to_end.lt(goal)).count_ones();
                    ended.set(stride.mul_add(passed.cast(Type::U64), ended.get()));
                    limit.set(limit.get().min(ended.get() + stride - 1));
                }
            },
        );
        searches.map(|(goal, ended, _)| PathPoint {
            segment: ended.get(),
            item: (self.first + goal - ended.get()).min(self.last),
        })
    }
}
