//! The registers of the call that a warp is running.

use std::ops::{BitAnd, BitXor, Not};

use super::{Row, RowFn, for_lanes, lanes_where};
use crate::decode::{LaneFn, Slot};

/// A value for each lane, whatever the width of its register.
pub(super) type Values = [u64; 32];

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

#[inline(always)]
fn blend_lanes<T>(old: &mut [T; 32], new: &[T; 32], mask: u32)
where
    T: Copy + Default + Not<Output = T> + BitAnd<Output = T> + BitXor<Output = T>,
{
    for lane in 0..32 {
        let taken = if mask & 1 << lane != 0 { !T::default() } else { T::default() };
        old[lane] = old[lane] ^ (old[lane] ^ new[lane]) & taken;
    }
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
        let mut values = row.0;
        if !slot.is_wide() {
            (0..32).for_each(|lane| values[lane] = row.narrow()[lane].into());
        }
        values
    }

    /// The lanes in which a predicate holds.
    #[inline(always)]
    pub fn truth(&self, slot: Slot) -> u32 {
        let row = self.row(slot).narrow();
        lanes_where(|lane| (row[lane] as i32) < 0)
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

    #[inline(always)]
    pub fn store(&mut self, slot: Slot, mask: u32, values: &Values) {
        self.write(slot, mask, |lane| values[lane]);
    }

    #[inline(always)]
    pub fn broadcast(&mut self, slot: Slot, mask: u32, value: u64) {
        self.write(slot, mask, |_| value);
    }

    #[inline(always)]
    pub fn copy(&mut self, d: Slot, a: Slot, mask: u32) {
        let source = row(&self.rows, self.constants, a);
        if d.is_wide() {
            self.scratch = *source
        } else {
            *self.scratch.narrow_mut() = *source.narrow()
        }
        self.blend(d, mask);
    }

    /// Copies the scratch row's lanes in `mask` to a register.
    #[inline(always)]
    fn blend(&mut self, slot: Slot, mask: u32) {
        let (row, new) = (&mut self.rows[slot.index()], &self.scratch);
        match (slot.is_wide(), mask == self.lanes) {
            (true, true) => *row = *new,
            (false, true) => *row.narrow_mut() = *new.narrow(),
            (true, false) => blend_lanes(&mut row.0, &new.0, mask),
            (false, false) => blend_lanes(row.narrow_mut(), new.narrow(), mask),
        }
    }

    #[inline(always)]
    pub fn compute_rows(&mut self, f: &RowFn, d: Slot, &[a, b, c, ..]: &[Slot; 5], mask: u32) {
        if mask != self.lanes || a == d || b == d || c == d {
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

    #[inline(always)]
    pub fn compute_lanes(&mut self, f: &LaneFn, d: Slot, src: &[Slot; 5], mask: u32) {
        let [a, b, c, e] =
            [self.values(src[0]), self.values(src[1]), self.values(src[2]), self.values(src[3])];
        let row = &mut self.rows[d.index()];
        for_lanes(mask, |lane| {
            row.set_lane(lane, d.is_wide(), f([a[lane], b[lane], c[lane], e[lane]]))
        });
    }
}
