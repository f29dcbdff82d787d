//! Cuvee's CPU device as a shared library with every C symbol of the CUDA driver.
//!
//! It is built as `libcuvee_libcuda.so`, a name that no program looks for, so it cannot shadow
//! NVIDIA's driver by accident. `cuvee run` gives it to a program as `libcuda.so.1`.
#![allow(non_snake_case, clippy::too_many_arguments)]

mod calls;
mod symbols;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod thread_exit;

/// Answers for a call that the CPU device lacks, whose name ends in a NUL.
fn missing(call: &'static str) -> cuvee_sys::CUresult {
    // SAFETY: the name is a C string.
    unsafe { cuvee_cpu::entry::cuveeReportMissing(call.as_ptr().cast()) }
}
