//! Finds `u32` needles in a sorted table of random ones, into 64-bit indices allocated beforehand.

use cuvee::DeviceBuffer;
use cuvee::algorithm::Side;
use cuvee::algorithm::prelude::*;
use rayon::prelude::*;

use crate::data::{Spread, random};
use crate::peers::Gpu;
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(thrust_search, cub_search, cub_search_sorted);

pub fn search(gpu: &Gpu, len: usize, table_len: usize, spread: Spread) -> Timings {
    let (stream, needles) = (&gpu.cuvee, spread.keys(len, |word| (word >> 32) as u32));
    let mut table = random(table_len, |word| word as u32);
    table.par_sort_unstable();
    let is_right = |places: Vec<usize>| {
        places.par_iter().zip_eq(&needles).all(|(&place, needle)| {
            table.split_at_checked(place).is_some_and(|(before, after)| {
                before.last().is_none_or(|x| x < needle)
                    && after.first().is_none_or(|x| x >= needle)
            })
        })
    };
    let inputs = [&Memory::holding(&needles)?, &Memory::holding(&table)?];
    let upload = |values| DeviceBuffer::<u32>::from_slice(stream, values);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok((upload(&needles)?, upload(&table)?, DeviceBuffer::<usize>::zeroed(stream, len)?)),
        |(needles, table, places)| {
            needles.iter().searchsorted(&*table, Side::Left).write_to(stream, places)?;
            Ok(stream.synchronize()?)
        },
        |(.., places), ()| Ok(is_right(places.to_vec(stream)?)),
    )?;
    let merging = matches!(spread, Spread::Sorted).then_some(("cub-find", cub_search_sorted as _));
    for peer in
        [("thrust", thrust_search as _), ("cub", cub_search as _)].into_iter().chain(merging)
    {
        let setup = || Job::with_second_len(gpu, peer, (len, table_len), &inputs, &[8]);
        race.enter(peer.0, setup, Job::run, |job, _| Ok(is_right(job.outputs[0].read(len)?)))?;
    }
    race.run()
}
