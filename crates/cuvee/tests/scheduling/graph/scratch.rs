//! Memory that is allocated, or first written, in a capture.

use super::{churn, words};
use crate::Outcome;
use crate::support::*;
use cuvee::graph::Scratch;
use cuvee::memory::{Limit, Resource, Statistics};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Result, Stream};
use std::sync::Arc;

const LEN: usize = 1024;
const BYTES: usize = LEN * 4;

fn filled(stream: &Stream, value: u32) -> Result<DeviceBuffer<u32>> {
    let mut data = DeviceBuffer::zeroed(stream, LEN)?;
    kernels().add(stream, &mut data, value).map(|()| data)
}

/// The cache may hand out blocks that are a quarter larger than was asked.
#[track_caller]
fn assert_reserves(scratch: &Scratch, buffers: usize) {
    let least = buffers * BYTES;
    assert!((least..=least + least / 4).contains(&scratch.bytes()), "{scratch:?}");
}

/// A graph whose one buffer is a temporary, full of nines.
fn scribbler(scratch: &Scratch) -> Result<Graph> {
    Ok(Graph::capture_in(&device(), scratch, |capture| filled(capture, 9).map(drop))?.0)
}

#[test]
fn a_buffer_from_a_capture_is_an_error_until_the_first_replay() -> Outcome {
    let stream = stream();
    let (mut graph, mut made) = Graph::capture(&device(), |capture| filled(capture, 3))?;
    let (mut reader, copy) =
        Graph::capture(&device(), |capture| DeviceBuffer::copy_of(capture, &made))?;
    assert_fails(made.to_vec(&stream), ErrorKind::Capture, &["replayed"]);
    assert_fails(kernels().add(&stream, &mut made, 1), ErrorKind::Capture, &["replayed"]);
    assert_fails(reader.replay(&stream), ErrorKind::Capture, &["replayed"]);
    graph.replay(&stream)?;
    reader.replay(&stream)?;
    drop((graph, reader));
    churn(&stream);
    assert_eq!([made.to_vec(&stream)?, copy.to_vec(&stream)?], [[3; LEN]; 2]);
    Ok(())
}

#[test]
fn an_outside_buffer_that_a_capture_initialises_needs_a_replay_too() -> Outcome {
    let stream = stream();
    let uninit = DeviceBuffer::<u32>::uninit(&stream, 2)?;
    let (mut graph, zeroed) = Graph::capture(&device(), |capture| uninit.into_zeroed(capture))?;
    assert_fails(zeroed.to_vec(&stream), ErrorKind::Capture, &["replayed"]);
    graph.replay(&stream)?;
    assert_eq!(zeroed.to_vec(&stream)?, [0; 2]);
    Ok(())
}

