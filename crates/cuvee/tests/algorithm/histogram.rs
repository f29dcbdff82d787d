use cuvee::algorithm::Side;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;

use crate::support::{assert_holds, assert_refused, for_each_input, stream, upload};

fn counts(bins: usize, items: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut counts = vec![0; bins];
    items.for_each(|bin| counts[bin] += 1);
    counts
}

#[test]
fn a_histogram_counts_as_a_loop_does_with_few_bins_or_many() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        for bins in [1, 7, 1000, 20_000, 65_536] {
            let kept = host.iter().filter(|&x| x % 5 != 0);
            let chain = device
                .iter()
                .filter(|x| (x % 5).ne(0))
                .map(|x| (x.cast::<u32>() % bins as u32).cast::<u16>());
            let expected = counts(bins, kept.map(|&x| usize::from(x) % bins));
            assert_holds(&stream, &chain.histogram(&stream, bins).unwrap(), expected);
        }
    });
}

#[test]
fn very_many_bins_count_common_neighbouring_and_scattered_items() {
    let (stream, mut rng) = (stream(), Rng::with_seed(13));
    for bins in [150_001, 1_000_000] {
        let item = |i: usize| match i / 1000 % 3 {
            0 => rng.usize(..bins),
            1 => [0, bins - 1, 77][rng.usize(..3)],
            _ => i / 50,
        };
        let host: Vec<_> = (0..30_011).map(item).collect();
        let device = upload(&stream, &host);
        let found = device.iter().filter(|x| (x % 7).ne(1)).histogram(&stream, bins).unwrap();
        assert_holds(&stream, &found, counts(bins, host.into_iter().filter(|x| x % 7 != 1)));
        assert_refused(device.iter().histogram(&stream, bins - 1), &format!("index {}", bins - 1));
    }
}

#[test]
fn an_item_that_has_no_bin_is_an_error_unless_it_was_filtered_out() {
    let stream = stream();
    let items = upload(&stream, &[0i32, 3, -1]);
    assert_refused(items[..2].iter().histogram(&stream, 3), "index 3");
    assert_refused(items.iter().histogram(&stream, 20_000), "out of range");
    assert_refused(items.iter().histogram(&stream, 0), "out of range");
    let deferred = items.iter().histogram(stream.deferred(), 4).unwrap();
    assert_refused(deferred.to_vec(&stream), "out of range");
    let deferred = items.iter().filter(|x| x.ge(0)).histogram(stream.deferred(), 4).unwrap();
    assert_eq!(deferred.to_vec(&stream).unwrap(), [1, 0, 0, 1]);
}

#[test]
fn even_bins_hold_their_lower_edge_and_skip_what_is_outside() {
    let stream = stream();
    let items = upload(&stream, &[-1.0, -0.5, 0.0, 0.999_999_94, 1.0, f32::NAN, f32::NEG_INFINITY]);
    assert_holds(&stream, &items.iter().histogram_even(&stream, 4, -1.0..1.0).unwrap(), [1; 4]);
    let whole = range(0..49 * 3).histogram_even(&stream, 49, 0.0..147.0).unwrap();
    assert_holds(&stream, &whole, [3; 49]);
    for (bins, range) in [(0, 0.0..1.0), (2, 1.0..1.0), (2, 0.0..f64::INFINITY), (2, f64::NAN..1.0)]
    {
        assert_refused(items.iter().histogram_even(&stream, bins, range), "cannot cut");
    }
}

#[test]
fn even_bins_follow_the_formula_next_to_every_edge() {
    let (stream, mut rng) = (stream(), Rng::with_seed(14));
    let all_ones = 2.0 - f64::EPSILON;
    for width in [0.1, 1.0 / 3.0, all_ones, 49.0, 3e-300, 1e-320, 7e303, rng.f64(), rng.f64()] {
        let (bins, start) = (rng.usize(1..500), [0.0, -0.3 * width][rng.usize(..2)]);
        let (end, bins_f64) = (start + width, bins as f64);
        let edges = (0..=bins).map(|i| start + i as f64 / bins_f64 * width);
        let host: Vec<_> = edges.flat_map(|x| [x.next_down(), x, x.next_up()]).collect();
        let inside = host.iter().filter(|x| (start..end).contains(x));
        let bin = |x: &f64| (((x - start) * bins_f64 / (end - start)) as usize).min(bins - 1);
        let found = upload(&stream, &host).iter().histogram_even(&stream, bins, start..end);
        assert_holds(&stream, &found.unwrap(), counts(bins, inside.map(bin)));
    }
}

