//! Kernels that are written in Rust.

mod cache;
pub mod raw;
mod val;

pub use val::{Float, Integer, IntoVal, Maybe, Number, Scalar, Symbolic, Traceable, Val, val};
