use std::fmt::Debug;

use bytemuck::Pod;
use cuvee::algorithm::prelude::*;
use cuvee::algorithm::{Side, Traceable};
use fastrand::Rng;

use crate::support::{
    Affine, AffineVal, Packed, assert_holds, assert_refused, for_each_input, random, stream, upload,
};

#[test]
fn reduce_by_key_combines_each_run_in_order() {
    let (stream, mut rng) = (stream(), Rng::with_seed(8));
    for_each_input::<u16>(&stream, |host, device| {
        let maps: Vec<_> = random(&mut rng, host.len()).into_iter().map(Affine::odd).collect();
        let on_device = upload(&stream, &maps);
        let (keys, totals) =
            device.iter().zip(&on_device).reduce_by_key(&stream, AffineVal::then).unwrap();
        let pairs: Vec<_> = host.iter().copied().zip(maps).collect();
        let runs = || pairs.chunk_by(|a, b| a.0 == b.0);
        assert_holds(&stream, &keys, runs().map(|run| run[0].0));
        let expected = runs().filter_map(|run| run.iter().map(|pair| pair.1).reduce(Affine::then));
        assert_holds(&stream, &totals, expected);
    });
}

#[test]
fn runs_of_values_too_large_for_shared_memory_are_reduced() {
    let stream = stream();
    let pairs = range(0..700u64).map(|i| (i / 7, [i; 17]));
    let (keys, lasts) = pairs.reduce_by_key(&stream, |_, later| later).unwrap();
    assert_holds(&stream, &keys, 0..100);
    assert_holds(&stream, &lasts, (0..100).map(|key| [7 * key + 6; 17]));
}

#[test]
fn runs_that_end_with_a_warp_or_a_block_are_reduced() {
    let stream = stream();
    for run in [1, 16, 512, 1024, 8192] {
        let pairs = range(0..2 * 8192u32).map(|i| (i / run, i));
        let (keys, sums) = pairs.reduce_by_key(&stream, |a, b| a + b).unwrap();
        let all = || 0..2 * 8192 / run;
        assert_holds(&stream, &keys, all());
        assert_holds(&stream, &sums, all().map(|key| (key * run..(key + 1) * run).sum()));
    }
}

#[test]
fn segments_of_any_mix_of_lengths_are_combined_in_order() {
    let (stream, mut rng) = (stream(), Rng::with_seed(9));
    let short: Vec<u32> = (0..700).map(|_| rng.u32(..12)).collect();
    let skewed = [&short[..], &[9000, 0, 33, 4096, 4097], &short].concat();
    let mostly_empty = [vec![0; 5000], vec![700], vec![0; 3000], vec![1], vec![0; 300]].concat();
    // After the first, these end exactly where tiles do.
    let of_tiles = [vec![253], vec![256; 40]].concat();
    let few = [vec![], vec![0], vec![32, 33, 500, 1, 129], vec![20_001, 3, 5000], vec![90_000]];
    for lengths in few.into_iter().chain([short, skewed, mostly_empty, of_tiles, vec![1; 70_000]]) {
        let offsets = crate::scan::running(3, lengths, |a, b| a + b);
        let len = offsets[offsets.len() - 1] as usize + 2;
        let maps: Vec<_> = random(&mut rng, len).into_iter().map(Affine::odd).collect();
        let (on_device, bounds) = (upload(&stream, &maps), upload(&stream, &offsets));
        let found =
            on_device.iter().reduce_segments(&stream, &bounds, Affine::DOUBLE, AffineVal::then);
        let segments = offsets.windows(2).map(|pair| &maps[pair[0] as usize..pair[1] as usize]);
        let expected = segments.map(|maps| maps.iter().copied().fold(Affine::DOUBLE, Affine::then));
        assert_holds(&stream, &found.unwrap(), expected);
    }
}

#[test]
fn segments_of_narrow_odd_and_wide_items_are_reduced() {
    fn check<T: Traceable + Pod + Debug>() {
        let (stream, mut rng) = (stream(), Rng::with_seed(11));
        let lengths = (0..300).map(|i| if i == 100 { 3000 } else { rng.u64(..5) });
        let offsets = crate::scan::running(1, lengths, |a, b| a + b);
        let host = random::<T>(&mut rng, offsets[offsets.len() - 1] as usize + 1);
        let (device, bounds) = (upload(&stream, &host), upload(&stream, &offsets));
        let lasts = device[1..].iter().reduce_segments(&stream, &bounds, host[0], |_, later| later);
        let last = |pair: &[u64]| host[if pair[0] < pair[1] { pair[1] as usize } else { 0 }];
        assert_holds(&stream, &lasts.unwrap(), offsets.windows(2).map(last));
    }
    check::<u8>();
    check::<Packed>();
    check::<[u64; 4]>();
    check::<[u64; 32]>();
}

