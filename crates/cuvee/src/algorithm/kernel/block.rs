//! How the warps of a block pool what they have combined.

use cuvee_ptx::{Address, Kernel, Type, Value, WARP_SIZE};

use super::bytes::{VECTOR_BYTES, load_bytes, store_bytes, types_of};
use super::operation::Operation;
use super::partial::Partial;
use super::tagged::{all_from_words, to_words, word_count};

/// An array in shared memory, each of whose elements holds values of the same types.
pub(super) struct Slots<'k> {
    start: Address<'k>,
    types: Vec<Type>,
    words: u32,
}

impl<'k> Slots<'k> {
    pub fn new(kernel: &'k Kernel, types: Vec<Type>, count: u32) -> Self {
        let words = word_count(&types);
        Self { start: kernel.shared(4 * words * count), types, words }
    }

    pub fn write(&self, slot: Value<'k>, guard: Value<'k>, values: &[Value<'k>]) {
        let at = self.start.index(slot, 4 * self.words).when(guard);
        store_bytes(at, &to_words(values), VECTOR_BYTES);
    }

    pub fn read(&self, slot: Value<'k>) -> Vec<Value<'k>> {
        let (at, words) = (self.start.index(slot, 4 * self.words), self.words as usize);
        all_from_words(&self.types, load_bytes(at, &vec![Type::U32; words], VECTOR_BYTES))
    }
}

impl<'k> Operation<'_, 'k> {
    /// In lane 0 of every warp, the combination of what lane 0 of each warp has, in order.
    /// A loop around this needs a barrier of its own before it comes here again.
    pub fn reduce_warps(&self, partial: Partial<'k>, threads: u32) -> Partial<'k> {
        let (kernel, lane, warps) = (self.frame.kernel, self.frame.lane, threads / WARP_SIZE);
        let slots = Slots::new(kernel, types_of(&partial.parts()), warps);
        slots.write(kernel.warp_index(), lane.eq(0), &partial.parts());
        kernel.sync_block();
        if slots.words == 1 {
            // Four wide loads take less time than four rounds of shuffles.
            let all = load_bytes(slots.start, &vec![Type::U32; warps as usize], VECTOR_BYTES);
            let part = |word| partial.with_parts(all_from_words(&slots.types, vec![word]));
            return self.combine_all(&all.into_iter().map(part).collect::<Vec<_>>());
        }
        self.reduce_lanes(partial.with_parts(slots.read(lane & (warps - 1))), warps)
    }
}
