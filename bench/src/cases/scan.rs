//! Algorithms that stream `u32` into an output allocated beforehand, timed until they are done.

use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::{self, Algorithm, FILL_VALUE, Job};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

pub fn fill(gpu: &Gpu, len: usize) -> Timings {
    let is_right = |output: Vec<u32>| output.par_iter().all(|&value| value == FILL_VALUE);
    let mut race = Race::of_single_calls(gpu);
    let setup = || Job::new(gpu, ("thrust", cccl::thrust_fill), len, &[], &[4]);
    race.enter("thrust", setup, Job::run, |job, _| Ok(is_right(job.outputs[0].read(len)?)))?;
    race.run()
}

/// An inclusive sum.
pub fn scan(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, |word| word as u32);
    let is_right = |sums: Vec<u32>| {
        let steps = sums.par_windows(2).zip_eq(&values[1..]);
        sums[0] == values[0] && steps.all(|(pair, &value)| pair[1].wrapping_sub(pair[0]) == value)
    };
    let input = Memory::holding(&values)?;
    let mut race = Race::of_single_calls(gpu);
    for peer in [("thrust", cccl::thrust_scan as Algorithm), ("cub", cccl::cub_scan)] {
        let setup = || Job::new(gpu, peer, len, &[&input], &[4]);
        race.enter(peer.0, setup, Job::run, |job, _| Ok(is_right(job.outputs[0].read(len)?)))?;
    }
    race.run()
}

/// Keeps the odd values, which are about half, and brings their count to the host.
pub fn select(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, |word| word as u32);
    let expected: Vec<_> = values.par_iter().copied().filter(|value| value & 1 == 1).collect();
    let input = Memory::holding(&values)?;
    let mut race = Race::of_single_calls(gpu);
    for peer in [("thrust", cccl::thrust_select as Algorithm), ("cub", cccl::cub_select)] {
        let setup = || Job::new(gpu, peer, len, &[&input], &[4]);
        race.enter(peer.0, setup, Job::run, |job, count| {
            Ok(job.outputs[0].read::<u32>(count as usize)? == expected)
        })?;
    }
    race.run()
}
