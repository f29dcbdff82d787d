//! What the operating system calls an exported object.

use crate::{Device, Error, Result, sys};

/// An opaque handle from `vkGetMemoryFdKHR`, `vkGetSemaphoreFdKHR` or their like.
#[cfg(unix)]
pub type OsHandle = std::os::fd::OwnedFd;

/// An opaque handle from `vkGetMemoryWin32HandleKHR`, `vkGetSemaphoreWin32HandleKHR` or their like.
#[cfg(windows)]
pub type OsHandle = std::os::windows::io::OwnedHandle;

/// Puts a handle in the field for it of one of the driver's descriptions.
macro_rules! set_handle {
    ($description:ident, $handle:expr) => {
        #[cfg(unix)]
        {
            $description.handle.fd = std::os::fd::AsRawFd::as_raw_fd(&$handle);
        }
        #[cfg(windows)]
        {
            $description.handle.win32.handle =
                std::os::windows::io::AsRawHandle::as_raw_handle(&$handle);
        }
    };
}
pub(super) use set_handle;

/// Runs `import` with the context current. If it succeeds, the driver has taken over a descriptor,
/// whereas on Windows it has made a handle of its own.
pub(super) fn hand_over<R>(
    device: &Device,
    handle: OsHandle,
    import: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let _entered = device.context().enter_relaxed()?;
    let imported = import().map_err(|error| explain(error, device))?;
    if cfg!(unix) {
        std::mem::forget(handle);
    }
    Ok(imported)
}

fn explain(error: Error, device: &Device) -> Error {
    if error.is_context_lost() || error.0 == sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY {
        return error;
    }
    error.explain(format!(
        "It must be an opaque handle of the kind and size given, which was exported from the GPU \
         that has the UUID of device {}.",
        device.ordinal()
    ))
}
