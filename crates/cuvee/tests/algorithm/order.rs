//! Sorts by a closure, merges and set operations.

use std::cmp::Ordering;

use cuvee::algorithm::prelude::*;
use fastrand::Rng;

use crate::support::{
    Packed, assert_holds, assert_refused, distributed, for_each_input, random, stream, upload,
};

#[test]
fn sort_by_and_sort_on_are_stable() {
    let stream = stream();
    for_each_input::<[u32; 4]>(&stream, |host, device| {
        let (mut sorted, mut expected) = (device.iter().collect(&stream).unwrap(), host.to_vec());
        sorted.sort_by(&stream, |a, b| (a[1] >> 24).gt(b[1] >> 24)).unwrap();
        expected.sort_by_key(|item| !item[1] >> 24);
        assert_holds(&stream, &sorted, expected);
    });
    let host = random::<Packed>(&mut Rng::with_seed(1), 7001);
    let (mut sorted, mut expected) = (upload(&stream, &host), host.clone());
    sorted[1..].sort_on(&stream, |it| (it.flag >> 6, it.level >> 12)).unwrap();
    expected[1..].sort_by_key(|it| (it.flag >> 6, it.level >> 12));
    assert_holds(&stream, &sorted, expected);
}

#[test]
fn tuples_sort_field_by_field_and_floats_as_in_total_cmp() {
    let stream = stream();
    for_each_input::<f64>(&stream, |host, device| {
        let items = device.iter().map(|x| (x.to_bits().cast::<i8>() >> 6, x));
        let (_, sorted, places) = items
            .sorted()
            .descending()
            .with_indices()
            .map(|((a, x), i)| (a, x, i))
            .collect_columns(&stream)
            .unwrap();
        let (class, mut order) =
            (|i: usize| host[i].to_bits() as i8 >> 6, Vec::from_iter(0..host.len()));
        order.sort_by(|&a, &b| class(b).cmp(&class(a)).then(host[b].total_cmp(&host[a])));
        assert_holds(&stream, &sorted, order.iter().map(|&i| host[i]));
        assert_holds(&stream, &places, order);
    });
}

#[test]
fn each_line_is_sorted_by_itself_and_gives_its_top_k() {
    let (stream, mut rng) = (stream(), Rng::with_seed(4));
    let shapes =
        [(0, 4), (150, 1), (70, 7), (35, 100), (5, 513), (2, 4096), (3, 10_001), (2, 17_000)];
    for (turn, (count, len)) in shapes.into_iter().enumerate() {
        println!("{count} rows of {len}");
        let mut host = distributed::<f32>(&mut rng, count * len, turn);
        // Every item of a rising row passes the bar of those before it.
        host.chunks_mut(len).skip(1).take(1).for_each(|row| row.sort_by(f32::total_cmp));
        let device = upload(&stream, &host);
        let order = |row: &[f32], compare: fn(&f32, &f32) -> Ordering| {
            let mut order = Vec::from_iter(row.iter().copied().zip(0usize..));
            order.sort_by(|a, b| compare(&a.0, &b.0));
            order
        };
        let rows = device.iter().rows(len);
        let rising = || host.chunks(len).flat_map(|row| order(row, f32::total_cmp));
        let (sorted, places) = rows.sorted().with_indices().unzip(&stream).unwrap();
        assert_holds(&stream, &sorted, rising().map(|item| item.0));
        assert_holds(&stream, &places, rising().map(|item| item.1));
        for k in [0, 50, 768, 1000] {
            let best = || {
                host.chunks(len)
                    .flat_map(|row| order(row, |a, b| b.total_cmp(a)).into_iter().take(k))
            };
            let (found, places) = rows.top_k(k).unzip(&stream).unwrap();
            assert_holds(&stream, &found, best().map(|item| item.0));
            assert_holds(&stream, &places, best().map(|item| item.1));
        }
    }
    let x = upload(&stream, &[5u8, 1, 3, 9, 4, 0]);
    assert_holds(
        &stream,
        &x.iter().columns(2).sorted().collect(&stream).unwrap(),
        [3, 0, 4, 1, 5, 9],
    );
    assert_holds(
        &stream,
        &x.iter().columns(2).top_k(1).map(|it| it.1).collect(&stream).unwrap(),
        [0, 1],
    );
}

