//! Histograms. Cuvee allocates its counts in each call, and they have 64 bits where CUB's have 32.

use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice, Stream};
use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(cub_histogram_u8, cub_histogram_u32, cub_histogram_f32);

/// How the items are spread over the bins.
#[derive(Clone, Copy)]
pub enum Items {
    Uniform,
    /// The `k`-th most common bin has `1 / k` as many as the first. They lie scattered.
    Zipf,
    Equal,
}

impl Items {
    fn bin(self, word: u64, bins: usize) -> usize {
        let fraction = (word >> 11) as f64 / (1u64 << 53) as f64;
        match self {
            Self::Uniform => (fraction * bins as f64) as usize,
            Self::Zipf => (bins as f64).powf(fraction) as usize * 7919 % bins,
            Self::Equal => bins / 3,
        }
    }
}

type Count<T> = fn(&DeviceSlice<T>, &Stream, usize) -> cuvee::Result<DeviceBuffer<usize>>;

pub trait Sample: bytemuck::Pod + Send + Sync {
    const PEER: Algorithm;
    const IN_BIN: fn(usize) -> Self;
    const COUNT: Count<Self>;
}

impl Sample for u8 {
    const PEER: Algorithm = cub_histogram_u8;
    const IN_BIN: fn(usize) -> Self = |bin| bin as u8;
    const COUNT: Count<Self> = |items, stream, bins| items.iter().histogram(stream, bins);
}

impl Sample for u32 {
    const PEER: Algorithm = cub_histogram_u32;
    const IN_BIN: fn(usize) -> Self = |bin| bin as u32;
    const COUNT: Count<Self> = |items, stream, bins| items.iter().histogram(stream, bins);
}

impl Sample for f32 {
    const PEER: Algorithm = cub_histogram_f32;
    /// The middle, since the contenders may round differently at an edge.
    const IN_BIN: fn(usize) -> Self = |bin| bin as f32 + 0.5;
    const COUNT: Count<Self> =
        |items, stream, bins| items.iter().histogram_even(stream, bins, 0.0..bins as f64);
}

pub fn histogram<T: Sample>(gpu: &Gpu, len: usize, bins: usize, spread: Items) -> Timings {
    let (stream, places) = (&gpu.cuvee, random(len, |word| spread.bin(word, bins) as u32));
    let items: Vec<_> = places.par_iter().map(|&bin| T::IN_BIN(bin as usize)).collect();
    let expected = count(&places, bins);
    let input = Memory::holding(&items)?;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(stream, &items)?),
        |items| {
            let counts = T::COUNT(items, stream, bins)?;
            stream.synchronize()?;
            Ok(counts)
        },
        |_, counts| Ok(counts.to_vec(stream)? == expected),
    )?;
    let setup = || Job::with_second_len(gpu, ("cub", T::PEER), (len, bins), &[&input], &[4]);
    race.enter("cub", setup, Job::run, |job, _| {
        let counts = job.outputs[0].read::<u32>(bins)?;
        Ok(counts.iter().map(|&count| count as usize).eq(expected.iter().copied()))
    })?;
    race.run()
}

fn count(places: &[u32], bins: usize) -> Vec<usize> {
    let parts = places.par_chunks(1 << 23).map(|part| {
        let mut counts = vec![0; bins];
        part.iter().for_each(|&bin| counts[bin as usize] += 1);
        counts
    });
    let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    parts.reduce_with(add).expect("a case has items")
}
