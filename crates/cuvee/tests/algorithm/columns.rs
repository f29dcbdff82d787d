//! Items that are tuples and masks.

use cuvee::algorithm::prelude::*;
use half::{bf16, f16};

use crate::support::{assert_holds, for_each_input, stream, upload};

#[test]
fn nested_tuples_and_masks_get_a_buffer_for_each_part() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let rows =
            || device.iter().map(|x| (x, (x.cast::<f64>(), x.gt(30_000).cast::<u8>()), [x; 3]));
        let (same, (wide, mask), triples) = rows().collect_columns(&stream).unwrap();
        assert_holds(&stream, &same, host.to_vec());
        assert_holds(&stream, &wide, host.iter().map(|&x| f64::from(x)));
        assert_holds(&stream, &mask, host.iter().map(|&x| u8::from(x > 30_000)));
        assert_holds(&stream, &triples, host.iter().map(|&x| [x; 3]));
        let mask = device.iter().mask(|x| x.gt(30_000)).collect(&stream).unwrap();
        let large = host.iter().filter(|&&x| x > 30_000).count();
        assert_eq!(mask.iter().count_nonzero(&stream).unwrap(), large);

        let (same, (wide, _), _) =
            rows().filter(|(x, ..)| (x & 1).eq(0)).collect_columns(&stream).unwrap();
        let even = || host.iter().copied().filter(|x| x & 1 == 0);
        assert_holds(&stream, &same, even());
        assert_holds(&stream, &wide, even().map(f64::from));
    });
}

#[test]
fn a_group_by_computes_several_aggregates_in_one_pass() {
    let stream = stream();
    for_each_input::<u8>(&stream, |host, device| {
        let values =
            || range(0..host.len()).map(|i| (i, i.cast::<i16>(), (i % 5).eq(0).cast::<u8>()));
        let keys = device.iter().map(|key| (key >> 7, key.gt(50).cast::<u8>()));
        let ((high, above), (sums, least, any)) = keys
            .zip(values())
            .reduce_columns_by_key(&stream, |a, b| (a.0 + b.0, a.1.min(b.1), a.2 | b.2))
            .unwrap();
        let (key, indices) =
            (|i: usize| (host[i] >> 7, host[i] > 50), Vec::from_iter(0..host.len()));
        let runs = || indices.chunk_by(|&a, &b| key(a) == key(b));
        let has_fifth = |run: &[usize]| u8::from(run.iter().any(|i| i % 5 == 0));
        assert_holds(&stream, &high, runs().map(|run| key(run[0]).0));
        assert_holds(&stream, &above, runs().map(|run| u8::from(key(run[0]).1)));
        assert_holds(&stream, &sums, runs().map(|run| run.iter().sum()));
        assert_holds(&stream, &least, runs().map(|run| run[0] as i16));
        assert_holds(&stream, &any, runs().map(has_fifth));

        let offsets = Vec::from_iter(runs().map(|run| run[0]).chain([host.len()]));
        let (totals, _, any) = values()
            .reduce_columns_of_segments(
                &stream,
                upload(&stream, &offsets).iter(),
                (0, 0, 0),
                |a, b| (a.0 + b.0, a.1, a.2 | b.2),
            )
            .unwrap();
        assert_holds(&stream, &totals, runs().map(|run| run.iter().sum()));
        assert_holds(&stream, &any, runs().map(has_fifth));
    });
}

/// Every partial sum here is exact in `f32`, and few are in 16 bits.
#[test]
fn an_operation_that_adds_16_bit_floats_rounds_once() {
    let (stream, run) = (stream(), 10_237);
    let term = f16::from_f32(0.375);
    let exact = |terms: usize| f16::from_f32(0.375 * terms as f32);
    let items = || repeat_n(term, 3 * run);
    let keyed = || range(0..3 * run).map(|i| i / run).zip(items());
    let (_, sums) = keyed().reduce_by_key(&stream, |a, b| a + b).unwrap();
    assert_holds(&stream, &sums, [exact(run); 3]);
    let running = keyed().inclusive_scan_by_key(|a, b| a + b).collect(&stream).unwrap();
    assert_holds(&stream, &running, (0..3 * run).map(|i| exact(i % run + 1)));
    assert_eq!(items().reduce(&stream, |a, b| b + a).unwrap(), Some(exact(3 * run)));

    let offsets = upload(&stream, &[0, 7, 7 + run]);
    let (sums, lasts) = repeat_n((bf16::ONE, term), 3 * run)
        .reduce_columns_of_segments(&stream, offsets.iter(), (bf16::ONE, f16::ZERO), |a, b| {
            (a.0 + b.0, b.1)
        })
        .unwrap();
    assert_holds(&stream, &sums, [8, run + 1].map(|terms| bf16::from_f32(terms as f32)));
    assert_holds(&stream, &lasts, [term; 2]);
}
