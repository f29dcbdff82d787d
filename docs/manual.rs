//! What the manual's fragments of Rust may use without importing it. `build.rs` makes their tests.

pub use std::sync::Arc;
pub use std::time::Duration;

pub use cuvee::algorithm::DeviceScalar;
pub use cuvee::algorithm::prelude::*;
pub use cuvee::kernel::prelude::*;
pub use cuvee::*;
pub use half::{bf16, f16};

/// Stands for a program's own type that queues work.
pub trait Model {
    /// Queues one step for a batch of this size.
    fn step(&self, stream: &Stream, batch: usize) -> Result<DeviceBuffer<f32>>;
}

/// Stands for a program's own struct of numbers.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Traceable)]
#[repr(C)]
pub struct Order {
    /// A key.
    pub day: u32,
    /// Another key.
    pub price: f32,
}

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
