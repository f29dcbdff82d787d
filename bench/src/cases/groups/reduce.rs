//! Sums of groups. Cuvee allocates its outputs in each call, and CUB has them beforehand.

use std::array::from_fn;

use anyhow::Result;
use bytemuck::Pod;
use cuvee::algorithm::Traceable;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Stream};
use rayon::prelude::*;

use super::lengths::Lengths;
use crate::data::{random, resident};
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(cub_by_key_u32, cub_by_key_u64, cub_by_key_pair);
algorithms!(cub_segments_u32, cub_segments_u64, cub_segments_pair);

/// A value that every contender can add, with wrapping.
pub trait Summand: Traceable + Pod + Default + PartialEq + Send + Sync {
    /// CUB's reduction by key and of segments.
    const PEERS: [Algorithm; 2];
    const FROM_WORD: fn(u64) -> Self;
    const ADD: fn(Self, Self) -> Self;
    const ADD_ON_DEVICE: fn(Self::Val, Self::Val) -> Self::Val;
}

impl Summand for u32 {
    const PEERS: [Algorithm; 2] = [cub_by_key_u32, cub_segments_u32];
    const FROM_WORD: fn(u64) -> Self = |word| word as u32;
    const ADD: fn(Self, Self) -> Self = Self::wrapping_add;
    const ADD_ON_DEVICE: fn(Self::Val, Self::Val) -> Self::Val = |a, b| a + b;
}

impl Summand for u64 {
    const PEERS: [Algorithm; 2] = [cub_by_key_u64, cub_segments_u64];
    const FROM_WORD: fn(u64) -> Self = |word| word;
    const ADD: fn(Self, Self) -> Self = Self::wrapping_add;
    const ADD_ON_DEVICE: fn(Self::Val, Self::Val) -> Self::Val = |a, b| a + b;
}

impl Summand for [u64; 2] {
    const PEERS: [Algorithm; 2] = [cub_by_key_pair, cub_segments_pair];
    const FROM_WORD: fn(u64) -> Self = |word| [word, word >> 7];
    const ADD: fn(Self, Self) -> Self = |a, b| from_fn(|i| a[i].wrapping_add(b[i]));
    const ADD_ON_DEVICE: fn(Self::Val, Self::Val) -> Self::Val = |a, b| from_fn(|i| a[i] + b[i]);
}

fn totals<T: Summand>(values: &[T], offsets: &[u32]) -> Vec<T> {
    let groups = offsets.par_windows(2).map(|pair| &values[pair[0] as usize..pair[1] as usize]);
    groups.map(|group| group.iter().copied().fold(T::default(), T::ADD)).collect()
}

fn upload_both<T: Pod>(
    stream: &Stream,
    groups: &[u32],
    values: &[T],
) -> Result<(DeviceBuffer<u32>, DeviceBuffer<T>)> {
    Ok((DeviceBuffer::from_slice(stream, groups)?, DeviceBuffer::from_slice(stream, values)?))
}

/// Runs of equal `u32` keys. Cuvee moves results that fill less than a quarter of their memory.
pub fn by_key<T: Summand>(gpu: &Gpu, len: usize, lengths: Lengths) -> Timings {
    race_by_key::<T>(gpu, len, lengths, false)
}

/// The same with results that stay where they were written, as CUB's do.
pub fn by_key_deferred(gpu: &Gpu, len: usize, lengths: Lengths) -> Timings {
    race_by_key::<u32>(gpu, len, lengths, true)
}

/// The number of runs comes to the host.
fn race_by_key<T: Summand>(gpu: &Gpu, len: usize, lengths: Lengths, is_deferred: bool) -> Timings {
    let (stream, values) = (&gpu.cuvee, random(len, T::FROM_WORD));
    let mut offsets = lengths.offsets(len);
    offsets.dedup();
    // A run's key is where it starts.
    let mut keys = resident(len, 0);
    offsets.windows(2).for_each(|run| keys[run[0] as usize..run[1] as usize].fill(run[0]));
    let expected = totals(&values, &offsets);
    let is_right =
        |keys: Vec<u32>, totals: Vec<T>| keys == offsets[..expected.len()] && totals == expected;
    let inputs = [&Memory::holding(&keys)?, &Memory::holding(&values)?];
    let mut race = Race::of_single_calls(gpu);
    let upload = || upload_both(stream, &keys, &values);
    if is_deferred {
        race.enter(
            "cuvee",
            upload,
            |(keys, values)| {
                let runs =
                    keys.iter().zip(&*values).reduce_by_key(stream.deferred(), T::ADD_ON_DEVICE)?;
                // The count is read after the whole kernel has ended.
                runs.0.len().read(stream)?;
                Ok(runs)
            },
            |_, (keys, totals)| Ok(is_right(keys.to_vec(stream)?, totals.to_vec(stream)?)),
        )?;
    } else {
        race.enter(
            "cuvee",
            upload,
            |(keys, values)| {
                let runs = keys.iter().zip(&*values).reduce_by_key(stream, T::ADD_ON_DEVICE)?;
                stream.synchronize()?;
                Ok(runs)
            },
            |_, (keys, totals)| Ok(is_right(keys.to_vec(stream)?, totals.to_vec(stream)?)),
        )?;
    }
    let setup = || Job::new(gpu, ("cub", T::PEERS[0]), len, &inputs, &[4, size_of::<T>()]);
    race.enter("cub", setup, Job::run, |job, runs| {
        Ok(is_right(job.outputs[0].read(runs as usize)?, job.outputs[1].read(runs as usize)?))
    })?;
    race.run()
}

/// Segments between `u32` offsets. Only cuvee checks those.
pub fn segments<T: Summand>(gpu: &Gpu, len: usize, lengths: Lengths) -> Timings {
    let (stream, values, offsets) = (&gpu.cuvee, random(len, T::FROM_WORD), lengths.offsets(len));
    let expected = totals(&values, &offsets);
    let inputs = [&Memory::holding(&values)?, &Memory::holding(&offsets)?];
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || upload_both(stream, &offsets, &values),
        // The call waits for its kernel, to learn whether an offset was wrong.
        |(offsets, values)| {
            Ok(values.iter().reduce_segments(stream, offsets, T::default(), T::ADD_ON_DEVICE)?)
        },
        |_, totals| Ok(totals.to_vec(stream)? == expected),
    )?;
    let (peer, lens) = (("cub", T::PEERS[1]), (len, expected.len()));
    let setup = || Job::with_second_len(gpu, peer, lens, &inputs, &[size_of::<T>()]);
    race.enter("cub", setup, Job::run, |job, _| {
        Ok(job.outputs[0].read::<T>(expected.len())? == expected)
    })?;
    race.run()
}
