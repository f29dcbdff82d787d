mod cpu_only;
pub mod keys;
mod large;

use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Graph, Stream};
use fastrand::Rng;
use half::{bf16, f16};
use keys::{Distribution, Key, sorted_indices};

use crate::support::{LENGTHS, assert_holds, assert_refused, random, stream, upload};

/// On the CPU device: a merge sort, a small radix sort and a large one.
const SCALES: [usize; 3] = [2500, 30_011, 70_001];

/// Sorts the middle of two buffers, and checks their ends too. With `()` for values it sorts keys alone.
fn check<T: Key, V: Pod + Debug>(
    stream: &Stream,
    rng: &mut Rng,
    distribution: Distribution,
    len: usize,
    is_descending: bool,
) {
    let (start, types) = (rng.usize(..4), std::any::type_name::<(T, V)>());
    println!("{len} {distribution:?} {types} from {start}, descending: {is_descending}");
    let (middle, all) = (start..start + len, start + len + 2);
    let (mut keys, values) = (random::<T>(rng, all), random::<V>(rng, all));
    keys[middle.clone()].copy_from_slice(&distribution.keys(rng, len));
    let (mut device_keys, mut device_values) = (upload(stream, &keys), upload(stream, &values));
    let (some_keys, some_values) =
        (&mut device_keys[middle.clone()], &mut device_values[middle.clone()]);
    match (size_of::<V>(), is_descending) {
        (0, false) => some_keys.sort(stream),
        (0, true) => some_keys.sort_descending(stream),
        (_, false) => some_keys.sort_by_key(stream, some_values),
        (_, true) => some_keys.sort_by_key_descending(stream, some_values),
    }
    .unwrap();
    let sorted =
        sorted_indices(&keys[middle.clone()], is_descending).into_iter().map(|i| start + i);
    let order: Vec<_> = (0..start).chain(sorted).chain(middle.end..all).collect();
    assert_holds(stream, &device_keys, order.iter().map(|&i| keys[i]));
    assert_holds(stream, &device_values, order.iter().map(|&i| values[i]));
}

fn check_distributions<T: Key, V: Pod + Debug>(
    stream: &Stream,
    lengths: &[usize],
    is_descending: bool,
) {
    let mut rng = Rng::with_seed(size_of::<(T, V)>() as u64);
    for distribution in Distribution::ALL {
        lengths
            .iter()
            .for_each(|&len| check::<T, V>(stream, &mut rng, distribution, len, is_descending));
    }
}

/// A few distributions, which between them take every path.
fn check_briefly<T: Key, V: Pod + Debug>(stream: &Stream, is_descending: bool) {
    let mut rng = Rng::with_seed(size_of::<T>() as u64);
    let [tiny, small, large] = SCALES;
    let cases = [
        (Distribution::Extremes, tiny),
        (Distribution::Random, small),
        (Distribution::OneStray, large),
    ];
    for (distribution, len) in cases {
        check::<T, V>(stream, &mut rng, distribution, len, is_descending);
    }
}

#[test]
fn keys_of_every_distribution_sort_as_std_sorts_them() {
    check_distributions::<u32, ()>(&stream(), &SCALES, false);
}

#[test]
fn pairs_of_every_distribution_keep_equal_keys_in_order() {
    check_distributions::<u64, u32>(&stream(), &SCALES[..2], false);
}

#[test]
fn lengths_around_those_of_the_tiles_sort() {
    let (stream, mut rng) = (stream(), Rng::with_seed(1));
    let edges =
        [32, 1024, 2048, 4096, 2 * 5632, 4 * 13_824].into_iter().flat_map(|len| len - 1..=len + 1);
    for len in LENGTHS.into_iter().chain(edges) {
        check::<i32, ()>(&stream, &mut rng, Distribution::Random, len, false);
    }
}

#[test]
fn every_type_of_key_sorts_with_floats_in_their_total_order() {
    let stream = stream();
    check_briefly::<u8, ()>(&stream, false);
    check_briefly::<i8, ()>(&stream, true);
    check_briefly::<i8, u16>(&stream, true);
    check_briefly::<u16, ()>(&stream, true);
    check_briefly::<i16, u8>(&stream, false);
    check_briefly::<f16, ()>(&stream, false);
    check_briefly::<bf16, ()>(&stream, true);
    check_briefly::<f32, u32>(&stream, true);
    check_briefly::<i64, ()>(&stream, true);
    check_briefly::<f64, ()>(&stream, false);
}

#[test]
fn values_of_any_size_follow_their_keys() {
    let stream = stream();
    check_briefly::<u16, [u8; 3]>(&stream, false);
    check_briefly::<u16, [u32; 3]>(&stream, true);
    check_briefly::<u16, [u64; 2]>(&stream, false);
    check_briefly::<u16, [u8; 17]>(&stream, true);
    check_briefly::<u16, [u32; 7]>(&stream, false);
}

#[test]
fn argsort_gives_the_stable_order_and_leaves_the_keys() {
    let (stream, mut rng) = (stream(), Rng::with_seed(2));
    let cases = [0, 1, 300, 5000, 20_011].map(|len| (Distribution::Repeated(6), len));
    let others = [Distribution::AllEqual, Distribution::OneStray, Distribution::Small(7)];
    for (distribution, len) in cases.into_iter().chain(others.map(|other| (other, 20_011))) {
        let host = distribution.keys::<f32>(&mut rng, len);
        let keys = upload(&stream, &host);
        assert_holds(&stream, &keys.argsort(&stream).unwrap(), sorted_indices(&host, false));
        assert_holds(
            &stream,
            &keys.argsort_descending(&stream).unwrap(),
            sorted_indices(&host, true),
        );
        assert_holds(&stream, &keys, host);
    }
}

