//! The first call of a chain, which compiles its kernel.

use anyhow::Result;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Stream};

use crate::peers::Gpu;
use crate::race::{Race, Timings};

/// Times `chain` on ones, with a constant that no earlier call or run has compiled into a kernel.
/// It has to give `expected` of that constant and the length.
fn first_call(
    gpu: &Gpu,
    len: usize,
    chain: impl Fn(&Stream, &DeviceBuffer<u64>, u64) -> Result<u64>,
    expected: impl Fn(u64, u64) -> u64,
) -> Timings {
    let unseen = || Ok::<_, anyhow::Error>(std::time::UNIX_EPOCH.elapsed()?.as_micros() as u64);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(&gpu.cuvee, &vec![1; len])?),
        |ones| unseen().and_then(|constant| Ok((constant, chain(&gpu.cuvee, ones, constant)?))),
        |_, (constant, result)| Ok(result == expected(constant, len as u64)),
    )?;
    race.run()
}

fn last(stream: &Stream, buffer: DeviceBuffer<u64>) -> Result<u64> {
    Ok(buffer[buffer.len() - 1..].to_vec(stream)?[0])
}

pub fn map(gpu: &Gpu, len: usize) -> Timings {
    let chain = |stream: &Stream, ones: &DeviceBuffer<u64>, constant| {
        last(stream, ones.iter().map(|one| one * Val::constant(constant)).collect(stream)?)
    };
    first_call(gpu, len, chain, |constant, _| constant)
}

pub fn sum(gpu: &Gpu, len: usize) -> Timings {
    let chain = |stream: &Stream, ones: &DeviceBuffer<u64>, constant| {
        Ok(ones.iter().map(|one| one * Val::constant(constant)).sum(stream)?)
    };
    first_call(gpu, len, chain, u64::wrapping_mul)
}

pub fn scan(gpu: &Gpu, len: usize) -> Timings {
    let chain = |stream: &Stream, ones: &DeviceBuffer<u64>, constant| {
        let scaled = ones.iter().map(|one| one * Val::constant(constant));
        last(stream, scaled.inclusive_sum().collect(stream)?)
    };
    first_call(gpu, len, chain, u64::wrapping_mul)
}
