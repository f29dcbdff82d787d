//! Managed memory.

use super::MemoryResource;
use super::plain::freed_by_driver;
use crate::device::Context;
use crate::driver::ask;
use crate::memory::{Block, Location, Managed};
use crate::{Device, Error, ErrorKind, Result, Stream, attributes, sys};
use std::sync::Arc;

/// What the driver should have free besides a new block, for its page tables.
const HEADROOM_BYTES: usize = 64 << 20;

/// Each block is one `cuMemAllocManaged`.
#[doc(alias = "cuMemAllocManaged")]
pub struct ManagedMemory(Arc<Context>);

impl ManagedMemory {
    /// Managed memory for `device`.
    ///
    /// It is an error on a device without concurrent managed access (on Windows, WSL and Jetson):
    /// there the host crashes if it touches managed memory while any kernel runs.
    pub fn new(device: &Device) -> Result<Self> {
        if !device.attribute(attributes::CONCURRENT_MANAGED_ACCESS)? {
            let message = "this device lacks concurrent managed access, so the host could not use \
                           the memory safely; use pinned memory (`PinnedHostBuffer`) instead";
            return Err(Error::new(ErrorKind::Unsupported, "allocating managed memory", message));
        }
        Ok(Self(device.context().clone()))
    }
}

// SAFETY: each block is a new managed allocation, which the host may touch at any time.
unsafe impl MemoryResource for ManagedMemory {
    type Access = Managed;

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        // The driver takes device memory only when a kernel touches the block. If there is none by
        // then it loses the context, so this is the last moment at which the cache can make room.
        let free = self.0.memory_info()?.free;
        if free < bytes.saturating_add(HEADROOM_BYTES) && bytes <= self.0.total_bytes()? {
            self.0.give_all_back()?;
        }
        let flags = sys::CUmemAttach_flags_enum_CU_MEM_ATTACH_GLOBAL;
        // SAFETY: the call only writes its answer.
        let address =
            self.0.allocate(bytes, || unsafe { ask!(cuMemAllocManaged(bytes, flags)) })?;
        Ok(freed_by_driver(Block::new(Some(&self.0), Location::Shared, address, bytes)))
    }
}
