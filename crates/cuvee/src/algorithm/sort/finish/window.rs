//! Sorts the items that a block has taken, by the cheapest method that suits their keys.
//!
//! One counting pass drops them into many [`Bins`]. What is left to do depends on the fullest bin.

use super::Finish;
use super::bins::Bins;
use crate::algorithm::parts::WarpTotals;
use crate::algorithm::sort::parts::{ItemAddress, Ranker, in_batches, warp_totals};
use crate::algorithm::sort::sizes::THREADS;
use crate::kernel::raw::build::{
    self, for_range, from_bits, if_else, reserve_shared, sync_block, thread_index,
};
use crate::kernel::raw::{Address, Type, Value, Variable, WarpReduction};

/// With a fuller bin than this, passes over the digits are quicker than comparisons.
const MOST_COMPARED: u32 = 32;

/// The codes that a block holds, each thread's a block's threads apart.
pub(super) struct Held {
    /// The codes less `origin`.
    pub codes: Vec<Value>,
    pub origin: Value,
    /// The items to sort are `count` after the first `skipped`.
    pub skipped: Value,
    pub count: Value,
    /// The bounds of their `codes`.
    pub least: Value,
    pub greatest: Value,
}

pub(super) struct WindowSorter {
    pub finish: Finish,
    bins: Bins,
    pub ranker: Ranker,
    pub varying_bits: WarpTotals<'static>,
    codes: Address,
    /// For each of `codes`, the `U16` index of its item, if there are values.
    indices: Address,
    /// The values, which stay in their first order.
    values: Address,
}

impl WindowSorter {
    pub fn new(finish: Finish) -> Self {
        let Finish { items, tile, .. } = finish;
        let bins = Bins::new();
        let ranker = Ranker::new(bins.lend(Ranker::COUNTER_BYTES));
        let varying_bits = warp_totals(items.key.code(), WarpReduction::Or);
        let codes = reserve_shared((tile.items() + tile.rows) * items.key.code().bytes());
        let indices = reserve_shared(if items.has_values() { 2 * tile.items() } else { 0 });
        let values = reserve_shared(tile.items() * items.value.bytes);
        Self { finish, bins, ranker, varying_bits, codes, indices, values }
    }

    pub fn code_type(&self) -> Type {
        self.finish.items.key.code()
    }

    pub fn code(&self, position: Value) -> Address {
        self.codes.index(position, self.code_type().bytes())
    }

    /// The index of the item at `position`. Equal keys without values need only differ in it.
    pub fn index(&self, position: Value) -> Value {
        match self.finish.items.has_values() {
            true => self.indices.index(position, 2).load(Type::U16).cast(Type::U32),
            false => position,
        }
    }

    pub fn put(&self, position: Value, wanted: Value, code: Value, index: Value) {
        self.code(position).when(wanted).store(code);
        if self.finish.items.has_values() {
            self.indices.index(position, 2).when(wanted).store(index.cast(Type::U16));
        }
    }

    /// A barrier must stand between this and [`sort`](Self::sort).
    pub fn clear(&self) {
        self.bins.clear();
    }

    /// `input` is the first item that is held, and `output` where the first sorted one goes.
    pub fn sort(&self, held: &Held, input: ItemAddress, output: ItemAddress) {
        let Finish { items, tile, .. } = self.finish;
        let index = |i: u32| thread_index() - held.skipped + i * THREADS;
        let is_taken = |i: u32| index(i).lt(held.count);
        let bins = self.bins.spanning(held.least, held.greatest);
        for (i, &code) in (0..).zip(&held.codes) {
            let to = self
                .values
                .index(index(0), items.value.bytes)
                .offset(i * THREADS * items.value.bytes);
            input
                .index(thread_index())
                .offset(i * THREADS)
                .when(is_taken(i))
                .stage_value(to.when(is_taken(i)));
            bins.add(code, is_taken(i));
        }
        let fullest = self.bins.scan();
        let put =
            |i: u32, position| self.put(position, is_taken(i), held.codes[i as usize], index(i));
        let is_spread = fullest.le(MOST_COMPARED);
        if_else(
            is_spread,
            || in_batches(tile.rows, |i| bins.add(held.codes[i as usize], is_taken(i)), put),
            || (0..tile.rows).for_each(|i| put(i, index(i))),
        );
        // Whole rows and whole stretches are sorted below, so what follows the items must sort last.
        let padding = self.code(held.count + thread_index()).when(thread_index().lt(tile.rows));
        padding.store(from_bits(self.code_type(), u64::MAX));
        input.await_staged();
        sync_block();

        let write = |to: ItemAddress, code: Value, index: Value| {
            to.write(code + held.origin, self.values.index(index, items.value.bytes));
        };
        let suits_network = fullest.le(self.network_reach()) & !items.has_values();
        if_else(
            is_spread & !suits_network,
            || {
                for_range(thread_index(), held.count, THREADS, |position| {
                    let (code, index) =
                        (self.code(position).load(self.code_type()), self.index(position));
                    write(
                        output.index(self.rank_among(bins.bounds(code), code, index)),
                        code,
                        index,
                    );
                });
            },
            || {
                if items.has_values() {
                    self.sort_by_digits(held);
                } else {
                    if_else(
                        is_spread,
                        || self.sort_by_network(held.count, fullest),
                        || self.sort_by_digits(held),
                    );
                }
                for skipped in (0..tile.rows).map(|i| i * THREADS) {
                    let (position, wanted) =
                        (thread_index() + skipped, (thread_index() + skipped).lt(held.count));
                    let to = output.index(thread_index()).offset(skipped).when(wanted);
                    let (code, index) = (
                        self.code(position).when(wanted).load(self.code_type()),
                        self.index(position.min(held.count - 1)),
                    );
                    write(to, code, index);
                }
            },
        );
    }

    /// The position of an item, found by comparing it with each of the others in its bin.
    fn rank_among(&self, [start, end]: [Value; 2], code: Value, index: Value) -> Value {
        let (rank, other) = (Variable::new(start), Variable::new(start));
        build::repeat(|bin| {
            let theirs = self.code(other.get()).load(self.code_type());
            let is_before = theirs.lt(code) | theirs.eq(code) & self.index(other.get()).lt(index);
            rank.set(rank.get() + is_before.cast(Type::U32));
            other.set(other.get() + 1);
            bin.break_if(other.get().ge(end));
        });
        rank.get()
    }
}
