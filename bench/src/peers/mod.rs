//! One GPU, opened through every library. All of them share its primary context.

pub mod cccl;
pub mod driver;

use std::sync::Arc;

use anyhow::{Result, ensure};

/// The kernels that every contender launches.
pub const KERNELS: &str = include_str!("../../../fixtures/kernels.ptx");
const CONTENDERS: [&str; 6] = ["cuvee", "driver", "cudarc", "cuda-core", "thrust", "cub"];

pub struct Gpu {
    pub cudarc: Arc<cudarc::driver::CudaStream>,
    pub cuda_core: Arc<cuda_core::Stream>,
    /// For the bare driver, Thrust and CUB.
    pub bare: driver::Stream,
    /// Thrust allocates scratch in every call. The driver serves that three times as fast while
    /// another small allocation lives, as one does in most programs.
    _small_allocation: driver::Memory,
    only: Vec<String>,
}

impl Gpu {
    pub fn open(only: Vec<String>) -> Result<Self> {
        for name in &only {
            ensure!(CONTENDERS.contains(&name.as_str()), "{name} is not one of {CONTENDERS:?}");
        }
        Ok(Self {
            cudarc: cudarc::driver::CudaContext::new(0)?.new_stream()?,
            cuda_core: cuda_core::CudaContext::new(0)?.new_stream()?,
            bare: driver::Stream::new()?,
            _small_allocation: driver::Memory::poisoned(8)?,
            only,
        })
    }

    pub fn name(&self) -> Result<String> {
        Ok(self.cudarc.context().name()?)
    }

    pub fn wants(&self, contender: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == contender)
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        Ok(cudarc::driver::result::ctx::synchronize()?)
    }
}
