//! What the driver's status codes mean.

use super::{Version, checker, started};
use crate::ErrorKind;
use crate::sys::{self, CUresult, Table};
use std::ffi::CStr;

/// The kind of a status, and a message with its remedy.
pub(crate) fn describe(status: CUresult) -> (ErrorKind, String) {
    if let Some(needed) = sys::version_needed(status) {
        let needed = Version::from_raw(needed);
        let present = started().map(|driver| format!("; this one supports {}", driver.version));
        let present = present.unwrap_or_default();
        return (ErrorKind::DriverTooOld, format!("needs a driver for CUDA {needed}{present}"));
    }
    let kind = kind(status);
    let remedy = match kind {
        ErrorKind::StubDriver => {
            "The CUDA toolkit's stub library was loaded in place of the driver. Take its `stubs` \
             folder off the library path."
        }
        ErrorKind::NoDevice => {
            "The driver finds no such GPU. Check CUDA_VISIBLE_DEVICES, and that nvidia-smi lists it."
        }
        ErrorKind::ContextLost => {
            "The context is lost: all later work in it fails until the process restarts. \
             CUVEE_DEBUG=1 names the kernel that faulted."
        }
        _ => "",
    };
    let lines = [&name(started().map(|driver| &driver.table), status), &report(), remedy];
    let lines: Vec<_> = lines.into_iter().filter(|line| !line.is_empty()).collect();
    (kind, lines.join("\n  "))
}

fn kind(status: CUresult) -> ErrorKind {
    use sys::*;
    #[allow(non_upper_case_globals)]
    match status {
        cudaError_enum_CUDA_ERROR_STUB_LIBRARY => ErrorKind::StubDriver,
        cudaError_enum_CUDA_ERROR_NO_DEVICE | cudaError_enum_CUDA_ERROR_INVALID_DEVICE => {
            ErrorKind::NoDevice
        }
        cudaError_enum_CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | cudaError_enum_CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER => ErrorKind::DriverTooOld,
        cudaError_enum_CUDA_ERROR_INVALID_VALUE
        | cudaError_enum_CUDA_ERROR_INVALID_CLUSTER_SIZE
        | cudaError_enum_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
        | cudaError_enum_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => ErrorKind::InvalidArgument,
        cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
        cudaError_enum_CUDA_ERROR_INVALID_IMAGE
        | cudaError_enum_CUDA_ERROR_INVALID_PTX
        | cudaError_enum_CUDA_ERROR_INVALID_SOURCE
        | cudaError_enum_CUDA_ERROR_NO_BINARY_FOR_GPU => ErrorKind::InvalidImage,
        cudaError_enum_CUDA_ERROR_NOT_FOUND => ErrorKind::NotFound,
        cudaError_enum_CUDA_ERROR_NOT_SUPPORTED
        | cudaError_enum_CUDA_ERROR_UNSUPPORTED_LIMIT
        | cudaError_enum_CUDA_ERROR_PEER_ACCESS_UNSUPPORTED => ErrorKind::Unsupported,
        cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
            ..=cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD
        | cudaError_enum_CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE => ErrorKind::Capture,
        cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS
        | cudaError_enum_CUDA_ERROR_LAUNCH_TIMEOUT
        | cudaError_enum_CUDA_ERROR_ASSERT
        | cudaError_enum_CUDA_ERROR_HARDWARE_STACK_ERROR
            ..=cudaError_enum_CUDA_ERROR_LAUNCH_FAILED
        | cudaError_enum_CUDA_ERROR_TENSOR_MEMORY_LEAK
        | cudaError_enum_CUDA_ERROR_CONTAINED
        | cudaError_enum_CUDA_ERROR_ECC_UNCORRECTABLE
        | cudaError_enum_CUDA_ERROR_NVLINK_UNCORRECTABLE
        | cudaError_enum_CUDA_ERROR_EXTERNAL_DEVICE
        | cudaError_enum_CUDA_ERROR_MPS_CLIENT_TERMINATED
        | cudaError_enum_CUDA_ERROR_CONTEXT_IS_DESTROYED
        | cudaError_enum_CUDA_ERROR_DEINITIALIZED => ErrorKind::ContextLost,
        _ => ErrorKind::Driver,
    }
}

/// The driver's own words for a status, or its number if the driver has none.
pub(super) fn name(table: Option<&Table>, status: CUresult) -> String {
    let words = |table: &Table| {
        let [name, meaning] = [table.cuGetErrorName, table.cuGetErrorString].map(|get| {
            let mut text = std::ptr::null();
            // SAFETY: the driver leaves the pointer null, or sets it to a static C string.
            unsafe {
                get(status, &mut text);
                (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
            }
        });
        Some(format!("{} ({})", meaning?, name?))
    };
    table.and_then(words).unwrap_or_else(|| format!("CUDA status {status}"))
}

/// What a checking driver found.
fn report() -> String {
    let mut text = vec![0_u8; 4096];
    if let Some(table) = checker() {
        // SAFETY: the capacity is the buffer's length.
        unsafe { (table.cuveeLastReport)(text.as_mut_ptr().cast(), text.len()) };
    }
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
}
