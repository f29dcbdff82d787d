//! Scans that start afresh with each group of consecutive items.

use std::rc::Rc;

use super::Frame;
use crate::algorithm::parts::{Operation, Partial, choose};
use crate::kernel::raw::build::{ballot, lane};
use crate::kernel::raw::{Binary, Shuffle, Type, Value, WARP_SIZE};

/// A lane's consecutive items.
pub(super) struct Grouped<'a> {
    pub operation: &'a Operation<'a>,
    /// A bit for each item that starts a group.
    pub start_bits: Value,
    pub values: Vec<&'a [Value]>,
}

impl Grouped<'_> {
    /// Tells `visit` whether each item starts a group, and the total since the latest start before
    /// it. Gives the total after the last.
    pub fn walk(
        &self,
        before_lane: &Partial,
        mut visit: impl FnMut(usize, Value, &[Value]),
    ) -> Vec<Value> {
        let step = |total: Partial, (i, &value): (usize, &&[Value])| {
            let starts = (self.start_bits & 1u32 << i).ne(0);
            visit(i, starts, &total.values);
            let continued = self.operation.combine(&total, &Partial::certain(value.to_vec()));
            Partial::certain(choose(starts, value, &continued.values))
        };
        self.values.iter().enumerate().fold(before_lane.clone(), step).values
    }

    /// The totals since the latest start before this lane's items, and after the warp's.
    pub fn scan(&self, before_warp: &Partial) -> (Partial, Vec<Value>) {
        let lane = lane();
        let carried = before_warp.clone().only_if(lane.eq(0));
        // The assembler would keep each bit's test for a later walk, and has too few flags for that.
        let start_bits = self.start_bits.shuffle(Shuffle::Index, lane);
        let own =
            Self { start_bits, values: self.values.clone(), ..*self }.walk(&carried, |_, _, _| {});
        let has_start = lane.eq(0) | self.start_bits.ne(0);
        let lanes_since_start = (ballot(has_start) << (!lane & 31)).leading_zeros();
        let up_to_lane =
            self.operation.scan_lanes(Partial::certain(own), WARP_SIZE, lanes_since_start);
        let before_lane = Partial {
            values: choose(lane.eq(0), &carried.values, &up_to_lane.shuffle(Shuffle::Up, 1).values),
            present: before_warp.present.map(|present| present | lane.ne(0)),
        };
        (before_lane, up_to_lane.shuffle(Shuffle::Index, WARP_SIZE - 1).values)
    }
}

impl Frame {
    /// The number of starts in all earlier warps of the grid, and the total since the last of them,
    /// from those of this warp.
    pub fn look_back_by_group(
        &self,
        operation: &Operation<'_>,
        starts: Value,
        total: Vec<Value>,
    ) -> (Value, Partial) {
        let of_warp = Partial::certain([vec![starts.cast(Type::U64)], total].concat());
        let (mut before, ()) = self.look_back(&by_group(operation), &of_warp, || {});
        (
            before
                .present
                .expect("the operation has no identity")
                .select(before.values.remove(0), 0),
            before,
        )
    }
}

/// Combines a number of starts, and the total since the last of them.
pub(super) fn by_group<'a>(operation: &'a Operation<'_>) -> Operation<'a> {
    restarting(operation, Binary::Add, Type::U64)
}

/// Combines a mark that is zero unless there has been a start, and the total since the last one.
pub(super) fn restarting<'a>(
    operation: &'a Operation<'_>,
    marks: Binary,
    ty: Type,
) -> Operation<'a> {
    let apply = move |a: &[Value], b: &[Value], are_real| {
        let total = choose(b[0].ne(0), &b[1..], &(operation.apply)(&a[1..], &b[1..], are_real));
        [vec![a[0].binary(marks, b[0])], total].concat()
    };
    let types = [&[ty], &operation.types[..]].concat();
    Operation { types, identity: None, apply: Rc::new(apply), of_warp: None }
}
