//! Capping what a resource hands out.

use super::MemoryResource;
use crate::memory::Block;
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result, Stream, sys};
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Refuses to have more than a number of bytes in use at once.
///
/// It counts the bytes that were asked for, so what it allows does not depend on how its upstream
/// rounds them.
pub struct Limit<R> {
    upstream: R,
    limit: usize,
    used: AtomicUsize,
    /// What was asked for each block that came out larger, by its address.
    asked: Mutex<FxHashMap<sys::CUdeviceptr, usize>>,
}

impl<R: MemoryResource> Limit<R> {
    /// Allows `limit` bytes.
    pub fn new(upstream: R, limit: usize) -> Self {
        Self { upstream, limit, used: AtomicUsize::new(0), asked: Mutex::default() }
    }

    fn release(&self, bytes: usize) {
        self.used.update(Relaxed, Relaxed, |used| used.saturating_sub(bytes));
    }
}

// SAFETY: the blocks are the upstream's.
unsafe impl<R: MemoryResource> MemoryResource for Limit<R> {
    type Access = R::Access;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        let limit = self.limit;
        let add = |used: usize| used.checked_add(bytes).filter(|&total| total <= limit);
        self.used.try_update(Relaxed, Relaxed, add).map_err(|used| {
            let message =
                format!("{bytes} bytes were asked for, with {used} in use of a limit of {limit}");
            Error::new(ErrorKind::OutOfMemory, "allocating", message)
        })?;
        let block = self.upstream.allocate(bytes, stream).inspect_err(|_| self.release(bytes))?;
        if block.bytes() != bytes {
            self.asked.lock().insert(block.address(), bytes);
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: Block) {
        self.release(self.asked.lock().remove(&block.address()).unwrap_or(block.bytes()));
        // SAFETY: each of its blocks is the upstream's.
        unsafe { self.upstream.deallocate(block) };
    }

    fn trim(&self) -> Result<()> {
        self.upstream.trim()
    }

    fn capacity(&self) -> usize {
        self.limit.min(self.upstream.capacity())
    }
}
