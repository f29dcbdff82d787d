//! Chains that write an element for each item, timed until they are done.

use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice};
use rayon::prelude::*;

use super::contest::{Contest, Skip};
use super::element::{Element, is_near};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::race::Timings;

algorithms!(cub_map, cub_softplus, cub_update_with, cub_unzip, thrust_rev);

/// Whether element `i` is `expected(i)` for every `i`.
pub fn holds<T: PartialEq + Sync>(output: &[T], expected: impl Fn(usize) -> T + Sync) -> bool {
    output.par_iter().enumerate().all(|(i, found)| *found == expected(i))
}

pub fn map<T: Element>(gpu: &Gpu, len: usize, skip: Skip) -> Timings {
    let values = random(len, T::from_word);
    Contest::skipping(gpu, &values, skip)?.for_output(
        |x, output| x.iter().map(T::traced_twice).write_to(&gpu.cuvee, output),
        &[("cub", cub_map)],
        |output, _| holds(output, |i| values[i].plus(values[i])),
    )
}

/// The same map into a new buffer. CUB is given its output.
pub fn collect(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let call = |x: &DeviceSlice<u32>, output: &mut DeviceBuffer<u32>| {
        drop(output.take());
        *output = x.iter().map(u32::traced_twice).collect(&gpu.cuvee)?;
        gpu.cuvee.synchronize().map(|()| len)
    };
    let is_right = |output: &[u32], _| holds(output, |i| values[i].plus(values[i]));
    Contest::new(gpu, &values)?.for_buffer(call, &[("cub", cub_map)], is_right)
}

/// A map that is bound by arithmetic.
pub fn softplus(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, fraction);
    let is_right = |output: &[f32], _| {
        output.par_iter().zip(&values).all(|(&y, &x)| is_near(y, f64::from(x).exp().ln_1p()))
    };
    Contest::new(gpu, &values)?.for_output(
        |x, output| x.iter().map(|x| (x.exp() + 1.0).ln()).write_to(&gpu.cuvee, output),
        &[("cub", cub_softplus)],
        is_right,
    )
}

/// An update that gives the same however often it runs.
pub fn update_with(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    Contest::new(gpu, &values)?.for_output(
        |x, y| y.update_with(&gpu.cuvee, x, |y, x| y & x).map(|()| len),
        &[("cub", cub_update_with)],
        |output, _| holds(output, |i| 0xaaaa_aaaa & values[i]),
    )
}

/// Cuvee allocates its two outputs.
pub fn unzip(gpu: &Gpu, len: usize) -> Timings {
    let (pairs, stream) = (random(len, <[u32; 2]>::from_word), &gpu.cuvee);
    let is_right = |halves: [Vec<u32>; 2]| (0..2).all(|h| holds(&halves[h], |i| pairs[i][h]));
    let mut contest = Contest::new(gpu, &pairs)?;
    let (input, job) = (contest.upload(), contest.job(("cub", cub_unzip), &[4, 4]));
    contest.race.enter(
        "cuvee",
        || input,
        |input| {
            let halves = input.iter().map(|[low, high]| (low, high)).unzip(stream)?;
            Ok(stream.synchronize().map(|()| halves)?)
        },
        |_, (low, high)| Ok(is_right([low.to_vec(stream)?, high.to_vec(stream)?])),
    )?;
    contest.race.enter(
        "cub",
        || job,
        Job::run,
        |job, _| Ok(is_right([job.outputs[0].read(len)?, job.outputs[1].read(len)?])),
    )?;
    contest.race.run()
}

pub fn rev(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    Contest::new(gpu, &values)?.for_output(
        |x, output| x.iter().rev().write_to(&gpu.cuvee, output),
        &[("thrust", thrust_rev)],
        |output, _| holds(output, |i| values[len - 1 - i]),
    )
}
