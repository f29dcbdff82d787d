use cuvee_ptx::{Type, Value, WARP_SIZE};

use super::Frame;
use super::bytes::VECTOR_BYTES;
use super::evaluate::{Place, both};
use crate::algorithm::trace::Role;

/// A long closure is unrolled over fewer items, to keep its kernel quick to compile.
const MOST_UNROLLED_NODES: u32 = 1024;

/// The consecutive items that a warp takes at once.
///
/// They lie in `rows`. In each row every lane has a `run` of consecutive items, which is as many
/// as one access moves, so that a row is one coalesced access of the warp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    pub run: u32,
    pub rows: u32,
}

/// How much of a tile one thread may have.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub items: u32,
    pub bytes: u32,
    /// Whether all the items are held in registers at once, and not just their columns.
    pub holds_items: bool,
}

/// A tile at a place in the sequence.
#[derive(Clone, Copy)]
pub(crate) struct Window<'k> {
    pub tile: Tile,
    /// The position of the first item, a `U64` multiple of the run.
    pub start: Value<'k>,
    /// How many items are in range, as a `U32`, unless all certainly are.
    pub count: Option<Value<'k>>,
    /// The position of this lane's first item.
    pub(super) lane_start: Value<'k>,
    /// How many items are in range from there on, as an `I32` that may be negative.
    lane_count: Option<Value<'k>>,
    /// How many of those are left out at the start, likewise.
    lane_skip: Option<Value<'k>>,
}

impl Tile {
    /// The largest tile within the budget.
    pub fn fit(frame: &Frame<'_>, budget: Budget) -> Self {
        let [columns, outputs] = [frame.columns(), frame.outputs()]
            .map(|buffers| buffers.iter().map(|buffer| buffer.shape.bytes).collect::<Vec<_>>());
        let widest = columns.iter().chain(&outputs).max().map_or(4, |&bytes| bytes.max(1));
        let held = frame.shape.result_types(Role::Chain).iter().map(|ty| ty.bytes().max(4)).sum();
        let held = if budget.holds_items { held } else { 0 };
        let item_bytes = [columns.iter().sum(), outputs.iter().sum(), held, 1u32];
        let items = (budget.bytes / item_bytes.into_iter().fold(1, u32::max))
            .min(MOST_UNROLLED_NODES / (frame.shape.nodes.len() as u32).max(1))
            .clamp(1, budget.items);
        let run = 1 << (VECTOR_BYTES / widest).clamp(1, items).ilog2();
        Self { run, rows: 1 << (items / run).ilog2() }
    }

    /// The same items as one row, so that each lane's are consecutive.
    pub fn flattened(self) -> Self {
        Self { run: self.items_per_thread(), rows: 1 }
    }

    /// The same items as runs of one, so that neighbouring lanes have neighbouring items.
    pub fn striped(self) -> Self {
        Self { run: 1, rows: self.items_per_thread() }
    }

    pub fn items_per_thread(self) -> u32 {
        self.run * self.rows
    }

    pub fn items(self) -> u32 {
        WARP_SIZE * self.items_per_thread()
    }

    /// How far a row starts from the one before it.
    pub fn row_items(self) -> u32 {
        WARP_SIZE * self.run
    }

    /// The tile from `start`, which the caller knows to be wholly in range.
    pub fn whole_at<'k>(self, frame: &Frame<'k>, start: Value<'k>) -> Window<'k> {
        let lane_start = start + frame.lane.mul_wide(self.run);
        Window { tile: self, start, count: None, lane_start, lane_count: None, lane_skip: None }
    }

    /// The tile from `start`, which may be partly or wholly past the end.
    pub fn at<'k>(self, frame: &Frame<'k>, start: Value<'k>) -> Window<'k> {
        let count = (frame.len - start.min(frame.len)).min(self.items()).cast(Type::U32);
        let lane_count = Some((count - frame.lane * self.run).cast(Type::I32));
        Window { count: Some(count), lane_count, ..self.whole_at(frame, start) }
    }

    /// This warp's tile, in a grid that has one for each warp.
    pub fn of_warp<'k>(self, frame: &Frame<'k>, threads: u32) -> Window<'k> {
        let kernel = frame.kernel;
        let block_start = kernel.block_index().mul_wide(threads * self.items_per_thread());
        self.at(frame, block_start + kernel.warp_index().mul_wide(self.items()))
    }
}

impl<'k> Window<'k> {
    /// The place of this lane's item `column` of `row`.
    pub(super) fn place(&self, row: u32, column: u32) -> Place<'k> {
        let offset = row * self.tile.row_items() + column;
        let is_before_end = self.lane_count.map(|count| count.gt(offset));
        let live = both(is_before_end, self.lane_skip.map(|skip| skip.le(offset)));
        Place { base: self.lane_start, offset, live }
    }

    /// The same window with only the items from `from` to `to` live. Those must be in range.
    pub(super) fn only(self, from: Value<'k>, to: Value<'k>) -> Self {
        let [lane_skip, lane_count] = [from, to].map(|bound| {
            Some((bound - self.lane_start.min(bound)).min(self.tile.items()).cast(Type::I32))
        });
        Self { lane_skip, lane_count, ..self }
    }

    /// Whether every item is in range, unless that is certain.
    pub(super) fn is_whole(&self) -> Option<Value<'k>> {
        self.count.map(|count| count.eq(self.tile.items()))
    }
}
