//! GPT-2 on cuvee.

#![forbid(unsafe_code)]

pub mod checkpoint;
pub mod generator;
mod kernels;
pub mod model;
