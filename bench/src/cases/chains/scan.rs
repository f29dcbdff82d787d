//! Algorithms that stream `u32` into an output allocated beforehand, timed until they are done.

use anyhow::Result;
use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(thrust_fill, thrust_scan, thrust_select, cub_scan, cub_select);

/// `FILL_VALUE` in `peers/chains.cu`. Its bytes differ, so a plain `memset` cannot write it.
const FILL_VALUE: u32 = 0x0102_0304;

pub fn fill(gpu: &Gpu, len: usize) -> Timings {
    let is_right = |output: Vec<u32>| output.par_iter().all(|&value| value == FILL_VALUE);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::<u32>::zeroed(&gpu.cuvee, len)?),
        |output| {
            output.fill(&gpu.cuvee, FILL_VALUE)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        |output, ()| Ok(is_right(output.to_vec(&gpu.cuvee)?)),
    )?;
    let setup = || Job::new(gpu, ("thrust", thrust_fill), len, &[], &[4]);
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
    race.enter(
        "cuvee",
        || input_and_output(gpu, &values),
        |(input, output)| {
            input.iter().inclusive_sum().write_to(&gpu.cuvee, output)?;
            Ok(gpu.cuvee.synchronize()?)
        },
        |(_, output), ()| Ok(is_right(output.to_vec(&gpu.cuvee)?)),
    )?;
    for peer in [("thrust", thrust_scan as Algorithm), ("cub", cub_scan)] {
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
    race.enter(
        "cuvee",
        || input_and_output(gpu, &values),
        |(input, output)| {
            let count = input.iter().filter(|x| (x & 1).eq(1)).write_to(&gpu.cuvee, output)?;
            // The count arrives before the last elements are written, and the peers wait for those.
            gpu.cuvee.synchronize()?;
            Ok(count)
        },
        |(_, output), count| Ok(output[..count].to_vec(&gpu.cuvee)? == expected),
    )?;
    for peer in [("thrust", thrust_select as Algorithm), ("cub", cub_select)] {
        let setup = || Job::new(gpu, peer, len, &[&input], &[4]);
        race.enter(peer.0, setup, Job::run, |job, count| {
            Ok(job.outputs[0].read::<u32>(count as usize)? == expected)
        })?;
    }
    race.run()
}

fn input_and_output(gpu: &Gpu, values: &[u32]) -> Result<(DeviceBuffer<u32>, DeviceBuffer<u32>)> {
    let stream = &gpu.cuvee;
    Ok((DeviceBuffer::from_slice(stream, values)?, DeviceBuffer::zeroed(stream, values.len())?))
}
