//! The host's cost of a launch, while other streams exist.

use anyhow::Result;
use cuvee::DeviceBuffer;

use super::launchers::{Bare, CudaCore, Cudarc, Cuvee};
use crate::cases::succeeded;
use crate::peers::Gpu;
use crate::peers::driver::{Memory, call};
use crate::race::{Race, Timings};

const CALLS: usize = 2000;

pub fn launch(gpu: &Gpu, bytes: usize) -> Timings {
    let len = bytes.div_ceil(4);
    let mut race = Race::of_batches(gpu, CALLS);
    race.enter(
        "cuvee",
        || Ok((Cuvee::new(gpu, len)?, DeviceBuffer::<f32>::zeroed(&gpu.cuvee, len)?)),
        |(cuvee, output)| cuvee.launch(&gpu.cuvee, output),
        succeeded,
    )?;
    enter_driver(&mut race, gpu, bytes)?;
    enter_cudarc(&mut race, gpu, len)?;
    race.enter(
        "cuda-core",
        || Ok((CudaCore::new(gpu, len)?, cuda_core::DeviceBuffer::zeroed(&gpu.cuda_core, len)?)),
        |(core, output)| core.launch(gpu, output),
        succeeded,
    )?;
    race.run()
}

pub(super) fn enter_driver<'a>(race: &mut Race<'a>, gpu: &'a Gpu, bytes: usize) -> Result<()> {
    race.enter(
        "driver",
        || Ok((Bare::new(bytes)?, Memory::poisoned(bytes)?)),
        |(bare, output)| bare.launch(&gpu.bare, output.0),
        succeeded,
    )
}

pub(super) fn enter_cudarc<'a>(race: &mut Race<'a>, gpu: &'a Gpu, len: usize) -> Result<()> {
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((Cudarc::new(stream, len)?, stream.alloc_zeros(len)?)),
            |(cudarc, output)| cudarc.launch(stream, output),
            succeeded,
        )?;
    }
    Ok(())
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
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Cudarc::new(stream, len),
            // SAFETY: nothing reads the output.
            |cudarc| cudarc.launch(stream, &mut unsafe { stream.alloc(len) }?),
            succeeded,
        )?;
    }
    race.enter(
        "cuda-core",
        || CudaCore::new(gpu, len),
        |core| {
            let stream = &gpu.cuda_core;
            // SAFETY: nothing reads the output, and only this stream uses it.
            let output = unsafe { cuda_core::DeviceBuffer::uninitialized_async(stream, len) }?;
            core.launch(gpu, &output)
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
