//! Shared device memory.

use super::wire::{HANDLE_BYTES, Tag, Wire, explain_refusal};
use crate::driver::{ask, call};
use crate::interop::invalid;
use crate::memory::{Block, Location, MemoryResource, PlainMemory};
use crate::{Device, DeviceBuffer, Error, ErrorKind, Pod, Result, sys};
use std::sync::Arc;

const TAG: Tag = *b"cuveeMem";

/// The driver shares whole pages, in which it would otherwise put unrelated allocations too.
const PAGE_BYTES: usize = 2 << 20;

/// Names the memory of a [`shared_buffer`] to other processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryHandle(Wire);

/// A zeroed buffer that other processes can open, and its handle.
///
/// Its memory comes from no cache and goes back to none, so they never see other data.
///
/// # Safety
///
/// The processes order their conflicting uses, say with a [`SharedEvent`](super::SharedEvent).
/// This buffer is dropped only after each of the others has dropped its own and called
/// [`finish_drops`](crate::finish_drops), or has exited.
#[doc(alias = "cuIpcGetMemHandle")]
pub unsafe fn shared_buffer<T: Pod>(
    device: &Arc<Device>,
    len: usize,
) -> Result<(DeviceBuffer<T>, MemoryHandle)> {
    let bytes = len.saturating_mul(size_of::<T>());
    let padded = bytes.max(1).checked_next_multiple_of(PAGE_BYTES).ok_or_else(|| {
        let message = format!("{len} elements of {} bytes do not fit", size_of::<T>());
        Error::new(ErrorKind::OutOfMemory, "ipc::shared_buffer", message)
    })?;
    let (block, stream) = (PlainMemory::new(device).allocate(padded, None)?, device.new_stream()?);
    let address = block.address();
    let clear = || {
        // SAFETY: the block is this long, and nothing else uses it yet.
        unsafe { call!(cuMemsetD8Async(address, 0, padded, stream.cu_stream())) }
    };
    device.with_context(clear)??;
    stream.synchronize()?;
    // SAFETY: the address starts an allocation of `cuMemAlloc`.
    let handle: sys::CUipcMemHandle =
        device.with_context(|| unsafe { ask!(cuIpcGetMemHandle(address)) })??;
    // SAFETY: all of it has been zeroed.
    let buffer = unsafe { DeviceBuffer::from_raw_block(block, len, device) }?;
    Ok((buffer, MemoryHandle(Wire { bytes, driver: handle.reserved })))
}

impl MemoryHandle {
    /// The bytes to send.
    pub fn to_bytes(&self) -> [u8; HANDLE_BYTES] {
        self.0.encode(TAG)
    }

    /// The handle that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Wire::decode(TAG, "shared memory", bytes).map(Self)
    }

    /// The other process's buffer. `device` is its GPU, or one that can access that as a peer.
    ///
    /// # Safety
    ///
    /// The handle is unchanged from [`shared_buffer`], whose rules every process keeps. Uses through
    /// two buffers opened from one handle are not ordered, so the caller orders those too.
    #[doc(alias = "cuIpcOpenMemHandle")]
    pub unsafe fn open<T: Pod>(&self, device: &Device) -> Result<DeviceBuffer<T>> {
        let (Wire { bytes, driver }, size) = (self.0, size_of::<T>());
        if !bytes.is_multiple_of(size) {
            let message = format!("its {bytes} bytes are no whole number of {size}-byte elements");
            return Err(invalid("MemoryHandle::open", message));
        }
        let handle = sys::CUipcMemHandle { reserved: driver };
        let flags = sys::CUipcMem_flags_enum_CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
        // SAFETY: the caller vouches for the handle.
        let opened = device.with_context(|| unsafe { ask!(cuIpcOpenMemHandle(handle, flags)) })?;
        let address = opened.map_err(explain_refusal)?;
        // SAFETY: the mapping is this long, was zeroed, and stays until no work here uses it.
        unsafe {
            let close = move || drop(call!(cuIpcCloseMemHandle(address)));
            let block = Block::from_raw(device, Location::Private, address, bytes, close);
            DeviceBuffer::from_raw_block(block, bytes.checked_div(size).unwrap_or(0), device)
        }
    }
}
