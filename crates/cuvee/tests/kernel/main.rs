//! Kernels in safe Rust.

mod collectives;
#[allow(dead_code)]
mod fixtures;

mod language;
#[path = "../runtime/support/process.rs"]
#[allow(dead_code)]
mod process;
mod refusals;
mod textbook;
