//! Binary search, in the same number of steps for every lane.
//!
//! A step in global memory costs a warp up to 32 cache lines. So a block that searches many times
//! keeps evenly spaced samples of the table in shared memory, and takes the first steps there.

mod map;

use std::iter::zip;

use cuvee_ptx::{Access, Address, Type, Value, Variable};

pub(super) use self::map::generate_map;
use super::Frame;
use super::frame::Buffer;
use crate::algorithm::sort::ordered_bits;
use crate::algorithm::trace::{Lower, Node, Op, Shape};

/// Even a block that searches once takes this many levels, which its threads load at one go.
const FEWEST_LEVELS: u32 = 8;

/// How many of a thread's keys go down the tree side by side.
const KEYS_TOGETHER: usize = 4;

/// The samples of one table, as a tree in which node `k` has the children `2k` and `2k + 1`.
#[derive(Clone, Copy)]
pub(super) struct Samples<'k> {
    table: usize,
    tree: Address<'k>,
    levels: Value<'k>,
    /// Each sample is the last of this many elements.
    stride: Value<'k>,
}

impl Shape {
    /// One search of each table that is searched: its buffer, and the node of its length.
    fn searched_tables(&self) -> Vec<(u32, u32)> {
        let table = |node: &Node| match node.op {
            Op::Search { buffer } => Some((buffer, node.args[1])),
            _ => None,
        };
        let mut tables: Vec<_> = self.nodes.iter().filter_map(table).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    /// The dynamic shared memory that samples take, of the most that a block can have. The rest
    /// does more good as cache for the table.
    pub fn sample_bytes(&self, most_shared_bytes: u32) -> u32 {
        let searches = self.nodes.iter().any(|node| matches!(node.op, Op::Search { .. }));
        if searches { 1 << (most_shared_bytes / 4).ilog2() } else { 0 }
    }
}

impl<'k> Frame<'k> {
    /// The dynamic shared memory that [`sample_tables`](Self::sample_tables) takes.
    pub(super) fn sample_bytes(&self) -> u32 {
        self.shape.sample_bytes(self.shape.most_shared_bytes)
    }

    /// Samples the searched tables with the whole block. A barrier must follow.
    pub(super) fn sample_tables(&self, threads: u32) {
        let (kernel, tables) = (self.kernel, self.shape.searched_tables());
        let room = self.sample_bytes() / (tables.len() as u32).next_power_of_two();
        let sample = |(place, (buffer, len)): (u32, (u32, u32))| {
            let (table, len) = (self.buffer(buffer), self.uniform(len));
            let bytes = table.shape.bytes.max(4);
            let bits = |count: Value<'k>| count.highest_bit() + 1;
            let worthwhile = bits(self.len / kernel.grid_size().cast(Type::U64)).max(FEWEST_LEVELS);
            let levels = bits(len).min(worthwhile).min((room / bytes).ilog2());
            let (tree, stride) =
                (kernel.dynamic_shared().offset(place * room), (len >> levels) + 1);
            let nodes = kernel.constant(Type::U32, 1) << levels;
            kernel.for_range(kernel.thread_index() + 1, nodes, threads, |rank| {
                let end = stride * rank.cast(Type::U64);
                let sample = read(table, table.element(end.min(len) - 1));
                // No key is above a sample that is past the end.
                let sample = end.le(len).select(sample, !kernel.from_bits(sample.ty(), 0));
                let node = (nodes + rank) >> (rank.trailing_zeros() + 1);
                tree.index(node, bytes).store(sample);
            });
            Samples { table: table.number, tree, levels, stride }
        };
        self.samples.get_or_init(|| (0..).zip(tables).map(sample).collect());
    }

    /// The value of a node that depends on no item.
    fn uniform(&self, number: u32) -> Value<'k> {
        match self.shape.nodes[number as usize] {
            Node { op: Op::Apply(Lower::Binary(lower)), args: [a, b, _], .. } => {
                lower(self.uniform(a), self.uniform(b))
            }
            _ => self.uniforms[number as usize].expect("a table's length is known or recorded"),
        }
    }

    /// For each key: how many of the first `len` elements of a sorted table are less, or with
    /// `counts_equal`, no greater. It reads only those elements, whatever their order.
    pub(super) fn count_before(
        &self,
        buffer: u32,
        keys: &[Value<'k>],
        len: Value<'k>,
        counts_equal: Value<'k>,
    ) -> Vec<Value<'k>> {
        let (kernel, table) = (self.kernel, self.buffer(buffer));
        let samples = self.samples.get().into_iter().flatten().find(|of| of.table == table.number);
        let keys: Vec<_> = keys.iter().map(|&key| ordered_bits(key)).collect();
        let bounds: Vec<_> = keys.iter().map(|&key| key + counts_equal.cast(key.ty())).collect();
        let narrow = |bounds: &[Value<'k>]| match samples {
            Some(samples) => samples.narrow(bounds, len),
            None => vec![[kernel.constant(Type::U64, 0), len]; bounds.len()],
        };
        // Searches that went through the table together would push each other's lines out of the cache.
        let ranges = bounds.chunks(KEYS_TOGETHER).flat_map(narrow);
        let finish = |((&key, &bound), range): ((_, &Value<'k>), _)| {
            // The bound of the greatest key may have wrapped.
            bound.lt(key).select(len, bisect(table, bound, range))
        };
        zip(&keys, &bounds).zip(ranges).map(finish).collect()
    }
}

impl<'k> Samples<'k> {
    /// How many elements are known to be below each bound, and how many after those may be.
    fn narrow(self, bounds: &[Value<'k>], len: Value<'k>) -> Vec<[Value<'k>; 2]> {
        let (kernel, ty) = (len.kernel(), bounds[0].ty());
        let (root, tree) = (self.tree.offset(ty.bytes()).value(), self.tree.value());
        // A node is held as its address, which doubles as its number does.
        let nodes: Vec<_> = bounds.iter().map(|_| kernel.variable(root)).collect();
        let [left, right] = [-tree, -tree + ty.bytes()];
        kernel.for_range(kernel.constant(Type::U32, 0), self.levels, 1, |_| {
            for (node, &bound) in zip(&nodes, bounds) {
                let is_before = Address::shared(node.get()).load(ty).lt(bound);
                node.set(node.get().mul_add(2, is_before.select(right, left)));
            }
        });
        let (leaves, unknown) = (kernel.constant(Type::U32, 1) << self.levels, self.stride - 1);
        let leaf = |node: &Variable<'k>| ((node.get() - tree) >> ty.bytes().ilog2()) - leaves;
        let passed = |node| (self.stride * leaf(node).cast(Type::U64)).min(len - unknown);
        nodes.iter().map(|node| [passed(node), unknown]).collect()
    }
}

/// `passed`, and how many of the `unknown` elements after those are below the bound.
fn bisect<'k>(table: Buffer<'k>, bound: Value<'k>, [passed, unknown]: [Value<'k>; 2]) -> Value<'k> {
    let (kernel, bytes) = (bound.kernel(), table.shape.bytes);
    let [cursor, unknown] = [table.element(passed).value(), unknown].map(|x| kernel.variable(x));
    kernel.while_loop(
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

fn read<'k>(table: Buffer<'k>, at: Address<'k>) -> Value<'k> {
    ordered_bits(at.with(Access::ReadOnly).load((table.shape.fields)()[0]))
}