fn check_top_k<T: Key>(stream: &Stream, len: usize, ks: &[usize]) {
    let mut rng = Rng::with_seed(3);
    use Distribution::{AllEqual, Extremes, Random, Sorted};
    for distribution in [Random, Sorted, Extremes, AllEqual] {
        let host = distribution.keys::<T>(&mut rng, len + 1);
        let (keys, order) = (upload(stream, &host), sorted_indices(&host[1..], true));
        for &k in ks {
            println!("the top {k} of {len} {distribution:?} {}", std::any::type_name::<T>());
            let (best, indices) = keys[1..].top_k(stream, k).unwrap();
            assert_holds(stream, &indices, order.iter().copied().take(k));
            assert_holds(stream, &best, order.iter().take(k).map(|&i| host[1 + i]));
        }
    }
}

#[test]
fn top_k_is_the_start_of_a_descending_stable_sort() {
    let stream = stream();
    check_top_k::<f32>(&stream, 20_011, &[0, 1, 50, 9000]);
    check_top_k::<i64>(&stream, 3000, &[7, 3000, usize::MAX]);
    check_top_k::<u8>(&stream, 3000, &[100]);
    check_top_k::<u8>(&stream, 0, &[0, 5]);
}

#[test]
fn top_k_of_a_long_slice_finds_the_keys_in_any_of_its_chunks() {
    // The last chunk has one key, which is the greatest when they are sorted.
    check_top_k::<i16>(&stream(), 20 * 8192 + 1, &[1, 40]);
    // These candidates are too many to merge.
    check_top_k::<u8>(&stream(), 260 * 8192 + 1, &[65]);
}

#[test]
fn unequal_lengths_are_refused_and_nothing_moves() {
    let stream = stream();
    let (mut keys, mut values) = (upload(&stream, &[3, 2, 1]), upload(&stream, &[1, 2]));
    assert_refused(keys.sort_by_key(&stream, &mut values), "3 and 2");
    assert_holds(&stream, &keys, [3, 2, 1]);
}

#[test]
fn a_filtered_sequence_sorts_in_a_graph_whatever_its_length_turns_out_to_be() {
    check_filtered(SCALES[0], &[0, 1, 500, 2048]);
    check_filtered(SCALES[2], &[0, 1, 500, 20_000]);
}

fn check_filtered(capacity: usize, lengths: &[usize]) {
    let (stream, mut rng) = (stream(), Rng::with_seed(8));
    let host = Distribution::Repeated(6).keys::<i32>(&mut rng, capacity);
    let (input, mut kept) = (upload(&stream, &host), upload(&stream, &[0usize]));
    let (mut graph, (keys, rows, alone)) = Graph::capture(stream.device(), |capture| {
        let first = || {
            let numbered = input.iter().enumerate().with(&kept);
            numbered.filter(|((i, _), kept)| i.lt(kept.get_or(0, 0))).map(|((i, key), _)| (key, i))
        };
        let (mut keys, mut rows) = first().unzip(capture.deferred())?;
        let mut alone = first().map(|(key, _)| key).collect(capture.deferred())?;
        keys.sort_by_key(capture.deferred(), &mut rows)?;
        alone.sort_descending(capture.deferred())?;
        Ok((keys, rows, alone))
    })
    .unwrap();
    for &len in lengths {
        kept.fill(&stream, len).unwrap();
        graph.replay(&stream).unwrap();
        let order = sorted_indices(&host[..len], false);
        assert_holds(&stream, keys.as_slice(&stream).unwrap(), order.iter().map(|&i| host[i]));
        assert_holds(
            &stream,
            alone.as_slice(&stream).unwrap(),
            order.iter().rev().map(|&i| host[i]),
        );
        assert_holds(&stream, rows.as_slice(&stream).unwrap(), order);
    }
}

#[test]
fn filtered_sequences_of_unequal_lengths_are_refused_and_nothing_moves() {
    let stream = stream();
    let below =
        |end: i32| range(0..5).rev().filter(|i| i.lt(end)).collect(stream.deferred()).unwrap();
    let (mut keys, mut values) = (below(3), below(2));
    assert_refused(keys.sort_by_key(&stream, &mut values), "3 and 2");
    let outcome = keys.sort_by_key(stream.deferred(), &mut values).unwrap();
    assert_refused(outcome.read(&stream), "3 and 2");
    assert_eq!(keys.to_vec(&stream).unwrap(), [2, 1, 0]);
    keys.sort(&stream).unwrap();
    assert_eq!(keys.to_vec(&stream).unwrap(), [0, 1, 2]);
}

#[test]
fn each_replay_of_a_captured_sort_plans_for_its_own_keys() {
    let (stream, mut rng) = (stream(), Rng::with_seed(4));
    let mut keys = DeviceBuffer::<u32>::zeroed(&stream, 30_011).unwrap();
    let (mut graph, (_, best)) = Graph::capture(stream.device(), |capture| {
        let top = keys.top_k(capture, 10)?;
        keys.sort(capture)?;
        Ok(top)
    })
    .unwrap();
    for distribution in [Distribution::Clustered, Distribution::Random, Distribution::Sparse] {
        let mut host = distribution.keys::<u32>(&mut rng, keys.len());
        keys.copy_from_slice(&stream, &host).unwrap();
        graph.replay(&stream).unwrap();
        assert_holds(&stream, &best, sorted_indices(&host, true)[..10].to_vec());
        host.sort_unstable();
        assert_holds(&stream, &keys, host);
    }
}
