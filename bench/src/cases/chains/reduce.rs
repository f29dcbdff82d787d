//! Reductions, timed until the result is on the host.

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use super::contest::{Contest, Peer, Skip};
use super::element::{Element, affine, is_near};
use crate::data::{fraction, random};
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(thrust_sum, thrust_dot, thrust_any, thrust_position);
algorithms!(cub_sum, cub_sum_f32, cub_min, cub_max, cub_argmin, cub_count, cub_any, cub_all);
algorithms!(cub_dot, cub_find_any, cub_position);

pub const CUB: &[Peer] = &[("cub", cub_sum)];
pub const BOTH: &[Peer] = &[("thrust", thrust_sum), ("cub", cub_sum)];

pub fn total<T: Element>(values: &[T]) -> T {
    values.par_iter().copied().reduce(T::default, T::plus)
}

pub fn sum<T: Element>(gpu: &Gpu, len: usize, skip: Skip, peers: &[Peer]) -> Timings {
    let values = random(len, T::from_word);
    let expected = total(&values);
    let contest = Contest::skipping(gpu, &values, skip)?;
    contest.for_value(|x| x.iter().sum(&gpu.cuvee), peers, |sum| sum == expected)
}

pub fn sum_f32(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, fraction);
    let exact = values.par_iter().map(|&x| f64::from(x)).sum();
    let (contest, peers) = (Contest::new(gpu, &values)?, [("cub", cub_sum_f32 as _)]);
    contest.for_value(|x| x.iter().sum(&gpu.cuvee), &peers, |sum| is_near(sum, exact))
}

pub fn dot(gpu: &Gpu, len: usize) -> Timings {
    let x = random(len, fraction);
    let y = random(len, |word| fraction(word >> 16));
    let exact = x.par_iter().zip(&y).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum();
    let inputs = [&Memory::holding(&x)?, &Memory::holding(&y)?];
    let mut race = Race::of_single_calls(gpu);
    let upload = |values| DeviceBuffer::from_slice(&gpu.cuvee, values);
    race.enter(
        "cuvee",
        || Ok((upload(&x)?, upload(&y)?)),
        |(x, y)| Ok(x.iter().zip(&*y).map(|(x, y)| x * y).sum(&gpu.cuvee)?),
        |_, dot| Ok(is_near(dot, exact)),
    )?;
    for peer in [("thrust", thrust_dot as _), ("cub", cub_dot as _)] {
        let setup = || Job::new(gpu, peer, len, &inputs, &[]);
        race.enter(peer.0, setup, Job::run, |job, _| Ok(is_near(job.answer(), exact)))?;
    }
    race.run()
}

/// An operation that does not commute. Neither library can reduce with one, so the peer is CUB's
/// sum of the same bytes.
pub fn ordered(gpu: &Gpu, len: usize) -> Timings {
    let maps = random(len, affine::from_word);
    let expected = maps.par_iter().copied().reduce_with(affine::then);
    let sum = maps.par_iter().map(|&map| bytemuck::cast(map)).reduce(|| 0, u64::wrapping_add);
    let mut contest = Contest::new(gpu, &maps)?;
    contest.enter_value(|x| x.iter().reduce(&gpu.cuvee, affine::traced_then), |x| x == expected)?;
    contest.against(CUB, |found: u64| found == sum)
}

/// Floats of both signs, and the index of the first that is the least.
fn signed_floats(len: usize) -> (Vec<f32>, usize) {
    let values = random(len, |word| word as i32 as f32);
    let least = values.par_iter().copied().reduce(|| f32::MAX, f32::min);
    let index = values.par_iter().position_first(|&value| value == least);
    (values, index.unwrap_or_default())
}

pub fn min(gpu: &Gpu, len: usize) -> Timings {
    let (values, index) = signed_floats(len);
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().min(&gpu.cuvee), |least| least == Some(values[index]))?;
    contest.against(&[("cub", cub_min)], |least: f32| least == values[index])
}

pub fn argmin(gpu: &Gpu, len: usize) -> Timings {
    let (values, index) = signed_floats(len);
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().argmin(&gpu.cuvee), |found| found == Some(index))?;
    contest.against(&[("cub", cub_argmin)], |found: u32| found as usize == index)
}

pub fn max(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let expected = values.par_iter().copied().max();
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().max(&gpu.cuvee), |most| most == expected)?;
    contest.against(&[("cub", cub_max)], |most| Some(most) == expected)
}

pub fn count(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, u32::from_word);
    let expected = values.par_iter().filter(|x| x.is_odd()).count();
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(
        |x| x.iter().filter(u32::traced_is_odd).count(&gpu.cuvee),
        |n| n == expected,
    )?;
    contest.against(&[("cub", cub_count)], |count: u32| count as usize == expected)
}

/// Values whose only zero lies this many hundredths of the way through, and its index.
fn with_zero(len: usize, percent: usize) -> (Vec<u32>, usize) {
    let (mut values, index) = (random(len, |word| word as u32 | 1), (len - 1) * percent / 100);
    values[index] = 0;
    (values, index)
}

pub fn any(gpu: &Gpu, len: usize, percent: usize) -> Timings {
    let (values, _) = with_zero(len, percent);
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().any(&gpu.cuvee, |x| x.eq(0)), |any| any)?;
    let peers: [Peer; _] = [("thrust", thrust_any), ("cub", cub_any), ("cub-find", cub_find_any)];
    contest.against(&peers, |any: u32| any == 1)
}

pub fn all(gpu: &Gpu, len: usize) -> Timings {
    let values = random(len, |word| word as u32 | 1);
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().all(&gpu.cuvee, |x| x.ne(0)), |all| all)?;
    contest.against(&[("cub", cub_all)], |all: u32| all == 1)
}

pub fn position(gpu: &Gpu, len: usize, percent: usize) -> Timings {
    let (values, index) = with_zero(len, percent);
    let mut contest = Contest::new(gpu, &values)?;
    contest.enter_value(|x| x.iter().position(&gpu.cuvee, |x| x.eq(0)), |i| i == Some(index))?;
    let peers: [Peer; _] = [("thrust", thrust_position), ("cub-find", cub_position)];
    contest.against(&peers, |found: u32| found as usize == index)
}
