//! Copies between the host and the device, each timed until its bytes have arrived.

use cuvee::{DeviceBuffer, PinnedHostBuffer};

use crate::data::{random, resident};
use crate::peers::Gpu;
use crate::peers::driver::{Memory, Pinned, call};
use crate::race::{Race, Timings};

pub fn upload(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::<u8>::zeroed(&gpu.cuvee, bytes)?),
        |buffer| {
            buffer.copy_from_slice(&gpu.cuvee, &source)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        |buffer, ()| Ok(buffer.to_vec(&gpu.cuvee)? == source),
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok(stream.alloc_zeros(bytes)?),
            |buffer| {
                stream.memcpy_htod(&source, buffer)?;
                Ok(stream.synchronize()?)
            },
            |buffer, ()| {
                let mut back = resident(bytes, 0);
                stream.memcpy_dtoh(buffer, &mut back)?;
                stream.synchronize()?;
                Ok(back == source)
            },
        )?;
    }
    race.enter(
        "cuda-core",
        || Ok(cuda_core::DeviceBuffer::zeroed(&gpu.cuda_core, bytes)?),
        |buffer| Ok(buffer.copy_from_host(&gpu.cuda_core, &source)?),
        |buffer, ()| {
            let mut back = resident(bytes, 0);
            buffer.copy_to_host(&gpu.cuda_core, &mut back)?;
            Ok(back == source)
        },
    )?;
    race.run()
}

pub fn download(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok((DeviceBuffer::from_slice(&gpu.cuvee, &source)?, resident(bytes, 0))),
        |(buffer, host)| Ok(buffer.copy_to_slice(&gpu.cuvee, host)?),
        |(_, host), ()| Ok(*host == source),
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok((stream.clone_htod(&source)?, resident(bytes, 0))),
            |(buffer, host)| {
                stream.memcpy_dtoh(buffer, host)?;
                Ok(stream.synchronize()?)
            },
            |(_, host), ()| Ok(*host == source),
        )?;
    }
    race.enter(
        "cuda-core",
        || Ok((cuda_core::DeviceBuffer::from_host(&gpu.cuda_core, &source)?, resident(bytes, 0))),
        |(buffer, host)| Ok(buffer.copy_to_host(&gpu.cuda_core, host)?),
        |(_, host), ()| Ok(*host == source),
    )?;
    race.run()
}

/// Downloads into a new `Vec`, and drops it.
pub fn to_vec(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(&gpu.cuvee, &source)?),
        |buffer| Ok(buffer.to_vec(&gpu.cuvee)?),
        |_, host| Ok(host == source),
    )?;
    race.enter(
        "cudarc",
        || Ok(gpu.cudarc.clone_htod(&source)?),
        |buffer| Ok(gpu.cudarc.clone_dtoh(buffer)?),
        |_, host| Ok(host == source),
    )?;
    race.enter(
        "cuda-core",
        || Ok(cuda_core::DeviceBuffer::from_host(&gpu.cuda_core, &source)?),
        |buffer| Ok(buffer.to_host_vec(&gpu.cuda_core)?),
        |_, host| Ok(host == source),
    )?;
    race.run()
}

pub fn upload_pinned(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || {
            let host = PinnedHostBuffer::from_slice(gpu.cuvee.device(), &source)?;
            Ok((host, DeviceBuffer::<u8>::zeroed(&gpu.cuvee, bytes)?))
        },
        |(host, buffer)| {
            buffer.copy_from(&gpu.cuvee, host)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        |(_, buffer), ()| Ok(buffer.to_vec(&gpu.cuvee)? == source),
    )?;
    race.enter(
        "driver",
        || Ok((Pinned::holding(&source)?, Memory::poisoned(bytes)?)),
        |(host, buffer)| {
            call!(cuMemcpyHtoDAsync_v2(buffer.0, host.as_ptr().cast(), bytes, gpu.bare.0));
            gpu.bare.synchronize()
        },
        |(_, buffer), ()| Ok(buffer.read::<u8>(bytes)? == source),
    )?;
    race.run()
}
