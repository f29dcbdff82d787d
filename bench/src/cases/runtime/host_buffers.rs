//! Buffers that the host can reach, and awaited downloads.

use cuvee::{DeviceBuffer, ManagedBuffer, PinnedHostBuffer};

use crate::data::{random, resident};
use crate::peers::Gpu;
use crate::peers::driver::{Memory, Pinned, call, sys};
use crate::race::{Race, Timings};

/// A new pinned copy of a slice. The driver's side has its memory already, and only copies.
pub fn pinned_copy(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(gpu.cuvee.device()),
        |device| Ok(PinnedHostBuffer::from_slice(device, &source)?),
        |_, copy| Ok(*copy == source),
    )?;
    race.enter(
        "driver",
        || Pinned::holding(&vec![0; bytes]),
        |copy| {
            copy.copy_from_slice(&source);
            Ok(())
        },
        |copy, ()| Ok(**copy == source),
    )?;
    race.run()
}

/// A new managed copy of a slice, moved to the device and dropped.
pub fn managed(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let mut race = Race::of_batches(gpu, 4);
    race.enter_with_reset(
        "cuvee",
        || Ok(&gpu.cuvee),
        |_| {
            cuvee::finish_drops();
            Ok(())
        },
        |stream| {
            let copy = ManagedBuffer::from_slice(stream.device(), &source)?;
            copy.prefetch(stream)?;
            Ok(stream.synchronize().map(|()| copy)?)
        },
        |_, copy| Ok(*copy == source),
    )?;
    race.enter_with_reset(
        "driver",
        || Ok(()),
        |()| {
            cuvee::finish_drops();
            Ok(())
        },
        |()| {
            let mut address = 0;
            let flags = sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
            call!(cuMemAllocManaged(&mut address, bytes, flags));
            // SAFETY: the new memory is this long, and the host's to write.
            unsafe { source.as_ptr().copy_to_nonoverlapping(address as *mut u8, bytes) };
            let type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            let device = sys::CUmemLocation { type_, id: 0 };
            call!(cuMemPrefetchAsync_v2(address, bytes, device, 0, gpu.bare.0));
            gpu.bare.synchronize().map(|()| Memory(address))
        },
        |(), copy| Ok(copy.read::<u8>(bytes)? == source),
    )?;
    race.run()
}

/// A download into a new `Vec`, awaited or blocking.
pub fn to_vec_awaited(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(bytes, |word| word as u8);
    let buffer = DeviceBuffer::from_slice(&gpu.cuvee, &source)?;
    let is_right = |(): &mut (), copy: Vec<u8>| Ok(copy == source);
    let mut race = Race::of_single_calls(gpu);
    let awaited = |(): &mut ()| Ok(pollster::block_on(buffer.to_vec_async(&gpu.cuvee))?);
    race.enter("cuvee", || Ok(()), awaited, is_right)?;
    race.enter("blocking", || Ok(()), |()| Ok(buffer.to_vec(&gpu.cuvee)?), is_right)?;
    race.enter(
        "cudarc",
        || Ok(gpu.cudarc.clone_htod(&source)?),
        |buffer| Ok(gpu.cudarc.clone_dtoh(buffer)?),
        |_, copy| Ok(copy == source),
    )?;
    race.run()
}

/// Pins a `Vec` whose pages exist, and lets it go.
pub fn register(gpu: &Gpu, bytes: usize) -> Timings {
    let renew = move |memory: &mut Vec<u8>| {
        *memory = resident(bytes, 1);
        Ok(())
    };
    let mut race = Race::of_single_calls(gpu);
    let run = |memory: &mut Vec<u8>| {
        let pinned = PinnedHostBuffer::register(gpu.cuvee.device(), std::mem::take(memory));
        let len = pinned.map_err(cuvee::Error::from)?.len();
        cuvee::finish_drops();
        Ok(len)
    };
    race.enter_with_reset("cuvee", || Ok(Vec::new()), renew, run, |_, len| Ok(len == bytes))?;
    let run = |memory: &mut Vec<u8>| {
        let mut memory = std::mem::take(memory);
        call!(cuMemHostRegister_v2(memory.as_mut_ptr().cast(), bytes, 0));
        call!(cuMemHostUnregister(memory.as_mut_ptr().cast()));
        Ok(memory.len())
    };
    race.enter_with_reset("driver", || Ok(Vec::new()), renew, run, |_, len| Ok(len == bytes))?;
    race.run()
}
