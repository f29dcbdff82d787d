//! `argsort` and `top_k` of floats, timed until they are done.

use std::collections::HashSet;

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use super::keys::is_stable_order;
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(cub_argsort, cub_top_k, cub_top_k_by_sorting);

/// The sorted keys, their indices, and the peer's room to work.
const OUTPUT_BYTES: &[usize] = &[4, 8, 12];

pub fn argsort(gpu: &Gpu, keys: Vec<f32>) -> Timings {
    let is_right = |places: Vec<usize>| is_stable_order(&keys, |i| places[i]);
    let (input, stream) = (Memory::holding(&keys)?, &*gpu.cuvee);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(stream, &keys)?),
        |keys| Ok((keys.argsort(stream)?, stream.synchronize()?)),
        |_, (places, ())| Ok(is_right(places.to_vec(stream)?)),
    )?;
    let setup = || Job::new(gpu, ("cub", cub_argsort), keys.len(), &[&input], OUTPUT_BYTES);
    race.enter("cub", setup, Job::run, |job, _| Ok(is_right(job.outputs[1].read(keys.len())?)))?;
    race.run()
}

/// `cub` sorts all the keys, and `cub-top-k` only those that `DeviceTopK` has picked. The floor,
/// `one-read`, finds only the greatest key.
pub fn top_k(gpu: &Gpu, keys: Vec<f32>, k: usize) -> Timings {
    let k = k.min(keys.len());
    let is_right_but_for_ties = |best: &[f32], places: &[usize]| {
        let is_better = |key: &&f32| **key > best[k - 1];
        places.iter().map(|&place| keys.get(place)).eq(best.iter().map(Some))
            && best.is_sorted_by(|a, b| a >= b)
            && HashSet::<&usize>::from_iter(places).len() == k
            && keys.par_iter().filter(is_better).count() == best.iter().filter(is_better).count()
    };
    let is_right = |best: Vec<f32>, places: Vec<usize>| {
        let rank = |place: usize| (-keys[place], place);
        let is_chosen = |&place: &usize| rank(place) <= rank(places[k - 1]);
        is_right_but_for_ties(&best, &places)
            && places.is_sorted_by_key(|&place| rank(place))
            && (0..keys.len()).into_par_iter().filter(is_chosen).count() == k
    };
    let (input, stream) = (Memory::holding(&keys)?, &*gpu.cuvee);
    let resident = DeviceBuffer::from_slice(stream, &keys)?;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(()),
        |()| Ok((resident.top_k(stream, k)?, stream.synchronize()?)),
        |(), ((best, places), ())| Ok(is_right(best.to_vec(stream)?, places.to_vec(stream)?)),
    )?;
    let job = |peer| Job::with_second_len(gpu, peer, (keys.len(), k), &[&input], OUTPUT_BYTES);
    race.enter(
        "cub",
        || job(("cub", cub_top_k_by_sorting as _)),
        Job::run,
        |job, _| Ok(is_right(job.outputs[0].read(k)?, job.outputs[1].read(k)?)),
    )?;
    race.enter(
        "cub-top-k",
        || job(("cub-top-k", cub_top_k as _)),
        Job::run,
        |job, _| Ok(is_right_but_for_ties(&job.outputs[0].read(k)?, &job.outputs[1].read(k)?)),
    )?;
    race.enter(
        "one-read",
        || Ok(()),
        |()| Ok(resident.iter().max(stream)?),
        |(), most| Ok(most == keys.par_iter().copied().reduce_with(f32::max)),
    )?;
    race.run()
}
