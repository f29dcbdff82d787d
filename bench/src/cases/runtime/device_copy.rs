//! Copying and zeroing on the device, each timed until it is done.

use cuvee::DeviceBuffer;
use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::driver::{Memory, call};
use crate::race::{Race, Timings};

/// A copy from `FROM` bytes into one buffer to `TO` bytes into another.
pub fn copy<const FROM: usize, const TO: usize>(gpu: &Gpu, bytes: usize) -> Timings {
    let source = random(FROM + bytes, |word| word as u8);
    let is_right = |copy: Vec<u8>| copy[TO..] == source[FROM..];
    let stream = &gpu.cuvee;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || {
            let to = DeviceBuffer::<u8>::zeroed(stream, TO + bytes)?;
            Ok((DeviceBuffer::from_slice(stream, &source)?, to))
        },
        |(from, to)| {
            to[TO..].copy_from(stream, &from[FROM..])?;
            Ok(stream.synchronize()?)
        },
        |(_, to), ()| Ok(is_right(to.to_vec(stream)?)),
    )?;
    race.enter(
        "driver",
        || Ok((Memory::holding(&source)?, Memory::poisoned(TO + bytes)?)),
        |(from, to)| {
            call!(cuMemcpyDtoDAsync_v2(to.0 + TO as u64, from.0 + FROM as u64, bytes, gpu.bare.0));
            gpu.bare.synchronize()
        },
        |(_, to), ()| Ok(is_right(to.read(TO + bytes)?)),
    )?;
    race.run()
}

/// A new buffer of zeros.
pub fn zeroed(gpu: &Gpu, bytes: usize) -> Timings {
    let is_right = |all: Vec<u8>| all.len() == bytes && all.par_iter().all(|&byte| byte == 0);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(&gpu.cuvee),
        |stream| {
            let zeros = DeviceBuffer::<u8>::zeroed(stream, bytes)?;
            Ok(stream.synchronize().map(|()| zeros)?)
        },
        |stream, zeros| Ok(is_right(zeros.to_vec(stream)?)),
    )?;
    race.enter(
        "driver",
        || Memory::poisoned(bytes),
        |memory| {
            call!(cuMemsetD8Async(memory.0, 0, bytes, gpu.bare.0));
            gpu.bare.synchronize()
        },
        |memory, ()| Ok(is_right(memory.read(bytes)?)),
    )?;
    race.run()
}
