//! Sorts of random keys, timed until they are done. Each call starts from a fresh copy.

use anyhow::Result;
use bytemuck::Pod;
use cuvee::{DeviceBuffer, Stream};
use rayon::prelude::*;

use crate::data::{fingerprint, random};
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(thrust_sort, thrust_sort_pairs, cub_sort, cub_sort_pairs);

/// A buffer that is sorted in place, and what it held at first.
struct Restorable<T: Pod> {
    original: DeviceBuffer<T>,
    sorted: DeviceBuffer<T>,
}

impl<T: Pod> Restorable<T> {
    fn new(stream: &Stream, values: &[T]) -> Result<Self> {
        let upload = || DeviceBuffer::from_slice(stream, values);
        Ok(Self { original: upload()?, sorted: upload()? })
    }

    fn restore(&mut self, stream: &Stream) -> Result<()> {
        self.sorted.copy_from(stream, &self.original)?;
        Ok(stream.synchronize()?)
    }
}

pub fn keys(gpu: &Gpu, len: usize) -> Timings {
    let keys = random(len, |word| word as u32);
    let is_right = |sorted: Vec<u32>| {
        sorted.par_windows(2).all(|pair| pair[0] <= pair[1])
            && fingerprint(&sorted) == fingerprint(&keys)
    };
    let input = Memory::holding(&keys)?;
    let stream = &*gpu.cuvee;
    let mut race = Race::of_single_calls(gpu);
    race.enter_with_reset(
        "cuvee",
        || Restorable::new(stream, &keys),
        |keys| keys.restore(stream),
        |keys| {
            keys.sorted.sort(stream)?;
            Ok(stream.synchronize()?)
        },
        |keys, ()| Ok(is_right(keys.sorted.to_vec(stream)?)),
    )?;
    for peer in [("thrust", thrust_sort as Algorithm), ("cub", cub_sort)] {
        let setup = || Job::new(gpu, peer, len, &[&input], &[4]);
        race.enter_with_reset(peer.0, setup, Job::restore_outputs, Job::run, |job, _| {
            Ok(is_right(job.outputs[0].read(len)?))
        })?;
    }
    race.run()
}

/// `u64` keys, each with its first position as a `u32` value.
pub fn pairs(gpu: &Gpu, len: usize) -> Timings {
    let keys = random(len, |word| word);
    let values: Vec<_> = (0..u32::try_from(len)?).into_par_iter().collect();
    // Strictly rising pairs, each of which was in the input, are the whole input in stable order.
    let is_right = |sorted: Vec<u64>, places: Vec<u32>| {
        (0..len).into_par_iter().all(|i| {
            keys.get(places[i] as usize) == Some(&sorted[i])
                && (i == 0 || (sorted[i - 1], places[i - 1]) < (sorted[i], places[i]))
        })
    };
    let inputs = [&Memory::holding(&keys)?, &Memory::holding(&values)?];
    let stream = &*gpu.cuvee;
    let mut race = Race::of_single_calls(gpu);
    race.enter_with_reset(
        "cuvee",
        || Ok((Restorable::new(stream, &keys)?, Restorable::new(stream, &values)?)),
        |(keys, values)| keys.restore(stream).and_then(|()| values.restore(stream)),
        |(keys, values)| {
            keys.sorted.sort_by_key(stream, &mut values.sorted)?;
            Ok(stream.synchronize()?)
        },
        |(keys, values), ()| {
            Ok(is_right(keys.sorted.to_vec(stream)?, values.sorted.to_vec(stream)?))
        },
    )?;
    for peer in [("thrust", thrust_sort_pairs as Algorithm), ("cub", cub_sort_pairs)] {
        let setup = || Job::new(gpu, peer, len, &inputs, &[8, 4]);
        race.enter_with_reset(peer.0, setup, Job::restore_outputs, Job::run, |job, _| {
            Ok(is_right(job.outputs[0].read(len)?, job.outputs[1].read(len)?))
        })?;
    }
    race.run()
}
