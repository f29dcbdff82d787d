//! Another API's memory, as a buffer.

use super::handle::{OsHandle, hand_over, set_handle};
use crate::driver::{Handle, ask, call};
use crate::interop::invalid;
use crate::memory::{Block, Location};
use crate::{Device, DeviceBuffer, Pod, Result, sys};
use std::ops::Range;

/// `CUDA_EXTERNAL_MEMORY_DEDICATED`.
const DEDICATED: u32 = 1;

/// An allocation that another API has exported.
#[derive(Debug)]
pub struct Exported {
    /// Its handle, which an import consumes.
    pub handle: OsHandle,
    /// The size that it was allocated with.
    pub bytes: usize,
    /// Whether it was allocated for one buffer, with `VkMemoryDedicatedAllocateInfo`.
    pub is_dedicated: bool,
}

/// The bytes `part` of another API's allocation, as a buffer. Cuvee keeps the memory alive until
/// the buffer has been dropped and the work on it has finished, even if that API frees it first.
///
/// # Safety
///
/// `memory` is described truly, and is on the GPU of `device`. No element is read before one side
/// has written it. The other API's uses are ordered against cuvee's, say with a
/// [`Semaphore`](super::Semaphore), and so are those through another import of the same bytes.
#[doc(alias = "cuImportExternalMemory", alias = "cuExternalMemoryGetMappedBuffer")]
pub unsafe fn import_buffer<T: Pod>(
    device: &Device,
    memory: Exported,
    part: Range<usize>,
) -> Result<DeviceBuffer<T>> {
    let (Exported { handle, bytes, is_dedicated }, size) = (memory, size_of::<T>());
    let is_whole = part.len().is_multiple_of(size) && part.start.is_multiple_of(align_of::<T>());
    if bytes == 0 || part.start > part.end || part.end > bytes || !is_whole {
        let message =
            format!("the bytes {part:?} of {bytes} do not hold whole, aligned elements of {size}");
        return Err(invalid("import_buffer", message));
    }
    let mut description = sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
        type_: match cfg!(unix) {
            true => sys::CUexternalMemoryHandleType_enum_CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            false => {
                sys::CUexternalMemoryHandleType_enum_CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32
            }
        },
        size: bytes as u64,
        flags: if is_dedicated { DEDICATED } else { 0 },
        ..Default::default()
    };
    set_handle!(description, handle);
    let _entered = device.context().enter_relaxed()?;
    // SAFETY: the caller vouches for the description.
    let import = || unsafe { ask!(cuImportExternalMemory(&description)) };
    let imported = Handle::new(hand_over(device, handle, import)?);
    // SAFETY: this is its only owner, and runs once its mapping is gone.
    let destroy = move || drop(unsafe { call!(cuDestroyExternalMemory(imported.get())) });
    // The driver maps only at offsets that it finds aligned enough, and zero always is.
    let all = sys::CUDA_EXTERNAL_MEMORY_BUFFER_DESC { size: bytes as u64, ..Default::default() };
    // SAFETY: the mapping is the whole allocation, and stays until no work here uses it.
    unsafe {
        let start: sys::CUdeviceptr = ask!(cuExternalMemoryGetMappedBuffer(imported.get(), &all))
            .inspect_err(|_| destroy())?;
        let address = start + part.start as u64;
        let block = Block::new(Some(device.context()), Location::Private, address, part.len());
        let block = block.released_in_a_lull(move || {
            drop(call!(cuMemFree(start)));
            destroy();
        });
        DeviceBuffer::from_raw_block(block, part.len().checked_div(size).unwrap_or(0), device)
    }
}