#[test]
fn a_few_long_lines_give_their_first_items_from_several_parts() {
    let (stream, mut rng) = (stream(), Rng::with_seed(7));
    for (turn, (len, k)) in
        [(70_001, 768), (100_000, 3), (50_000, 50), (33_000, 700)].into_iter().enumerate()
    {
        let host = distributed::<i16>(&mut rng, 2 * len, turn + 1);
        let least = |row: &[i16]| {
            let mut order = Vec::from_iter(0..row.len());
            order.sort_by_key(|&i| row[i]);
            order.into_iter().take(k)
        };
        let device = upload(&stream, &host);
        let found = device.iter().rows(len).sorted().take(k).with_indices().map(|it| it.1);
        assert_holds(&stream, &found.collect(&stream).unwrap(), host.chunks(len).flat_map(least));
        // The device finds that the later parts are short or empty.
        for end in [0, 2, len / 2 + 1] {
            let start = device.iter().enumerate().filter(|it| it.0.lt(end)).map(|it| it.1);
            let start = start.collect(stream.deferred()).unwrap();
            let found = start.iter().sorted().take(k).with_indices().map(|it| it.1);
            assert_holds(&stream, &found.collect(&stream).unwrap(), least(&host[..end]));
        }
    }
}

/// Passes skip the tiles that they would leave in place, and must take them up again when they move.
#[test]
fn items_that_are_nearly_in_order_are_sorted() {
    let (stream, mut rng) = (stream(), Rng::with_seed(8));
    for reach in [0, 10, 3000, 40_000] {
        // Wide items make short tiles, and so four passes.
        let mut host = Vec::from_iter((0..60_000).map(|i| [i; 9]));
        for _ in 0..4 {
            let first = rng.usize(..host.len() - reach);
            host.swap(first, first + reach);
        }
        let mut device = upload(&stream, &host);
        device.sort_on(&stream, |item| item[0]).unwrap();
        assert_holds(&stream, &device, (0..60_000).map(|i| [i; 9]));
    }
}

/// A row's keys are first ordered by their top bits, which a far outlier makes alike in stretches.
#[test]
fn keys_that_differ_only_in_their_low_bits_sort_stably() {
    let (stream, mut rng) = (stream(), Rng::with_seed(5));
    for len in [2, 3, 16, 17, 100, 512, 1000, 4096, 8191] {
        let mut host = Vec::new();
        for stretch in [1, 3, 9, 40, len as i64] {
            let mut row =
                Vec::from_iter((0..len as i64).map(|i| (i / stretch) << 48 | rng.i64(0..9)));
            row[0] = i64::MIN;
            rng.shuffle(&mut row);
            host.extend(row);
        }
        let rows = || host.chunks(len).map(|row| Vec::from_iter(row.iter().copied().zip(0..)));
        let expected = rows().flat_map(|mut row| {
            row.sort_by_key(|item| std::cmp::Reverse(item.0 >> 1));
            row.into_iter().map(|item| item.1)
        });
        let device = upload(&stream, &host);
        let sorted = device.iter().rows(len).sorted().by_key(|x| x >> 1).descending();
        assert_holds(
            &stream,
            &sorted.with_indices().map(|it| it.1).collect(&stream).unwrap(),
            expected,
        );
    }
}

#[test]
fn numbers_of_every_width_sort_in_their_own_order() {
    let stream = stream();
    macro_rules! check {
        ($($ty:ty: $order:ident),*) => {$(
            for len in [1, 300, 80_000] {
                let mut host = random::<$ty>(&mut Rng::with_seed(len as u64), len);
                let sorted = upload(&stream, &host).iter().sorted().collect(&stream).unwrap();
                host.sort_by(<$ty>::$order);
                assert_holds(&stream, &sorted, host);
            }
        )*};
    }
    check!(i8: cmp, u32: cmp, f64: total_cmp, half::f16: total_cmp);
}

/// Each item is a key and a name. `keeps` is asked whether it is of the second, and has a partner.
fn merged_on_host(a: &[[u32; 2]], b: &[[u32; 2]], keeps: fn(bool, bool) -> bool) -> Vec<[u32; 2]> {
    let kept = |own: &[[u32; 2]], other: &[[u32; 2]], is_second| {
        let equals = |key| {
            other.partition_point(|it| it[0] <= key) - other.partition_point(|it| it[0] < key)
        };
        let ranked = own.chunk_by(|a, b| a[0] == b[0]).flat_map(|run| run.iter().enumerate());
        Vec::from_iter(
            ranked.filter(|(rank, it)| keeps(is_second, *rank < equals(it[0]))).map(|it| *it.1),
        )
    };
    let mut all = [kept(a, b, false), kept(b, a, true)].concat();
    all.sort_by_key(|item| item[0]);
    all
}

