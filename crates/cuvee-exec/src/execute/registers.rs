//! The registers of the call that a warp is running.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::scalar;
use crate::code::{Op, Row, Scalar, Slot};
use crate::lanes::{blend, each_lane, for_lanes};

/// A value for each lane, whatever the width of its register.
pub(super) type Values = [u64; 32];

pub(super) struct Registers {
    /// The first two are zero, for [`Slot::NONE`].
    pub rows: Vec<Row>,
    /// The lanes that are not in this call. What they hold does not matter.
    pub absent: u32,
}

impl Registers {
    /// A slot's lanes, as a type of the slot's width.
    #[inline(always)]
    pub fn get<T: Pod>(&self, slot: Slot) -> &[T; 32] {
        let index = slot.index();
        cast_slice(&self.rows[index..index + size_of::<T>() / 4]).try_into().unwrap()
    }

    #[inline(always)]
    pub fn get_mut<T: Pod>(&mut self, slot: Slot) -> &mut [T; 32] {
        let index = slot.index();
        cast_slice_mut(&mut self.rows[index..index + size_of::<T>() / 4]).try_into().unwrap()
    }

    /// The bytes of a slot's lanes.
    #[inline(always)]
    pub fn bytes(&self, slot: Slot) -> &[u8] {
        cast_slice(&self.rows[slot.index()..][..1 + usize::from(slot.is_wide())])
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self, slot: Slot) -> &mut [u8] {
        cast_slice_mut(&mut self.rows[slot.index()..][..1 + usize::from(slot.is_wide())])
    }

    #[inline(always)]
    pub fn lane(&self, slot: Slot, lane: usize) -> u64 {
        if slot.is_wide() { self.get(slot)[lane] } else { self.get::<u32>(slot)[lane].into() }
    }

    #[inline(always)]
    pub fn values(&self, slot: Slot) -> Values {
        if slot.is_wide() {
            return *self.get(slot);
        }
        let narrow = self.get::<u32>(slot);
        each_lane(|lane| narrow[lane].into())
    }

    /// Writes the lanes in `mask`, from a type of the slot's width.
    #[inline(always)]
    pub fn set<T: Pod + Default>(&mut self, slot: Slot, mask: u32, values: &[T; 32]) {
        let (whole, row) = (mask | self.absent == u32::MAX, self.get_mut(slot));
        if whole { *row = *values } else { blend(row, values, mask) }
    }

    /// Writes `value(lane)` to the lanes in `mask`. It is called for the others too.
    #[inline(always)]
    pub fn write(&mut self, slot: Slot, mask: u32, value: impl Fn(usize) -> u64) {
        match slot {
            Slot::NONE => {}
            _ if slot.is_wide() => self.set(slot, mask, &each_lane(value)),
            _ => self.set(slot, mask, &each_lane(|lane| value(lane) as u32)),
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

    #[inline(never)]
    pub fn compute_scalar(&mut self, scalar: &Scalar, op: &Op, mask: u32) {
        let [a, b, c, e] = [0, 1, 2, 3].map(|index| self.values(op.src[index]));
        let (mut results, mut latest) = ([0; 32], None);
        for_lanes(mask, |lane| {
            // Neighbouring lanes often have the same operands.
            let sources = [a[lane], b[lane], c[lane], e[lane]];
            latest.take_if(|(earlier, _)| *earlier != sources);
            results[lane] =
                latest.get_or_insert_with(|| (sources, scalar::compute(scalar, sources))).1;
        });
        self.store(op.dst[0], mask, &results);
    }
}
