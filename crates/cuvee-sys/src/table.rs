//! The table of entry points: the only seam between a runtime and its driver.

use crate::*;
use core::ffi::{c_char, c_int, c_uint, c_void};
use std::ffi::CString;

/// The signature of `cuGetProcAddress_v2`.
pub type GetProcAddress = unsafe extern "C" fn(
    symbol: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: u64,
    found: *mut CUdriverProcAddressQueryResult,
) -> CUresult;

/// Far above the driver's own status codes. A missing entry point returns this plus its version.
const MISSING: CUresult = 0x4000_0000;

/// The driver version that a call needed, if its status says that this driver lacks the call.
///
/// Versions read as in `CUDA_VERSION`: 12040 is 12.4.
pub fn version_needed(status: CUresult) -> Option<u32> {
    status.checked_sub(MISSING).filter(|&version| version < 1_000_000)
}

/// # Safety
///
/// `get_proc_address` behaves as `cuGetProcAddress_v2` does.
unsafe fn look_up(get_proc_address: GetProcAddress, name: &str, version: c_int) -> *mut c_void {
    // The driver knows every signature of a call by one name, without `_vN`.
    let name = CString::new(name.split('_').next().unwrap_or(name)).unwrap_or_default();
    let mut function = core::ptr::null_mut();
    let mut found = 0;
    let flags = CUdriverProcAddress_flags_enum_CU_GET_PROC_ADDRESS_LEGACY_STREAM.into();
    // SAFETY: the name ends in a NUL, and both outputs are live.
    let status =
        unsafe { get_proc_address(name.as_ptr(), &mut function, version, flags, &mut found) };
    if status == cudaError_enum_CUDA_SUCCESS { function } else { core::ptr::null_mut() }
}

macro_rules! table {
    ($($name:ident = $symbol:ident @ $version:literal ($($arg:ident: $ty:ty),*);)*) => {
        /// Every driver entry point that cuvee knows, ready to call.
        ///
        /// One that the driver lacks is still safe to call: it returns a status that
        /// [`version_needed`] explains.
        #[derive(Clone)]
        #[non_exhaustive]
        pub struct Table {
            $(
                #[doc = concat!("`", stringify!($symbol), "`.")]
                pub $name: unsafe extern "C" fn($($arg: $ty),*) -> CUresult,
            )*
        }

        impl Table {
            /// Asks a driver for each entry point, at the version whose signature is declared here.
            ///
            /// # Safety
            ///
            /// `get_proc_address` behaves as `cuGetProcAddress_v2` does, and the functions that
            /// it gives stay loaded while the table is used.
            pub unsafe fn resolve(get_proc_address: GetProcAddress) -> Self {
                Self {$(
                    $name: {
                        type Entry = unsafe extern "C" fn($($ty),*) -> CUresult;
                        extern "C" fn missing($(_: $ty),*) -> CUresult {
                            MISSING + $version
                        }
                        let name = stringify!($name);
                        // SAFETY: the caller vouches for the driver. The version picks the
                        // signature, and a null pointer is `None`.
                        let found: Option<Entry> = unsafe {
                            core::mem::transmute(look_up(get_proc_address, name, $version))
                        };
                        found.unwrap_or(missing)
                    },
                )*}
            }
        }
    };
}

with_entry_points!(table);

#[cfg(test)]
mod tests {
    use super::*;
    use core::ffi::CStr;

    /// Knows `cuInit` alone, and succeeds with a null pointer for the rest, as real drivers can.
    unsafe extern "C" fn sparse_driver(
        symbol: *const c_char,
        function: *mut *mut c_void,
        _: c_int,
        _: u64,
        _: *mut CUdriverProcAddressQueryResult,
    ) -> CUresult {
        extern "C" fn init(flags: c_uint) -> CUresult {
            flags + 1
        }
        // SAFETY: the table passes a C string and a live output.
        unsafe {
            if CStr::from_ptr(symbol) == c"cuInit" {
                *function = init as *mut c_void;
            }
        }
        cudaError_enum_CUDA_SUCCESS
    }

    #[test]
    fn a_missing_entry_point_names_the_version_that_it_needs() {
        // SAFETY: neither function touches its arguments' targets.
        let (present, absent) = unsafe {
            let table = Table::resolve(sparse_driver);
            let null = core::ptr::null_mut();
            ((table.cuInit)(41), (table.cuFuncGetParamInfo)(null, 0, null.cast(), null.cast()))
        };
        assert_eq!((present, version_needed(present)), (42, None));
        assert_eq!(version_needed(absent), Some(12040));
    }
}
