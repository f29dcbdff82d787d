//! Capturing into a graph again.

use super::{churn, words};
use crate::Outcome;
use crate::support::*;
use cuvee::graph::Scratch;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Stream};
use cuvee_cpu::control::Watch;

#[test]
fn an_update_takes_new_arguments_sizes_and_buffers() -> Outcome {
    let stream = stream();
    let step = |on: &Stream, len: usize| {
        let mut copy = DeviceBuffer::copy_of(on, &words(on, &vec![1; len]))?;
        copy[..len / 2].fill_zero(on)?;
        kernels().add(on, &mut copy, len as u32).map(|()| copy)
    };
    let (mut graph, first) = Graph::capture(&device(), |capture| step(capture, 2))?;
    graph.replay(&stream)?;
    for len in [2, 700, 6, 100_000] {
        let output = graph.update(|capture| step(capture, len))?;
        churn(&stream);
        graph.replay(&stream)?;
        let expected: Vec<_> = (0..len).map(|i| len as u32 + u32::from(i >= len / 2)).collect();
        assert!(output.to_vec(&stream)? == expected, "at length {len}");
    }
    assert_eq!(first.to_vec(&stream)?, [2, 3]);
    Ok(())
}

#[test]
fn an_update_takes_another_shape_of_graph() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[5]);
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    graph.update(|capture| data.fill_zero(capture))?;
    graph.replay(&stream)?;
    graph.update(|capture| (0..3).try_for_each(|_| kernels().add(capture, &mut data, 10)))?;
    graph.replay(&stream)?;
    assert_eq!((data.to_vec(&stream)?, graph.node_count()?), (vec![30], 3));
    Ok(())
}

#[test]
fn a_failed_update_leaves_the_graph_as_it_was() -> Outcome {
    let stream = stream();
    let step = |on: &Stream, value| DeviceBuffer::copy_of(on, &words(on, &[value]));
    let (mut graph, output) = Graph::capture(&device(), |capture| step(capture, 1))?;
    let failed = graph.update(|capture| step(capture, 2)?.to_vec(capture));
    assert_fails(failed, ErrorKind::Capture, &[]);
    churn(&stream);
    graph.replay(&stream)?;
    assert_eq!(output.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn a_held_replay_keeps_the_work_that_it_was_queued_with() {
    isolated(|| {
        let stream = stream();
        let mut data = words(&stream, &[0; 2]);
        let mut step = |on: &Stream, index: usize, value| {
            kernels().copy(on, &words(on, &[value]), &mut data[index..=index])
        };
        let (mut graph, ()) = Graph::capture(&device(), |capture| step(capture, 0, 7)).unwrap();
        let hold = Hold::new(&stream);
        graph.replay(&stream).unwrap();
        graph.update(|capture| step(capture, 1, 8)).unwrap();
        graph.replay(&stream).unwrap();
        hold.release_soon();
        assert_eq!(data.to_vec(&stream).unwrap(), [7, 8]);
    });
}

#[test]
fn cache_updates_of_growing_size_reserve_only_what_the_last_needs() -> Outcome {
    let scratch = Scratch::new();
    let (mut graph, ()) = Graph::capture_in(&device(), &scratch, |_| Ok(()))?;
    for kib in 1..=64 {
        graph.update(|capture| DeviceBuffer::<u8>::zeroed(capture, kib << 10).map(drop))?;
    }
    assert!((64 << 10..=80 << 10).contains(&scratch.bytes()), "{scratch:?}");
    Ok(())
}

#[test]
fn cpu_only_an_update_of_the_same_shape_instantiates_nothing() {
    in_child(&[("CUVEE_DRIVER", "cpu")], || {
        let mut data = words(&stream(), &[0]);
        let (mut graph, ()) =
            Graph::capture(&device(), |c| kernels().add(c, &mut data, 1)).unwrap();
        let watch = Watch::this_thread();
        graph.update(|capture| kernels().add(capture, &mut data, 2)).unwrap();
        assert_eq!(watch.count("cuGraphExecUpdate"), 1);
        assert_eq!(watch.count_prefixed("cuGraphInstantiate"), 0);
    });
}
