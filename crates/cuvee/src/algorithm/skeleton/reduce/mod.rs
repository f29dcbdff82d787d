//! Reduces in one launch: each block publishes its part, and the last block combines the parts.
//!
//! Which items meet in which order depends only on the length and the size of the grid.

use super::evaluate::Place;
use super::{Budget, Frame, Geometry, Item, Window};
use crate::algorithm::parts::{
    Accumulator, Operation, Partial, Tile, WarpTotals, tagged, types_of,
};
use crate::algorithm::scratch::{COUNTED_TAG, FIRST_TAG};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{
    any_lane, block_index, constant, grid_size, if_then, lane, sync_block, thread_index,
    warp_index, while_loop,
};
use crate::kernel::raw::{Access, Address, Scope, Type, Value, Variable, WARP_SIZE};
mod reduction;

pub use reduction::Reduction;
pub(super) use reduction::from_ordinal;

const THREADS: u32 = 512;
const RESIDENT_BLOCKS: u32 = 2;
const BUDGET: Budget = Budget { items: 64, bytes: 64, holds_items: false };

/// A warp reads the [`EarlyExitFlag`] in one of so many rounds, as all of them read the same word.
const ROUNDS_PER_LOOK: u32 = 4;
/// The scratch starts with the last tag, if the kernel counts those, and then that word.
const FLAG_WORDS: u32 = 2;

/// How the warps go through the tiles.
#[derive(Clone, Copy, PartialEq)]
enum Walk {
    /// For any associative operation: each warp takes one stretch, and combines every tile in order.
    Ordered,
    /// For an operation that commutes: they take tiles in turn, and each lane keeps its own part.
    Unordered,
    /// The same, for a total that later items cannot change once it has left the identity. A chain
    /// that can fail still goes to its end, so that whether it fails does not depend on timing.
    UntilFound,
}

pub(super) fn generate(frame: &Frame, reduction: Reduction) -> Geometry {
    let walk = match reduction {
        Reduction::Traced => Walk::Ordered,
        _ if reduction.can_stop_early() && !frame.fallible => Walk::UntilFound,
        _ => Walk::Unordered,
    };
    let operation = &reduction.operation(frame);
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = frame.fit_tile(BUDGET);
    let tile = if walk == Walk::Ordered { tile.flattened() } else { tile };

    let head = frame.scratch.with(Access::Relaxed(Scope::Device));
    let counts_tags = frame.tag.eq(COUNTED_TAG);
    let last_tag = head.when(counts_tags).load(Type::U32);
    let tag = counts_tags.select((last_tag + 1).max(FIRST_TAG), frame.tag);

    let of_warp = reduce_tiles(frame, operation, tile, (reduction, walk), tag);
    let warp_totals = || WarpTotals::new(operation, &of_warp, THREADS / WARP_SIZE);
    let of_warps = warp_totals();
    of_warps.post_from(0, &of_warp);
    sync_block();
    let of_block = of_warps.total();
    let entry_words = tagged::word_count(&types_of(&of_block.parts()));
    let entries = frame.scratch.offset(FLAG_WORDS * tagged::WORD_BYTES);
    let entry = |block| entries.index(block, entry_words * tagged::WORD_BYTES);
    let (block, blocks, thread) = (block_index(), grid_size(), thread_index());
    let is_last_block = (block + 1).eq(blocks);

    let total = Accumulator::new(of_block.clone());
    if_then(blocks.gt(1), || {
        tagged::write(entry(block).when(thread.eq(0)), &of_block.parts(), tag, Scope::Device);
        if_then(is_last_block, || {
            let wanted = thread.lt(blocks);
            let parts = tagged::wait(entry(thread), &types_of(&of_block.parts()), tag, wanted);
            let part = operation.settle(of_block.with_parts(parts).only_if(wanted));
            total.set(&warp_totals().reduce(part));
        });
    });
    if_then(is_last_block & thread.eq(0), || {
        // Every block has read the last tag by now. The flag must not last until its tag comes again.
        head.when(counts_tags).store_vector(&[tag.cast(Type::U64), constant(Type::U64, 0)]);
        let total = operation.combine(&frame.seed(operation), &total.get());
        let mut result = reduction.finish(frame, total);
        if frame.trace.routine(Role::Finish).is_some() {
            let place = Place::at(constant(Type::U64, 0), Some(frame.is_sound));
            result = frame.call_at(Role::Finish, &result, place).values;
        }
        frame.publish(constant(Type::Bool, true), &result);
    });
    Geometry {
        blocks_per_multiprocessor: Some(RESIDENT_BLOCKS),
        counts_tags: true,
        scratch_words_per_block: entry_words + FLAG_WORDS,
        ..Geometry::tiled(THREADS, tile)
    }
}

