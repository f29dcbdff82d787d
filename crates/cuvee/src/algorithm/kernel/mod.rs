//! The generators that turn a trace into a kernel.
//!
//! A warp is the unit of work: it loads a [`Tile`] of consecutive items in wide accesses,
//! evaluates the chain on each, and then does what its generator is for.

mod block;
pub(crate) mod bytes;
mod evaluate;
mod frame;
mod grouped;
pub(crate) mod histogram;
mod load;
mod lookback;
pub(crate) mod map;
mod operation;
mod partial;
pub(crate) mod prefetch;
pub(crate) mod reduce;
pub(crate) mod runs;
pub(crate) mod scan;
pub(crate) mod scatter;
mod search;
pub(crate) mod segments;
pub(crate) mod select;
mod store;
pub(crate) mod tagged;
mod tile;

pub(crate) use evaluate::Item;
pub(crate) use frame::Frame;
pub(crate) use partial::choose;
pub(crate) use tile::{Budget, Tile, Window};

use crate::{Device, Result};

/// What the host must know to launch a generated kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub threads: u32,
    /// The grid has a block for every so many items...
    pub items_per_block: u32,
    /// ...but no more than this many for each multiprocessor, if its blocks loop.
    pub blocks_per_multiprocessor: Option<u32>,
    /// The largest grid that it works in.
    pub most_blocks: u32,
    /// The tagged words through which the blocks of a grid talk to each other.
    pub scratch_words_per_block: u32,
    /// The dynamic shared memory of a block.
    pub shared_bytes: u32,
}

impl Geometry {
    /// Blocks that take one tile for each warp, and have nothing to say to each other.
    pub fn tiled(threads: u32, tile: Tile) -> Self {
        Self {
            threads,
            items_per_block: threads * tile.items_per_thread(),
            blocks_per_multiprocessor: None,
            most_blocks: i32::MAX as u32,
            scratch_words_per_block: 0,
            shared_bytes: 0,
        }
    }

    /// The size of the grid for this many items.
    pub fn blocks(self, items: usize, device: &Device) -> Result<usize> {
        let blocks = items.div_ceil(self.items_per_block as usize);
        let Some(resident) = self.blocks_per_multiprocessor else { return Ok(blocks) };
        // One block gathers the parts of all, with a thread for each.
        Ok(blocks.min((resident * device.multiprocessor_count()?).min(self.threads) as usize))
    }
}
