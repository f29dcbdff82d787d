//! Kernels in safe Rust.

mod collectives;
#[allow(dead_code)]
mod fixtures;
