//! Capping what a resource hands out.

use super::MemoryResource;
use crate::memory::Block;
use crate::{Error, ErrorKind, Result, Stream};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Refuses to have more than a number of bytes in use at once. Whole blocks count.
pub struct Limit<R> {
    upstream: R,
    limit: usize,
    used: AtomicUsize,
}

impl<R: MemoryResource> Limit<R> {
    /// Allows `limit` bytes.
    pub fn new(upstream: R, limit: usize) -> Self {
        Self { upstream, limit, used: AtomicUsize::new(0) }
    }

    fn reserve(&self, more: usize, asked: usize) -> Result<()> {
        let add = |used: usize| used.checked_add(more).filter(|&total| total <= self.limit);
        self.used.try_update(Relaxed, Relaxed, add).map(drop).map_err(|used| {
            let limit = self.limit;
            let message =
                format!("{asked} bytes were asked for, with {used} in use of a limit of {limit}");
            Error::new(ErrorKind::OutOfMemory, "allocating", message)
        })
    }

    fn release(&self, bytes: usize) {
        self.used.update(Relaxed, Relaxed, |used| used.saturating_sub(bytes));
    }
}

// SAFETY: the blocks are the upstream's.
unsafe impl<R: MemoryResource> MemoryResource for Limit<R> {
    type Access = R::Access;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        self.reserve(bytes, bytes)?;
        let block = self.upstream.allocate(bytes, stream).inspect_err(|_| self.release(bytes))?;
        if let Err(error) = self.reserve(block.bytes() - bytes, block.bytes()) {
            self.release(bytes);
            // SAFETY: each of its blocks is the upstream's.
            unsafe { self.upstream.deallocate(block) };
            return Err(error);
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: Block) {
        self.release(block.bytes());
        // SAFETY: each of its blocks is the upstream's.
        unsafe { self.upstream.deallocate(block) };
    }

    fn trim(&self) -> Result<()> {
        self.upstream.trim()
    }
}
