//! Sorts and merges the items that a team has in shared memory.

use std::ops::Range;

use crate::algorithm::parts::{branch, choose, word};
use crate::algorithm::skeleton::lines::Team;
use crate::algorithm::skeleton::merge::path::{Cursor, Less, Slots};
use crate::kernel::raw::build::{
    self, constant, reserve_shared, sync_block, sync_warp, thread_index, while_loop,
};
use crate::kernel::raw::{Type, Value, Variable};

/// Each thread merges `team.rows` consecutive items. That is odd, so theirs start in different banks.
pub(super) struct MergeTile<'a> {
    pub team: Team,
    pub slots: Slots,
    pub less: Less<'a>,
}

impl<'a> MergeTile<'a> {
    pub fn new(team: Team, types: Vec<Type>, less: Less<'a>) -> Self {
        let mut slots = Slots { start: build::dynamic_shared(), types };
        slots.start = reserve_shared(team.block_size() * team.rows * slots.item_bytes());
        Self { team, slots: slots.skip((thread_index() - team.rank()) * team.rows), less }
    }

    pub fn sync(&self) {
        if self.team.is_block() { sync_block() } else { sync_warp() }
    }

    /// Fills the tile with the item that `load` gives for each of the thread's offsets.
    pub fn fill(&self, load: impl Fn(u32) -> Vec<Value>) {
        let (own, always) = (self.slots.skip(self.team.rank()), constant(Type::Bool, true));
        let loaded: Vec<_> = self.team.offsets().map(|offset| (offset, load(offset))).collect();
        loaded.into_iter().for_each(|(offset, item)| own.write(offset, always, &item));
        self.sync();
    }

    /// Reads the item at one of the thread's [offsets](Team::offsets), where a guard holds.
    pub fn striped(&self) -> impl Fn(u32, Value) -> Vec<Value> + use<> {
        let own = self.slots.skip(self.team.rank());
        move |offset, exists| own.read(offset, exists)
    }

    /// Copies the first `len` items to global memory. `to` is the place of the thread's first.
    pub fn spill(&self, to: &Slots, len: Value) {
        let (left, read) = ((len - self.team.rank()).cast(Type::I32), self.striped());
        for offset in self.team.offsets() {
            to.write(offset, left.gt(offset), &read(offset, left.gt(offset)));
        }
    }

    /// Sorts the first `len` items, stably. `most` is no less, and the same for the whole warp.
    pub fn sort(&self, len: Value, most: Value) {
        let (rank, each) = (self.team.rank(), self.team.rows);
        let own = self.slots.skip(rank * each);
        let left = (len - rank * each).cast(Type::I32);
        build::if_then(left.gt(0), || {
            let mut items: Vec<_> = (0..each).map(|i| own.read(i, left.gt(i))).collect();
            swap_neighbours(&mut items, 0..each as usize, left, self.less);
            (0..).zip(&items).for_each(|(i, item)| own.write(i, constant(Type::Bool, true), item));
        });
        self.sync();
        let threads = Variable::new(word(1));
        while_loop(
            || (threads.get() * each).lt(most),
            || {
                let (run, in_pair) = (threads.get() * each, rank & (threads.get() * 2 - 1));
                let start = ((rank - in_pair) * each).min(len);
                let first = (len - start).min(run);
                self.merge(start, [first, (len - start - first).min(run)], in_pair * each, true);
                threads.set(threads.get() * 2);
            },
        );
    }

    /// Merges four runs that fill the tile from its start, and leave a thread with nothing to do.
    pub fn merge_four(&self, lens: [Value; 4]) {
        let (each, half) = (self.team.rows, lens[0] + lens[1]);
        let own = self.team.rank() * each;
        let is_later = own.ge(half);
        let pair = [0, 1].map(|i| is_later.select(lens[2 + i], lens[i]));
        let taken = own - is_later.select((half + (each - 1)) / each * each, 0);
        self.merge(is_later.select(half, 0), pair, taken, false);
        let rest = lens[2] + lens[3];
        build::if_then(half.ne(0) & rest.ne(0), || self.merge(word(0), [half, rest], own, true));
    }

    /// Merges the two runs from item `start` on. This thread takes the result from item `taken` on.
    /// `may_overrun` lets it write all its slots, although the result ends among them.
    fn merge(&self, start: Value, lens: [Value; 2], taken: Value, may_overrun: bool) {
        let (each, len) = (self.team.rows, lens[0] + lens[1]);
        let types = self.slots.types.repeat(each as usize);
        let merged = || {
            Cursor::new(&self.slots.skip(start), lens, taken, self.less).take(each).items.concat()
        };
        let zeros = || types.iter().map(|&ty| build::from_bits(ty, 0)).collect();
        let values = branch(taken.lt(len), &types, merged, zeros);
        self.sync();
        let (own, fields) = (self.slots.skip(start + taken), self.slots.types.len());
        let left = (len - taken).cast(Type::I32);
        for i in 0..each {
            let exists = left.gt(if may_overrun { 0 } else { i });
            own.write(i, exists, &values[i as usize * fields..][..fields]);
        }
        self.sync();
    }
}

/// Rounds of an odd-even sort of the first `len` items, which is stable because it swaps only
/// neighbours. It tells whether any moved.
pub(super) fn swap_neighbours(
    items: &mut [Vec<Value>],
    rounds: Range<usize>,
    len: Value,
    less: Less<'_>,
) -> Value {
    let mut moved = constant(Type::Bool, false);
    for round in rounds {
        for i in (1 + round % 2..items.len()).step_by(2) {
            let (a, b, exists) = (&items[i - 1], &items[i], len.gt(i));
            let swaps = exists & less(b, a, exists);
            [items[i - 1], items[i]] = [choose(swaps, b, a), choose(swaps, a, b)];
            moved = moved | swaps;
        }
    }
    moved
}
