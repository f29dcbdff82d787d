//! The method for keys without values whose bins are all small.

use cuvee_ptx::Value;

use super::window::Window;

impl<'k> Window<'k> {
    /// The size of the largest bin that the network can sort.
    pub fn network_reach(&self) -> u32 {
        self.finish.tile.per_thread / 2 + 1
    }

    /// Each thread sorts the bins in a stretch of keys by swapping neighbours in its registers,
    /// and again half a stretch further on. Every bin lies within a stretch one time or the other.
    pub fn sort_by_network(&self, count: Value<'k>, fullest: Value<'k>) {
        let (block, kernel, ty) = (self.block, self.block.kernel, self.code_type());
        let stretch = self.finish.tile.per_thread;
        kernel.for_range(block.word(0), 2, 1, |half| {
            let start = block.thread.mul_add(stretch, half * (stretch / 2));
            kernel.if_then(start.lt(count), || {
                let slots = || (0..stretch).map(|i| self.code(start).offset(i * ty.bytes()));
                let codes: Vec<_> = slots().map(|slot| kernel.variable(slot.load(ty))).collect();
                kernel.for_range(block.word(0), fullest, 2, |_| {
                    for pair in codes.chunks_exact(2).chain(codes[1..].chunks_exact(2)) {
                        let (a, b) = (pair[0].get(), pair[1].get());
                        pair[0].set(a.min(b));
                        pair[1].set(a.max(b));
                    }
                });
                slots().zip(codes).for_each(|(slot, code)| slot.store(code.get()));
            });
            kernel.sync_block();
        });
    }
}
