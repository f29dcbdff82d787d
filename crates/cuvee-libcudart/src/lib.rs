//! The C symbols of the CUDA 13 runtime, over the driver's public calls.
//!
//! NVIDIA's runtime needs private parts of NVIDIA's driver, so `cuvee run` gives a program this
//! library as `libcudart.so.13`. It holds only what a runtime adds to a driver: a current device, a
//! last error, and the kernels and variables that nvcc registers. All else is the driver's.
#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]

#[macro_use]
mod driver;
#[macro_use]
mod status;

mod calls;
mod context;
mod registration;
mod symbols;
#[allow(non_camel_case_types, dead_code, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod types;

/// Answers for a call that this runtime lacks, whose name ends in a NUL.
fn missing(call: &'static str) -> status::Status {
    // SAFETY: the name is a C string.
    let _ =
        driver::table().map(|table| unsafe { (table.cuveeReportMissing)(call.as_ptr().cast()) });
    status::record(Err(symbols::cudaErrorNotSupported))
}
