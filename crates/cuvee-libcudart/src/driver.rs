//! Reaching the driver.

use crate::status::Result;
use crate::symbols::cudaErrorInsufficientDriver;
use cuvee_sys::*;
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::sync::LazyLock;

thread_local! {
    /// Whether the call in progress takes stream 0 for the thread's own default stream.
    pub static PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// The driver's `cuGetProcAddress_v2`, if there is a driver.
pub static LOOK_UP: LazyLock<Option<GetProcAddress>> = LazyLock::new(|| {
    // SAFETY: the driver's initialisers have no preconditions, it is never unloaded, and this is
    // the symbol's signature in cuda.h.
    unsafe {
        let library = std::mem::ManuallyDrop::new(libloading::Library::new(DRIVER_LIBRARY).ok()?);
        library.get("cuGetProcAddress_v2").ok().map(|function| *function)
    }
});

/// The flag of `cuGetProcAddress` for the variants that the call in progress wants.
pub fn variant_flag() -> u64 {
    u64::from(match PER_THREAD.get() {
        true => CUdriverProcAddress_flags_enum_CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
        false => CUdriverProcAddress_flags_enum_CU_GET_PROC_ADDRESS_LEGACY_STREAM,
    })
}

unsafe extern "C" fn look_up_variant(
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    _: u64,
    found: *mut CUdriverProcAddressQueryResult,
) -> CUresult {
    // SAFETY: the contract is the same.
    let call = |look_up: GetProcAddress| unsafe {
        look_up(name, function, version, variant_flag(), found)
    };
    LOOK_UP.map_or(cudaErrorInsufficientDriver, call)
}

/// The driver's entry points, in the variants that the call in progress wants.
pub fn table() -> Result<&'static Table> {
    fn resolve() -> Table {
        // SAFETY: it keeps `cuGetProcAddress_v2`'s contract, and the driver stays loaded.
        unsafe { Table::resolve(look_up_variant) }
    }
    static TABLES: [LazyLock<Table>; 2] = [LazyLock::new(resolve), LazyLock::new(resolve)];
    LOOK_UP.map(|_| &*TABLES[usize::from(PER_THREAD.get())]).ok_or(cudaErrorInsufficientDriver)
}

/// Calls the driver, and gives a `Result`. With `_` for the first argument, it gives that output.
///
/// The arguments are the program's own, or made from them as the driver asks.
macro_rules! driver {
    ($name:ident(_ $(, $arg:expr)*)) => {{
        let mut output = Default::default();
        driver!($name(&mut output $(, $arg)*)).map(|()| output)
    }};
    ($name:ident($($arg:expr),*)) => {{
        let entry = $crate::driver::table()?.$name;
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: the runtime's caller vouches for its pointers, which mean the same to the driver.
        $crate::status::check(unsafe { entry($($arg),*) })
    }};
}
