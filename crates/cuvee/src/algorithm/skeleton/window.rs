use super::Frame;
use super::evaluate::Place;
use crate::algorithm::parts::{Tile, VECTOR_BYTES, both};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{block_index, lane, warp_index};
use crate::kernel::raw::{Type, Value, WARP_SIZE};

/// A long closure is unrolled over fewer items, to keep its kernel quick to compile.
const MOST_UNROLLED_OPERATIONS: u32 = 1024;

/// How much of a tile one thread may have.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub items: u32,
    pub bytes: u32,
    /// Whether all the items are held in registers at once, and not just their columns.
    pub holds_items: bool,
}

/// A warp's tile at a place in the sequence.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub tile: Tile,
    /// The position of the first item, a `U64` multiple of the run.
    pub start: Value,
    /// How many items are in range, as a `U32`, unless all certainly are.
    pub count: Option<Value>,
    /// The position of this lane's first item.
    pub lane_start: Value,
    /// How many items are in range from there on, as an `I32` that may be negative.
    lane_count: Option<Value>,
    /// How many of those are left out at the start, likewise.
    lane_skip: Option<Value>,
}

impl Frame {
    /// The largest tile within the budget.
    pub fn fit_tile(&self, budget: Budget) -> Tile {
        let [columns, outputs] = [self.columns(), self.outputs()]
            .map(|buffers| buffers.iter().map(|buffer| buffer.layout.bytes).collect::<Vec<_>>());
        let widest = columns.iter().chain(&outputs).max().map_or(4, |&bytes| bytes.max(1));
        let held = self.trace.result_types(Role::Chain).iter().map(|ty| ty.bytes().max(4)).sum();
        let held = if budget.holds_items { held } else { 0 };
        let item_bytes =
            [columns.iter().sum(), outputs.iter().sum(), held].into_iter().fold(1, u32::max);
        // Items that share most of their work go to one thread, unless they would not fit.
        let least_run = if item_bytes <= VECTOR_BYTES { self.trace.group_len() } else { 1 };
        let items = (budget.bytes / item_bytes)
            .min(MOST_UNROLLED_OPERATIONS * least_run / (self.trace.operations() as u32).max(1))
            .clamp(least_run, budget.items);
        let run = 1 << (VECTOR_BYTES / widest).clamp(least_run, items).ilog2();
        Tile { threads: WARP_SIZE, run, rows: 1 << (items / run).ilog2() }
    }

    /// The tile from `start`, which may be partly or wholly past the end.
    pub fn window(&self, tile: Tile, start: Value) -> Window {
        let count = (self.len - start.min(self.len)).min(tile.items()).cast(Type::U32);
        let lane_count = Some((count - lane() * tile.run).cast(Type::I32));
        Window { count: Some(count), lane_count, ..Window::whole(tile, start) }
    }

    /// This warp's tile, in a grid that has one for each warp.
    pub fn window_of_warp(&self, tile: Tile, threads: u32) -> Window {
        let block_start = block_index().mul_wide(threads * tile.items_per_thread());
        self.window(tile, block_start + warp_index().mul_wide(tile.items()))
    }
}

impl Window {
    /// The tile from `start`, which the caller knows to be wholly in range.
    pub fn whole(tile: Tile, start: Value) -> Self {
        let lane_start = start + lane().mul_wide(tile.run);
        Self { tile, start, count: None, lane_start, lane_count: None, lane_skip: None }
    }

    /// The place of this lane's item `column` of `row`.
    pub fn place(&self, row: u32, column: u32) -> Place {
        let offset = row * self.tile.row_items() + column;
        let is_before_end = self.lane_count.map(|count| count.gt(offset));
        let live = both(is_before_end, self.lane_skip.map(|skip| skip.le(offset)));
        Place { base: self.lane_start, offset, live, align: self.tile.run }
    }

    /// The same window with only the items from `from` to `to` live. Those must be in range.
    pub fn only(self, from: Value, to: Value) -> Self {
        let [lane_skip, lane_count] = [from, to].map(|bound| {
            Some((bound - self.lane_start.min(bound)).min(self.tile.items()).cast(Type::I32))
        });
        Self { lane_skip, lane_count, ..self }
    }

    /// Whether every item is in range, unless that is certain.
    pub fn is_whole(&self) -> Option<Value> {
        self.count.map(|count| count.eq(self.tile.items()))
    }
}
