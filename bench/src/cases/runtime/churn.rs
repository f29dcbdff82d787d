//! Many buffers of many sizes.

use anyhow::Result;
use cuvee::DeviceBuffer;

use crate::data::{random, scramble};
use crate::peers::Gpu;
use crate::race::{Race, Timings};

/// Allocates this many small buffers, and then drops them all.
pub fn live(gpu: &Gpu, count: usize) -> Timings {
    many_live(gpu, count, || Ok(()))
}

/// The same, with cuvee's cache and the driver's pool emptied first.
pub fn live_cold(gpu: &Gpu, count: usize) -> Timings {
    many_live(gpu, count, || gpu.empty_caches())
}

fn many_live(gpu: &Gpu, count: usize, reset: impl Fn() -> Result<()>) -> Timings {
    let sizes = random(count, |word| 1 + word as usize % 16_384);
    let mut race = Race::of_batches(gpu, 1);
    race.enter_with_reset(
        "cuvee",
        || Ok(&gpu.cuvee),
        |_| reset(),
        |stream| {
            Ok(sizes
                .iter()
                .map(|&size| DeviceBuffer::<u8>::uninit(stream, size))
                .collect::<Result<Vec<_>, _>>()?)
        },
        |_, buffers| Ok(buffers.iter().map(|buffer| buffer.len()).eq(sizes.iter().copied())),
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter_with_reset(
            name,
            || Ok(stream),
            |_| reset(),
            |stream| {
                // SAFETY: nothing reads the memory.
                let allocate = |&size| unsafe { stream.alloc::<u8>(size) };
                Ok(sizes.iter().map(allocate).collect::<Result<Vec<_>, _>>()?)
            },
            |_, buffers| Ok(buffers.iter().map(|buffer| buffer.len()).eq(sizes.iter().copied())),
        )?;
    }
    race.run()
}

/// Allocates and drops a buffer whose size, up to `largest`, never repeats.
pub fn churn(gpu: &Gpu, largest: usize) -> Timings {
    let next = move |calls: &mut u64| {
        *calls += 1;
        1 + scramble(*calls) as usize % largest
    };
    let mut race = Race::of_batches(gpu, 500);
    let fits = move |_: &mut u64, len| Ok((1..=largest).contains(&len));
    race.enter(
        "cuvee",
        || Ok(0),
        move |calls| Ok(DeviceBuffer::<u8>::uninit(&gpu.cuvee, next(calls))?.len()),
        fits,
    )?;
    for (name, stream) in gpu.cudarc_variants() {
        race.enter(
            name,
            || Ok(0),
            // SAFETY: nothing reads the memory.
            move |calls| Ok(unsafe { stream.alloc::<u8>(next(calls)) }?.len()),
            fits,
        )?;
    }
    race.run()
}
