//! Allocating uninitialised memory and dropping it.

use cuvee::{DeviceBuffer, PinnedHostBuffer};
use serde_json::{Value, json};

use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{HostMemory, call};
use crate::peers::pytorch::Job;
use crate::race::{Race, Timings};

pub fn device(gpu: &Gpu, bytes: usize) -> Timings {
    allocate_and_drop(Race::of_batches(gpu, 1000), gpu, bytes, false)
}

/// Left to itself, the driver's pool would give its memory back at each synchronisation. It is told
/// to keep it in every case, but it matters most here, so the contender's name says so.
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
        if wait { "driver-keeping" } else { "driver" },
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
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok(stream),
            move |stream| {
                // SAFETY: nothing reads the memory.
                let len = unsafe { stream.alloc::<u8>(bytes) }?.len();
                wait.then(|| stream.synchronize()).transpose()?;
                Ok(len)
            },
            move |_, len| Ok(len == bytes),
        )?;
    }
    race.enter(
        "cuda-core",
        || Ok(&gpu.cuda_core),
        move |stream| {
            // SAFETY: nothing uses the memory.
            drop(unsafe { cuda_core::DeviceBuffer::<u8>::uninitialized_async(stream, bytes) }?);
            Ok(wait.then(|| stream.synchronize()).transpose()?)
        },
        succeeded,
    )?;
    run_with_pytorch(race, gpu, json!({ "size": bytes, "pinned": false, "wait": wait }))
}

/// Adds PyTorch's caching allocators, as Python calls them.
fn run_with_pytorch(race: Race, gpu: &Gpu, settings: Value) -> Timings {
    let is_right = &|outputs: &[Vec<u8>]| outputs.is_empty();
    let job = Job { name: "allocate", styles: &["pytorch"], settings, inputs: &[], is_right };
    gpu.pytorch.run_after(gpu, race, &job)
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
    run_with_pytorch(race, gpu, json!({ "size": bytes, "pinned": true, "wait": false }))
}
