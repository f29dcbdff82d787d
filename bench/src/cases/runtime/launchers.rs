//! Each library's way to launch an empty kernel with three buffers and a scalar.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use cuvee::{DeviceBuffer, DeviceSlice, Element, Launch};

use crate::peers::driver::{Kernel, Memory, Stream, pointers_to};
use crate::peers::{Gpu, KERNELS};

const THREADS: u32 = 256;

pub(super) type Empty = fn(*const f32, *const f32, *mut f32, u32);

pub(super) struct Cuvee(cuvee::Kernel<Empty>, [DeviceBuffer<f32>; 2]);

impl Cuvee {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let input = || DeviceBuffer::zeroed(&gpu.cuvee, len);
        Ok(Self(gpu.kernel("empty")?, [input()?, input()?]))
    }

    pub fn launch(
        &self,
        stream: &cuvee::Stream,
        output: &mut DeviceSlice<impl Element<f32>>,
    ) -> Result<()> {
        self.launch_as(stream, output, (1, 1))
    }

    pub fn launch_as(
        &self,
        stream: &cuvee::Stream,
        output: &mut DeviceSlice<impl Element<f32>>,
        (blocks, scalar): (u32, u32),
    ) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        // SAFETY: the kernel touches nothing.
        Ok(unsafe { kernel.launch(stream, Launch::new(blocks, THREADS), (a, b, output, scalar)) }?)
    }
}

pub(super) struct Bare(Kernel, [Memory; 2]);

impl Bare {
    pub fn new(bytes: usize) -> Result<Self> {
        Ok(Self(Kernel::load(c"empty")?, [Memory::poisoned(bytes)?, Memory::poisoned(bytes)?]))
    }

    pub fn launch(&self, stream: &Stream, output: u64) -> Result<()> {
        self.launch_as(stream, output, (1, 1))
    }

    pub fn launch_as(
        &self,
        stream: &Stream,
        output: u64,
        (blocks, scalar): (u32, u32),
    ) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        kernel.launch(stream, (blocks, THREADS), [a.0, b.0, output, scalar.into()])
    }
}

pub(super) struct Cudarc(CudaFunction, [CudaSlice<f32>; 2]);

impl Cudarc {
    pub fn new(stream: &Arc<CudaStream>, len: usize) -> Result<Self> {
        let kernel = stream.context().load_module(KERNELS.into())?.load_function("empty")?;
        Ok(Self(kernel, [stream.alloc_zeros(len)?, stream.alloc_zeros(len)?]))
    }

    pub fn launch(&self, stream: &CudaStream, output: &mut CudaSlice<f32>) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        let shape =
            LaunchConfig { grid_dim: (1, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the kernel touches nothing.
        unsafe {
            stream.launch_builder(kernel).arg(a).arg(b).arg(output).arg(&1u32).launch(shape)
        }?;
        Ok(())
    }
}

/// cuda-core launches foreign kernels with raw arguments, and tracks nothing.
pub(super) struct CudaCore(cuda_core::Function, [cuda_core::DeviceBuffer<f32>; 2]);

impl CudaCore {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let module = gpu.cuda_core.context().load_module_from_ptx_src(KERNELS)?;
        let input = || cuda_core::DeviceBuffer::zeroed(&gpu.cuda_core, len);
        Ok(Self(module.load_function("empty")?, [input()?, input()?]))
    }

    pub fn launch(&self, gpu: &Gpu, output: &cuda_core::DeviceBuffer<f32>) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        let mut arguments = [a.cu_deviceptr(), b.cu_deviceptr(), output.cu_deviceptr(), 1];
        let (grid, block, list) = ((1, 1, 1), (THREADS, 1, 1), &mut pointers_to(&mut arguments));
        // SAFETY: the kernel touches nothing.
        Ok(unsafe {
            cuda_core::launch_kernel_on_stream(kernel, grid, block, 0, &gpu.cuda_core, list)
        }?)
    }
}
