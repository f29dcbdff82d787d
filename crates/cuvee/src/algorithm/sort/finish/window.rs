//! Sorts the items that a block has taken, by the cheapest method that suits their keys.
//!
//! One counting pass drops them into many [`Bins`]. What is left to do depends on the fullest bin.

use cuvee_ptx::{Address, Type, Value, WarpReduction};

use super::Finish;
use super::bins::Bins;
use crate::algorithm::sort::parts::{Block, Ranker, SharedLayout, Side, WarpSlots, in_batches};
use crate::algorithm::sort::shape::THREADS;

/// With a fuller bin than this, passes over the digits are quicker than comparisons.
const MOST_COMPARED: u32 = 32;

/// The codes that a block holds, each thread's a block's threads apart.
pub(super) struct Held<'k> {
    /// The codes less `origin`.
    pub codes: Vec<Value<'k>>,
    pub origin: Value<'k>,
    /// The items to sort are `count` after the first `skipped`.
    pub skipped: Value<'k>,
    pub count: Value<'k>,
    /// The bounds of their `codes`.
    pub least: Value<'k>,
    pub greatest: Value<'k>,
}

pub(super) struct Window<'k> {
    pub finish: Finish,
    pub block: Block<'k>,
    bins: Bins<'k>,
    pub ranker: Ranker<'k>,
    pub varying_bits: WarpSlots<'k>,
    codes: Address<'k>,
    /// For each of `codes`, the `U16` index of its item, if there are values.
    indices: Address<'k>,
    /// The values, which stay in their first order.
    values: Address<'k>,
}

impl<'k> Window<'k> {
    pub fn new(finish: Finish, block: Block<'k>, shared: &mut SharedLayout<'k>) -> Self {
        let Finish { items, tile } = finish;
        let bins = Bins::new(block, shared);
        let ranker = Ranker::new(block, shared, bins.lend(Ranker::COUNTER_BYTES));
        let varying_bits = WarpSlots::new(block, shared, items.key.code(), WarpReduction::Or);
        let codes = shared.take((tile.len() + tile.per_thread) * items.key.code().bytes());
        let indices = shared.take(if items.has_values() { 2 * tile.len() } else { 0 });
        let values = shared.take(tile.len() * items.value.bytes);
        Self { finish, block, bins, ranker, varying_bits, codes, indices, values }
    }

    pub fn code_type(&self) -> Type {
        self.finish.items.key.code()
    }

    pub fn code(&self, position: Value<'k>) -> Address<'k> {
        self.codes.index(position, self.code_type().bytes())
    }

    /// The index of the item at `position`. Equal keys without values need only differ in it.
    pub fn index(&self, position: Value<'k>) -> Value<'k> {
        match self.finish.items.has_values() {
            true => self.indices.index(position, 2).load(Type::U16).cast(Type::U32),
            false => position,
        }
    }

    pub fn put(&self, position: Value<'k>, wanted: Value<'k>, code: Value<'k>, index: Value<'k>) {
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
    pub fn sort(&self, held: &Held<'k>, input: Side<'k>, output: Side<'k>) {
        let (block, kernel, Finish { items, tile }) = (self.block, self.block.kernel, self.finish);
        let index = |i: u32| block.thread - held.skipped + i * THREADS;
        let is_taken = |i: u32| index(i).lt(held.count);
        let bins = self.bins.spanning(held.least, held.greatest);
        for (i, &code) in (0..).zip(&held.codes) {
            let to = self
                .values
                .index(index(0), items.value.bytes)
                .offset(i * THREADS * items.value.bytes);
            input
                .index(block.thread)
                .offset(i * THREADS)
                .when(is_taken(i))
                .stage_value(kernel, to.when(is_taken(i)));
            bins.count(code, is_taken(i));
        }
        let fullest = self.bins.scan();
        let put =
            |i: u32, position| self.put(position, is_taken(i), held.codes[i as usize], index(i));
        let is_spread = fullest.le(MOST_COMPARED);
        kernel.if_else(
            is_spread,
            || {
                in_batches(
                    tile.per_thread,
                    |i| bins.reserve(held.codes[i as usize], is_taken(i)),
                    put,
                )
            },
            || (0..tile.per_thread).for_each(|i| put(i, index(i))),
        );
        // Whole rows and whole stretches are sorted below, so what follows the items must sort last.
        let padding = self.code(held.count + block.thread).when(block.thread.lt(tile.per_thread));
        padding.store(kernel.from_bits(self.code_type(), u64::MAX));
        input.await_staged(kernel);
        kernel.sync_block();

        let write = |to: Side<'k>, code: Value<'k>, index: Value<'k>| {
            to.write(code + held.origin, self.values.index(index, items.value.bytes));
        };
        let suits_network = fullest.le(self.network_reach()) & !items.has_values();
        kernel.if_else(
            is_spread & !suits_network,
            || {
                kernel.for_range(block.thread, held.count, THREADS, |position| {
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
                    kernel.if_else(
                        is_spread,
                        || self.sort_by_network(held.count, fullest),
                        || self.sort_by_digits(held),
                    );
                }
                for skipped in (0..tile.per_thread).map(|i| i * THREADS) {
                    let (position, wanted) =
                        (block.thread + skipped, (block.thread + skipped).lt(held.count));
                    let to = output.index(block.thread).offset(skipped).when(wanted);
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
    fn rank_among(
        &self,
        [start, end]: [Value<'k>; 2],
        code: Value<'k>,
        index: Value<'k>,
    ) -> Value<'k> {
        let kernel = self.block.kernel;
        let (rank, other) = (kernel.variable(start), kernel.variable(start));
        kernel.repeat(|bin| {
            let theirs = self.code(other.get()).load(self.code_type());
            let is_before = theirs.lt(code) | theirs.eq(code) & self.index(other.get()).lt(index);
            rank.set(rank.get() + is_before.cast(Type::U32));
            other.set(other.get() + 1);
            bin.break_if(other.get().ge(end));
        });
        rank.get()
    }
}
