//! Where a block's part of its outputs waits, in dynamic shared memory, until its place is known.

use crate::algorithm::parts::{VECTOR_BYTES, load_bytes, size_of_all};
use crate::algorithm::skeleton::Elements;
use crate::kernel::raw::build::{self, for_range};
use crate::kernel::raw::{Address, Type, Value, WARP_SIZE};

/// How many elements each lane has in flight while it copies.
const COPY_UNROLL: u32 = 2;

/// An array with gaps, so that lanes that fill equal runs of it write to different banks.
pub(super) struct Stage {
    types: Vec<Type>,
    start: Address,
    slots_between_gaps: u32,
}

impl Stage {
    /// For lanes that write up to `run` slots each, a power of two.
    pub fn new(types: &[Type], start: Address, run: u32) -> Self {
        Self { types: types.to_vec(), start, slots_between_gaps: run.max(8) }
    }

    /// The memory that so many slots take.
    pub fn bytes(&self, slots: u32) -> u32 {
        let with_gaps = slots + slots / self.slots_between_gaps;
        (with_gaps * size_of_all(&self.types)).next_multiple_of(VECTOR_BYTES)
    }

    pub fn offset(self, bytes: u32) -> Self {
        Self { start: self.start.offset(bytes), ..self }
    }

    fn address(&self, slot: Value) -> Address {
        self.start.index(slot + (slot >> self.slots_between_gaps.ilog2()), size_of_all(&self.types))
    }

    pub fn slot(&self, slot: Value) -> Elements {
        Elements::new(self.address(slot), &self.types, VECTOR_BYTES)
    }

    pub fn read(&self, slot: Value, guard: Value) -> Vec<Value> {
        load_bytes(self.address(slot).when(guard), &self.types, VECTOR_BYTES)
    }

    /// Copies `count` items with the whole warp, in stores that start where cache lines do.
    pub fn copy_out(&self, first_slot: Value, to: &Elements, first_element: Value, count: Value) {
        let skew = first_element.cast(Type::U32) & (WARP_SIZE - 1);
        let to = to.index(first_element - skew.cast(Type::U64));
        for_range(build::lane(), count + skew, COPY_UNROLL * WARP_SIZE, |place| {
            let to = to.index(place);
            let load = |ahead: u32| {
                // An index before the start wraps, and so fails the guard.
                let index = place - skew + ahead;
                let guard = index.lt(count);
                (to.offset(ahead).when(guard), self.read(first_slot + index, guard))
            };
            let loaded: Vec<_> = (0..COPY_UNROLL).map(|line| load(line * WARP_SIZE)).collect();
            loaded.into_iter().for_each(|(to, item)| to.store(&item));
        });
    }
}
