//! Reductions, timed until the result is on the host.

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use crate::data::random;
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(thrust_sum, thrust_dot, cub_sum);

pub fn sum(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, |word| word as u32);
    let expected = values.par_iter().copied().reduce(|| 0, u32::wrapping_add);
    let input = Memory::holding(&values)?;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(&gpu.cuvee, &values)?),
        |input| Ok(input.iter().sum(&gpu.cuvee)?),
        |_, sum| Ok(sum == expected),
    )?;
    for peer in [("thrust", thrust_sum as Algorithm), ("cub", cub_sum)] {
        let setup = || Job::new(gpu, peer, len, &[&input], &[]);
        race.enter(peer.0, setup, Job::run, |_, sum| Ok(sum == expected))?;
    }
    race.run()
}

pub fn dot(gpu: &Gpu, len: usize) -> Timings {
    let x = random(len, |word| word as u16 as f32 / 65536.0);
    let y = random(len, |word| (word >> 16) as u16 as f32 / 65536.0);
    let expected: f64 = x.par_iter().zip(&y).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum();
    let is_right = |dot: f32| (f64::from(dot) - expected).abs() <= expected * 1e-5;
    let inputs = [&Memory::holding(&x)?, &Memory::holding(&y)?];
    let mut race = Race::of_single_calls(gpu);
    let upload = |values| DeviceBuffer::from_slice(&gpu.cuvee, values);
    race.enter(
        "cuvee",
        || Ok((upload(&x)?, upload(&y)?)),
        |(x, y)| Ok(x.iter().zip(&*y).map(|(x, y)| x * y).sum(&gpu.cuvee)?),
        |_, dot| Ok(is_right(dot)),
    )?;
    let setup = || Job::new(gpu, ("thrust", thrust_dot), len, &inputs, &[]);
    race.enter("thrust", setup, Job::run, |_, bits| Ok(is_right(f32::from_bits(bits))))?;
    race.run()
}
