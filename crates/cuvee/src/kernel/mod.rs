//! Kernels that are written in Rust.

mod cache;
pub mod raw;
mod val;

pub(crate) use val::leaves;
#[doc(hidden)]
pub use val::structs::macro_support;
pub use val::{Float, Integer, IntoVal, Maybe, Number, Scalar, Symbolic, Traceable, Val, val};