#[test]
fn an_uninitialised_workspace_serves_several_graphs_and_eager_work() -> Outcome {
    let stream = stream();
    let mut workspace = DeviceBuffer::<u32>::uninit(&stream, 1)?;
    let mut writing = |value: u32| {
        Graph::capture(&device(), |capture| workspace.copy_from_slice(capture, &[value]))
    };
    let ((mut first, ()), (mut second, ())) = (writing(1)?, writing(2)?);
    let workspace = workspace.into_copy_of_slice(&stream, &[3])?;
    assert_eq!(workspace.to_vec(&stream)?, [3]);
    second.replay(&stream)?;
    first.replay(&stream)?;
    assert_eq!(workspace.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn cache_temporaries_are_reused_within_a_capture() -> Outcome {
    let (stream, scratch) = (stream(), Scratch::new());
    let (mut graph, last) = Graph::capture_in(&device(), &scratch, |capture| {
        (0..50).try_fold(filled(capture, 0)?, |earlier, _| {
            let mut next = DeviceBuffer::copy_of(capture, &earlier)?;
            kernels().add(capture, &mut next, 1).map(|()| next)
        })
    })?;
    assert_reserves(&scratch, 2);
    graph.replay(&stream)?;
    assert_eq!(last.to_vec(&stream)?, [50; LEN]);
    Ok(())
}

#[test]
fn cache_temporaries_of_many_streams_stay_few() -> Outcome {
    let scratch = Scratch::new();
    let _graph = Graph::capture_in(&device(), &scratch, |capture| {
        (0..40).try_for_each(|_| filled(&*capture.new_stream()?, 1).map(drop))
    })?;
    assert_reserves(&scratch, 9);
    Ok(())
}

#[test]
fn cache_graphs_share_a_scratch_however_many_buffers_they_have() -> Outcome {
    let scratch = Scratch::new();
    let many = |stream: &Stream| {
        (0..600).map(|_| DeviceBuffer::<u32>::uninit(stream, LEN)).collect::<Result<Vec<_>>>()
    };
    let graphs = [(); 3].map(|()| Graph::capture_in(&device(), &scratch, |c| many(c).map(drop)));
    assert_reserves(&scratch, 600);
    graphs.into_iter().try_for_each(|graph| graph.map(drop))?;
    assert_eq!(scratch.bytes(), 0);
    Ok(())
}

#[test]
fn a_result_that_another_graph_overwrote_is_an_error_and_never_its_data() -> Outcome {
    let ([stream, other], scratch) = (streams(), Scratch::new());
    let mut scribbler = scribbler(&scratch)?;
    let (mut graph, result) = Graph::capture_in(&device(), &scratch, |capture| filled(capture, 1))?;
    for _ in 0..2 {
        graph.replay(&stream)?;
        assert_eq!(result.to_vec(&other)?, [1; LEN]);
        scribbler.replay(&other)?;
        assert_fails(result.to_vec(&stream), ErrorKind::Capture, &["shares its scratch"]);
    }
    Ok(())
}

#[test]
fn what_one_graph_hands_another_is_not_reused_once_its_buffer_drops() -> Outcome {
    let (stream, scratch) = (stream(), Scratch::new());
    let (mut producer, handed) = Graph::capture_in(&device(), &scratch, |c| filled(c, 1))?;
    let (mut consumer, copy) = Graph::capture_in(&device(), &scratch, |capture| {
        let copy = DeviceBuffer::copy_of(capture, &handed)?;
        drop(handed);
        filled(capture, 9).map(|_| copy)
    })?;
    let mut scribbler = scribbler(&scratch)?;
    producer.replay(&stream)?;
    for _ in 0..2 {
        scribbler.replay(&stream)?;
        consumer.replay(&stream)?;
        assert_eq!(copy.to_vec(&stream)?, [1; LEN]);
    }
    Ok(())
}

#[test]
fn a_replay_waits_for_a_held_one_that_shares_its_scratch() {
    isolated(|| {
        let ([held, other], scratch) = (streams(), Scratch::new());
        let mut scribbler = scribbler(&scratch).unwrap();
        let (mut graph, result) = Graph::capture_in(&device(), &scratch, |c| filled(c, 1)).unwrap();
        let hold = Hold::new(&held);
        scribbler.replay(&held).unwrap();
        graph.replay(&other).unwrap();
        hold.release_soon();
        held.synchronize().unwrap();
        assert_eq!(result.to_vec(&other).unwrap(), [1; LEN]);
    });
}

#[test]
fn a_capture_takes_from_the_resource_it_is_given_and_gives_all_back() -> Outcome {
    let stream = stream();
    let counted = Arc::new(Statistics::new(Limit::new(device().memory()?.clone(), 2 * BYTES)));
    let resource = Resource::from_arc(counted.clone());
    let zeroed =
        |on: &Stream, len| DeviceBuffer::<u32>::uninit_on(&resource, on, len)?.into_zeroed(on);

    let too_much = Graph::capture(&device(), |c| Ok((zeroed(c, LEN)?, zeroed(c, 2 * LEN)?)));
    assert_fails(too_much, ErrorKind::OutOfMemory, &[]);
    assert_eq!(counted.counts().blocks, 0);

    let (mut graph, _) = Graph::capture(&device(), |c| zeroed(c, LEN).map(|_| words(c, &[1])))?;
    graph.replay(&stream)?;
    assert_eq!(counted.counts().blocks, 1);
    drop(graph);
    assert_eq!(counted.counts().blocks, 0);
    Ok(())
}
