//! Gives each warp the combination of everything before it, within the one pass over the data.
//!
//! The totals of the blocks are the leaves of a tree with 32 children to a node. What precedes a
//! block is a few groups of recent leaves, and before those the earlier siblings of each of their
//! ancestors. One warp waits for each group and each level. The ancestors' totals are old enough to
//! be there already, so a block waits for one trip through memory and never for another's prefix.
//! The order of the combinations does not depend on timing: float scans repeat bit for bit.

use super::{Frame, Geometry};
use crate::algorithm::parts::{Operation, Partial, Tile, WarpTotals, tagged, word};
use crate::kernel::raw::build::{
    block_index, grid_size, if_else, lane, return_if, sync_block, sync_warp, thread_index,
    warp_index,
};
use crate::kernel::raw::{Scope, Shuffle, Type, Value, WARP_SIZE};

const LEVEL_BITS: u32 = WARP_SIZE.ilog2();

/// The groups of leaves that a block reads itself, its own among them.
const RECENT_GROUPS: u32 = 4;
const UPPER_LEVELS: u32 = 4;
const WARPS: u32 = RECENT_GROUPS + UPPER_LEVELS;

/// The size of a block that looks back.
pub(super) const THREADS: u32 = WARPS * WARP_SIZE;

/// Ends the blocks that a length on the device leaves without items, all but the first.
pub(super) fn dismiss_idle_blocks(frame: &Frame, tile: Tile) {
    let start = block_index().mul_wide(THREADS * tile.items_per_thread());
    return_if(start.ge(frame.len) & start.ne(0));
}

/// The words of one block's entry in scratch. Each has cache lines of its own: a store to a line
/// that other blocks are polling takes longer to arrive.
fn entry_words(types: &[Type]) -> u32 {
    tagged::word_count(types).next_multiple_of(128 / tagged::WORD_BYTES)
}

/// The siblings that one warp waits for.
struct Siblings {
    level: Value,
    first: Value,
    count: Value,
    /// Whether they are part of what precedes the block.
    precede: Value,
    /// Whether they are all 32, and this warp is the one to publish their parent.
    publishes: Value,
}

impl Siblings {
    /// A later warp has earlier blocks. The first block of a group publishes the nodes that have
    /// just become complete, on levels where it has nothing else to read.
    fn of(block: Value, warp: Value) -> Self {
        let (group, is_first) = (block >> LEVEL_BITS, (block & (WARP_SIZE - 1)).eq(0));
        let is_leaf = warp.lt(RECENT_GROUPS);
        let level = warp.max(RECENT_GROUPS - 1) - (RECENT_GROUPS - 1);
        let oldest_recent = group.max(RECENT_GROUPS - 1) - (RECENT_GROUPS - 1);

        // Each warp takes the siblings before `end`, or all the 32 before it if it has none.
        let leaf_end = warp.eq(0).select(block, (group.max(warp - 1) - (warp - 1)) << LEVEL_BITS);
        let end = is_leaf.select(leaf_end, oldest_recent >> ((level - 1) * LEVEL_BITS));
        let is_complete = oldest_recent.trailing_zeros().ge(level * LEVEL_BITS);
        let publishes = is_first & end.ne(0) & is_leaf.select(warp.eq(1), is_complete);
        let is_earlier_group = is_leaf & warp.ne(0) & end.ne(0);
        let siblings = end & (WARP_SIZE - 1);
        let count = (!(publishes | is_earlier_group)).select(siblings, WARP_SIZE);
        let precede = is_earlier_group | siblings.ne(0);
        Self { level, first: end - count, count, precede, publishes }
    }
}

/// The geometry of a kernel that looks back.
pub(super) fn lookback_geometry(operation: &Operation<'_>, tile: Tile) -> Geometry {
    Geometry {
        scratch_words_per_block: entry_words(&operation.types) * 9 / 8,
        most_blocks: 1 << (LEVEL_BITS * (1 + UPPER_LEVELS)),
        ..Geometry::tiled(THREADS, tile)
    }
}

impl Frame {
    /// The totals of all earlier warps of the grid, combined, from this warp's total in
    /// its lane 0. `meanwhile` runs while the totals of other blocks are on their way.
    pub fn look_back<R>(
        &self,
        operation: &Operation<'_>,
        total: &Partial,
        meanwhile: impl FnOnce() -> R,
    ) -> (Partial, R) {
        let (lane, warp, block) = (lane(), warp_index(), block_index());
        // Each level has a 16th of the room of the one below, and needs a 32nd.
        let room = grid_size() + (grid_size() >> 3);
        let entry_bytes = entry_words(&operation.types) * tagged::WORD_BYTES;
        let entry = |level: Value, node| {
            self.scratch.index(room - (room >> (level << 2)) + node, entry_bytes)
        };
        let publish = |level, node, guard, values: &[Value]| {
            tagged::write(entry(level, node).when(guard), values, self.tag, Scope::Device);
        };

        let warp_totals = WarpTotals::new(operation, total, WARPS);
        warp_totals.post_from(0, total);
        sync_block();
        let is_speaker = thread_index().eq(0) & grid_size().gt(1);
        publish(word(0), block, is_speaker, &warp_totals.total().values);

        // No tag is zero. The barrier and the branch keep the assembler from putting the work below
        // before the store.
        sync_warp();
        return_if(self.tag.eq(0));
        let in_block = warp_totals.earlier();
        let Siblings { level, first, count, precede, publishes } = Siblings::of(block, warp);
        let done_meanwhile = meanwhile();

        let nothing = operation.nothing();
        let by_warp = WarpTotals::new(operation, &nothing, WARPS);
        let deliver = |part: &Partial| by_warp.post_from(0, part);
        let gather = || {
            let wanted = lane.lt(count);
            let totals =
                tagged::wait(entry(level, first + lane), &operation.types, self.tag, wanted);
            let part = operation.reduce_lanes(
                operation.settle(Partial::certain(totals).only_if(wanted)),
                WARP_SIZE,
            );
            publish(level + 1, first >> LEVEL_BITS, publishes & lane.eq(0), &part.values);
            deliver(&operation.settle(part.only_if(precede)));
        };
        if_else(count.gt(0), gather, || deliver(&nothing));
        sync_block();

        let oldest_first = by_warp.of(!lane & (WARPS - 1));
        let before_block = operation.reduce_lanes(oldest_first, WARPS).shuffle(Shuffle::Index, 0);
        (operation.combine(&before_block, &in_block), done_meanwhile)
    }
}
