//! Answers as the toolkit's stub does, or as a driver with no GPU does, whichever `FAILURE` names.

use std::ffi::{CStr, c_char};

const STUB_LIBRARY: u32 = 34;
const NO_DEVICE: u32 = 100;

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(_: &mut i32) -> u32 {
    if std::env::var("FAILURE").is_ok_and(|failure| failure == "stub") { STUB_LIBRARY } else { 0 }
}

extern "C" fn init(_: u32) -> u32 {
    NO_DEVICE
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetProcAddress_v2(
    name: *const c_char,
    function: &mut Option<extern "C" fn(u32) -> u32>,
    _: i32,
    _: u64,
    _: &mut u32,
) -> u32 {
    // SAFETY: the caller passes a C string.
    *function = (unsafe { CStr::from_ptr(name) } == c"cuInit").then_some(init);
    0
}
