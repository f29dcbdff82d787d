//! Reduces in one launch: each block publishes its part, and the last block combines the parts.
//!
//! Which items meet in which order depends only on the length and the size of the grid.

use cuvee_ptx::{Access, Address, Scope, Type, Value, WARP_SIZE};

use super::bytes::types_of;
use super::operation::Operation;
use super::partial::{Accumulator, Partial};
use super::tagged::{self, WORD_BYTES};
use super::{Budget, Frame, Geometry, Tile, Window};
use crate::algorithm::trace::Role;

const THREADS: u32 = 512;
const RESIDENT_BLOCKS: u32 = 2;
const BUDGET: Budget = Budget { items: 64, bytes: 64, holds_items: false };

/// A warp looks for news of a find in one of so many rounds, as all of them read the same word.
const ROUNDS_PER_LOOK: u32 = 4;
/// The scratch starts with that word, and one that keeps the entries after it aligned.
const NEWS_WORDS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Walk {
    Ordered,
    Unordered,
    UntilFound,
}

/// For an operation that commutes: the warps take tiles in turn, and each lane keeps its own part.
pub(crate) fn generate_unordered(frame: &Frame<'_>) -> Geometry {
    generate(&Operation::traced(frame), Walk::Unordered)
}

/// The same, for a total that later items cannot change once it has left the identity. A chain that
/// can fail still goes to its end, so that whether it fails does not depend on timing.
pub(crate) fn generate_until_found(frame: &Frame<'_>) -> Geometry {
    let walk = if frame.shape.fallible { Walk::Unordered } else { Walk::UntilFound };
    generate(&Operation::traced(frame), walk)
}

/// For any associative operation: each warp takes one stretch, and combines every tile in order.
pub(crate) fn generate_ordered(frame: &Frame<'_>) -> Geometry {
    generate(&Operation::traced(frame), Walk::Ordered)
}

fn generate(operation: &Operation<'_, '_>, walk: Walk) -> Geometry {
    let (frame, kernel) = (operation.frame, operation.frame.kernel);
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = Tile::fit(frame, BUDGET);
    let tile = if walk == Walk::Ordered { tile.flattened() } else { tile };

    let of_warp = reduce_tiles(operation, tile, walk);
    let of_block = operation.reduce_warps(of_warp, THREADS);
    let entry_words = tagged::word_count(&types_of(&of_block.parts()));
    let entries = frame.scratch.offset(NEWS_WORDS * WORD_BYTES);
    let entry = |block| entries.index(block, entry_words * WORD_BYTES);
    let (block, blocks, thread) = (kernel.block_index(), kernel.grid_size(), kernel.thread_index());
    let is_last_block = (block + 1).eq(blocks);

    let total = Accumulator::new(kernel, of_block.clone());
    kernel.if_then(blocks.gt(1), || {
        tagged::write(entry(block).when(thread.eq(0)), &of_block.parts(), frame.tag, Scope::Device);
        kernel.if_then(is_last_block, || {
            let wanted = thread.lt(blocks);
            let parts =
                tagged::wait(entry(thread), &types_of(&of_block.parts()), frame.tag, wanted);
            let part = operation.settle(of_block.with_parts(parts).only_if(wanted));
            total.set(&operation.reduce_warps(operation.reduce_lanes(part, WARP_SIZE), THREADS));
        });
    });
    kernel.if_then(is_last_block & thread.eq(0), || {
        let total = operation.combine(&operation.seed(), &total.get());
        let result = match frame.shape.routine(Role::Finish) {
            Some(_) => frame.call(Role::Finish, &total.as_maybe(kernel)),
            None => operation.narrow(&total.values),
        };
        frame.publish(kernel.constant(Type::Bool, true), &result);
    });
    Geometry {
        blocks_per_multiprocessor: Some(RESIDENT_BLOCKS),
        scratch_words_per_block: entry_words + NEWS_WORDS,
        ..Geometry::tiled(THREADS, tile)
    }
}

/// In lane 0, the combination of this warp's share of the tiles.
fn reduce_tiles<'k>(operation: &Operation<'_, 'k>, tile: Tile, walk: Walk) -> Partial<'k> {
    let (frame, kernel, keeps_order) =
        (operation.frame, operation.frame.kernel, walk == Walk::Ordered);
    let warps = (kernel.grid_size() * (THREADS / WARP_SIZE)).cast(Type::U64);
    let warp = (kernel.block_index() * (THREADS / WARP_SIZE) + kernel.warp_index()).cast(Type::U64);
    let shift = tile.items().ilog2();
    let tiles = (frame.len + (tile.items() - 1)) >> shift;
    let (first, end, step) = if keeps_order {
        let share = (tiles + warps - 1) / warps;
        (warp * share, (warp * share + share).min(tiles), kernel.constant(Type::U64, 1))
    } else {
        (warp, tiles, warps)
    };

    let total = Accumulator::new(kernel, operation.nothing());
    let add = |window: Window<'k>| {
        let part = operation.combine_items(window.items(frame));
        let part = if keeps_order { operation.reduce_lanes(part, WARP_SIZE) } else { part };
        total.set(&operation.combine(&total.get(), &part));
    };
    let (next, whole_end) = (kernel.variable(first), end.min(frame.len >> shift));
    let round = kernel.variable(kernel.constant(Type::U32, 0));
    kernel.while_loop(
        || next.get().lt(whole_end),
        || {
            let after = next.get() + step;
            let news =
                (walk == Walk::UntilFound).then(|| News::ask(frame, round.get(), after.lt(end)));
            add(tile.whole_at(frame, next.get() << shift));
            let is_over = news.map(|news| news.settles(operation, &total.get()));
            next.set(is_over.map_or(after, |is_over| is_over.select(end, after)));
            round.set(round.get() + 1);
        },
    );
    kernel.if_then(next.get().lt(end), || add(tile.at(frame, next.get() << shift)));
    if keeps_order { total.get() } else { operation.reduce_lanes(total.get(), WARP_SIZE) }
}

/// The word in which a warp tells the others of a round of tiles in which it has found something.
struct News<'k> {
    word: Address<'k>,
    round: Value<'k>,
    heard: Value<'k>,
}

impl<'k> News<'k> {
    /// Starts to read the word, if this warp has more rounds. Only then need there be any scratch.
    fn ask(frame: &Frame<'k>, round: Value<'k>, has_more: Value<'k>) -> Self {
        let word = frame.scratch.with(Access::Relaxed(Scope::Device));
        let word = word.when(has_more & frame.lane.eq(0));
        let looks = ((round + frame.kernel.warp_index()) % ROUNDS_PER_LOOK).eq(0);
        Self { word, round, heard: word.when(looks).load(Type::U64) }
    }

    /// Whether a find in this round or an earlier one makes the warp's later rounds needless.
    fn settles(self, operation: &Operation<'_, 'k>, total: &Partial<'k>) -> Value<'k> {
        let (kernel, tag) = (operation.frame.kernel, operation.frame.tag);
        let has_found = kernel.any_lane(total.values[0].ne(operation.nothing().values[0]));
        tagged::write(self.word.when(has_found), &[self.round], tag, Scope::Device);
        let [their_round, their_tag] = self.heard.split();
        has_found | kernel.any_lane(their_tag.eq(tag) & their_round.le(self.round))
    }
}