#[test]
fn items_outside_every_segment_cannot_fail() {
    let stream = stream();
    let (table, offsets) = (upload(&stream, &[10, 20, 30]), upload(&stream, &[2u8, 3, 5]));
    let sums = range(-2..900).gather(&table).reduce_segments(&stream, &offsets, 1, |a, b| a + b);
    assert_holds(&stream, &sums.unwrap(), [11, 51]);
}

#[test]
fn one_falling_offset_among_many_is_refused() {
    let (stream, mut rng) = (stream(), Rng::with_seed(12));
    let sum = |offsets: &[u32]| {
        range(0..30_000).reduce_segments(&stream, &upload(&stream, offsets), 0, |a, b| a + b)
    };
    for (place, wrong) in [(1, 29_000), (2500, 0), (5000, u32::MAX), (9998, 40_000), (9999, 7)] {
        let mut offsets: Vec<_> = (0..=10_000).map(|i| 3 * i).collect();
        offsets[place] = wrong;
        assert_refused(sum(&offsets), "out of range");
    }
    let noise = (0..5000).map(|_| rng.u32(..60_000));
    assert_refused(sum(&Vec::from_iter([0].into_iter().chain(noise).chain([9]))), "out of range");
}

#[test]
fn segments_of_a_failed_result_inherit_its_error() {
    let stream = stream();
    let (table, offsets) = (upload(&stream, &[1, 2]), upload(&stream, &[0u32, 3]));
    let failed = range(0..3).map(|i| i * 77).with(&table).filter(|(i, _)| i.ne(77));
    let failed = failed.map(|(i, table)| table.at(i)).collect(stream.deferred()).unwrap();
    assert_refused(failed.iter().reduce_segments(&stream, &offsets, 0, |a, b| a + b), "index 154");
}

#[test]
fn bad_offsets_are_refused() {
    let stream = stream();
    let cases = [
        (&[0, 11][..], "index 11"),
        (&[5, 2], "index 5"),
        (&[-1, 2], "index -1"),
        (&[], "one more"),
    ];
    for (offsets, cause) in cases {
        let offsets = upload::<i32>(&stream, offsets);
        assert_refused(range(0..10).reduce_segments(&stream, &offsets, 0, |a, b| a + b), cause);
    }
}

#[test]
#[ignore = "needs a GPU to be quick"]
fn large_groups_keep_their_order_across_blocks_and_their_float_totals_repeat() {
    let (stream, mut rng) = (stream(), Rng::with_seed(15));
    let length = |i: u32| if i % 50_000 == 7 { rng.u32(..3_000_000) } else { rng.u32(1..9) };
    let offsets = crate::scan::running(0, (0..400_000).map(length), |a, b| a + b);
    let len = offsets[offsets.len() - 1];
    let (bounds, places) = (upload(&stream, &offsets), || range(0..len));
    let keys = places().searchsorted(&bounds, Side::Right).collect(&stream).unwrap();

    let maps = || places().map(|i| AffineVal { scale: i, shift: i }.odd());
    let map = |i| Affine { scale: i, shift: i }.odd();
    let groups = || offsets.windows(2).map(|pair| (pair[0]..pair[1]).map(map));
    let totals = maps().reduce_segments(&stream, &bounds, Affine::DOUBLE, AffineVal::then).unwrap();
    assert_holds(&stream, &totals, groups().map(|maps| maps.fold(Affine::DOUBLE, Affine::then)));
    let (_, totals) = keys.iter().zip(maps()).reduce_by_key(&stream, AffineVal::then).unwrap();
    assert_holds(&stream, &totals, groups().filter_map(|maps| maps.reduce(Affine::then)));

    let wave = || places().map(|i| (i * 2_654_435_761).cast::<f32>() * 1e-9 - 2.0);
    let sums = || {
        let of_segments = wave().reduce_segments(&stream, &bounds, 0.0, |a, b| a + b).unwrap();
        [of_segments, keys.iter().zip(wave()).reduce_by_key(&stream, |a, b| a + b).unwrap().1]
    };
    let first = sums().map(|sums| sums.to_vec(&stream).unwrap());
    for (again, first) in (0..5).flat_map(|_| sums().into_iter().zip(&first)) {
        assert_holds(&stream, &again, first.iter().copied());
    }
}
