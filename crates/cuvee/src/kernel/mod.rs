//! Kernels that are written in Rust.

mod cache;
pub mod control;
pub mod raw;
mod val;

pub use control::{Carrier, Carry, Loops, Sequence, Steps};
pub(crate) use val::leaves;
#[doc(hidden)]
pub use val::structs::macro_support;
pub use val::{AnyInteger, Float, Integer, IntoVal, Number, Scalar};
pub use val::{Maybe, Symbolic, Traceable, Val, val};
