//! Keeping freed blocks for reuse.

use super::MemoryResource;
use super::shelves::{self, Shelves, size_class};
use crate::memory::Block;
use crate::sync::BriefMutex;
use crate::{ErrorKind, Result, Stream, debug};

/// Keeps freed blocks, so that allocating again calls no driver.
///
/// A stream gets a block that it can use without waiting for another stream, unless it has run far
/// ahead of one. The cache gives everything back before it reports that memory has run out.
pub struct Cache<R: MemoryResource> {
    shelves: BriefMutex<Shelves>,
    limit: usize,
    upstream: R,
}

/// The bytes that a [`Cache`] or a device's default resource holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheUsage {
    /// In buffers.
    pub used: usize,
    /// Held, but in no buffer: kept for reuse, or on a page beside a buffer.
    pub cached: usize,
}

impl CacheUsage {
    /// For the error of a request that failed although a cache with this usage emptied itself.
    pub(super) fn given_back(self, asked: usize) -> String {
        let Self { used, cached } = self;
        format!(
            "{asked} bytes were asked for. Buffers use {used} bytes; another {cached} were cached, \
             and all that could be has been given back."
        )
    }
}

impl<R: MemoryResource> Cache<R> {
    /// A cache that keeps at most `limit` unused bytes, and gives the oldest back first.
    pub fn new(upstream: R, limit: usize) -> Self {
        Self {
            shelves: BriefMutex::new(Shelves::new(true)),
            limit: if debug::is_on() { 0 } else { limit },
            upstream,
        }
    }

    /// What it has handed out, and what it keeps.
    pub fn usage(&self) -> CacheUsage {
        let shelves = self.shelves.lock();
        CacheUsage { used: shelves.used, cached: shelves.cached }
    }

    #[cold]
    fn grow(&self, asked: usize, size: usize) -> Result<Block> {
        let usage = self.usage();
        // With no stream, the block is free of any stream's queue.
        let block = self.upstream.allocate(size, None).or_else(|error| {
            if error.kind() != ErrorKind::OutOfMemory || asked > self.capacity() {
                return Err(error);
            }
            self.trim()?;
            self.upstream
                .allocate(asked, None)
                .map_err(|error| error.explain(usage.given_back(asked)))
        })?;
        self.shelves.lock().add_used(block.bytes());
        Ok(block)
    }

    fn give_back(&self, blocks: Vec<Block>) {
        // SAFETY: each of its blocks is the upstream's.
        blocks.into_iter().for_each(|block| unsafe { self.upstream.deallocate(block) });
    }
}

// SAFETY: the blocks come from the upstream, and are at least the size class of what was asked.
unsafe impl<R: MemoryResource> MemoryResource for Cache<R> {
    type Access = R::Access;

    #[inline]
    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        let size = if debug::is_on() { bytes } else { size_class(bytes).max(bytes) };
        let timeline = shelves::timeline_id(stream)?;
        let reused = shelves::reuse(&self.shelves, size, timeline, self.limit);
        let mut block = reused.map_or_else(|| self.grow(bytes, size), Ok)?;
        *block.home() = timeline;
        Ok(block)
    }

    #[inline]
    unsafe fn deallocate(&self, block: Block) {
        let mut shelves = self.shelves.lock();
        let evicted = if block.bytes() > self.limit {
            shelves.used = shelves.used.saturating_sub(block.bytes());
            vec![block]
        } else {
            shelves.put(block);
            if shelves.cached <= self.limit {
                return;
            }
            shelves.evict_down_to(self.limit)
        };
        drop(shelves);
        self.give_back(evicted);
    }

    fn trim(&self) -> Result<()> {
        crate::device::refuse_in_host_closure()?;
        let blocks = self.shelves.lock().evict_down_to(0);
        self.give_back(blocks);
        self.upstream.trim()
    }

    fn capacity(&self) -> usize {
        self.upstream.capacity()
    }
}

impl<R: MemoryResource> Drop for Cache<R> {
    fn drop(&mut self) {
        // In the child of a `fork`, a thread that is gone may hold the upstream's lock.
        if !crate::background::fork::is_child() {
            let blocks = self.shelves.get_mut().evict_down_to(0);
            self.give_back(blocks);
        }
    }
}
