use cuvee::algorithm::prelude::*;
use cuvee::graph::Scratch;
use cuvee::{DeviceBuffer, ErrorKind, Graph};
use fastrand::Rng;

use crate::scan::running;
use crate::support::{assert_holds, assert_refused, random, stream, upload};

#[test]
fn each_replay_of_a_captured_chain_sees_its_new_input() {
    let (stream, mut rng) = (stream(), Rng::with_seed(11));
    let mut input = DeviceBuffer::<u32>::zeroed(&stream, 30_000).unwrap();
    let mut colours = DeviceBuffer::<[u8; 3]>::zeroed(&stream, 40).unwrap();
    let (mut graph, (sums, total)) = Graph::capture(stream.device(), |capture| {
        colours.fill(capture, [1, 2, 3])?;
        let halved = input.iter().map(|x| x >> 1).collect(capture)?;
        let odd = halved.iter().filter(|x| (x & 1).eq(1)).collect(capture.deferred())?;
        let sums = odd.iter().inclusive_sum().collect(capture.deferred())?;
        Ok((sums, odd.iter().sum(capture.deferred())?))
    })
    .unwrap();
    for _ in 0..3 {
        let host = random::<u32>(&mut rng, input.len());
        input.copy_from_slice(&stream, &host).unwrap();
        graph.replay(&stream).unwrap();
        let expected =
            running(0, host.iter().map(|x| x >> 1).filter(|x| x & 1 == 1), u32::wrapping_add);
        assert_eq!(total.read(&stream).ok(), expected.last().copied());
        assert_holds(&stream, sums.as_slice(&stream).unwrap(), expected[1..].to_vec());
    }
    assert_holds(&stream, &colours, [[1, 2, 3]; 40]);
}

#[test]
fn an_error_in_one_replay_is_gone_in_the_next() {
    let stream = stream();
    let (table, mut index) = (upload(&stream, &[5, 6]), upload(&stream, &[2]));
    let (mut graph, total) = Graph::capture(stream.device(), |capture| {
        index.iter().gather(&table).sum(capture.deferred())
    })
    .unwrap();
    graph.replay(&stream).unwrap();
    assert_refused(total.read(&stream), "index 2");
    index.fill(&stream, 1).unwrap();
    graph.replay(&stream).unwrap();
    assert_eq!(total.read(&stream).unwrap(), 6);
}

#[test]
fn waiting_for_a_result_in_a_capture_names_the_way_out() {
    let stream = stream();
    let error = Graph::capture(stream.device(), |capture| range(0..9).sum(capture)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Capture);
    assert!(error.to_string().contains("deferred"), "{error}");
    assert_eq!(range(0..9).sum(&stream).unwrap(), 36);
}

#[test]
fn a_filtered_result_never_shows_the_data_of_a_graph_that_shares_its_scratch() {
    const LEN: usize = 256;
    let (stream, scratch) = (stream(), Scratch::new());
    let mut input = upload(&stream, &[1u32; LEN]);
    let (mut b, ()) = Graph::capture_in(stream.device(), &scratch, |capture| {
        repeat_n(99u32, LEN).collect(capture).map(drop)
    })
    .unwrap();
    let (mut a, kept) = Graph::capture_in(stream.device(), &scratch, |capture| {
        input.iter().filter(|x| x.gt(0)).collect(capture.deferred())
    })
    .unwrap();
    let mut replay_with = |value, matches: usize| {
        input.fill(&stream, 0).and_then(|()| input[..matches].fill(&stream, value)).unwrap();
        b.replay(&stream).and_then(|()| a.replay(&stream)).unwrap();
    };
    replay_with(1, 4);
    let slice = kept.as_slice(&stream).unwrap();
    replay_with(2, 1);
    assert_holds(&stream, slice, [2, 0, 0, 0]);

    replay_with(3, LEN);
    let buffer = kept.into_buffer(&stream).unwrap();
    replay_with(4, 1);
    assert_holds(&stream, &buffer, [3; LEN]);
}

#[test]
fn a_buffer_whose_length_no_replay_changes_follows_each_replay() {
    let stream = stream();
    let (table, mut index) = (upload(&stream, &[5, 6]), upload(&stream, &[0]));
    let (mut graph, gathered) = Graph::capture(stream.device(), |capture| {
        index.iter().gather(&table).collect(capture.deferred())
    })
    .unwrap();
    graph.replay(&stream).unwrap();
    let buffer = gathered.into_buffer(&stream).unwrap();
    index.fill(&stream, 1).and_then(|()| graph.replay(&stream)).unwrap();
    assert_holds(&stream, &buffer, [6]);
}

#[test]
fn a_captured_reduction_is_one_node() {
    let stream = stream();
    for len in [1, 100_000] {
        let mut x = DeviceBuffer::<u32>::zeroed(&stream, len).unwrap();
        let (mut graph, (sum, place)) = Graph::capture(stream.device(), |capture| {
            let later = capture.deferred();
            Ok((x.iter().sum(later)?, x.iter().position(later, |x| x.gt(0))?))
        })
        .unwrap();
        assert_eq!(graph.node_count().unwrap(), 2);
        for first in [0, len - 1, len / 2, len] {
            x.fill(&stream, 0).and_then(|()| x[first..].fill(&stream, 3)).unwrap();
            graph.replay(&stream).unwrap();
            assert_eq!(sum.read(&stream).unwrap() as usize, 3 * (len - first));
            assert_eq!(place.read(&stream).unwrap(), (first < len).then_some(first));
        }
    }
}
