use cuvee::algorithm::prelude::*;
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
