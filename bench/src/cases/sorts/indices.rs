//! `argsort` and `top_k` of floats, timed until they are done.

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use super::keys::is_stable_order;
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(cub_argsort, cub_top_k);

/// The sorted keys, their indices, and the peer's room to work.
const OUTPUT_BYTES: &[usize] = &[4, 8, 8];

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

/// The floor, `one-read`, finds only the greatest key.
pub fn top_k(gpu: &Gpu, keys: Vec<f32>, k: usize) -> Timings {
    let k = k.min(keys.len());
    let is_right = |best: Vec<f32>, places: Vec<usize>| {
        let rank = |place: usize| (-keys[place], place);
        let last = rank(places[k - 1]);
        places.iter().map(|&place| keys.get(place)).eq(best.iter().map(Some))
            && places.windows(2).all(|pair| rank(pair[0]) < rank(pair[1]))
            && (0..keys.len()).into_par_iter().filter(|&place| rank(place) <= last).count() == k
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
    race.enter(
        "cub",
        || Job::with_second_len(gpu, ("cub", cub_top_k), (keys.len(), k), &[&input], OUTPUT_BYTES),
        Job::run,
        |job, _| Ok(is_right(job.outputs[0].read(k)?, job.outputs[1].read(k)?)),
    )?;
    race.enter(
        "one-read",
        || Ok(()),
        |()| Ok(resident.iter().max(stream)?),
        |(), most| Ok(most == keys.par_iter().copied().reduce_with(f32::max)),
    )?;
    race.run()
}
