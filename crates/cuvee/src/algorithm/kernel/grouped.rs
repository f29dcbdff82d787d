//! Scans that start afresh with each group of consecutive items.

use cuvee_ptx::{Shuffle, Type, Value, WARP_SIZE};

use super::operation::Operation;
use super::partial::{Partial, choose};

/// A lane's consecutive items.
pub(super) struct Grouped<'a, 'k> {
    pub operation: &'a Operation<'a, 'k>,
    /// A bit for each item that starts a group.
    pub start_bits: Value<'k>,
    pub values: Vec<&'a [Value<'k>]>,
}

impl<'k> Grouped<'_, 'k> {
    /// Tells `visit` whether each item starts a group, and the total since the latest start before
    /// it. Gives the total after the last.
    pub fn walk(
        &self,
        before_lane: &Partial<'k>,
        mut visit: impl FnMut(usize, Value<'k>, &[Value<'k>]),
    ) -> Vec<Value<'k>> {
        let step = |total: Partial<'k>, (i, &value): (usize, &&[Value<'k>])| {
            let starts = (self.start_bits & 1u32 << i).ne(0);
            visit(i, starts, &total.values);
            let continued = self.operation.combine(&total, &Partial::certain(value.to_vec()));
            Partial::certain(choose(starts, value, &continued.values))
        };
        self.values.iter().enumerate().fold(before_lane.clone(), step).values
    }

    /// The totals since the latest start before this lane's items, and after the warp's.
    pub fn scan(&self, before_warp: &Partial<'k>) -> (Partial<'k>, Vec<Value<'k>>) {
        let (kernel, lane) = (self.operation.frame.kernel, self.operation.frame.lane);
        let carried = before_warp.clone().only_if(lane.eq(0));
        // The assembler would keep each bit's test for a later walk, and has too few flags for that.
        let start_bits = self.start_bits.shuffle(Shuffle::Index, lane);
        let own =
            Self { start_bits, values: self.values.clone(), ..*self }.walk(&carried, |_, _, _| {});
        let has_start = lane.eq(0) | self.start_bits.ne(0);
        let lanes_since_start = (kernel.ballot(has_start) << (!lane & 31)).leading_zeros();
        let up_to_lane = (0..WARP_SIZE.ilog2()).fold(Partial::certain(own), |total, step| {
            let earlier = total.shuffle(Shuffle::Up, 1 << step);
            self.operation.combine(&earlier.only_if(lanes_since_start.ge(1 << step)), &total)
        });
        let before_lane = Partial {
            values: choose(lane.eq(0), &carried.values, &up_to_lane.shuffle(Shuffle::Up, 1).values),
            present: before_warp.present.map(|present| present | lane.ne(0)),
        };
        (before_lane, up_to_lane.shuffle(Shuffle::Index, WARP_SIZE - 1).values)
    }
}

impl<'k> Operation<'_, 'k> {
    /// The number of starts in all earlier warps of the grid, and the total since the last of them,
    /// from those of this warp.
    pub fn look_back_by_group(
        &self,
        starts: Value<'k>,
        total: Vec<Value<'k>>,
    ) -> (Value<'k>, Partial<'k>) {
        let of_warp = [vec![starts.cast(Type::U64)], total].concat();
        let (mut before, ()) = self.by_group().look_back(&of_warp, || {});
        (before.present.expect("there is no seed").select(before.values.remove(0), 0), before)
    }

    /// Combines a number of starts, and the total since the last of them.
    pub fn by_group(&self) -> Operation<'_, 'k> {
        let apply = |a: &[Value<'k>], b: &[Value<'k>]| {
            let total = choose(b[0].ne(0), &b[1..], &(self.apply)(&a[1..], &b[1..]));
            [vec![a[0] + b[0]], total].concat()
        };
        Operation {
            frame: self.frame,
            types: [&[Type::U64], &self.types[..]].concat(),
            identity: None,
            adds: false,
            apply: Box::new(apply),
        }
    }
}
