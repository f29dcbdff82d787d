//! Device memory straight from the driver.

use super::MemoryResource;
use crate::device::Context;
use crate::driver::{ask, call};
use crate::memory::{Block, Location, OnDevice};
use crate::{Device, Result, Stream, sys};
use std::sync::Arc;

/// Each block is one `cuMemAlloc`, as some libraries and sharing between processes require.
///
/// The driver's free waits for the whole device, so a dropped block is freed when that is idle.
#[doc(alias = "cuMemAlloc")]
pub struct PlainMemory(Arc<Context>);

impl PlainMemory {
    /// Plain memory on `device`.
    pub fn new(device: &Device) -> Self {
        Self(device.context().clone())
    }
}

/// Releases memory from `cuMemAlloc` or `cuMemAllocManaged`.
pub(super) fn freed_by_driver(block: Block) -> Block {
    let address: sys::CUdeviceptr = block.address();
    // SAFETY: the block owned the memory, and no work uses it any more.
    block.released_in_a_lull(move || drop(unsafe { call!(cuMemFree(address)) }))
}

// SAFETY: each block is a new device allocation of that size.
unsafe impl MemoryResource for PlainMemory {
    type Access = OnDevice;

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        // SAFETY: the call only writes its answer.
        let address = self.0.allocate(bytes, || unsafe { ask!(cuMemAlloc(bytes)) })?;
        Ok(freed_by_driver(Block::new(Some(&self.0), Location::Device, address, bytes)))
    }

    fn capacity(&self) -> usize {
        self.0.total_bytes().unwrap_or(usize::MAX)
    }
}
