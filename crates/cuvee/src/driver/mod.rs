//! The driver that this process uses, for code that calls it directly.
//!
//! It is NVIDIA's when that is installed. It is the CPU device when none is installed, the `cpu`
//! feature is on and cargo started the program. `CUVEE_DRIVER=cuda` or `cpu` forces one.

mod choose;
mod reclaim;
mod status;

use crate::background::fork;
use crate::sys::{self, CUresult, Table};
use crate::{Error, Result};
use std::{fmt, sync::OnceLock};

pub(crate) use reclaim::{NoReclaim, has_made_room, may_reclaim, reclaim_with};
pub(crate) use status::describe;

struct Driver {
    table: Table,
    version: Version,
    is_cpu: bool,
    takes_hints: bool,
}

static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();

#[inline]
fn driver() -> Result<&'static Driver> {
    fork::refuse_in_child()?;
    DRIVER.get_or_init(choose::start).as_ref().map_err(Error::clone)
}

/// The driver, if it has started. Unlike `driver`, this may be called while it starts.
#[inline]
fn started() -> Option<&'static Driver> {
    DRIVER.get()?.as_ref().ok()
}

/// The driver's entry points. The first call loads and initialises it.
#[inline]
pub fn table() -> Result<&'static Table> {
    Ok(&driver()?.table)
}

/// The newest CUDA version that the driver supports.
pub fn version() -> Result<Version> {
    Ok(driver()?.version)
}

/// Refuses `operation` if the driver is older than `least`.
pub(crate) fn require(least: Version, operation: &'static str) -> Result<()> {
    let present = version()?;
    if present < least {
        let message = format!("needs a driver for CUDA {least}; this one supports {present}");
        return Err(Error::new(crate::ErrorKind::DriverTooOld, operation, message));
    }
    Ok(())
}

/// Whether the CPU device stands in for NVIDIA's driver.
pub fn is_cpu() -> Result<bool> {
    Ok(driver()?.is_cpu)
}

/// The table, if the driver checks programs and so wants to know bounds and declared uses.
#[inline]
pub(crate) fn checker() -> Option<&'static Table> {
    started().filter(|driver| driver.takes_hints && !fork::is_child()).map(|driver| &driver.table)
}

/// Turns the status of the driver call `operation` into a result.
#[inline]
pub fn check(operation: &'static str, status: CUresult) -> Result<()> {
    match status {
        sys::cudaError_enum_CUDA_SUCCESS => Ok(()),
        _ => Err(Error::from_status(operation, status)),
    }
}

/// Like [`check`], for calls that answer whether work has finished.
pub(crate) fn check_finished(operation: &'static str, status: CUresult) -> Result<bool> {
    match status {
        sys::cudaError_enum_CUDA_ERROR_NOT_READY => Ok(false),
        _ => check(operation, status).map(|()| true),
    }
}

/// A CUDA version, such as 12.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 12 of 12.4.
    pub major: u32,
    /// The 4 of 12.4.
    pub minor: u32,
}

impl Version {
    fn from_raw(version: u32) -> Self {
        Self { major: version / 1000, minor: version % 1000 / 10 }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Calls an entry point and checks its status. The caller supplies the `unsafe` block.
///
/// If memory runs out and the caches had some, it evaluates the arguments and calls once more.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        match $crate::driver::table() {
            Ok(table) => {
                let mut is_first = true;
                loop {
                    let status = (table.$name)($($argument),*);
                    if status == $crate::sys::cudaError_enum_CUDA_SUCCESS {
                        break Ok(());
                    }
                    if !(std::mem::take(&mut is_first) && $crate::driver::has_made_room(status)) {
                        break Err($crate::Error::from_status(stringify!($name), status));
                    }
                }
            }
            Err(error) => Err(error),
        }
    };
}

/// Like `call`, for an entry point whose first parameter receives the answer.
macro_rules! ask {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut answer = std::mem::zeroed();
        $crate::driver::call!($name(&mut answer, $($argument),*)).map(|()| answer)
    }};
}

pub(crate) use {ask, call};

/// A driver handle that any thread may use.
pub(crate) struct Handle<T>(*mut T);

// SAFETY: driver handles are opaque, and valid on every thread. Graph handles are not thread-safe,
// so their owners use them only through `&mut`.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    pub fn new(raw: *mut T) -> Self {
        Self(raw)
    }

    #[inline]
    pub fn get(self) -> *mut T {
        self.0
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}
