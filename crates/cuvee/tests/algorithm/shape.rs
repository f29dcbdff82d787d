//! Adaptors that move items to other positions.

use cuvee::algorithm::prelude::*;

use crate::support::{assert_holds, assert_refused, for_each_input, stream, upload};

#[test]
fn take_skip_step_by_and_chain_nest_as_in_std() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let (x, third) = (|| host.iter().copied(), host.len() / 3);
        let found = device.iter().enumerate().rev().skip(third).step_by(3).take(1000).rev();
        let expected = Vec::from_iter(x().enumerate().rev().skip(third).step_by(3).take(1000));
        let (places, items) = found.unzip(&stream).unwrap();
        assert_holds(&stream, &places, expected.iter().rev().map(|it| it.0));
        assert_holds(&stream, &items, expected.iter().rev().map(|it| it.1));

        let odd = device.iter().filter(|x| (x & 1).eq(1)).collect(stream.deferred()).unwrap();
        let found = odd
            .iter()
            .skip(2)
            .chain(device)
            .chain(repeat(7u16))
            .take(host.len() + 9)
            .inclusive_sum();
        let items =
            x().filter(|x| x & 1 == 1).skip(2).chain(x()).chain([7; 9]).take(host.len() + 9);
        let sums = crate::scan::running(0, items, u16::wrapping_add).split_off(1);
        assert_holds(&stream, &found.collect(&stream).unwrap(), sums);
        let found = device.iter().take(third).chain(odd.iter().rev()).collect(&stream).unwrap();
        assert_holds(&stream, &found, x().take(third).chain(x().rev().filter(|x| x & 1 == 1)));

        let triples = device.windows::<3>().collect(&stream).unwrap();
        assert_holds(&stream, &triples, host.array_windows::<3>().copied());
    });
}

#[test]
fn only_the_items_that_are_taken_can_fail() {
    let stream = stream();
    let table = upload(&stream, &[4u32, 5, 6]);
    let looked_up = || range(0..9).gather(&table);
    assert_eq!(looked_up().take(3).chain(looked_up().take(2)).sum(&stream).unwrap(), 24);
    assert_refused(looked_up().skip(1).take(3).sum(&stream), "index 3");
    assert_refused(table.iter().zip(range(0..4)).take(1).count(&stream), "lengths 3 and 4");
    assert_refused(table.iter().step_by(0).sum(&stream), "step");
    assert_refused(repeat(1).skip(1).sum(&stream), "never ends");
    assert_refused(repeat(1u32).chain(&table).take(1).sum(&stream), "never ends");
}

#[test]
fn a_range_can_end_at_a_count_on_the_device() {
    let stream = stream();
    let count = range(0..5000).filter(|i| (i % 2).eq(0)).count(stream.deferred()).unwrap();
    assert_holds(&stream, &range_to(&count, 9000).collect(&stream).unwrap(), 0..2500);
    assert_refused(
        range_to(&count, 2499).collect(&stream),
        "index 2499 is out of range for length 2499",
    );
}

#[test]
fn a_slice_is_reversed_filtered_deduplicated_and_partitioned_in_place() {
    let stream = stream();
    for_each_input::<u16>(&stream, |host, device| {
        let (mut x, mut expected) = (device.iter().collect(&stream).unwrap(), host.to_vec());
        x.reverse(&stream).unwrap();
        expected.reverse();
        assert_holds(&stream, &x, expected.clone());

        let even = x.partition(&stream, |x| (x & 1).eq(0)).unwrap();
        expected.sort_by_key(|x| x & 1);
        assert_eq!(even, expected.partition_point(|x| x & 1 == 0));
        assert_holds(&stream, &x, expected.clone());

        let distinct = x.dedup(&stream).unwrap();
        let kept = x[..distinct].retain_if(&stream, |x| x.gt(20_000)).unwrap();
        assert_holds(&stream, &x[distinct..], expected[distinct..].to_vec());
        expected.dedup();
        expected.retain(|&x| x > 20_000);
        assert_holds(&stream, &x[..kept], expected);
    });
}

#[test]
fn expand_gives_each_count_its_items() {
    let stream = stream();
    for_each_input::<u8>(&stream, |host, device| {
        let counts = device.iter().map(|x| x / 32 * (x & 1));
        let (indices, ranks) = counts.expand(&stream).unwrap().unzip(&stream).unwrap();
        let counts = || host.iter().map(|&x| usize::from(x / 32 * (x & 1)));
        assert_holds(&stream, &indices, counts().enumerate().flat_map(|(i, count)| vec![i; count]));
        assert_holds(&stream, &ranks, counts().flat_map(|count| 0..count));
    });
    assert_refused(upload(&stream, &[3, -1, 4]).iter().expand(&stream), "negative");
}

#[test]
fn a_graph_expands_the_counts_that_it_finds() {
    let stream = stream();
    let mut x = upload(&stream, &[2i32, -1, 0, 3]);
    let (mut graph, ranks) = cuvee::Graph::capture(stream.device(), |capture| {
        let counts = x.iter().filter(|x| x.ge(0)).collect(capture.deferred())?;
        let items = counts.iter().expand_up_to(capture, 6)?;
        items.map(|(index, rank)| index * 10 + rank).collect(capture.deferred())
    })
    .unwrap();
    let mut replay_with = |counts: [i32; 4]| {
        x.copy_from_slice(&stream, &counts).and_then(|()| graph.replay(&stream)).unwrap();
        ranks.to_vec(&stream)
    };
    assert_eq!(replay_with([2, -1, 0, 3]).unwrap(), [0, 1, 20, 21, 22]);
    assert_eq!(replay_with([-1; 4]).unwrap(), []);
    assert_eq!(replay_with([1, 5, 0, 0]).unwrap(), [0, 10, 11, 12, 13, 14]);
    assert_refused(replay_with([1, 5, 0, 1]), "index 6 is out of range for length 6");
}
