//! Host-visible buffers in graphs.

use super::words;
use crate::Outcome;
use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph, ManagedBuffer, PinnedHostBuffer};

fn pinned(values: &[u32]) -> PinnedHostBuffer<u32> {
    PinnedHostBuffer::from_slice(&device(), values).unwrap()
}

#[test]
fn a_graph_goes_from_pinned_input_to_managed_output() -> Outcome {
    let stream = stream();
    let (mut graph, (mut input, output)) = Graph::capture(&device(), |capture| {
        let input = capture.adopt(pinned(&[0; 2]));
        let mut output = capture.adopt(ManagedBuffer::<u32>::zeroed(&device(), 2)?);
        kernels().copy(capture, &DeviceBuffer::copy_of(capture, &input)?, &mut output)?;
        kernels().add(capture, &mut output, 10).map(|()| (input, output))
    })?;
    for step in 0..3 {
        graph.host_mut(&mut input)?.copy_from_slice(&[step, step + 1]);
        graph.replay(&stream)?;
        assert_eq!(graph.host(&output)?, [step + 10, step + 11]);
    }
    Ok(())
}

#[test]
fn the_host_waits_for_a_held_replay_before_it_writes_or_reads() {
    isolated(|| {
        let stream = stream();
        let (mut graph, (mut input, output)) = Graph::capture(&device(), |capture| {
            let (input, mut output) = (capture.adopt(pinned(&[1])), capture.adopt(pinned(&[0])));
            kernels().copy(capture, &input, &mut output).map(|()| (input, output))
        })
        .unwrap();
        let hold = Hold::new(&stream);
        graph.replay(&stream).unwrap();
        hold.release_soon();
        graph.host_mut(&mut input).unwrap()[0] = 2;
        assert_eq!(graph.host(&output).unwrap(), [1]);

        let hold = Hold::new(&stream);
        graph.replay(&stream).unwrap();
        hold.release_soon();
        assert_eq!(graph.host(&output).unwrap(), [2]);
    });
}

#[test]
fn a_host_visible_buffer_must_be_adopted_and_by_this_graph() -> Outcome {
    let (mut plain, mut data) = (pinned(&[1]), words(&stream(), &[0]));
    let (_owner, theirs) = Graph::capture(&device(), |capture| Ok(capture.adopt(pinned(&[2]))))?;
    let (graph, ()) = Graph::capture(&device(), |capture| {
        assert_fails(data.copy_from(capture, &plain), ErrorKind::Capture, &["adopt"]);
        assert_fails(kernels().add(capture, &mut plain, 1), ErrorKind::Capture, &["adopt"]);
        assert_fails(data.copy_from(capture, &theirs), ErrorKind::Capture, &["adopt"]);
        Ok(())
    })?;
    assert_fails(graph.host(&theirs), ErrorKind::InvalidArgument, &["another graph"]);
    Ok(())
}

#[test]
fn an_adopted_buffer_comes_back_only_when_its_graph_is_gone() -> Outcome {
    let stream = stream();
    let (mut graph, adopted) = Graph::capture(&device(), |capture| {
        let mut adopted = capture.adopt(pinned(&[1]));
        kernels().add(capture, &mut adopted, 1).map(|()| adopted)
    })?;
    let mut adopted = adopted.into_buffer().unwrap_err();
    graph.update(|capture| kernels().add(capture, &mut adopted, 10))?;
    kernels().add(&stream, &mut adopted, 100)?;
    graph.replay(&stream)?;
    drop(graph);
    let buffer = adopted.into_buffer().unwrap();
    assert_eq!(*buffer, [111]);
    let again = Graph::capture(&device(), |capture| DeviceBuffer::copy_of(capture, &buffer));
    assert_fails(again, ErrorKind::Capture, &["adopt"]);
    Ok(())
}
