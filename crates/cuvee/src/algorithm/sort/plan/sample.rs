//! One key for each thread, from all over the input. It shows what the counts hide.

use cuvee_ptx::{Address, Type, Value, WarpReduction};

use crate::algorithm::sort::key::DIGIT_BITS;
use crate::algorithm::sort::parts::{Block, Parameters, SharedLayout, Side, WarpSlots};
use crate::algorithm::sort::shape::THREADS;

/// How many of the keys that follow its own each thread looks at.
const PARTNERS: u32 = THREADS / 2 - 16;

#[derive(Clone, Copy)]
pub(super) struct Sample<'k> {
    block: Block<'k>,
    keys: Side<'k>,
    len: Value<'k>,
    /// All the codes twice over, from this thread's on.
    following: Address<'k>,
    sums: WarpSlots<'k>,
}

pub(super) struct Findings<'k> {
    /// How many pairs of unequal keys would share a segment.
    pub collisions: Value<'k>,
    /// How many pairs are equal.
    pub repeats: Value<'k>,
    /// Whether nearly every key came up again, which suggests that there are no others.
    pub has_every_key: Value<'k>,
}

impl<'k> Sample<'k> {
    pub const PAIRS: f32 = (THREADS * PARTNERS) as f32;

    /// One key in this many is seldom missed.
    pub const RAREST_SEEN: f32 = 100.0;

    pub fn new(
        block: Block<'k>,
        shared: &mut SharedLayout<'k>,
        parameters: &Parameters<'k>,
    ) -> Self {
        let (keys, bytes) = (parameters.source, parameters.source.items.key.code().bytes());
        Self {
            block,
            keys,
            len: parameters.len,
            following: shared.take(2 * THREADS * bytes).index(block.thread, bytes),
            sums: WarpSlots::new(block, shared, Type::U64, WarpReduction::Add),
        }
    }

    /// Compares the keys as if they were sorted from `place` up. There must be some.
    pub fn compare(self, place: Value<'k>) -> Findings<'k> {
        let (block, kernel) = (self.block, self.block.kernel);
        let mix = |bits: Value<'k>| (bits ^ bits >> 29) * 0x9e37_79b9_7f4a_7c15_u64;
        let index = mix(mix(mix((block.thread + 1).cast(Type::U64)))).mul_high(self.len);
        let own = self.keys.index(index).code();
        let (ty, bytes) = (own.ty(), own.ty().bytes());
        self.following.store(own);
        self.following.offset(THREADS * bytes).store(own);
        kernel.sync_block();

        let low_bits = (kernel.constant(ty, 1) << (place * DIGIT_BITS)) - 1;
        let [collisions, repeats] = [(); 2].map(|()| kernel.variable(block.word(0)));
        kernel.for_range(block.word(1), PARTNERS, 8, |first| {
            for i in 0..8 {
                let other = self.following.index(first, bytes).offset(i * bytes).load(ty);
                let collides = ((own ^ other) - 1).lt(low_bits);
                collisions.set(collisions.get() + collides.cast(Type::U32));
                repeats.set(repeats.get() + own.eq(other).cast(Type::U32));
            }
        });
        let sums = self.sums.reduce(collisions.get().join(repeats.get()));
        let has_every_key = kernel.sync_block_count(repeats.get().eq(0)).le(THREADS / 16);
        let [collisions, repeats] = sums.split();
        Findings { collisions, repeats, has_every_key }
    }
}
