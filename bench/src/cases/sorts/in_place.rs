//! Sorts in place, timed until they are done. Each call starts from a fresh copy.

use std::cmp::Ordering;
use std::mem::ManuallyDrop;

use anyhow::Result;
use bytemuck::Pod;
use cuvee::{DeviceBuffer, Graph, Stream};
use rayon::prelude::*;

use super::keys::{Key, is_sorted, is_stable_order};
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::{Memory, call};
use crate::race::{Race, Timings};

algorithms!(cub_queue_sort);

type Peers<'a> = &'a [(&'static str, Algorithm)];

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

pub fn keys<K: Key>(gpu: &Gpu, keys: Vec<K>, peers: Peers) -> Timings {
    keys_from(gpu, keys, 0, Ordering::Less, peers)
}

/// Sorts the keys after the first `skipped`, so that each is in that `order` to the next.
pub fn keys_from<K: Key>(
    gpu: &Gpu,
    keys: Vec<K>,
    skipped: usize,
    order: Ordering,
    peers: Peers,
) -> Timings {
    let is_right = |sorted: Vec<K>| is_sorted(&keys[skipped..], &sorted, order);
    let (whole, len) = (Memory::holding(&keys)?, keys.len() - skipped);
    let input = ManuallyDrop::new(Memory(whole.0 + size_of_val(&keys[..skipped]) as u64));
    let stream = &*gpu.cuvee;
    let mut race = Race::of_single_calls(gpu);
    race.enter_with_reset(
        "cuvee",
        || Restorable::new(stream, &keys),
        |keys| keys.restore(stream),
        |keys| {
            match order {
                Ordering::Greater => keys.sorted[skipped..].sort_descending(stream)?,
                _ => keys.sorted[skipped..].sort(stream)?,
            }
            Ok(stream.synchronize()?)
        },
        |keys, ()| Ok(is_right(keys.sorted[skipped..].to_vec(stream)?)),
    )?;
    for &peer in peers {
        let setup = || Job::new(gpu, peer, len, &[&input], &[size_of::<K>()]);
        race.enter_with_reset(peer.0, setup, Job::restore_outputs, Job::run, |job, _| {
            Ok(is_right(job.outputs[0].read(len)?))
        })?;
    }
    race.run()
}

/// Each value is the first position of its key, `WORDS` times over.
pub fn pairs<K: Key, const WORDS: usize>(gpu: &Gpu, keys: Vec<K>, peers: Peers) -> Timings {
    let len = keys.len();
    let values: Vec<_> = (0..u32::try_from(len)?).into_par_iter().map(|i| [i; WORDS]).collect();
    let is_right = |sorted: Vec<K>, places: &[[u32; WORDS]]| {
        let place = |i: usize| places[i][0] as usize;
        let is_whole = |i| (sorted[i], places[i]) == (keys[place(i)], values[place(i)]);
        is_stable_order(&keys, place) && (0..len).into_par_iter().all(is_whole)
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
            Ok(is_right(keys.sorted.to_vec(stream)?, &values.sorted.to_vec(stream)?))
        },
    )?;
    for &peer in peers {
        let setup = || Job::new(gpu, peer, len, &inputs, &[size_of::<K>(), 4 * WORDS]);
        race.enter_with_reset(peer.0, setup, Job::restore_outputs, Job::run, |job, _| {
            let places = job.outputs[1].read::<u32>(len * WORDS)?;
            Ok(is_right(job.outputs[0].read(len)?, bytemuck::cast_slice(&places)))
        })?;
    }
    race.run()
}

/// Replays a graph that holds one sort.
pub fn replay(gpu: &Gpu, keys: Vec<u32>) -> Timings {
    let is_right = |sorted: Vec<u32>| is_sorted(&keys, &sorted, Ordering::Less);
    let (input, stream) = (Memory::holding(&keys)?, &*gpu.cuvee);
    let mut race = Race::of_single_calls(gpu);
    race.enter_with_reset(
        "cuvee",
        || {
            let mut keys = Restorable::new(stream, &keys)?;
            Ok((Graph::capture(stream.device(), |capture| keys.sorted.sort(capture))?.0, keys))
        },
        |(_, keys)| keys.restore(stream),
        |(graph, _)| Ok(graph.replay(stream).and_then(|()| stream.synchronize())?),
        |(_, keys), ()| Ok(is_right(keys.sorted.to_vec(stream)?)),
    )?;
    race.enter_with_reset(
        "cub",
        || {
            let mut job = Job::new(gpu, ("cub", cub_queue_sort), keys.len(), &[&input], &[4])?;
            Ok((gpu.bare.capture(|| job.run().map(drop))?, job))
        },
        |(_, job)| job.restore_outputs(),
        |(graph, _)| {
            call!(cuGraphLaunch(graph.0, gpu.bare.0));
            gpu.bare.synchronize()
        },
        |(_, job), ()| Ok(is_right(job.outputs[0].read(keys.len())?)),
    )?;
    race.run()
}
