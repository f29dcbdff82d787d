use std::cmp::Ordering;
use std::fmt::Debug;

use cuvee::algorithm::{Number, prelude::*};
use fastrand::Rng;
use half::f16;

use crate::support::{
    Affine, AffineVal, assert_holds, assert_refused, for_each_input, random, stream, upload,
};

macro_rules! sums {
    ($($ty:ty)*) => {
        let stream = stream();
        $(
        for_each_input::<$ty>(&stream, |host, device| {
            let expected = host.iter().fold(0, |sum: $ty, &x| sum.wrapping_add(x));
            assert_eq!(device.iter().sum(&stream).unwrap(), expected);
        });)*
    };
}

#[test]
fn integer_sums_wrap() {
    sums!(u8 i16 u32 i64);
}

#[test]
fn a_sum_adds_tuples_and_arrays_field_by_field() {
    let stream = stream();
    let found = range(0..1000u32).map(|i| (i, [i.cast::<f64>(), val(0.5)])).sum(&stream).unwrap();
    assert_eq!(found, (499_500, [499_500.0, 500.0]));
}

#[test]
fn a_result_larger_than_a_mailbox_arrives() {
    let stream = stream();
    let row: [u32; 70] = std::array::from_fn(|i| i as u32);
    assert_eq!(repeat_n(row, 3).sum(&stream).unwrap(), row.map(|x| 3 * x));
}

#[test]
fn the_widest_item_allowed_is_reduced_and_scanned() {
    let stream = stream();
    let rows = || range(0..600u64).map(|i| [i; 128]);
    assert_eq!(rows().reduce(&stream, |_, later| later).unwrap(), Some([599; 128]));
    let firsts = rows().inclusive_scan(|first, _| first).map(|row| [row[127].cast::<u8>(); 63]);
    assert_holds(&stream, &firsts.collect(&stream).unwrap(), [[0; 63]; 600]);
}

#[test]
fn a_float_sum_is_close_and_repeats_bit_for_bit_at_any_offset() {
    let (stream, mut rng) = (stream(), Rng::with_seed(4));
    let host: Vec<f32> = (0..100_003).map(|_| rng.f32() * 100.0 - 20.0).collect();
    let sum = upload(&stream, &host).iter().sum(&stream).unwrap();
    let exact: f64 = host.iter().map(|&x| f64::from(x)).sum();
    let magnitude: f64 = host.iter().map(|&x| f64::from(x.abs())).sum();
    assert!((f64::from(sum) - exact).abs() <= 16.0 * f64::from(f32::EPSILON) * magnitude);
    for offset in 0..4 {
        let shifted = upload(&stream, &[&vec![0.0; offset], &host[..]].concat());
        assert_eq!(shifted[offset..].iter().sum(&stream).unwrap().to_bits(), sum.to_bits());
    }
}

#[test]
fn float_sums_treat_zeros_and_nan_as_std_does() {
    let stream = stream();
    for host in [&[][..], &[-0.0f64], &[0.0, -0.0], &[1.0, f64::NAN], &[f64::INFINITY, 1.0]] {
        let found = upload(&stream, host).iter().sum(&stream).unwrap();
        assert_eq!(format!("{found:?}"), format!("{:?}", host.iter().sum::<f64>()));
    }
}

#[test]
fn a_sum_of_halves_keeps_growing() {
    let stream = stream();
    assert_eq!(repeat_n(f16::ONE, 10_000).sum(&stream).unwrap(), f16::from_f32(10_000.0));
}

#[test]
fn reduce_and_fold_keep_the_order() {
    let stream = stream();
    for_each_input::<Affine>(&stream, |host, device| {
        let (maps, expected) =
            (device.iter().map(AffineVal::odd), host.iter().map(|map| map.odd()));
        assert_eq!(
            maps.reduce(&stream, AffineVal::then).unwrap(),
            expected.clone().reduce(Affine::then)
        );
        let found =
            maps.filter(|map| (map.shift % 3).eq(0)).fold(&stream, Affine::DOUBLE, AffineVal::then);
        let expected = expected.filter(|map| map.shift % 3 == 0).fold(Affine::DOUBLE, Affine::then);
        assert_eq!(found.unwrap(), expected);
    });
}

#[test]
fn order_is_kept_when_each_warp_has_many_tiles() {
    let stream = stream();
    let host = random::<Affine>(&mut Rng::with_seed(5), 150_001);
    let found = upload(&stream, &host).iter().map(AffineVal::odd).reduce(&stream, AffineVal::then);
    assert_eq!(found.unwrap(), host.into_iter().map(Affine::odd).reduce(Affine::then));
}

fn extremes<T: Number + Debug>(compare: fn(&T, &T) -> Ordering) {
    let stream = stream();
    let bits = |value: Option<T>| value.map(|value| bytemuck::bytes_of(&value).to_vec());
    for_each_input::<T>(&stream, |host, device| {
        let least = (0..host.len()).min_by(|&i, &j| compare(&host[i], &host[j]));
        let greatest = (0..host.len()).min_by(|&i, &j| compare(&host[j], &host[i]));
        assert_eq!(device.iter().argmin(&stream).unwrap(), least);
        assert_eq!(device.iter().argmax(&stream).unwrap(), greatest);
        assert_eq!(bits(device.iter().min(&stream).unwrap()), bits(least.map(|i| host[i])));
        assert_eq!(bits(device.iter().max(&stream).unwrap()), bits(greatest.map(|i| host[i])));
    });
}

