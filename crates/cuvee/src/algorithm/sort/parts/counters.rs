//! Counters that a block keeps in shared memory while it reads its share of all the keys.

use super::clear_shared;
use crate::algorithm::parts::word;
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{
    block_index, for_range, grid_size, if_else, reserve_shared, sync_block, thread_index,
};
use crate::kernel::raw::{Address, Atomic, Type, Value, Variable, WARP_SIZE};

#[derive(Clone, Copy)]
pub(crate) struct Counters {
    counters: Address,
    bins: u32,
    /// Lanes that use different copies of a counter use different banks.
    copies: u32,
}

impl Counters {
    /// The size of a grid whose blocks read this many keys at a time.
    pub fn blocks(len: usize, keys_per_thread: u32, resident: u32) -> u32 {
        let wanted = len.div_ceil((THREADS * keys_per_thread) as usize).min(resident as usize);
        // No block may see enough keys to overflow a counter.
        wanted.max(len.div_ceil(1 << 31)) as u32
    }

    pub fn new(bins: u32, copies: u32) -> Self {
        let counters = reserve_shared(4 * bins * copies);
        clear_shared(counters, bins * copies);
        sync_block();
        Self { counters, bins, copies }
    }

    /// Counts a key in bin `first + bin`, where `wanted` holds.
    pub fn add(self, first: u32, bin: Value, wanted: Option<Value>) {
        let (stride, own) = (4 * self.copies, thread_index() & (self.copies - 1));
        let counter = self.counters.index(own, 4).index(bin, stride).offset(first * stride);
        wanted.map_or(counter, |wanted| counter.when(wanted)).fetch(Atomic::Add, word(1));
    }

    /// Calls `visit` with the code of each key that falls to this thread. `locate` finds the key
    /// with an index, and the rest of its tile must follow it.
    pub fn read(
        self,
        key: Encoding,
        locate: impl Fn(Value) -> Address,
        len: Value,
        at_once: u32,
        visit: impl Fn(Value),
    ) {
        let tile = at_once * THREADS;
        let first = block_index().mul_wide(tile) + thread_index().cast(Type::U64);
        for_range(first, len, grid_size().mul_wide(tile), |index| {
            if_else(
                (index + (tile - THREADS)).lt(len),
                || {
                    let first = locate(index);
                    let code = |i: u32| key.load(first.offset(i * THREADS * key.bytes()));
                    let codes: Vec<_> = (0..at_once).map(code).collect();
                    codes.into_iter().for_each(&visit);
                },
                || for_range(index, len, THREADS, |index| visit(key.load(locate(index)))),
            );
        });
    }

    /// Adds the counts to as many `U64`s in global memory.
    pub fn add_to(self, totals: Address) {
        sync_block();
        for_range(thread_index(), self.bins, THREADS, |bin| {
            // Starting at different copies keeps the lanes in different banks here too.
            let (copies, turn) =
                (self.counters.index(bin, 4 * self.copies), bin * self.copies / WARP_SIZE);
            let count = Variable::new(word(0));
            for_range(turn, turn + self.copies, self.copies.min(4), |first| {
                let copy = |i| copies.index((first + i) & (self.copies - 1), 4).load(Type::U32);
                count.set((0..self.copies.min(4)).fold(count.get(), |sum, i| sum + copy(i)));
            });
            let count = count.get();
            totals.index(bin, 8).when(count.ne(0)).fetch(Atomic::Add, count.cast(Type::U64));
        });
    }
}
