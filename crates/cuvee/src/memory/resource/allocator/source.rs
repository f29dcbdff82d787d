//! Where an allocator's memory comes from.

use super::sizes;
use crate::memory::resource::shelves::size_class;
use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::memory::{AnyResource, Block};
use crate::{Error, Result, debug};
use std::sync::Arc;

pub(crate) enum Source {
    /// Pages that are mapped side by side, so that blocks of any size split and merge.
    Pages(Arc<VirtualMemory>),
    /// Small blocks are cut from slabs, and each larger one is an allocation of its own.
    Slabs(Slabs),
}

pub(crate) struct Slabs {
    upstream: AnyResource,
    largest_piece: usize,
}

impl Slabs {
    pub(super) fn whole(&self, bytes: usize) -> Result<Block> {
        // With no stream, the block is free of any stream's queue.
        self.upstream.allocate(bytes, None)
    }

    pub(super) fn slab(&self) -> Result<Block> {
        self.whole(PAGE_BYTES)
    }
}

impl Source {
    /// The upstream's blocks must be idle, exactly as long as asked, and need nothing but dropping.
    pub fn slabs_of(upstream: AnyResource) -> Self {
        // `compute-sanitizer` knows the bounds of the driver's allocations only.
        let largest_piece = if debug::is_on() { 0 } else { PAGE_BYTES / 4 };
        Self::Slabs(Slabs { upstream, largest_piece })
    }

    /// Like `slabs_of`, but cuts nothing.
    pub fn whole_blocks_of(upstream: AnyResource) -> Self {
        Self::Slabs(Slabs { upstream, largest_piece: 0 })
    }

    /// Larger blocks than this are not cut from the heap.
    pub(super) fn largest_piece(&self) -> usize {
        match self {
            Self::Pages(_) => usize::MAX,
            Self::Slabs(slabs) => slabs.largest_piece,
        }
    }

    /// A whole block cannot be cut down, so one that is a little too large has to serve.
    pub(super) fn reuses_larger_blocks(&self) -> bool {
        matches!(self, Self::Slabs(_))
    }

    #[inline]
    pub(super) fn block_size(&self, bytes: usize) -> usize {
        match self {
            Self::Pages(_) => sizes::rounded(bytes),
            Self::Slabs(_) if debug::is_on() => bytes,
            Self::Slabs(_) => size_class(bytes),
        }
    }

    pub(super) fn trim(&self) -> Result<()> {
        crate::finish_drops();
        match self {
            Self::Pages(_) => Ok(()),
            Self::Slabs(slabs) => slabs.upstream.trim(),
        }
    }

    /// Adds how much memory is free, as an upstream does for itself.
    pub(super) fn explain(&self, error: Error, bytes: usize) -> Error {
        match self {
            Self::Pages(memory) => memory.context.explain_shortage(error, bytes),
            Self::Slabs(_) => error,
        }
    }
}
