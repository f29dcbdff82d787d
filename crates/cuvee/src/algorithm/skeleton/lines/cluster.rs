//! Blocks that hold one long line between them, and pool their totals through each other's shared memory.
//!
//! A block that filled a multiprocessor would load, compute and store in turn. Several smaller ones, each
//! with a part of another line, do those at the same time.

use crate::algorithm::parts::{Operation, Partial, WarpTotals};
use crate::kernel::raw::build::{self, block_index, thread_index};
use crate::kernel::raw::{Shuffle, Value};

/// Every device that has clusters takes this many blocks in one.
pub(super) const MOST_BLOCKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cluster {
    /// A power of two. One block is launched with no cluster.
    pub blocks: u32,
}

impl Cluster {
    pub const NONE: Self = Self { blocks: 1 };

    /// The block's number in it, as a `U32`.
    pub fn rank(self) -> Value {
        block_index() & (self.blocks - 1)
    }

    /// Runs `load`, and waits until all the blocks have started, as they must before one writes to another.
    pub fn gather<R>(self, load: impl FnOnce() -> R) -> R {
        self.barrier("barrier.cluster.arrive.relaxed;");
        let loaded = load();
        self.barrier("barrier.cluster.wait;");
        loaded
    }

    /// Combines the blocks' totals, which each of their threads has, and gives every thread the result.
    pub fn reduce(self, operation: &Operation<'_>, of_block: Partial) -> Partial {
        if self == Self::NONE {
            return of_block;
        }
        let totals = WarpTotals::new(operation, &of_block, self.blocks);
        totals.post_to_block(thread_index(), self.rank(), &of_block);
        self.barrier("barrier.cluster.arrive; barrier.cluster.wait;");
        totals.total().shuffle(Shuffle::Index, 0)
    }

    fn barrier(self, statements: &str) {
        if self != Self::NONE {
            build::ptx(statements, &[], &[]);
        }
    }
}
