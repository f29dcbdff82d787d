//! What another API would export, as the CPU device takes it.

use cuvee::interop::external::{Exported, OsHandle, import_buffer};
use cuvee::{Device, DeviceBuffer, Result};

/// A file of so many zeros.
pub fn exported(bytes: usize) -> OsHandle {
    let file = tempfile::tempfile().unwrap();
    file.set_len(bytes as u64).unwrap();
    file.into()
}

/// Zeros in another API's memory, one element into it.
pub fn imported(device: &Device, len: usize) -> Result<DeviceBuffer<u32>> {
    let bytes = 4 * len + 4;
    let memory = Exported { handle: exported(bytes), bytes, is_dedicated: false };
    // SAFETY: nothing else has the file.
    unsafe { import_buffer(device, memory, 4..bytes) }
}
