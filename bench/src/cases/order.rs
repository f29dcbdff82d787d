//! Merges, set operations, sorts by a comparator and scans by key, into memory that was allocated
//! beforehand. They are timed until they are done.

use bytemuck::Pod;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, DeviceSlice, Stream};
use rayon::prelude::*;

use super::Family;
use crate::data::{Spread, fingerprint, random, scramble};
use crate::peers::Gpu;
use crate::peers::cccl::{Algorithm, Job, algorithms};
use crate::peers::driver::Memory;
use crate::race::{Race, Timings};

algorithms!(cub_merge, thrust_intersection, cub_sort_by, cub_scan_by_key);

pub const FAMILIES: &[Family] = &[
    ("merge", merge, &["300007", "2^28"]),
    ("set/intersection", intersection, &["300007", "2^26"]),
    ("sort_by", sort_by, &["30011", "2^24"]),
    ("scan_by_key", scan_by_key, &["300007", "2^28"]),
];

/// The inputs are of one length. `is_right` is given the whole output, and any count that came with it.
fn contest<T: Pod + Default + Send, const N: usize>(
    gpu: &Gpu,
    inputs: [&[T]; N],
    peer: (&'static str, Algorithm),
    run: impl Fn(&Stream, [&DeviceSlice<T>; N], &mut DeviceSlice<T>) -> cuvee::Result<usize>,
    is_right: impl Fn(&[T], usize) -> bool,
) -> Timings {
    let (stream, len) = (&*gpu.cuvee, inputs[0].len());
    let upload = |input: &&[T]| DeviceBuffer::from_slice(stream, input);
    let ours = inputs.iter().map(upload).collect::<Result<Vec<_>, _>>()?;
    let theirs =
        inputs.iter().map(|input| Memory::holding(input)).collect::<Result<Vec<_>, _>>()?;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::zeroed(stream, len)?),
        |output| {
            Ok((run(stream, std::array::from_fn(|i| &*ours[i]), output)?, stream.synchronize()?))
        },
        |output, (count, ())| Ok(is_right(&output.to_vec(stream)?, count)),
    )?;
    let setup = || Job::new(gpu, peer, len, &Vec::from_iter(&theirs), &[size_of::<T>()]);
    race.enter(peer.0, setup, Job::run, |job, count| {
        Ok(is_right(&job.outputs[0].read(len)?, count as usize))
    })?;
    race.run()
}

/// Two sorted halves of random `u32`s.
fn merge(gpu: &Gpu, len: usize) -> Timings {
    let mut keys = random(len, |word| word as u32);
    let (first, second) = keys.split_at_mut(len / 2);
    rayon::join(|| first.par_sort_unstable(), || second.par_sort_unstable());
    contest(
        gpu,
        [&keys],
        ("cub", cub_merge),
        |stream, [keys], output| {
            keys[..len / 2].iter().merge(&keys[len / 2..]).write_to(stream, output)
        },
        |merged, _| merged.is_sorted() && fingerprint(merged) == fingerprint(&keys),
    )
}

/// Two sorted halves of distinct `u32`s. At random, half of the first's are in the second.
fn intersection(gpu: &Gpu, len: usize) -> Timings {
    let first = Spread::Sorted.keys(len / 2, |word| (word >> 32) as u32 & !1);
    let moved = |key: u32| key | (scramble(key.into()) & 1) as u32;
    let second = first.iter().map(|&key| moved(key)).chain((len % 2 == 1).then_some(u32::MAX - 1));
    let keys = Vec::from_iter(first.iter().copied().chain(second));
    let common = Vec::from_iter(first.iter().copied().filter(|&key| moved(key) == key));
    contest(
        gpu,
        [&keys],
        ("thrust", thrust_intersection),
        |stream, [keys], output| {
            keys[..len / 2].iter().intersection(&keys[len / 2..]).write_to(stream, output)
        },
        |output, count| output[..count] == common,
    )
}

/// Records of 16 bytes, by two of their fields.
fn sort_by(gpu: &Gpu, len: usize) -> Timings {
    let records = random(len, |word| [word as u16 as u32, (word >> 32) as u32, word as u32, 7]);
    let mut expected = records.clone();
    expected.par_sort_by_key(|record| (record[0], record[1]));
    contest(
        gpu,
        [&records],
        ("cub", cub_sort_by),
        |stream, [records], output| {
            let sorted =
                records.iter().sorted().by(|a, b| a[0].lt(b[0]) | a[0].eq(b[0]) & a[1].lt(b[1]));
            sorted.write_to(stream, output)
        },
        |sorted, _| sorted == expected,
    )
}

/// An inclusive sum of `u32`s, in runs of about 100.
fn scan_by_key(gpu: &Gpu, len: usize) -> Timings {
    let (values, mut keys) =
        (random(len, |word| word as u32), random(len, |word| u32::from(word.is_multiple_of(100))));
    (1..len).for_each(|i| keys[i] += keys[i - 1]);
    let before =
        |sums: &[u32], i: usize| if i > 0 && keys[i] == keys[i - 1] { sums[i - 1] } else { 0 };
    contest(
        gpu,
        [&keys, &values],
        ("cub", cub_scan_by_key),
        |stream, [keys, values], sums| {
            keys.iter().zip(values).inclusive_scan_by_key(|a, b| a + b).write_to(stream, sums)
        },
        |sums, _| {
            (0..len).into_par_iter().all(|i| sums[i] == before(sums, i).wrapping_add(values[i]))
        },
    )
}
