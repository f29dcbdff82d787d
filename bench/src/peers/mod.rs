//! One GPU, opened through every library. All of them share its primary context.

pub mod cccl;
pub mod driver;
pub mod pytorch;
pub mod thrust_jobs;

use std::sync::Arc;

use anyhow::{Result, ensure};

/// The kernels that every contender launches.
pub const KERNELS: &str = include_str!("../../../fixtures/kernels.ptx");
const CONTENDERS: [&str; 12] = [
    "cuvee",
    "driver",
    "cudarc",
    "cuda-core",
    "thrust",
    "cub",
    "pytorch",
    "pytorch-pinned",
    "pytorch-compiled",
    "blocking",
    "cold",
    "one-read",
];

pub struct Gpu {
    pub cuvee: Arc<cuvee::Stream>,
    /// So that cuvee is timed in a program with several streams, as the others are.
    _second_stream: Arc<cuvee::Stream>,
    pub cudarc: Arc<cudarc::driver::CudaStream>,
    pub cuda_core: Arc<cuda_core::Stream>,
    /// For the bare driver, Thrust and CUB.
    pub bare: driver::Stream,
    /// Thrust allocates scratch in every call. The driver serves that three times as fast while
    /// another small allocation lives, as one does in most programs.
    _small_allocation: driver::Memory,
    pub pytorch: pytorch::PyTorch,
    only: Vec<String>,
}

impl Gpu {
    pub fn open(only: Vec<String>) -> Result<Self> {
        for name in &only {
            ensure!(CONTENDERS.contains(&name.as_str()), "{name} is not one of {CONTENDERS:?}");
        }
        let device = cuvee::Device::new(0)?;
        Ok(Self {
            cuvee: device.new_stream()?,
            _second_stream: device.new_stream()?,
            cudarc: cudarc::driver::CudaContext::new(0)?.new_stream()?,
            cuda_core: cuda_core::CudaContext::new(0)?.new_stream()?,
            bare: driver::Stream::new()?,
            _small_allocation: driver::Memory::poisoned(8)?,
            pytorch: Default::default(),
            only,
        })
    }

    pub fn name(&self) -> Result<String> {
        Ok(self.cudarc.context().name()?)
    }

    /// One of [`KERNELS`], loaded by cuvee.
    pub fn kernel<S: cuvee::launch::Signature>(&self, name: &str) -> Result<cuvee::Kernel<S>> {
        Ok(cuvee::Library::from_bytes(KERNELS.as_bytes())?.kernel(name)?)
    }

    pub fn wants(&self, contender: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == contender)
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        Ok(cudarc::driver::result::ctx::synchronize()?)
    }
}
