//! The CPU device, through the driver's table.

#[macro_use]
mod calls;

mod bounds;
mod controls;
mod graphs;
mod memory;

mod misuse;
mod process;
mod races;
mod settings;
mod sharing;
mod streams;

use calls::*;
use cuvee_cpu::control::{self, DeviceConfig};
use cuvee_sys::*;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;

/// Makes a new device of this test's own current.
fn private_device(config: DeviceConfig) -> (i32, CUcontext) {
    let ordinal = control::add_device(config);
    (ordinal as i32, enter(ordinal))
}

/// A private device's stream, and the kernel `add_one` there.
fn set_up() -> (CUstream, CUfunction) {
    private_device(DeviceConfig::default());
    (stream(), function(module(), c"add_one"))
}

fn fill(memory: CUdeviceptr, value: u32, words: usize, stream: CUstream) {
    ok!(cuMemsetD32Async(memory, value, words, stream));
}

fn download<const N: usize>(memory: CUdeviceptr, stream: CUstream) -> [u32; N] {
    let mut words = [0; N];
    ok!(cuMemcpyDtoHAsync(words.as_mut_ptr().cast(), memory, 4 * N, stream));
    words
}

/// Asserts that a call failed with this status, and with a report that has all these parts.
#[track_caller]
fn assert_reported(status: CUresult, expected: CUresult, parts: &[&str]) {
    let report = control::last_report().unwrap_or_default();
    assert_eq!(status, expected, "{report}");
    assert!(parts.iter().all(|part| report.contains(part)), "{parts:?} in {report:?}");
}