#[test]
fn merges_and_set_operations_pair_equal_items_up_in_order() {
    let (stream, mut rng) = (stream(), Rng::with_seed(6));
    let cases = [
        (0, 0, 1),
        (0, 40, 9),
        (40, 0, 9),
        (1, 1, 1),
        (700, 900, 2000),
        (2816, 2816, 3),
        (9000, 6001, 1),
        (12_001, 9000, 9000),
        (30, 20_000, 500),
    ];
    for (first, second, keys) in cases {
        println!("{first} and {second} items with {keys} keys");
        let [a, b] = [(first, 0), (second, 1 << 20)].map(|(len, names)| {
            let mut items = Vec::from_iter((0..len).map(|i| [rng.u32(..keys), names + i]));
            items.sort_unstable();
            items
        });
        let (x, y) = (upload(&stream, &a), upload(&stream, &b));
        macro_rules! check {
            ($($operation:ident: $keeps:expr;)*) => {$(
                let found = x.iter().$operation(&y).by_key(|[key, _]| key).collect(&stream).unwrap();
                assert_holds(&stream, &found, merged_on_host(&a, &b, $keeps));
            )*};
        }
        check! {
            merge: |_, _| true;
            union: |is_second, has_partner| !(is_second && has_partner);
            intersection: |is_second, has_partner| !is_second && has_partner;
            difference: |is_second, has_partner| !is_second && !has_partner;
            symmetric_difference: |_, has_partner| !has_partner;
        }
    }
}

#[test]
fn lengths_and_errors_on_the_device_pass_through_sorts_and_merges() {
    let stream = stream();
    let later = stream.deferred();
    let multiples =
        |of: u32| range(0..30_000u32).filter(move |i| (i % of).eq(0)).collect(later).unwrap();
    let (threes, fives) = (multiples(3), multiples(5));
    let falling = threes.iter().sorted().descending().collect(later).unwrap();
    let common =
        falling.iter().intersection(fives.iter().rev()).descending().collect(later).unwrap();
    let all = common.iter().rev().merge(range(1..3u32)).map(|i| i + 1).collect(&stream).unwrap();
    assert_holds(&stream, &all, [1, 2, 3].into_iter().chain((16..30_000).step_by(15)));

    assert_refused(threes.iter().zip(&fives).sorted().unzip(&stream), "lengths 10000 and 6000");
    let failed = range(0..9000).gather(&all).collect(later).unwrap();
    assert_refused(failed.iter().union(&fives).collect(&stream), "out of range");
    assert_refused(failed.iter().sorted().collect(&stream), "out of range");
    assert_refused(range(0..9u8).map(|i| [i; 33]).sorted().collect(&stream), "33 words");
    assert_refused(repeat(1).merge(range(0..1)).collect(&stream), "never ends");
}

/// The CPU device fails a launch that strays or races.
#[test]
fn an_order_that_contradicts_itself_gives_only_items_of_the_input() {
    let stream = stream();
    let x = random::integers(1, 1u32..1 << 30, 15_000).map(|x| x | 1).collect(&stream).unwrap();
    let at_random = |a: Val<u32>, b: Val<u32>| ((a * 0x9e37_79b9 + b) * 0x85eb_ca6b).lt(1 << 31);
    let sorted = x.iter().sorted().by(at_random).collect(&stream).unwrap();
    let merged = x.iter().merge(&x).collect(&stream).unwrap();
    let common = x
        .iter()
        .intersection(&x[..9])
        .by(|a, b| at_random(a, b) & a.lt(0))
        .collect(&stream)
        .unwrap();
    let odd = x.iter().symmetric_difference(x.iter().rev()).by(at_random).collect(&stream).unwrap();
    let known: std::collections::HashSet<_> = x.to_vec(&stream).unwrap().into_iter().collect();
    assert_eq!((sorted.len(), merged.len()), (15_000, 30_000));
    for result in [sorted, merged, common, odd] {
        assert!(result.to_vec(&stream).unwrap().iter().all(|item| known.contains(item)));
    }
}

#[test]
fn the_first_of_equal_keys_is_the_least_and_the_greatest() {
    let stream = stream();
    for_each_input::<[i16; 2]>(&stream, |host, device| {
        let least = device.iter().min_by_key(&stream, |[a, b]| (a >> 13, b >> 14)).unwrap();
        assert_eq!(least, host.iter().copied().min_by_key(|[a, b]| (a >> 13, b >> 14)));
        let most = device.iter().max_by_key(&stream, |[a, _]| (a >> 13).cast::<f32>()).unwrap();
        assert_eq!(most, host.iter().copied().rev().max_by_key(|[a, _]| a >> 13));
    });
}
