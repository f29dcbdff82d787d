//! Sizes that only a real GPU finishes in good time.

use cuvee::algorithm::Integer;
use cuvee::algorithm::prelude::*;
use half::f16;

use super::{check_distributions, check_top_k};
use crate::support::stream;

#[test]
#[ignore = "needs a GPU"]
fn sorts_on_many_multiprocessors_match_std() {
    let (stream, lengths) = (stream(), [50_021, 150_001]);
    std::thread::scope(|scope| {
        scope.spawn(|| check_distributions::<u32, ()>(&stream, &lengths, false));
        scope.spawn(|| check_distributions::<u64, u32>(&stream, &lengths, false));
        scope.spawn(|| check_distributions::<f32, u64>(&stream, &lengths, true));
        scope.spawn(|| check_distributions::<f64, ()>(&stream, &lengths, true));
        scope.spawn(|| check_distributions::<f16, [u8; 3]>(&stream, &lengths, false));
        scope.spawn(|| check_distributions::<i8, ()>(&stream, &lengths, false));
        scope.spawn(|| check_top_k::<f32>(&stream, 200_003, &[1, 1000, 150_000]));
        scope.spawn(|| check_top_k::<u16>(&stream, 1_000_003, &[1, 30]));
    });
}

type Pair = (Val<u8>, Val<u8>);

/// Tells a sequence from one with other elements, whatever their order.
fn fingerprint(x: Val<usize>) -> Val<usize> {
    let x = (x + 1) * 0x9e37_79b9_7f4a_7c15;
    (x ^ x >> 29) * 0xbf58_476d_1ce4_e5b9
}

/// Indices that rise within equal keys, and lead to their keys, prove a sort stable and whole.
fn check_on_device<T: Integer>(len: usize) {
    let stream = stream();
    for distribution in 0..9usize {
        let key = |i: Val<usize>| {
            let (word, bits) = (fingerprint(fingerprint(i)), 8 * size_of::<T>() as u32);
            let distributions = [
                word,
                word & fingerprint(word) & fingerprint(!word),
                i,
                (!i * (usize::MAX / len)) >> (64 - bits),
                fingerprint(word >> 60),
                fingerprint(word % (len / 100)),
                fingerprint(word >> (word.cast::<u32>() & 63)),
                fingerprint(word % 40) ^ i.eq(len / 2).cast::<usize>(),
                (fingerprint(word % 3000) << (bits / 2)) ^ (word >> (64 - bits / 2)),
            ];
            let choose = |key, (n, other)| val(n == distribution).select(other, key);
            distributions.into_iter().enumerate().fold(word, choose).cast::<T>()
        };
        let input = range(0..len).map(key).collect(&stream).unwrap();
        let [mut keys, mut alone] = [(); 2].map(|()| input.iter().collect(&stream).unwrap());
        let mut indices = range(0..len as u32).collect(&stream).unwrap();
        keys.sort_by_key(&stream, &mut indices).unwrap();
        alone.sort(&stream).unwrap();

        let pairs = |from: usize| keys[from..][..len - 1].iter().zip(&indices[from..][..len - 1]);
        let rises =
            pairs(0).zip(pairs(1)).all(&stream, |(a, b)| a.0.lt(b.0) | a.0.eq(b.0) & a.1.lt(b.1));
        let all_three = indices.iter().gather(&input).zip(&keys).zip(&alone);
        let agree = all_three.all(&stream, |((source, key), alone)| source.eq(key) & alone.eq(key));
        let case = format!("{len} of {}, distribution {distribution}", std::any::type_name::<T>());
        assert_eq!((rises.unwrap(), agree.unwrap()), (true, true), "{case}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn millions_of_keys_of_every_distribution_sort_stably() {
    for len in [1_000_003, 5_000_011, 50_000_017] {
        check_on_device::<u8>(len);
        check_on_device::<i16>(len);
        check_on_device::<u32>(len);
        check_on_device::<i64>(len);
    }
}

#[test]
#[ignore = "needs a GPU with 48 GiB"]
fn alone_more_than_two_to_the_32_keys_sort() {
    let (stream, len) = (stream(), (1 << 32) + 12_345);
    // With the mask, one digit has nearly all the keys, and its count passes 2^32 too.
    for mask in [u32::MAX, 0] {
        let key = |i: Val<usize>| {
            (fingerprint(i) >> 32).cast::<u32>() & (i & 0xf_ffff).eq(0).select(u32::MAX, mask)
        };
        let mut keys = range(0..len + 1).map(key).collect(&stream).unwrap();
        let keys = &mut keys[1..];
        let before = keys.iter().map(|key| fingerprint(key.cast())).sum(&stream).unwrap();
        let (best, places) = keys.top_k(&stream, 3).unwrap();
        let at_places = places.iter().gather(&*keys).collect(&stream).unwrap();
        keys.sort_descending(&stream).unwrap();

        assert!(keys[..len - 1].iter().zip(&keys[1..]).all(&stream, |(a, b)| a.ge(b)).unwrap());
        assert_eq!(keys.iter().map(|key| fingerprint(key.cast())).sum(&stream).unwrap(), before);
        let greatest = keys[..3].to_vec(&stream).unwrap();
        assert_eq!(
            [best, at_places].map(|found| found.to_vec(&stream).unwrap()),
            [greatest.clone(), greatest]
        );
        let counts = keys
            .iter()
            .map(|key| key.min(1))
            .histogram(&stream, 2)
            .unwrap()
            .to_vec(&stream)
            .unwrap();
        let zeros = keys.iter().filter(|key| key.eq(0)).count(&stream).unwrap();
        assert_eq!(counts, [zeros, len - zeros]);
    }
}

#[test]
#[ignore = "needs a GPU with 48 GiB"]
fn alone_more_than_two_to_the_32_pairs_keep_their_order() {
    let (stream, len) = (stream(), (1 << 32) + 77);
    // Each run of 256 items is a shuffle of all the keys, and their value numbers the run.
    let pair = |i: Val<usize>| ((i * 77).cast::<u8>(), (i >> 8).cast::<u8>());
    let (mut keys, mut values) = range(0..len).map(pair).unzip(&stream).unwrap();
    keys.sort_by_key(&stream, &mut values).unwrap();
    let pairs = |from: usize| keys[from..][..len - 1].iter().zip(&values[from..][..len - 1]);
    let follows = |((key, value), (next_key, next_value)): (Pair, Pair)| {
        next_key.eq(key).select(next_value.eq(value + 1), next_key.gt(key) & next_value.eq(0))
    };
    assert!(pairs(0).zip(pairs(1)).all(&stream, follows).unwrap());
}