/// In lane 0, the combination of this warp's share of the tiles.
fn reduce_tiles(
    frame: &Frame,
    operation: &Operation<'_>,
    tile: Tile,
    (reduction, walk): (Reduction, Walk),
    tag: Value,
) -> Partial {
    let keeps_order = walk == Walk::Ordered;
    let warps = (grid_size() * (THREADS / WARP_SIZE)).cast(Type::U64);
    let warp = (block_index() * (THREADS / WARP_SIZE) + warp_index()).cast(Type::U64);
    let shift = tile.items().ilog2();
    let tiles = (frame.len + (tile.items() - 1)) >> shift;
    let (first, end, step) = if keeps_order {
        let share = (tiles + warps - 1) / warps;
        (warp * share, (warp * share + share).min(tiles), constant(Type::U64, 1))
    } else {
        (warp, tiles, warps)
    };

    let total = Accumulator::new(operation.nothing());
    let add = |window: Window| {
        let part = |item: Item| {
            operation.settle(Partial {
                present: item.present,
                ..reduction.prepare(operation, &item.values)
            })
        };
        let part =
            operation.combine_all(&window.items(frame).into_iter().map(part).collect::<Vec<_>>());
        let part = if keeps_order { operation.reduce_lanes(part, WARP_SIZE) } else { part };
        total.set(&operation.combine(&total.get(), &part));
    };
    let (next, whole_end) = (Variable::new(first), end.min(frame.len >> shift));
    let round = Variable::new(constant(Type::U32, 0));
    while_loop(
        || next.get().lt(whole_end),
        || {
            let after = next.get() + step;
            let flag = (walk == Walk::UntilFound)
                .then(|| EarlyExitFlag::ask(frame, round.get(), after.lt(end)));
            add(Window::whole(tile, next.get() << shift));
            let is_over = flag.map(|flag| flag.settles(tag, operation, &total.get()));
            next.set(is_over.map_or(after, |is_over| is_over.select(end, after)));
            round.set(round.get() + 1);
        },
    );
    if_then(next.get().lt(end), || add(frame.window(tile, next.get() << shift)));
    if keeps_order { total.get() } else { operation.reduce_lanes(total.get(), WARP_SIZE) }
}

/// The word in which a warp tells the others of a round of tiles in which it has found something.
struct EarlyExitFlag {
    word: Address,
    round: Value,
    heard: Value,
}

impl EarlyExitFlag {
    /// Starts to read the word, if this warp has more rounds. Only then need there be any scratch.
    fn ask(frame: &Frame, round: Value, has_more: Value) -> Self {
        let word = frame.scratch.offset(tagged::WORD_BYTES).with(Access::Relaxed(Scope::Device));
        let word = word.when(has_more & lane().eq(0));
        let looks = ((round + warp_index()) % ROUNDS_PER_LOOK).eq(0);
        Self { word, round, heard: word.when(looks).load(Type::U64) }
    }

    /// Whether a find in this round or an earlier one makes the warp's later rounds needless.
    fn settles(self, tag: Value, operation: &Operation<'_>, total: &Partial) -> Value {
        let has_found = any_lane(total.values[0].ne(operation.nothing().values[0]));
        tagged::write(self.word.when(has_found), &[self.round], tag, Scope::Device);
        let [their_round, their_tag] = self.heard.split();
        has_found | any_lane(their_tag.eq(tag) & their_round.le(self.round))
    }
}