#[test]
fn bins_that_take_several_blocks_to_hold_are_all_counted() {
    let (stream, bins) = (stream(), 120_001);
    let items = || range(0..130_003u32).map(|i| i * 7919 % bins);
    let expected = counts(bins as usize, (0..130_003).map(|i| i * 7919 % bins as usize));
    assert_holds(&stream, &items().histogram(&stream, bins as usize).unwrap(), expected);
    assert_refused(items().histogram(&stream, bins as usize - 1), "index 120000");
}

#[test]
fn a_search_before_a_histogram_gives_bins_of_any_width() {
    let stream = stream();
    let edges = upload(&stream, &[1, 10, 100]);
    let digits = range(0..1000).searchsorted(&edges, Side::Right).histogram(&stream, 4).unwrap();
    assert_holds(&stream, &digits, [1, 9, 90, 900]);
}

#[test]
fn even_bins_take_the_extremes_of_every_integer_type() {
    let stream = stream();
    let (half, all) = (2f64.powi(63), 2f64.powi(64));
    let signed = upload(&stream, &[i64::MIN, -1, 0, i64::MAX - 1, i64::MAX]);
    let even = |bins, range| signed.iter().histogram_even(&stream, bins, range).unwrap();
    assert_holds(&stream, &even(2, -half..half), [2, 3]);
    assert_holds(&stream, &even(2, -1e300..1e300), [2, 3]);
    assert_holds(&stream, &even(3, -1e-300..1e-300), [0, 1, 0]);
    assert_holds(&stream, &even(2, -1.0..1.0f64.next_up()), [2, 0]);
    assert_holds(&stream, &even(2, half..all), [0, 0]);
    let unsigned = upload(&stream, &[0, u64::MAX / 3, u64::MAX / 3 + 1, u64::MAX]);
    assert_holds(
        &stream,
        &unsigned.iter().histogram_even(&stream, 3, 0.0..all).unwrap(),
        [2, 1, 1],
    );
    let bytes = || range(-128..128).map(|x| x.cast::<i8>());
    assert_holds(
        &stream,
        &bytes().histogram_even(&stream, 4, -256.0..256.0).unwrap(),
        [0, 128, 128, 0],
    );
    assert_holds(&stream, &bytes().histogram_even(&stream, 2, 0.25..0.75).unwrap(), [0, 0]);
}

#[test]
fn even_bins_of_integers_are_exact_next_to_every_edge() {
    let (stream, mut rng) = (stream(), Rng::with_seed(15));
    for round in 0..60 {
        // The edges are multiples of 2^-20, so `i128` can work in that unit.
        let mut edge = || i128::from(rng.i64(..) >> 11) << rng.u32(0..=30) >> rng.u32(0..45);
        let (a, b, bins) = (edge(), edge(), rng.i128(1..300));
        let (start, end) = (a.min(b), a.max(b) + i128::from(a == b));
        let edges = (0..=bins).map(|i| (start + i * (end - start) / bins) >> 20);
        let host: Vec<_> = edges.flat_map(|x| [x - 1, x, x + 1]).map(|x| x as i64).collect();
        let range = start as f64 / 2f64.powi(20)..end as f64 / 2f64.powi(20);
        let device = upload(&stream, &host);
        let (found, host) = match round % 2 {
            0 => (device.iter().histogram_even(&stream, bins as usize, range), host),
            _ => (
                device.iter().map(|x| x.cast::<i32>()).histogram_even(
                    &stream,
                    bins as usize,
                    range,
                ),
                host.iter().map(|&x| i64::from(x as i32)).collect(),
            ),
        };
        let inside = host.iter().map(|&x| i128::from(x) << 20).filter(|x| (start..end).contains(x));
        let expected = inside.map(|x| ((x - start) * bins / (end - start)) as usize);
        assert_holds(&stream, &found.unwrap(), counts(bins as usize, expected));
    }
}
