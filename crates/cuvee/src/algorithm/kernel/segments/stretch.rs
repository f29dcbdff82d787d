//! Shares segments out evenly, whatever their lengths.
//!
//! The items and the ends of the segments, in their order, are the steps of one path. Each warp
//! takes an equal stretch of it, so a long segment spreads over many and short ones share one.

use std::iter::zip;

use cuvee_ptx::{Access, Type, Value, WARP_SIZE};

use crate::algorithm::kernel::Frame;
use crate::algorithm::kernel::frame::Buffer;
use crate::algorithm::kernel::lookback::THREADS;

/// The bounds of the segments. Nothing has checked those between the first and the last.
#[derive(Clone, Copy)]
pub(super) struct Offsets<'k> {
    pub buffer: Buffer<'k>,
    pub segments: Value<'k>,
    pub first: Value<'k>,
    pub last: Value<'k>,
}

/// A place on the path.
#[derive(Clone, Copy)]
pub(super) struct Cut<'k> {
    /// The first segment that has not ended.
    pub segment: Value<'k>,
    /// The position of the next item, no greater than the length.
    pub item: Value<'k>,
}

impl<'k> Offsets<'k> {
    /// Offset number `index + ahead` as a `U64`, where `guard` holds.
    pub fn read(self, index: Value<'k>, ahead: u32, guard: Value<'k>) -> Value<'k> {
        let at = self.buffer.element(index).offset(ahead * self.buffer.shape.bytes);
        at.with(Access::ReadOnly).when(guard).load((self.buffer.shape.fields)()[0]).cast(Type::U64)
    }

    /// Where this warp's stretch starts and ends. Even if the offsets fall, every segment ends in
    /// the stretch of some warp.
    pub fn stretch(self, frame: &Frame<'k>) -> [Cut<'k>; 2] {
        let (kernel, warps_per_block) = (frame.kernel, THREADS / WARP_SIZE);
        let warp = kernel.block_index().mul_add(warps_per_block, kernel.warp_index());
        let steps = self.last - self.first + self.segments;
        let share = steps / kernel.grid_size().mul_wide(warps_per_block) + 1;
        let goals = [warp, warp + 1].map(|warp| (share * warp.cast(Type::U64)).min(steps));

        // Both searches go on together. In each round every lane tries the end of one segment.
        let searches = goals.map(|goal| {
            let ended = goal.eq(steps).select(self.segments, 0);
            (goal, kernel.variable(ended), kernel.variable(self.segments))
        });
        let [a, b] = searches;
        kernel.while_loop(
            || a.1.get().lt(a.2.get()) | b.1.get().lt(b.2.get()),
            || {
                let probes = searches.map(|(_, ended, limit)| {
                    let stride = ((limit.get() - ended.get()) >> WARP_SIZE.ilog2()) + 1;
                    let probe = stride.mul_add((frame.lane + 1).cast(Type::U64), ended.get());
                    let is_open = probe.le(limit.get());
                    (stride, probe, is_open, self.read(probe, 0, is_open))
                });
                for ((goal, ended, limit), (stride, probe, is_open, end)) in zip(searches, probes) {
                    let steps_to_end = end - self.first + (probe - 1);
                    let passed = kernel.ballot(is_open & steps_to_end.lt(goal)).count_ones();
                    ended.set(stride.mul_add(passed.cast(Type::U64), ended.get()));
                    limit.set(limit.get().min(ended.get() + stride - 1));
                }
            },
        );
        searches.map(|(goal, ended, _)| Cut {
            segment: ended.get(),
            item: (self.first + goal - ended.get()).min(self.last),
        })
    }
}
