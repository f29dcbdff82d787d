//! The registers of the call that a warp is running.

use std::array::from_fn;

use super::{Row, RowFn, lanes};
use crate::decode::{LaneFn, Op, Slot};

/// A value for each lane, whatever the width of its register.
pub(super) type Values = [u64; 32];

const LANE_BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

pub(super) struct Registers<'c> {
    pub rows: Vec<Row>,
    pub constants: &'c [Row],
    /// The lanes that are in this call. What the others hold does not matter.
    pub lanes: u32,
    scratch: Row,
}

#[inline(always)]
fn row<'r>(rows: &'r [Row], constants: &'r [Row], slot: Slot) -> &'r Row {
    &(if slot.is_constant() { constants } else { rows })[slot.index()]
}

impl<'c> Registers<'c> {
    pub fn new(constants: &'c [Row]) -> Self {
        Self { rows: Vec::new(), constants, lanes: 0, scratch: Row::ZERO }
    }

    #[inline(always)]
    pub fn row(&self, slot: Slot) -> &Row {
        row(&self.rows, self.constants, slot)
    }

    #[inline(always)]
    pub fn lane(&self, slot: Slot, lane: usize) -> u64 {
        self.row(slot).lane(lane, slot.is_wide())
    }

    #[inline(always)]
    pub fn values(&self, slot: Slot) -> Values {
        let row = self.row(slot);
        if slot.is_wide() { row.0 } else { from_fn(|lane| row.narrow()[lane].into()) }
    }

    /// The lanes in which a predicate holds.
    #[inline(always)]
    pub fn truth(&self, slot: Slot) -> u32 {
        self.row(slot).narrow().iter().zip(LANE_BITS).fold(0, |mask, (lane, bit)| mask | lane & bit)
    }

    /// Writes `value(lane)` to the lanes in `mask`. It may be called for others too.
    #[inline(always)]
    pub fn write(&mut self, slot: Slot, mask: u32, value: impl Fn(usize) -> u64) {
        if slot.is_constant() {
            return;
        }
        let whole = mask == self.lanes;
        let row = if whole { &mut self.rows[slot.index()] } else { &mut self.scratch };
        if slot.is_wide() {
            (0..32).for_each(|lane| row.0[lane] = value(lane));
        } else {
            (0..32).for_each(|lane| row.narrow_mut()[lane] = value(lane) as u32);
        }
        if !whole {
            self.blend(slot, mask);
        }
    }

    #[inline(never)]
    pub fn store(&mut self, slot: Slot, mask: u32, values: &Values) {
        self.write(slot, mask, |lane| values[lane]);
    }

    #[inline(never)]
    pub fn broadcast(&mut self, slot: Slot, mask: u32, value: u64) {
        self.write(slot, mask, |_| value);
    }

    /// Copies the scratch row's lanes in `mask` to a register.
    #[inline(never)]
    fn blend(&mut self, slot: Slot, mask: u32) {
        let (row, new) = (&mut self.rows[slot.index()], &self.scratch);
        match (slot.is_wide(), mask == self.lanes) {
            (true, true) => *row = *new,
            (false, true) => *row.narrow_mut() = *new.narrow(),
            (true, false) => lanes(mask).for_each(|lane| row.0[lane] = new.0[lane]),
            (false, false) => {
                for ((old, new), bit) in
                    row.narrow_mut().iter_mut().zip(new.narrow()).zip(LANE_BITS)
                {
                    *old ^= (*old ^ new) & u32::from(mask & bit != 0).wrapping_neg();
                }
            }
        }
    }

    #[inline(always)]
    pub fn compute_rows(&mut self, f: &RowFn, op: &Op, mask: u32) {
        let (d, [a, b, c, ..]) = (op.dst[0], op.src);
        if mask != self.lanes || [a, b, c].contains(&d) {
            let source = |slot| row(&self.rows, self.constants, slot);
            f(&mut self.scratch, source(a), source(b), source(c));
            return self.blend(d, mask);
        }
        let (before, rest) = self.rows.split_at_mut(d.index());
        let (result, after) = rest.split_first_mut().expect("every register has a row");
        let source = |slot: Slot| match slot.index() {
            index if slot.is_constant() => &self.constants[index],
            index if index < before.len() => &before[index],
            index => &after[index - before.len() - 1],
        };
        f(result, source(a), source(b), source(c));
    }

    #[inline(never)]
    pub fn compute_lanes(&mut self, f: &LaneFn, op: &Op, mask: u32) {
        let sources: [Values; 4] = from_fn(|index| self.values(op.src[index]));
        let (d, row) = (op.dst[0], &mut self.rows[op.dst[0].index()]);
        for lane in lanes(mask) {
            row.set_lane(lane, d.is_wide(), f(from_fn(|index| sources[index][lane])));
        }
    }
}
