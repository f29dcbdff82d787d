//! The method for keys without values whose bins are all small.

use super::window::WindowSorter;
use crate::algorithm::parts::word;
use crate::kernel::raw::build::{for_range, if_then, sync_block, thread_index};
use crate::kernel::raw::{Value, Variable};

impl WindowSorter {
    /// The size of the largest bin that the network can sort.
    pub fn network_reach(&self) -> u32 {
        self.finish.tile.rows / 2 + 1
    }

    /// Each thread sorts the bins in a stretch of keys by swapping neighbours in its registers,
    /// and again half a stretch further on. Every bin lies within a stretch one time or the other.
    pub fn sort_by_network(&self, count: Value, fullest: Value) {
        let ty = self.code_type();
        let stretch = self.finish.tile.rows;
        for_range(word(0), 2, 1, |half| {
            let start = thread_index().mul_add(stretch, half * (stretch / 2));
            if_then(start.lt(count), || {
                let slots = || (0..stretch).map(|i| self.code(start).offset(i * ty.bytes()));
                let codes: Vec<_> = slots().map(|slot| Variable::new(slot.load(ty))).collect();
                for_range(word(0), fullest, 2, |_| {
                    for pair in codes.chunks_exact(2).chain(codes[1..].chunks_exact(2)) {
                        let (a, b) = (pair[0].get(), pair[1].get());
                        pair[0].set(a.min(b));
                        pair[1].set(a.max(b));
                    }
                });
                slots().zip(codes).for_each(|(slot, code)| slot.store(code.get()));
            });
            sync_block();
        });
    }
}
