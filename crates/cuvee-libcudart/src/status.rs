//! Statuses, and each thread's last error. A status that the driver has too has the same number.

use crate::symbols::*;
use std::cell::Cell;
use std::ffi::{CStr, c_char};

/// A `cudaError_t`.
pub type Status = u32;

pub type Result<T = ()> = std::result::Result<T, Status>;

thread_local! {
    static LAST_ERROR: Cell<Status> = const { Cell::new(0) };
}

macro_rules! statuses {
    ($($name:ident = $value:literal;)*) => {
        $(pub const $name: crate::status::Status = $value;)*

        /// Each error with its name, which ends in a NUL.
        pub const ERROR_NAMES: &[(crate::status::Status, &str)] =
            &[$(($name, concat!(stringify!($name), "\0")),)*];
    };
}

pub fn check(status: cuvee_sys::CUresult) -> Result {
    match status {
        0 => Ok(()),
        _ if cuvee_sys::version_needed(status).is_some() => Err(cudaErrorCallRequiresNewerDriver),
        _ => Err(status),
    }
}

pub fn require(condition: bool, otherwise: Status) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// A call's status, which becomes the last error if it is one.
pub fn record(outcome: Result) -> Status {
    let status = outcome.err().unwrap_or(0);
    if status != 0 && status != cudaErrorNotReady {
        LAST_ERROR.set(status);
    }
    status
}

pub extern "C" fn cudaGetLastError<const PER_THREAD: bool>() -> Status {
    LAST_ERROR.take()
}

pub extern "C" fn cudaPeekAtLastError<const PER_THREAD: bool>() -> Status {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorName(status: Status) -> *const c_char {
    let name = ERROR_NAMES.iter().find(|it| it.0 == status).map(|it| it.1);
    let other = if status == 0 { "cudaSuccess\0" } else { "unrecognized error code\0" };
    name.unwrap_or(other).as_ptr().cast()
}

/// The words that programs and their tests look for. The rest are the driver's, or the name.
fn familiar_words(status: Status) -> Option<&'static CStr> {
    Some(match status {
        cudaErrorInvalidValue => c"invalid argument",
        cudaErrorInvalidConfiguration => c"invalid configuration argument",
        cudaErrorInvalidSymbol => c"invalid device symbol",
        cudaErrorInvalidDevice => c"invalid device ordinal",
        cudaErrorInvalidResourceHandle => c"invalid resource handle",
        cudaErrorIllegalAddress => c"an illegal memory access was encountered",
        cudaErrorAssert => c"device-side assert triggered",
        _ => return None,
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorString(status: Status) -> *const c_char {
    let from_driver = || {
        let mut words = std::ptr::null();
        driver!(cuGetErrorString(status, &mut words)).map(|()| words)
    };
    let words = familiar_words(status).map(CStr::as_ptr).or_else(|| from_driver().ok());
    words.unwrap_or_else(|| cudaGetErrorName(status))
}
