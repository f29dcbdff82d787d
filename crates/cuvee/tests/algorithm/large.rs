//! Sizes that only a real GPU finishes in good time.

use cuvee::DeviceBuffer;
use cuvee::algorithm::{Lookup, prelude::*};
use fastrand::Rng;

use crate::scan::running;
use crate::support::{Affine, AffineVal, assert_holds, random, stream, upload};

#[test]
#[ignore = "needs a GPU with 16 GiB"]
fn bytes_past_two_to_the_32_reach_their_marker() {
    let stream = stream();
    for len in [(1 << 31) - 1, (1 << 31) + 1, (1 << 32) + 1] {
        let mut all = DeviceBuffer::<u8>::zeroed(&stream, len + 3).unwrap();
        let bytes = &mut all[3..];
        bytes.fill(&stream, 1).unwrap();
        bytes[len - 1..].fill(&stream, 8).unwrap();
        bytes.update(&stream, |x| x + 2).unwrap();
        let tail = |buffer: DeviceBuffer<u8>| {
            (buffer.len(), buffer[buffer.len() - 2..].to_vec(&stream).unwrap())
        };

        assert_eq!(bytes.iter().map(|x| x.cast::<usize>()).sum(&stream).unwrap(), 3 * len + 7);
        assert_eq!(bytes.iter().argmax(&stream).unwrap(), Some(len - 1));
        assert_eq!(bytes.iter().rev().position(&stream, |x| x.eq(10)).unwrap(), Some(0));
        assert_eq!(bytes.iter().reduce(&stream, |_, later| later).unwrap(), Some(10));
        let sums = bytes.iter().inclusive_sum().collect(&stream).unwrap();
        assert_eq!(tail(sums), (len, vec![(3 * len - 3) as u8, (3 * len + 7) as u8]));
        let kept = bytes.iter().filter(|x| x.gt(0)).collect(&stream).unwrap();
        assert_eq!(tail(kept), (len, vec![3, 10]));
        assert_eq!(tail(bytes.iter().dedup().collect(&stream).unwrap()), (2, vec![3, 10]));
        let runs = bytes.iter().zip(repeat(1u8)).reduce_by_key(&stream, |a, b| a + b).unwrap();
        assert_eq!(tail(runs.1), (2, vec![(len - 1) as u8, 1]));
        let offsets = upload(&stream, &[len - 5000, len - 1, len]);
        let peaks = bytes.iter().reduce_segments(&stream, &offsets, 0, |a, b| a.max(b)).unwrap();
        assert_eq!(tail(peaks), (2, vec![3, 10]));
        assert_eq!(range(len - 1..len).gather(&*bytes).sum(&stream).unwrap(), 10);
        let at = |(i, bytes): (Val<i32>, Lookup<u8>)| {
            (bytes.get_or(i, 0), bytes.get_or(i.cast::<u32>(), 0))
        };
        let around_zero = range(-1..1).with(&*bytes).map(at).sum(&stream).unwrap();
        assert_eq!(around_zero, (3, if len > 1 << 32 { 6 } else { 3 }));
        let mut last_two = upload(&stream, &[0, 0]);
        range(0..len)
            .map(|i| ((i + 1000).ge(len).cast::<u8>(), i))
            .filter(|(_, i)| (i % 500).eq((len - 1) % 500))
            .scatter(&stream, &mut last_two)
            .unwrap();
        assert_holds(&stream, &last_two, [len - 1001, len - 1]);
        range(len - 1..len).zip(repeat(77u8)).scatter_unique(&stream, bytes).unwrap();
        assert_eq!(tail(all), (len + 3, vec![3, 77]));
    }
}

#[test]
#[ignore = "needs a GPU to be quick"]
fn order_is_kept_across_thousands_of_blocks() {
    let stream = stream();
    let host: Vec<_> =
        random(&mut Rng::with_seed(10), 9_000_001).into_iter().map(Affine::odd).collect();
    let device = upload(&stream, &host);
    let mut expected = running(Affine::DOUBLE, host.clone(), Affine::then);
    assert_eq!(device.iter().fold(&stream, Affine::DOUBLE, AffineVal::then).ok(), expected.pop());
    let scanned = device.iter().exclusive_scan(Affine::DOUBLE, AffineVal::then).collect(&stream);
    assert_holds(&stream, &scanned.unwrap(), expected);
    let kept = device.iter().filter(|map| map.shift.lt(map.scale)).collect(&stream);
    assert_holds(&stream, &kept.unwrap(), host.into_iter().filter(|map| map.shift < map.scale));
}

#[test]
#[ignore = "needs a GPU to be quick"]
fn a_long_float_scan_repeats_bit_for_bit() {
    let stream = stream();
    let wave = || range(0..1u32 << 28).map(|i| (i * 2_654_435_761).cast::<f32>() * 1e-9 - 2.0);
    let scan = || wave().inclusive_sum().map(|sum| sum.bitcast::<u32>()).collect(&stream).unwrap();
    let (first, sum) = (scan(), wave().sum(&stream).unwrap());
    for _ in 0..10 {
        assert!(scan().iter().zip(&first).all(&stream, |(a, b)| a.eq(b)).unwrap());
        assert_eq!(wave().sum(&stream).unwrap().to_bits(), sum.to_bits());
    }
}
