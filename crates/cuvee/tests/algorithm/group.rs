use cuvee::algorithm::prelude::*;
use fastrand::Rng;

use crate::support::{
    Affine, AffineVal, assert_holds, assert_refused, for_each_input, random, stream, upload,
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
fn segments_of_any_mix_of_lengths_are_combined_in_order() {
    let (stream, mut rng) = (stream(), Rng::with_seed(9));
    let short: Vec<u32> = (0..700).map(|_| rng.u32(..12)).collect();
    let skewed = [&short[..], &[9000, 0, 33, 4096, 4097], &short].concat();
    for lengths in
        [vec![], vec![0], short, skewed, vec![32, 33, 500, 1, 129], vec![20_001, 3, 5000]]
    {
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
