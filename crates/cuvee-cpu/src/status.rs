//! The statuses that the CPU device returns, and the reports that go with them.

use cuvee_sys::CUresult;
use std::ffi::CStr;
use std::sync::Arc;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a call failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: CUresult,
    /// What the CPU device knows beyond the status.
    pub report: Option<Arc<str>>,
}

impl Failure {
    /// Whether the cause is something that the CPU device lacks, and no fault of the program's.
    pub fn is_unsupported(&self) -> bool {
        [NOT_SUPPORTED.status, NO_BINARY_FOR_GPU.status].contains(&self.status)
    }

    pub fn because(self, report: impl ToString) -> Self {
        Self { report: Some(report.to_string().into()), ..self }
    }
}

pub fn require(condition: bool, otherwise: Failure) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Refuses an argument that does not meet the condition.
pub fn valid(condition: bool) -> Result {
    require(condition, INVALID_VALUE)
}

macro_rules! statuses {
    ($($name:ident = $constant:ident, $text:literal;)*) => {
        $(pub const $name: Failure = Failure { status: cuvee_sys::$constant, report: None };)*

        /// A status's name and meaning.
        pub fn describe(status: CUresult) -> Option<(&'static CStr, &'static CStr)> {
            let (name, text) = match status {
                0 => ("CUDA_SUCCESS\0", c"no error"),
                $(cuvee_sys::$constant => (concat!("CUDA_ERROR_", stringify!($name), "\0"), $text),)*
                _ => return None,
            };
            Some((CStr::from_bytes_with_nul(name.as_bytes()).ok()?, text))
        }
    };
}

statuses! {
    INVALID_VALUE = cudaError_enum_CUDA_ERROR_INVALID_VALUE, c"an argument is out of range";
    OUT_OF_MEMORY = cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY, c"out of memory";
    NOT_INITIALIZED = cudaError_enum_CUDA_ERROR_NOT_INITIALIZED, c"cuInit has not succeeded";
    NO_DEVICE = cudaError_enum_CUDA_ERROR_NO_DEVICE, c"there is no CUDA device";
    INVALID_DEVICE = cudaError_enum_CUDA_ERROR_INVALID_DEVICE, c"no device has that ordinal";
    INVALID_IMAGE = cudaError_enum_CUDA_ERROR_INVALID_IMAGE, c"the image is not valid";
    INVALID_CONTEXT = cudaError_enum_CUDA_ERROR_INVALID_CONTEXT, c"the context is missing or not valid";
    NO_BINARY_FOR_GPU = cudaError_enum_CUDA_ERROR_NO_BINARY_FOR_GPU, c"the image has no code for this device";
    UNSUPPORTED_LIMIT = cudaError_enum_CUDA_ERROR_UNSUPPORTED_LIMIT, c"the device lacks that limit";
    PEER_ACCESS_UNSUPPORTED = cudaError_enum_CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, c"these devices cannot be peers";
    INVALID_PTX = cudaError_enum_CUDA_ERROR_INVALID_PTX, c"the PTX does not compile";
    UNSUPPORTED_PTX_VERSION = cudaError_enum_CUDA_ERROR_UNSUPPORTED_PTX_VERSION, c"the PTX is newer than the driver";
    INVALID_SOURCE = cudaError_enum_CUDA_ERROR_INVALID_SOURCE, c"the inputs do not link";
    FILE_NOT_FOUND = cudaError_enum_CUDA_ERROR_FILE_NOT_FOUND, c"file not found";
    OPERATING_SYSTEM = cudaError_enum_CUDA_ERROR_OPERATING_SYSTEM, c"a call to the operating system failed";
    INVALID_RESOURCE_TYPE = cudaError_enum_CUDA_ERROR_INVALID_RESOURCE_TYPE, c"the resource is of another type";
    INVALID_HANDLE = cudaError_enum_CUDA_ERROR_INVALID_HANDLE, c"the handle is not valid";
    ILLEGAL_STATE = cudaError_enum_CUDA_ERROR_ILLEGAL_STATE, c"the object is in the wrong state";
    NOT_FOUND = cudaError_enum_CUDA_ERROR_NOT_FOUND, c"nothing has that name or address";
    NOT_READY = cudaError_enum_CUDA_ERROR_NOT_READY, c"the work has not finished";
    ILLEGAL_ADDRESS = cudaError_enum_CUDA_ERROR_ILLEGAL_ADDRESS, c"the device touched memory that it may not";
    LAUNCH_OUT_OF_RESOURCES = cudaError_enum_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, c"the launch asks for too much";
    PEER_ACCESS_ALREADY_ENABLED = cudaError_enum_CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, c"peer access is already on";
    PEER_ACCESS_NOT_ENABLED = cudaError_enum_CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, c"peer access is not on";
    CONTEXT_IS_DESTROYED = cudaError_enum_CUDA_ERROR_CONTEXT_IS_DESTROYED, c"the context has been destroyed";
    ASSERT = cudaError_enum_CUDA_ERROR_ASSERT, c"an assertion failed in a kernel";
    HOST_MEMORY_ALREADY_REGISTERED = cudaError_enum_CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, c"the memory is already registered";
    HOST_MEMORY_NOT_REGISTERED = cudaError_enum_CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, c"the memory is not registered";
    MISALIGNED_ADDRESS = cudaError_enum_CUDA_ERROR_MISALIGNED_ADDRESS, c"a kernel used a misaligned address";
    INVALID_PC = cudaError_enum_CUDA_ERROR_INVALID_PC, c"a kernel jumped to a bad address";
    LAUNCH_FAILED = cudaError_enum_CUDA_ERROR_LAUNCH_FAILED, c"work on the device failed";
    COOPERATIVE_LAUNCH_TOO_LARGE = cudaError_enum_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, c"the blocks cannot all be resident at once";
    NOT_PERMITTED = cudaError_enum_CUDA_ERROR_NOT_PERMITTED, c"the call is not allowed here";
    NOT_SUPPORTED = cudaError_enum_CUDA_ERROR_NOT_SUPPORTED, c"the device does not support this";
    STREAM_CAPTURE_UNSUPPORTED = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, c"the call is not allowed during a capture";
    STREAM_CAPTURE_INVALIDATED = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, c"an earlier error spoiled the capture";
    STREAM_CAPTURE_MERGE = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_MERGE, c"this would merge two captures";
    STREAM_CAPTURE_UNMATCHED = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, c"the capture began on another stream";
    STREAM_CAPTURE_UNJOINED = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_UNJOINED, c"a stream of the capture was not joined";
    STREAM_CAPTURE_ISOLATION = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_ISOLATION, c"this would depend on work outside the capture";
    STREAM_CAPTURE_IMPLICIT = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, c"the legacy stream would depend on a capture";
    CAPTURED_EVENT = cudaError_enum_CUDA_ERROR_CAPTURED_EVENT, c"the event was last recorded in a capture";
    STREAM_CAPTURE_WRONG_THREAD = cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, c"the capture began on another thread";
    GRAPH_EXEC_UPDATE_FAILURE = cudaError_enum_CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, c"the graphs differ too much for an update";
    INVALID_CLUSTER_SIZE = cudaError_enum_CUDA_ERROR_INVALID_CLUSTER_SIZE, c"the cluster size is not valid";
    UNKNOWN = cudaError_enum_CUDA_ERROR_UNKNOWN, c"an internal error";
}