#[test]
fn extremes_of_integers_are_the_first_of_their_kind() {
    extremes(i8::cmp);
    extremes(u64::cmp);
}

#[test]
fn extremes_of_floats_follow_total_cmp() {
    extremes(f16::total_cmp);
    extremes(f32::total_cmp);
}

#[test]
fn count_any_all_and_position_match_std() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let (is_rare, rare) = (|x: Val<u16>| x.lt(40), |x: &u16| *x < 40);
        let count = device.iter().filter(is_rare).count(&stream).unwrap();
        assert_eq!(count, host.iter().copied().filter(rare).count());
        assert_eq!(device.iter().any(&stream, is_rare).unwrap(), host.iter().any(rare));
        assert_eq!(device.iter().all(&stream, |x| !is_rare(x)).unwrap(), !host.iter().any(rare));
        assert_eq!(device.iter().position(&stream, is_rare).unwrap(), host.iter().position(rare));
    });
}

#[test]
fn threads_share_streams_without_sharing_scratch() {
    let streams = [stream(), stream()];
    let ones = upload(&streams[0], &[1u32; 20_000]);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (stream, ones) = (&streams[thread as usize % 2], &ones);
            scope.spawn(move || {
                for scale in (0..5).map(|round| 10 * thread + round) {
                    let scaled = ones.iter().map(|one| one * scale);
                    let running = scaled.inclusive_sum().collect(stream).unwrap();
                    assert_eq!(scaled.sum(stream).unwrap(), 20_000 * scale);
                    assert_eq!(running.iter().max(stream).unwrap(), Some(20_000 * scale));
                }
            });
        }
    });
}

/// Several times the items that the whole GPU takes at once, so that warps can stop early.
fn items_for_several_rounds(stream: &cuvee::Stream) -> u32 {
    stream.device().multiprocessor_count().unwrap() * 100_000
}

#[test]
fn a_search_that_stops_early_still_finds_the_first() {
    let stream = stream();
    let len = items_for_several_rounds(&stream);
    for first in [0, 777, len / 5, len / 2 + 1, len - 1, len] {
        let (all, expected) = (|| range(0..len), (first < len).then_some(first as usize));
        let wanted = |i: Val<u32>| i.ge(first) & ((i - first) % 1001).eq(0);
        assert_eq!(all().position(&stream, wanted).unwrap(), expected);
        assert_eq!(all().any(&stream, |i| i.eq(first)).unwrap(), first < len);
        assert_eq!(all().all(&stream, |i| i.ne(first)).unwrap(), first == len);
    }
}

#[test]
fn a_search_reports_a_bad_index_after_its_find() {
    let stream = stream();
    let (len, table) = (items_for_several_rounds(&stream), upload(&stream, &[1u32]));
    let indices = range(0..len).map(|i| i.eq(len - 1).cast::<u32>());
    assert_refused(indices.gather(&table).any(&stream, |x| x.eq(1)), "index 1");
}

#[test]
fn a_total_is_mapped_and_written_by_the_launch_that_finds_it() {
    let stream = stream();
    let mut out = upload(&stream, &[7u64; 3]);
    for_each_input::<u32>(&stream, |host, device| {
        let odd = device.iter().filter(|x| (x & 1).eq(1)).map(|x| (x.cast::<u64>(), val(1u64)));
        let mean = odd.total().map(|(sum, count)| sum / count.max(1u64));
        mean.write_to(&stream, &mut out[1..=1]).unwrap();
        let odd = || host.iter().filter(|&x| x & 1 == 1).map(|&x| u64::from(x));
        assert_holds(&stream, &out, [7, odd().sum::<u64>() / odd().count().max(1) as u64, 7]);

        let maps = device.iter().map(|x| AffineVal { scale: x | 1, shift: x });
        let shift = maps.total_by(Affine::DOUBLE, AffineVal::then).map(|map| map.shift);
        let maps = host.iter().map(|&x| Affine { scale: x | 1, shift: x });
        assert_eq!(shift.get(&stream).unwrap(), maps.fold(Affine::DOUBLE, Affine::then).shift);
    });

    let (mut graph, ()) = cuvee::Graph::capture(stream.device(), |capture| {
        range(0..100_000u64).total().map(|sum| sum + 1).write_to(capture, &mut out[..1])
    })
    .unwrap();
    assert_eq!(graph.node_count().unwrap(), 1);
    graph.replay(&stream).unwrap();
    assert_holds(&stream, &out[..1], [4_999_950_001]);

    assert_refused(range(0..9).total().write_to(&stream, &mut out), "the output has 3");
    assert_refused(range(0..9).total().map(|i| out.lookup().at(i)).get(&stream), "index 36");
    let failed = range(0..9).gather(&out).collect(stream.deferred()).unwrap();
    assert_refused(failed.iter().total().write_to(&stream, &mut out[2..]), "out of range");
    assert_holds(&stream, &out[2..], [7]);
}
