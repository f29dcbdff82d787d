//! Allocating uninitialised memory and dropping it.

use cuvee::{DeviceBuffer, PinnedHostBuffer};

use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{HostMemory, call};
use crate::race::{Race, Timings};

pub fn device(gpu: &Gpu, bytes: usize) -> Timings {
    allocate_and_drop(Race::of_batches(gpu, 1000), gpu, bytes, false)
}

/// The driver's default pool gives its memory back at each synchronisation.
pub fn device_and_synchronize(gpu: &Gpu, bytes: usize) -> Timings {
    allocate_and_drop(Race::of_batches(gpu, 50), gpu, bytes, true)
}

fn allocate_and_drop<'a>(mut race: Race<'a>, gpu: &'a Gpu, bytes: usize, wait: bool) -> Timings {
    race.enter(
        "cuvee",
        || Ok(&gpu.cuvee),
        move |stream| {
            let len = DeviceBuffer::<u8>::uninit(stream, bytes)?.len();
            wait.then(|| stream.synchronize()).transpose()?;
            Ok(len)
        },
        move |_, len| Ok(len == bytes),
    )?;
    race.enter(
        "driver",
        || Ok(()),
        move |()| {
            let mut address = 0;
            call!(cuMemAllocAsync(&mut address, bytes, gpu.bare.0));
            call!(cuMemFreeAsync(address, gpu.bare.0));
            wait.then(|| gpu.bare.synchronize()).transpose()?;
            Ok(address)
        },
        |(), address| Ok(address != 0),
    )?;
    race.enter(
        "cudarc",
        || Ok(&gpu.cudarc),
        move |stream| {
            // SAFETY: nothing reads the memory.
            let len = unsafe { stream.alloc::<u8>(bytes) }?.len();
            wait.then(|| stream.synchronize()).transpose()?;
            Ok(len)
        },
        move |_, len| Ok(len == bytes),
    )?;
    race.enter(
        "cuda-core",
        || Ok(&gpu.cuda_core),
        move |stream| {
            // SAFETY: nothing uses the memory.
            unsafe {
                cuda_core::DeviceBuffer::<u8>::uninitialized_async(stream, bytes)?
                    .drop_async(stream)
            }?;
            Ok(wait.then(|| stream.synchronize()).transpose()?)
        },
        succeeded,
    )?;
    race.run()
}

pub fn pinned(gpu: &Gpu, bytes: usize) -> Timings {
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(gpu.cuvee.device()),
        |device| Ok(PinnedHostBuffer::<u8>::uninit(device, bytes)?),
        |_, buffer| Ok(buffer.len() == bytes),
    )?;
    race.enter(
        "driver",
        || Ok(()),
        |()| HostMemory::new(bytes),
        |(), memory| Ok(!memory.0.is_null()),
    )?;
    race.run()
}
