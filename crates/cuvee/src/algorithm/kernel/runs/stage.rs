//! Where a block's part of an output waits, in dynamic shared memory, until its place is known.

use cuvee_ptx::{Address, Type, Value, WARP_SIZE};

use crate::algorithm::kernel::bytes::{VECTOR_BYTES, load_bytes, store_bytes};
use crate::algorithm::kernel::frame::Buffer;

/// How many elements each lane has in flight while it copies.
const COPY_UNROLL: u32 = 2;

/// An array with gaps, so that lanes that fill equal runs of it write to different banks.
#[derive(Clone, Copy)]
pub(super) struct Stage<'k> {
    output: Buffer<'k>,
    start: Address<'k>,
    slots_between_gaps: u32,
}

impl<'k> Stage<'k> {
    /// For lanes that write up to `run` slots each, a power of two.
    pub fn new(output: Buffer<'k>, start: Address<'k>, run: u32) -> Self {
        Self { output, start, slots_between_gaps: run.max(8) }
    }

    /// The memory that so many slots take.
    pub fn bytes(self, slots: u32) -> u32 {
        let with_gaps = slots + slots / self.slots_between_gaps;
        (with_gaps * self.output.shape.bytes).next_multiple_of(VECTOR_BYTES)
    }

    pub fn offset(self, bytes: u32) -> Self {
        Self { start: self.start.offset(bytes), ..self }
    }

    pub fn slot(self, slot: Value<'k>) -> Address<'k> {
        self.start.index(slot + (slot >> self.slots_between_gaps.ilog2()), self.output.shape.bytes)
    }

    pub fn read(self, slot: Value<'k>, guard: Value<'k>) -> Vec<Value<'k>> {
        load_bytes(self.slot(slot).when(guard), &(self.output.shape.fields)(), VECTOR_BYTES)
    }

    /// Copies `count` elements with the whole warp, in stores that start where cache lines do.
    pub fn copy_out(self, first_slot: Value<'k>, first_element: Value<'k>, count: Value<'k>) {
        let (kernel, shape) = (count.kernel(), self.output.shape);
        let skew = first_element.cast(Type::U32) & (WARP_SIZE - 1);
        let to = self.output.element(first_element - skew.cast(Type::U64));
        kernel.for_range(kernel.lane(), count + skew, COPY_UNROLL * WARP_SIZE, |place| {
            let to = to.index(place, shape.bytes);
            let load = |ahead: u32| {
                // An index before the start wraps, and so fails the guard.
                let index = place - skew + ahead;
                let guard = index.lt(count);
                (to.offset(ahead * shape.bytes).when(guard), self.read(first_slot + index, guard))
            };
            let loaded: Vec<_> = (0..COPY_UNROLL).map(|line| load(line * WARP_SIZE)).collect();
            loaded.into_iter().for_each(|(to, element)| store_bytes(to, &element, shape.align));
        });
    }
}
