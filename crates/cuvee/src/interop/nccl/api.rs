//! The part of NCCL's C interface that cuvee calls.

use super::UniqueId;
use crate::external::SharedLibrary;
use crate::sys::{CUdeviceptr, CUstream};
use crate::{Error, ErrorKind, Result};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

pub(super) type Status = c_int;
pub(super) const SUCCESS: Status = 0;
pub(super) const IN_PROGRESS: Status = 7;

/// An `ncclComm_t`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Handle(pub *mut c_void);

// SAFETY: any thread may use a communicator, if one does at a time.
unsafe impl Send for Handle {}

/// `ncclConfig_t` as version 2.17 has it. Later versions read it by its size and its version.
#[repr(C)]
pub(super) struct Config {
    size: usize,
    magic: c_uint,
    version: c_uint,
    blocking: c_int,
    block_counts: [c_int; 3],
    net_name: *const c_char,
}

impl Config {
    /// No call waits for another rank, which NCCL requires of a communicator that may be aborted.
    pub const NON_BLOCKING: Self = Self {
        size: size_of::<Self>(),
        magic: 0xcafe_beef,
        version: 2_17_00,
        blocking: 0,
        block_counts: [c_int::MIN; 3],
        net_name: std::ptr::null(),
    };
}

macro_rules! api {
    ($($field:ident = $symbol:ident($($parameter:ty),*) -> $answer:ty;)*) => {
        pub(super) struct Api {
            $(pub $field: unsafe extern "C" fn($($parameter),*) -> $answer,)*
        }

        impl Api {
            pub fn resolve(library: &SharedLibrary) -> Result<Self> {
                // SAFETY: these are the signatures in nccl.h, with device addresses as integers.
                unsafe { Ok(Self { $($field: library.function(stringify!($symbol))?,)* }) }
            }
        }
    };
}

type Address = CUdeviceptr;
type Type = c_int;
type Operator = c_int;
type Rank = c_int;

api! {
    version = ncclGetVersion(*mut c_int) -> Status;
    status_text = ncclGetErrorString(Status) -> *const c_char;
    last_error = ncclGetLastError(Handle) -> *const c_char;
    unique_id = ncclGetUniqueId(*mut UniqueId) -> Status;
    join = ncclCommInitRankConfig(*mut Handle, c_int, UniqueId, Rank, *mut Config) -> Status;
    progress = ncclCommGetAsyncError(Handle, *mut Status) -> Status;
    finalize = ncclCommFinalize(Handle) -> Status;
    destroy = ncclCommDestroy(Handle) -> Status;
    abort = ncclCommAbort(Handle) -> Status;
    group_start = ncclGroupStart() -> Status;
    group_end = ncclGroupEnd() -> Status;
    all_reduce = ncclAllReduce(Address, Address, usize, Type, Operator, Handle, CUstream) -> Status;
    reduce_scatter = ncclReduceScatter(Address, Address, usize, Type, Operator, Handle, CUstream) -> Status;
    broadcast = ncclBroadcast(Address, Address, usize, Type, Rank, Handle, CUstream) -> Status;
    all_gather = ncclAllGather(Address, Address, usize, Type, Handle, CUstream) -> Status;
    send = ncclSend(Address, usize, Type, Rank, Handle, CUstream) -> Status;
    receive = ncclRecv(Address, usize, Type, Rank, Handle, CUstream) -> Status;
}

impl Api {
    /// Whether the call has finished.
    pub fn check(&self, operation: &'static str, status: Status) -> Result<bool> {
        if status == SUCCESS || status == IN_PROGRESS {
            return Ok(status == SUCCESS);
        }
        // SAFETY: both return C strings that NCCL keeps, and the second ignores its argument.
        let [text, last] = unsafe {
            let texts =
                [(self.status_text)(status), (self.last_error)(Handle(std::ptr::null_mut()))];
            texts.map(|text| CStr::from_ptr(text).to_string_lossy())
        };
        let error = Error::new(ErrorKind::Communication, operation, format!("NCCL: {text}"));
        Err(last.lines().filter(|line| !line.is_empty()).fold(error, Error::explain))
    }

    /// Whether the communicator's latest call has finished on the host, or why it has failed.
    ///
    /// # Safety
    ///
    /// The communicator is live.
    pub unsafe fn poll(&self, handle: Handle) -> Result<bool> {
        let mut status = SUCCESS;
        // SAFETY: the caller's promise.
        self.check("ncclCommGetAsyncError", unsafe { (self.progress)(handle, &mut status) })?;
        self.check("communicating", status)
    }
}
