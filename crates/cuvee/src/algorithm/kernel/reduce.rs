//! Reduces in one launch: each block publishes its part, and the last block combines the parts.
//!
//! Which items meet in which order depends only on the length and the size of the grid.

use cuvee_ptx::{Scope, Type, WARP_SIZE};

use super::bytes::types_of;
use super::operation::Operation;
use super::partial::{Accumulator, Partial};
use super::tagged::{self, WORD_BYTES};
use super::{Budget, Frame, Geometry, Tile, Window};
use crate::algorithm::trace::Role;

const THREADS: u32 = 512;
const RESIDENT_BLOCKS: u32 = 2;
const BUDGET: Budget = Budget { items: 64, bytes: 64, holds_items: false };

/// For an operation that commutes: the warps take tiles in turn, and each lane keeps its own part.
pub(crate) fn generate_unordered(frame: &Frame<'_>) -> Geometry {
    generate(&Operation::traced(frame), false)
}

/// For any associative operation: each warp takes one stretch, and combines every tile in order.
pub(crate) fn generate_ordered(frame: &Frame<'_>) -> Geometry {
    generate(&Operation::traced(frame), true)
}

fn generate(operation: &Operation<'_, '_>, keeps_order: bool) -> Geometry {
    let (frame, kernel) = (operation.frame, operation.frame.kernel);
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = Tile::fit(frame, BUDGET);
    let tile = if keeps_order { tile.flattened() } else { tile };

    let of_warp = reduce_tiles(operation, tile, keeps_order);
    let of_block = operation.reduce_warps(of_warp, THREADS);
    let entry_words = tagged::word_count(&types_of(&of_block.parts()));
    let entry = |block| frame.scratch.index(block, entry_words * WORD_BYTES);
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
        scratch_words_per_block: entry_words,
        ..Geometry::tiled(THREADS, tile)
    }
}

/// In lane 0, the combination of this warp's share of the tiles.
fn reduce_tiles<'k>(operation: &Operation<'_, 'k>, tile: Tile, keeps_order: bool) -> Partial<'k> {
    let (frame, kernel) = (operation.frame, operation.frame.kernel);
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
    kernel.while_loop(
        || next.get().lt(whole_end),
        || {
            add(tile.whole_at(frame, next.get() << shift));
            next.set(next.get() + step);
        },
    );
    kernel.if_then(next.get().lt(end), || add(tile.at(frame, next.get() << shift)));
    if keeps_order { total.get() } else { operation.reduce_lanes(total.get(), WARP_SIZE) }
}
