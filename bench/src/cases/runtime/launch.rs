//! The host's cost of a launch: an empty kernel with three buffers and a scalar, while other
//! streams exist.

use anyhow::Result;
use cudarc::driver::{CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use cuvee::{DeviceBuffer, DeviceSlice, Element, Launch};

use crate::cases::succeeded;
use crate::peers::driver::{Kernel, Memory, Stream, call, pointers_to};
use crate::peers::{Gpu, KERNELS};
use crate::race::{Race, Timings};

const CALLS: usize = 2000;
const THREADS: u32 = 256;

pub fn launch(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_batches(gpu, CALLS);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, len)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, len)?)),
        |(cuvee, output)| cuvee.launch(&gpu.cuvee, output),
        succeeded,
    )?;
    race.enter(
        "driver",
        || Ok((Bare::new(bytes)?, Memory::poisoned(bytes)?)),
        |(bare, output)| bare.launch(&gpu.bare, output.0),
        succeeded,
    )?;
    race.enter(
        "cudarc",
        || Ok((Cudarc::new(gpu, len)?, gpu.cudarc.alloc_zeros(len)?)),
        |(cudarc, output)| cudarc.launch(&gpu.cudarc, output),
        succeeded,
    )?;
    race.enter(
        "cuda-core",
        || Ok((CudaCore::new(gpu, len)?, cuda_core::DeviceBuffer::zeroed(&gpu.cuda_core, len)?)),
        |(core, output)| core.launch(gpu, output),
        succeeded,
    )?;
    race.run()
}

/// Launches whose arguments all differ, on grids of this many sizes in turn.
pub fn varied(gpu: &Gpu, grids: usize) -> Timings {
    let grids = u32::try_from(grids)?;
    let next = move |count: &mut u32| {
        *count += 1;
        (1 + *count % grids, *count)
    };
    let mut race = Race::of_batches(gpu, CALLS);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, 1)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, 1)?, 0)),
        move |(cuvee, output, count)| cuvee.launch_as(&gpu.cuvee, output, next(count)),
        succeeded,
    )?;
    race.enter(
        "driver",
        || Ok((Bare::new(4)?, Memory::poisoned(4)?, 0)),
        move |(bare, output, count)| bare.launch_as(&gpu.bare, output.0, next(count)),
        succeeded,
    )?;
    race.run()
}

/// Allocates an output, launches, and drops it.
pub fn step(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_batches(gpu, CALLS / 2);
    race.enter(
        "cuvee",
        || Cuvee::new(gpu, len),
        |cuvee| cuvee.launch(&gpu.cuvee, &mut DeviceBuffer::<f32>::uninit(&gpu.cuvee, len)?),
        succeeded,
    )?;
    race.enter(
        "driver",
        || Bare::new(bytes),
        |bare| {
            let mut output = 0;
            call!(cuMemAllocAsync(&mut output, bytes, gpu.bare.0));
            bare.launch(&gpu.bare, output)?;
            call!(cuMemFreeAsync(output, gpu.bare.0));
            Ok(())
        },
        succeeded,
    )?;
    race.enter(
        "cudarc",
        || Cudarc::new(gpu, len),
        // SAFETY: nothing reads the output.
        |cudarc| cudarc.launch(&gpu.cudarc, &mut unsafe { gpu.cudarc.alloc(len) }?),
        succeeded,
    )?;
    race.enter(
        "cuda-core",
        || CudaCore::new(gpu, len),
        // SAFETY: nothing reads the output, and only this stream uses it.
        |core| unsafe {
            let output = cuda_core::DeviceBuffer::uninitialized_async(&gpu.cuda_core, len)?;
            core.launch(gpu, &output)?;
            Ok(output.drop_async(&gpu.cuda_core)?)
        },
        succeeded,
    )?;
    race.run()
}

/// A launch and the wait for it, awaited or blocking.
pub fn awaited(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_single_calls(gpu);
    for (name, is_awaited) in [("cuvee", true), ("blocking", false)] {
        race.enter(
            name,
            || Ok((Cuvee::new(gpu, len)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, len)?)),
            move |(cuvee, output)| {
                cuvee.launch(&gpu.cuvee, output)?;
                match is_awaited {
                    true => Ok(pollster::block_on(gpu.cuvee.finished())?),
                    false => Ok(gpu.cuvee.synchronize()?),
                }
            },
            succeeded,
        )?;
    }
    race.run()
}

type Empty = fn(*const f32, *const f32, *mut f32, u32);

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

    fn launch_as(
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

    fn launch_as(&self, stream: &Stream, output: u64, (blocks, scalar): (u32, u32)) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        kernel.launch(stream, (blocks, THREADS), [a.0, b.0, output, scalar.into()])
    }
}

pub(super) struct Cudarc(CudaFunction, [CudaSlice<f32>; 2]);

impl Cudarc {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let kernel = gpu.cudarc.context().load_module(KERNELS.into())?.load_function("empty")?;
        Ok(Self(kernel, [gpu.cudarc.alloc_zeros(len)?, gpu.cudarc.alloc_zeros(len)?]))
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
struct CudaCore(cuda_core::Function, [cuda_core::DeviceBuffer<f32>; 2]);

impl CudaCore {
    fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let module = gpu.cuda_core.context().load_module_from_ptx_src(KERNELS)?;
        let input = || cuda_core::DeviceBuffer::zeroed(&gpu.cuda_core, len);
        Ok(Self(module.load_function("empty")?, [input()?, input()?]))
    }

    fn launch(&self, gpu: &Gpu, output: &cuda_core::DeviceBuffer<f32>) -> Result<()> {
        let Self(kernel, [a, b]) = self;
        let mut arguments = [a.cu_deviceptr(), b.cu_deviceptr(), output.cu_deviceptr(), 1];
        let (grid, block, list) = ((1, 1, 1), (THREADS, 1, 1), &mut pointers_to(&mut arguments));
        // SAFETY: the kernel touches nothing.
        Ok(unsafe {
            cuda_core::launch_kernel_on_stream(kernel, grid, block, 0, &gpu.cuda_core, list)
        }?)
    }
}
