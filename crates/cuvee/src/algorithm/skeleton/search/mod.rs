//! Binary search, in the same number of steps for every lane.
//!
//! A step in global memory costs a warp up to 32 cache lines. So a block that searches many times
//! keeps evenly spaced samples of the table in shared memory, and takes the first steps there.

mod map;

use std::iter::zip;

pub(super) use self::map::generate_map;
use super::Frame;
use super::frame::Binding;
use crate::algorithm::parts::word;
use crate::algorithm::sort::ordered_bits;
use crate::kernel::raw::build::{
    constant, for_range, from_bits, grid_size, reserve_shared, thread_index, while_loop,
};
use crate::kernel::raw::{Access, Address, Type, Value, Variable};

/// Even a block that searches once takes this many levels, which its threads load at one go.
const FEWEST_LEVELS: u32 = 8;

/// How many of a thread's keys go down the tree side by side.
const KEYS_TOGETHER: usize = 4;

/// The samples of one table, as a tree in which node `k` has the children `2k` and `2k + 1`.
#[derive(Clone, Copy)]
pub(super) struct Samples {
    table: usize,
    tree: Address,
    levels: Value,
    /// Each sample is the last of this many elements.
    stride: Value,
}

impl Frame {
    /// The dynamic shared memory that [`sample_tables`](Self::sample_tables) takes.
    pub(super) fn sample_bytes(&self) -> u32 {
        self.trace.sample_bytes(self.trace.most_shared_bytes)
    }

    /// Samples the searched tables with the whole block. A barrier must follow.
    pub(super) fn sample_tables(&self, threads: u32) {
        let tables = self.buffers_where(|buffer| buffer.is_searched);
        let room = self.sample_bytes() / (tables.len() as u32).next_power_of_two();
        let sample = |table: Binding| {
            let len = table.len;
            let bytes = table.layout.bytes.max(4);
            let bits = |count: Value| count.highest_bit() + 1;
            let worthwhile = bits(self.len / grid_size().cast(Type::U64)).max(FEWEST_LEVELS);
            let levels = bits(len).min(worthwhile).min((room / bytes).ilog2());
            let (tree, stride) = (reserve_shared(room), (len >> levels) + 1);
            let nodes = word(1) << levels;
            for_range(thread_index() + 1, nodes, threads, |rank| {
                let end = stride * rank.cast(Type::U64);
                let sample = read(table, table.element(end.min(len) - 1));
                // No key is above a sample that is past the end.
                let sample = end.le(len).select(sample, !from_bits(sample.ty(), 0));
                let node = (nodes + rank) >> (rank.trailing_zeros() + 1);
                tree.index(node, bytes).store(sample);
            });
            Samples { table: table.number, tree, levels, stride }
        };
        self.samples.get_or_init(|| tables.into_iter().map(sample).collect());
    }

    /// For each key: how many of the elements of a sorted table are less, or with
    /// `counts_equal`, no greater. It reads only those elements, whatever their order.
    pub(super) fn count_before(
        &self,
        buffer: u32,
        keys: &[Value],
        counts_equal: Value,
    ) -> Vec<Value> {
        let table @ Binding { len, .. } = self.table(buffer);
        let samples = self.samples.get().into_iter().flatten().find(|of| of.table == table.number);
        let keys: Vec<_> = keys.iter().map(|&key| ordered_bits(key)).collect();
        let bounds: Vec<_> = keys.iter().map(|&key| key + counts_equal.cast(key.ty())).collect();
        let narrow = |bounds: &[Value]| match samples {
            Some(samples) => samples.narrow(bounds, len),
            None => vec![[constant(Type::U64, 0), len]; bounds.len()],
        };
        // Searches that went through the table together would push each other's lines out of the cache.
        let ranges = bounds.chunks(KEYS_TOGETHER).flat_map(narrow);
        let finish = |((&key, &bound), range): ((_, &Value), _)| {
            // The bound of the greatest key may have wrapped.
            bound.lt(key).select(len, bisect(table, bound, range))
        };
        zip(&keys, &bounds).zip(ranges).map(finish).collect()
    }
}

impl Samples {
    /// How many elements are known to be below each bound, and how many after those may be.
    fn narrow(self, bounds: &[Value], len: Value) -> Vec<[Value; 2]> {
        let ty = bounds[0].ty();
        let (root, tree) = (self.tree.offset(ty.bytes()).value(), self.tree.value());
        // A node is held as its address, which doubles as its number does.
        let nodes: Vec<_> = bounds.iter().map(|_| Variable::new(root)).collect();
        let [left, right] = [-tree, -tree + ty.bytes()];
        for_range(word(0), self.levels, 1, |_| {
            for (node, &bound) in zip(&nodes, bounds) {
                let is_before = Address::shared(node.get()).load(ty).lt(bound);
                node.set(node.get().mul_add(2, is_before.select(right, left)));
            }
        });
        let (leaves, unknown) = (word(1) << self.levels, self.stride - 1);
        let leaf = |node: &Variable| ((node.get() - tree) >> ty.bytes().ilog2()) - leaves;
        let passed = |node| (self.stride * leaf(node).cast(Type::U64)).min(len - unknown);
        nodes.iter().map(|node| [passed(node), unknown]).collect()
    }
}

/// `passed`, and how many of the `unknown` elements after those are below the bound.
fn bisect(table: Binding, bound: Value, [passed, unknown]: [Value; 2]) -> Value {
    let bytes = table.layout.bytes;
    let [cursor, unknown] = [table.element(passed).value(), unknown].map(|x| Variable::new(x));
    while_loop(
        || unknown.get().ne(0),
        || {
            let half = unknown.get() >> 1;
            let next = (unknown.get() - half).mul_add(bytes, cursor.get());
            let probe = read(table, Address::global(next).offset(-i64::from(bytes)));
            cursor.set(probe.lt(bound).select(next, cursor.get()));
            unknown.set(half);
        },
    );
    (cursor.get() - table.start.value()) >> bytes.ilog2()
}

fn read(table: Binding, at: Address) -> Value {
    ordered_bits(at.with(Access::ReadOnly).load((table.layout.fields)()[0]))
}
