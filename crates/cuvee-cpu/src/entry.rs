//! The C functions of the driver's table, written from its one list of entry points.
#![allow(non_snake_case, missing_docs, clippy::too_many_arguments, clippy::missing_safety_doc)]

use crate::api;
use crate::argument::{Argument, In, Out};
use crate::config::driver_version;
use crate::driver::{self, Locked, thread};
use crate::status::*;
use cuvee_sys::*;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The calls that work before `cuInit`, and inside a host function.
const ALWAYS_ALLOWED: [&str; 4] =
    ["cuInit", "cuDriverGetVersion", "cuGetErrorName", "cuGetErrorString"];

fn admit(driver: &mut Locked, name: &'static str) -> Result {
    if name.starts_with("cuvee") {
        return Ok(());
    }
    driver.tell_watches(name)?;
    if ALWAYS_ALLOWED.contains(&name) {
        return Ok(());
    }
    require(driver.initialised, NOT_INITIALIZED)?;
    if thread::IN_HOST_FUNCTION.get() {
        return Err(NOT_PERMITTED.because(format!("a host function called {name}")));
    }
    Ok(())
}

fn enter(name: &'static str, call: &mut dyn FnMut(&mut Locked) -> Result) -> CUresult {
    let name = without_version(name);
    // The lock may have been held at the fork, so this comes first.
    if driver::fork::is_child() && !name.starts_with("cuGetError") {
        return NOT_INITIALIZED.status;
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let driver = &mut driver::lock();
        admit(driver, name)?;
        call(driver).inspect_err(|failure| {
            driver.note_refusal(name, failure.status);
            driver.explain(failure);
            driver::wait_for_lost_work(driver);
        })
    }));
    let outcome = outcome.unwrap_or_else(|_| Err(UNKNOWN.because(format!("{name} panicked"))));
    let Err(failure) = outcome else { return cudaError_enum_CUDA_SUCCESS };
    // A launch that failed early must not leave its declarations to the next.
    if name.starts_with("cuLaunch") {
        thread::replace_declared_uses(Vec::new());
    }
    // Asking for the name of a status must not lose the report that came with that status.
    if !name.starts_with("cuGetError") {
        thread::set_last_report(failure.report);
    }
    failure.status
}

/// Makes a call as its `_ptsz` or `_ptds` variant does: stream 0 is the thread's own default stream.
pub fn with_per_thread_stream(call: impl FnOnce() -> CUresult) -> CUresult {
    let before = thread::PER_THREAD_STREAM.replace(true);
    let status = call();
    thread::PER_THREAD_STREAM.set(before);
    status
}

pub fn without_version(name: &str) -> &str {
    name.split_once('_').map_or(name, |(name, _)| name)
}

macro_rules! entry_points {
    ($($name:ident = $symbol:ident @ $version:literal ($($arg:ident: $ty:ty),*);)*) => {
        $(pub unsafe extern "C" fn $symbol($($arg: $ty),*) -> CUresult {
            enter(stringify!($name), &mut |driver| {
                // SAFETY: the caller passes pointers as `cuda.h` asks.
                api::$name(driver, $(unsafe { Argument::from_raw($arg) }),*)
            })
        })*

        const ENTRY_POINTS: &[(&str, c_int, *mut c_void)] = &[
            ("cuGetProcAddress", 12000, get_proc_address as *mut c_void),
            $((stringify!($name), $version, $symbol as *mut c_void),)*
        ];
    };
}

with_entry_points!(entry_points);

/// `cuGetProcAddress_v2` of the CPU device: the newest signature that `version` knows.
///
/// # Safety
///
/// `symbol` is a C string, and the outputs are null or live. Each function that it gives has the
/// contract that `cuda.h` states for it.
pub unsafe extern "C" fn get_proc_address(
    symbol: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
    found: *mut CUdriverProcAddressQueryResult,
) -> CUresult {
    // SAFETY: the caller vouches for the pointers.
    let (symbol, function, found) =
        unsafe { (In::from_raw(symbol), Out::from_raw(function), Out::from_raw(found)) };
    look_up(symbol, function, version, flags, found).map_or_else(|failure| failure.status, |()| 0)
}

fn look_up(
    symbol: In<c_char>,
    function: Out<*mut c_void>,
    version: c_int,
    flags: u64,
    found: Out<CUdriverProcAddressQueryResult>,
) -> Result {
    let symbol = symbol.text()?;
    let mut known = ENTRY_POINTS
        .iter()
        .filter(|(name, since, _)| without_version(name) == symbol && *since <= driver_version())
        .peekable();
    let absence = match known.peek() {
        Some(_) => CUdriverProcAddressQueryResult_enum_CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT,
        None => CUdriverProcAddressQueryResult_enum_CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
    };
    // Only the shared library has the variants in which stream 0 is the thread's own.
    let per_thread = CUdriverProcAddress_flags_enum_CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    require(flags != u64::from(per_thread), NOT_SUPPORTED)?;
    let best = known.filter(|(_, since, _)| *since <= version).max_by_key(|(_, since, _)| *since);
    function.set(best.map_or(std::ptr::null_mut(), |(_, _, address)| *address))?;
    found.offer(best.map_or(absence, |_| 0))
}
