//! Gives each warp the combination of everything before it, within the one pass over the data.
//!
//! The totals of the blocks are the leaves of a tree with 32 children to a node. What precedes a
//! block is the earlier siblings of each of its ancestors, and one warp waits for those of each
//! level. The last block under a node publishes the node's total. No block waits for another's
//! prefix, so there is no chain of waits, and the order of the combinations never depends on
//! timing: float scans repeat bit for bit.

use cuvee_ptx::{Scope, Shuffle, Type, Value, WARP_SIZE};

use super::block::Slots;
use super::operation::{Accumulator, Operation, Partial};
use super::tagged::{self, WORD_BYTES};
use super::{Frame, Geometry, Tile};

const LEVEL_BITS: u32 = WARP_SIZE.ilog2();

/// Enough for any grid. A block needs a warp for each.
const LEVELS: u32 = u32::BITS.div_ceil(LEVEL_BITS);

/// Ends the blocks that a length on the device leaves without items, all but the first.
pub(super) fn dismiss_idle_blocks(frame: &Frame<'_>, threads: u32, tile: Tile) {
    let start = frame.kernel.block_index().mul_wide(threads * tile.items_per_thread());
    frame.kernel.return_if(start.ge(frame.len) & start.ne(0));
}

impl<'k> Operation<'_, 'k> {
    /// The geometry of a kernel that looks back.
    pub fn lookback_geometry(&self, threads: u32, tile: Tile) -> Geometry {
        let scratch_words_per_block = 2 * tagged::word_count(&self.types);
        Geometry { scratch_words_per_block, ..Geometry::tiled(threads, tile) }
    }

    /// The seed and the totals of all earlier warps of the grid, combined. `meanwhile` runs while
    /// the totals of other blocks are on their way.
    pub fn look_back(
        &self,
        total: &[Value<'k>],
        threads: u32,
        meanwhile: impl FnOnce(),
    ) -> Partial<'k> {
        let (frame, kernel, lane) = (self.frame, self.frame.kernel, self.frame.lane);
        let (warps, warp, block) = (threads / WARP_SIZE, kernel.warp_index(), kernel.block_index());
        assert!(warps >= LEVELS);
        // Each level has half the room of the one below, and needs a 32nd.
        let room = kernel.grid_size() << 1;
        let entry_bytes = tagged::word_count(&self.types) * WORD_BYTES;
        let entry = |level: Value<'k>, node| {
            frame.scratch.index(room - (room >> level) + node, entry_bytes)
        };
        let publish = |level, node, guard, values: &[Value<'k>]| {
            tagged::write(entry(level, node).when(guard), values, frame.tag, Scope::Device);
        };
        let ancestor = |level: Value<'k>| block >> (level * LEVEL_BITS);

        let warp_totals = Slots::new(kernel, self.types.clone(), warps);
        warp_totals.write(warp, lane.eq(0), total);
        kernel.sync_block();
        let up_to_warp = self.scan_lanes(warp_totals.read(lane & (warps - 1)), warps);
        let has_readers = kernel.grid_size().gt(1);
        let is_speaker = kernel.thread_index().eq(warps - 1) & has_readers;
        publish(kernel.constant(Type::U32, 0), block, is_speaker, &up_to_warp.values);
        let in_block = up_to_warp.shuffle(Shuffle::Index, warp - 1).only_if(warp.gt(0));
        meanwhile();

        let by_level = Slots::new(kernel, self.types.clone(), warps);
        let (level, node) = (warp, ancestor(warp));
        let siblings = node & (WARP_SIZE - 1);
        kernel.if_then(siblings.gt(0), || {
            let closes_parent = (!block).trailing_zeros().ge((level + 1) * LEVEL_BITS);
            let wanted = lane.lt(siblings) | closes_parent;
            let totals =
                tagged::wait(entry(level, node - siblings + lane), &self.types, frame.tag, wanted);
            let up_to_node = self.scan_lanes(totals, WARP_SIZE).values;
            let is_speaker = closes_parent & lane.eq(WARP_SIZE - 1);
            publish(level + 1, node >> LEVEL_BITS, is_speaker, &up_to_node);
            by_level.write(level, (lane + 1).eq(siblings), &up_to_node);
        });
        kernel.sync_block();

        let before = Accumulator::new(kernel, self.settle(in_block));
        let level = kernel.variable(kernel.constant(Type::U32, 0));
        kernel.while_loop(
            || ancestor(level.get()).ne(0),
            || {
                kernel.if_then((ancestor(level.get()) & (WARP_SIZE - 1)).ne(0), || {
                    let siblings = Partial::certain(by_level.read(level.get()));
                    before.set(&self.combine(&siblings, &before.get()));
                });
                level.set(level.get() + 1);
            },
        );
        self.combine(&self.seed(), &before.get())
    }
}
