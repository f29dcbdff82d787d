//! Gives each warp the combination of everything before it, within the one pass over the data.
//!
//! The totals of the blocks are the leaves of a tree with 32 children to a node. What precedes a
//! block is a few groups of recent leaves, and before those the earlier siblings of each of their
//! ancestors. One warp waits for each group and each level. The ancestors' totals are old enough to
//! be there already, so a block waits for one trip through memory and never for another's prefix.
//! The order of the combinations does not depend on timing: float scans repeat bit for bit.

use cuvee_ptx::{Scope, Shuffle, Type, Value, WARP_SIZE};

use super::block::Slots;
use super::bytes::types_of;
use super::operation::Operation;
use super::partial::Partial;
use super::tagged::{self, WORD_BYTES};
use super::{Frame, Geometry, Tile};

const LEVEL_BITS: u32 = WARP_SIZE.ilog2();

/// The groups of leaves that a block reads itself, its own among them.
const RECENT_GROUPS: u32 = 4;
const UPPER_LEVELS: u32 = 4;
const WARPS: u32 = RECENT_GROUPS + UPPER_LEVELS;

/// The size of a block that looks back.
pub(super) const THREADS: u32 = WARPS * WARP_SIZE;

/// Ends the blocks that a length on the device leaves without items, all but the first.
pub(super) fn dismiss_idle_blocks(frame: &Frame<'_>, tile: Tile) {
    let start = frame.kernel.block_index().mul_wide(THREADS * tile.items_per_thread());
    frame.kernel.return_if(start.ge(frame.len) & start.ne(0));
}

/// The words of one block's entry in scratch. Each has cache lines of its own: a store to a line
/// that other blocks are polling takes longer to arrive.
fn entry_words(types: &[Type]) -> u32 {
    tagged::word_count(types).next_multiple_of(128 / WORD_BYTES)
}

/// The siblings that one warp waits for.
struct Siblings<'k> {
    level: Value<'k>,
    first: Value<'k>,
    count: Value<'k>,
    /// Whether they are part of what precedes the block.
    precede: Value<'k>,
    /// Whether they are all 32, and this warp is the one to publish their parent.
    publishes: Value<'k>,
}

impl<'k> Siblings<'k> {
    /// A later warp has earlier blocks. The first block of a group publishes the nodes that have
    /// just become complete, on levels where it has nothing else to read.
    fn of(block: Value<'k>, warp: Value<'k>) -> Self {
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

impl<'k> Operation<'_, 'k> {
    /// The geometry of a kernel that looks back.
    pub fn lookback_geometry(&self, tile: Tile) -> Geometry {
        Geometry {
            scratch_words_per_block: entry_words(&self.types) * 9 / 8,
            most_blocks: 1 << (LEVEL_BITS * (1 + UPPER_LEVELS)),
            ..Geometry::tiled(THREADS, tile)
        }
    }

    /// The seed and the totals of all earlier warps of the grid, combined, from this warp's total in
    /// its lane 0. `meanwhile` runs while
    /// the totals of other blocks are on their way.
    pub fn look_back<R>(
        &self,
        total: &[Value<'k>],
        meanwhile: impl FnOnce() -> R,
    ) -> (Partial<'k>, R) {
        let (frame, kernel, lane) = (self.frame, self.frame.kernel, self.frame.lane);
        let (warp, block) = (kernel.warp_index(), kernel.block_index());
        // Each level has a 16th of the room of the one below, and needs a 32nd.
        let room = kernel.grid_size() + (kernel.grid_size() >> 3);
        let entry_bytes = entry_words(&self.types) * WORD_BYTES;
        let entry = |level: Value<'k>, node| {
            frame.scratch.index(room - (room >> (level << 2)) + node, entry_bytes)
        };
        let publish = |level, node, guard, values: &[Value<'k>]| {
            tagged::write(entry(level, node).when(guard), values, frame.tag, Scope::Device);
        };

        let warp_totals = Slots::new(kernel, self.types.clone(), WARPS);
        warp_totals.write(warp, lane.eq(0), total);
        kernel.sync_block();
        let totals = warp_totals.read(lane & (WARPS - 1));
        let of_block = self.reduce_lanes(Partial::certain(totals.clone()), WARPS);
        let is_speaker = kernel.thread_index().eq(0) & kernel.grid_size().gt(1);
        publish(kernel.constant(Type::U32, 0), block, is_speaker, &of_block.values);

        // No tag is zero. The barrier and the branch keep the assembler from putting this work
        // before the store.
        kernel.sync_warp();
        let (in_block, siblings, done_meanwhile) = kernel.if_then(frame.tag.ne(0), || {
            let before_warp = self.scan_lanes(totals, WARPS).shuffle(Shuffle::Index, warp - 1);
            (self.settle(before_warp.only_if(warp.gt(0))), Siblings::of(block, warp), meanwhile())
        });
        let Siblings { level, first, count, precede, publishes } = siblings;
        let nothing = self.nothing();
        let by_warp = Slots::new(kernel, types_of(&nothing.parts()), WARPS);
        let deliver = |part: &Partial<'k>| by_warp.write(warp, lane.eq(0), &part.parts());
        let gather = || {
            let wanted = lane.lt(count);
            let totals = tagged::wait(entry(level, first + lane), &self.types, frame.tag, wanted);
            let part =
                self.reduce_lanes(self.settle(Partial::certain(totals).only_if(wanted)), WARP_SIZE);
            publish(level + 1, first >> LEVEL_BITS, publishes & lane.eq(0), &part.values);
            deliver(&self.settle(part.only_if(precede)));
        };
        kernel.if_else(count.gt(0), gather, || deliver(&nothing));
        kernel.sync_block();

        let oldest_first = nothing.with_parts(by_warp.read(!lane & (WARPS - 1)));
        let before_block = self.reduce_lanes(oldest_first, WARPS).shuffle(Shuffle::Index, 0);
        (self.combine(&self.seed(), &self.combine(&before_block, &in_block)), done_meanwhile)
    }
}
