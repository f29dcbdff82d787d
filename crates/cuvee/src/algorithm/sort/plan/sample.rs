//! One key for each thread, from all over the input. It shows what the counts hide.

use crate::algorithm::parts::{WarpTotals, word};
use crate::algorithm::sort::key::DIGIT_BITS;
use crate::algorithm::sort::parts::{DeviceArrays, ItemAddress, warp_totals};
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{
    constant, for_range, reserve_shared, sync_block, sync_block_count, thread_index,
};
use crate::kernel::raw::{Address, Type, Value, Variable, WarpReduction};

/// How many of the keys that follow its own each thread looks at.
const PARTNERS: u32 = THREADS / 2 - 16;

pub(super) struct KeySample {
    keys: ItemAddress,
    len: Value,
    /// All the codes twice over, from this thread's on.
    following: Address,
    sums: WarpTotals<'static>,
}

pub(super) struct Findings {
    /// How many pairs of unequal keys would share a segment.
    pub collisions: Value,
    /// How many pairs are equal.
    pub repeats: Value,
    /// Whether nearly every key came up again, which suggests that there are no others.
    pub has_every_key: Value,
}

impl KeySample {
    pub const PAIRS: f32 = (THREADS * PARTNERS) as f32;

    /// One key in this many is seldom missed.
    pub const RAREST_SEEN: f32 = 100.0;

    pub fn new(arrays: &DeviceArrays) -> Self {
        let (keys, bytes) = (arrays.source, arrays.source.items.key.code().bytes());
        Self {
            keys,
            len: arrays.len,
            following: reserve_shared(2 * THREADS * bytes).index(thread_index(), bytes),
            sums: warp_totals(Type::U64, WarpReduction::Add),
        }
    }

    /// Compares the keys as if they were sorted from `place` up. There must be some.
    pub fn compare(&self, place: Value) -> Findings {
        let mix = |bits: Value| (bits ^ bits >> 29) * 0x9e37_79b9_7f4a_7c15_u64;
        let index = mix(mix(mix((thread_index() + 1).cast(Type::U64)))).mul_high(self.len);
        let own = self.keys.index(index).code();
        let (ty, bytes) = (own.ty(), own.ty().bytes());
        self.following.store(own);
        self.following.offset(THREADS * bytes).store(own);
        sync_block();

        let low_bits = (constant(ty, 1) << (place * DIGIT_BITS)) - 1;
        let [collisions, repeats] = [(); 2].map(|()| Variable::new(word(0)));
        for_range(word(1), PARTNERS, 8, |first| {
            for i in 0..8 {
                let other = self.following.index(first, bytes).offset(i * bytes).load(ty);
                let collides = ((own ^ other) - 1).lt(low_bits);
                collisions.set(collisions.get() + collides.cast(Type::U32));
                repeats.set(repeats.get() + own.eq(other).cast(Type::U32));
            }
        });
        let sums = self.sums.reduce(collisions.get().join(repeats.get())).value();
        let has_every_key = sync_block_count(repeats.get().eq(0)).le(THREADS / 16);
        let [collisions, repeats] = sums.split();
        Findings { collisions, repeats, has_every_key }
    }
}
