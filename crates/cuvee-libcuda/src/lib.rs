//! Cuvee's CPU device as a shared library with the CUDA driver's C symbols.
//!
//! It is built as `libcuvee_libcuda.so`, a name that no program looks for, so it cannot shadow
//! NVIDIA's driver by accident. To run a driver-API program on it, link it as `libcuda.so.1` in a
//! folder of its own, and put that folder on the program's `LD_LIBRARY_PATH`.
#![allow(non_snake_case, clippy::too_many_arguments)]

use cuvee_sys::*;
use std::ffi::{c_char, c_int, c_uint, c_void};

macro_rules! export {
    ($symbol:ident($($arg:ident: $ty:ty),*) = $target:path $(, $extra:expr)?) => {
        #[doc = concat!("The driver's `", stringify!($symbol), "`.")]
        ///
        /// # Safety
        ///
        /// As `cuda.h` states.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $symbol($($arg: $ty),*) -> CUresult {
            // SAFETY: the target has the same contract.
            unsafe { $target($($arg),* $(, $extra)?) }
        }
    };
}

macro_rules! export_all {
    ($($name:ident = $symbol:ident @ $version:literal ($($arg:ident: $ty:ty),*);)*) => {
        $(export!($symbol($($arg: $ty),*) = cuvee_cpu::entry::$symbol);)*
    };
}

with_entry_points!(export_all);

export!(
    cuGetProcAddress_v2(
        symbol: *const c_char,
        function: *mut *mut c_void,
        version: c_int,
        flags: u64,
        found: *mut CUdriverProcAddressQueryResult
    ) = cuvee_cpu::get_proc_address
);

export!(
    cuGetProcAddress(symbol: *const c_char, function: *mut *mut c_void, version: c_int, flags: u64)
        = cuvee_cpu::get_proc_address, std::ptr::null_mut()
);
