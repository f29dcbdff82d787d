//! One GPU, opened through every library. All of them share its primary context.

pub mod cccl;
pub mod cublas;
pub mod driver;
pub mod pytorch;
pub mod thrust_jobs;

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaContext, CudaStream};

/// The kernels that every contender launches.
pub const KERNELS: &str = include_str!("../../../fixtures/kernels.ptx");
const CONTENDERS: &[&str] = &[
    "cuvee",
    "driver",
    "driver-keeping",
    "cudarc",
    "cudarc-untracked",
    "cuda-core",
    "thrust",
    "cub",
    "cub-find",
    "cub-top-k",
    "pytorch",
    "pytorch-pinned",
    "pytorch-compiled",
    "pytorch-expandable",
    "pytorch-graph",
    "triton",
    "cublas",
    "cudnn",
    "flash2",
    "cuda",
    "foreign",
    "blocking",
    "cold",
    "one-read",
    "copy",
];

pub struct Gpu {
    pub cuvee: Arc<cuvee::Stream>,
    /// So that cuvee is timed in a program with several streams, as the others are.
    _second_stream: Arc<cuvee::Stream>,
    pub cudarc: Arc<CudaStream>,
    cudarc_untracked: Arc<CudaStream>,
    pub cuda_core: Arc<cuda_core::Stream>,
    /// For the bare driver, Thrust and CUB.
    pub bare: driver::Stream,
    /// Where the driver, cudarc and cuda-core get their stream-ordered memory.
    pool: driver::KeepingPool,
    pub pytorch: pytorch::PyTorch,
    only: Vec<String>,
    /// Why contenders have dropped out of the current case.
    pub failures: RefCell<Vec<anyhow::Error>>,
}

impl Gpu {
    pub fn open(only: Vec<String>) -> Result<Self> {
        for name in &only {
            ensure!(CONTENDERS.contains(&name.as_str()), "{name} is not one of {CONTENDERS:?}");
        }
        let device = cuvee::Device::new(0)?;
        let untracked = CudaContext::new(0)?;
        // SAFETY: its cases use a buffer on the stream that made it. Those that also read it on
        // others wait for the device before they start, and before they drop it.
        unsafe { untracked.disable_event_tracking() };
        Ok(Self {
            cuvee: device.new_stream()?,
            _second_stream: device.new_stream()?,
            cudarc: CudaContext::new(0)?.new_stream()?,
            cudarc_untracked: untracked.new_stream()?,
            cuda_core: cuda_core::CudaContext::new(0)?.new_stream()?,
            bare: driver::Stream::new()?,
            pool: driver::KeepingPool::of(untracked.cu_device())?,
            pytorch: Default::default(),
            only,
            failures: Default::default(),
        })
    }

    pub fn name(&self) -> Result<String> {
        Ok(self.cudarc.context().name()?)
    }

    /// cudarc as it comes, and with its ordering of streams turned off, which takes `unsafe`.
    pub fn cudarc_variants(&self) -> [(&'static str, &Arc<CudaStream>); 2] {
        [("cudarc", &self.cudarc), ("cudarc-untracked", &self.cudarc_untracked)]
    }

    /// Gives back the memory that cuvee and the driver's pool hold for reuse.
    pub fn empty_caches(&self) -> Result<()> {
        self.cuvee.device().trim()?;
        self.pool.trim()
    }

    /// One of [`KERNELS`], loaded by cuvee.
    pub fn kernel<S: cuvee::launch::Signature>(&self, name: &str) -> Result<cuvee::Kernel<S>> {
        Ok(cuvee::Library::from_bytes(KERNELS.as_bytes())?.kernel(name)?)
    }

    pub fn wants(&self, contender: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == contender)
    }

    /// Keeps an error for the case's report, so that the rest of the case can go on.
    pub fn note_failure<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.failures.borrow_mut().push(error)).ok()
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        Ok(cudarc::driver::result::ctx::synchronize()?)
    }
}
