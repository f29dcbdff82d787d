//! Pinned memory straight from the driver.

use super::MemoryResource;
use crate::device::Context;
use crate::driver::{Handle, ask, call};
use crate::memory::{Block, Location, Pinned};
use crate::{Device, Error, ErrorKind, Result, Stream, sys};
use std::{ffi::c_void, sync::Arc};

/// Each block is one `cuMemHostAlloc`, which takes a millisecond or more.
/// [`Device::pinned_memory`] is the cached form.
#[doc(alias = "cuMemHostAlloc")]
pub struct PinnedMemory(Arc<Context>);

impl PinnedMemory {
    /// Pinned memory that belongs to the context of `device`, and that every device can reach.
    pub fn new(device: &Device) -> Self {
        Self(device.context().clone())
    }
}

// SAFETY: each block is a new pinned allocation. Unified addressing, which every 64-bit platform
// has, gives it one address on the host and on every device.
unsafe impl MemoryResource for PinnedMemory {
    type Access = Pinned;

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        let _entered = self.0.enter_relaxed()?;
        // Page tables for it take device memory, so a refusal by the driver empties that cache.
        let total = self.capacity();
        if bytes > total {
            let message = format!("{bytes} bytes were to be pinned, and the host has {total}");
            return Err(Error::new(ErrorKind::OutOfMemory, "allocating", message));
        }
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: the call only writes its answer.
        let pointer: Result<*mut c_void> = unsafe { ask!(cuMemHostAlloc(bytes, flags)) };
        let pointer = Handle::new(
            pointer.map_err(|error| error.explain(format!("{bytes} bytes were to be pinned.")))?,
        );
        let block = Block::new(
            Some(&self.0),
            Location::Shared,
            pointer.get().expose_provenance() as u64,
            bytes,
        );
        // SAFETY: the block owned the memory, and no work uses it any more.
        Ok(block.released_in_a_lull(move || drop(unsafe { call!(cuMemFreeHost(pointer.get())) })))
    }

    #[cfg(unix)]
    fn capacity(&self) -> usize {
        // SAFETY: the calls only read settings.
        let sizes =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) });
        let [pages, page_bytes] = sizes.map(|size| usize::try_from(size).unwrap_or(usize::MAX));
        pages.saturating_mul(page_bytes)
    }
}
