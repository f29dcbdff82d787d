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
