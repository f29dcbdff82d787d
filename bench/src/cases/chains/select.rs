//! Filters, timed until their count is on the host and their output is written.

use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice};
use rayon::prelude::*;

use super::contest::{ALIGNED, Contest, Peer, Skip};
use super::element::Element;
use crate::data::{random, scramble};
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::race::Timings;

algorithms!(thrust_select, cub_select, cub_dedup, cub_partition);

pub const CUB: &[Peer] = &[("cub", cub_select)];
pub const BOTH: &[Peer] = &[("thrust", thrust_select), ("cub", cub_select)];

pub fn odd_ones<T: Element>(values: &[T]) -> Vec<T> {
    values.par_iter().copied().filter(|value| value.is_odd()).collect()
}

fn keep_odd<T: Element>(gpu: &Gpu, values: &[T], skip: Skip, peers: &[Peer]) -> Timings {
    let expected = odd_ones(values);
    Contest::skipping(gpu, values, skip)?.for_output(
        |x, kept| x.iter().filter(T::traced_is_odd).write_to(&gpu.cuvee, kept),
        peers,
        |kept, count| kept[..count] == expected,
    )
}

/// Keeps about half.
pub fn half<T: Element>(gpu: &Gpu, len: usize, skip: Skip, peers: &[Peer]) -> Timings {
    keep_odd(gpu, &random(len, T::from_word), skip, peers)
}

/// Values of which so many in a hundred are odd.
fn odd_share(len: usize, percent: u64) -> Vec<u32> {
    random(len, |word| word as u32 & !1 | u32::from((word >> 32) % 100 < percent))
}

/// Keeps so many in a hundred.
pub fn share(gpu: &Gpu, len: usize, percent: u64) -> Timings {
    keep_odd(gpu, &odd_share(len, percent), ALIGNED, CUB)
}

/// Keeps one in a hundred in a new buffer, which cuvee then cuts to size. CUB is given its output.
pub fn collect(gpu: &Gpu, len: usize) -> Timings {
    let values = odd_share(len, 1);
    let expected = odd_ones(&values);
    let call = |x: &DeviceSlice<u32>, kept: &mut DeviceBuffer<u32>| {
        drop(kept.take());
        *kept = x.iter().filter(u32::traced_is_odd).collect(&gpu.cuvee)?;
        gpu.cuvee.synchronize().map(|()| kept.len())
    };
    Contest::new(gpu, &values)?.for_buffer(call, CUB, |kept, count| kept[..count] == expected)
}

/// Runs of three.
pub fn dedup(gpu: &Gpu, len: usize) -> Timings {
    let values: Vec<_> = (0..len).into_par_iter().map(|i| scramble(i as u64 / 3) as u32).collect();
    let mut expected = values.clone();
    expected.dedup();
    Contest::new(gpu, &values)?.for_output(
        |x, kept| x.iter().dedup().write_to(&gpu.cuvee, kept),
        &[("cub", cub_dedup)],
        |kept, count| kept[..count] == expected,
    )
}

/// Cuvee allocates two outputs. CUB is given one, in which it leaves the second part reversed.
pub fn partition(gpu: &Gpu, len: usize) -> Timings {
    let (values, stream) = (random(len, u32::from_word), &gpu.cuvee);
    let expected: (Vec<u32>, Vec<u32>) = values.par_iter().partition(|value| value.is_odd());
    let mut contest = Contest::new(gpu, &values)?;
    let (input, job) = (contest.upload(), contest.job(("cub", cub_partition), &[4]));
    contest.race.enter(
        "cuvee",
        || input,
        |input| {
            let parts = input.iter().partition(stream, u32::traced_is_odd)?;
            Ok(stream.synchronize().map(|()| parts)?)
        },
        |_, (odd, even)| Ok((odd.to_vec(stream)?, even.to_vec(stream)?) == expected),
    )?;
    contest.race.enter(
        "cub",
        || job,
        Job::run,
        |job, count| {
            let both = job.outputs[0].read::<u32>(len)?;
            let (odd, even) = both.split_at(count as usize);
            Ok(odd == expected.0 && even.iter().rev().eq(&expected.1))
        },
    )?;
    contest.race.run()
}
