use cuvee::algorithm::Side;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;
use half::f16;

use crate::sort::keys::{Distribution, Key};
use crate::support::{assert_holds, stream, upload};

fn check<T: Key>() {
    let (stream, mut rng) = (stream(), Rng::with_seed(6));
    for len in [0, 1, 2, 3, 64, 1001] {
        for distribution in [Distribution::Repeated(3), Distribution::Extremes] {
            let values = distribution.keys::<T>(&mut rng, len + 300);
            let mut sorted = values[..len].to_vec();
            sorted.sort_by(T::order);
            let (table, queries) = (upload(&stream, &sorted), upload(&stream, &values));
            for (side, counts_equal) in [(Side::Left, false), (Side::Right, true)] {
                let found = queries.iter().searchsorted(&table, side).collect(&stream).unwrap();
                let is_before =
                    |x: &T, value| x.order(value).is_lt() || counts_equal && x.order(value).is_eq();
                let expected =
                    values.iter().map(|value| sorted.partition_point(|x| is_before(x, value)));
                assert_holds(&stream, &found, expected);
            }
        }
    }
}

#[test]
fn searchsorted_finds_the_partition_point_in_the_order_of_sort() {
    check::<i8>();
    check::<f16>();
    check::<u32>();
    check::<f32>();
    check::<i64>();
    check::<f64>();
}

#[test]
fn tables_with_more_elements_than_samples_are_searched_in_every_kind_of_kernel() {
    let stream = stream();
    let (long, short) = (Vec::from_iter((0..70_001u32).map(|i| i / 2 * 3)), [5u64, 5, 9000]);
    let tables = (upload(&stream, &long), upload(&stream, &short));
    let places = || {
        range(0..40_000u32).with(&tables.0).with(&tables.1).map(|((i, long), short)| {
            long.searchsorted(i * 3, Side::Left) + short.searchsorted(i.cast::<u64>(), Side::Right)
        })
    };
    let place =
        |i: u32| long.partition_point(|&x| x < i * 3) + short.partition_point(|&x| x <= i.into());
    let expected = || (0..40_000).map(place);
    assert_holds(&stream, &places().collect(&stream).unwrap(), expected());
    assert_eq!(places().sum(&stream).unwrap(), expected().sum::<usize>());
    let odd = expected().filter(|place| place % 2 == 1).count();
    let parities = places().map(|place| place & 1).histogram(&stream, 2).unwrap();
    assert_holds(&stream, &parities, [40_000 - odd, odd]);
}

#[test]
fn a_search_can_give_wide_items() {
    let stream = stream();
    let table = upload(&stream, &[100, 2000]);
    let places = range(0..2500).searchsorted(&table, Side::Right).map(|place| [place; 8]);
    let expected = (0..2500).map(|i| [usize::from(i >= 100) + usize::from(i >= 2000); 8]);
    assert_holds(&stream, &places.collect(&stream).unwrap(), expected);
}

#[test]
fn a_search_of_unsorted_elements_stays_inside_them() {
    let stream = stream();
    let table = upload(&stream, &[9, 1, 7, 3, 5]);
    let places = range(-2..12).searchsorted(&table, Side::Right);
    assert!(places.all(&stream, |place| place.le(5)).unwrap());
}

#[test]
fn a_search_sees_only_the_length_that_a_filter_left_on_the_device() {
    let stream = stream();
    let evens = range(0..10).filter(|i| (i & 1).eq(0)).collect(stream.deferred()).unwrap();
    let places = range(7..11).searchsorted(&evens, Side::Left).collect(&stream).unwrap();
    assert_holds(&stream, &places, [4, 4, 5, 5]);
}

#[test]
fn a_partition_point_is_found_by_any_predicate() {
    let stream = stream();
    crate::support::for_each_input::<[i8; 2]>(&stream, |host, device| {
        let mut falling = host.to_vec();
        falling.sort_by_key(|&[a, _]| !a);
        let table = upload(&stream, &falling);
        let found = device.iter().map(|[_, b]| table.lookup().partition_point(|[a, _]| a.ge(b)));
        let expected = host.iter().map(|&[_, b]| falling.partition_point(|&[a, _]| a >= b));
        assert_holds(&stream, &found.collect(&stream).unwrap(), expected);
    });
}

#[test]
fn a_search_by_a_key_follows_the_sort_by_that_key() {
    let stream = stream();
    crate::support::for_each_input::<[i16; 2]>(&stream, |host, device| {
        let key = |[a, b]: [Val<i16>; 2]| (b >> 13, (a >> 12).cast::<f32>());
        let on_host = |&[a, b]: &[i16; 2]| (b >> 13, a >> 12);
        let (mut table, mut sorted) = (device.iter().collect(&stream).unwrap(), host.to_vec());
        table.sort_on(&stream, key).unwrap();
        sorted.sort_by_key(on_host);
        let ends = device.iter().map(|item| {
            [Side::Left, Side::Right]
                .map(|side| table.lookup().searchsorted_on(key(item), side, key))
        });
        let expected = host.iter().map(on_host).map(|wanted| {
            let left = sorted.partition_point(|it| on_host(it) < wanted);
            [left, sorted.partition_point(|it| on_host(it) <= wanted)]
        });
        assert_holds(&stream, &ends.collect(&stream).unwrap(), expected);
    });
}
