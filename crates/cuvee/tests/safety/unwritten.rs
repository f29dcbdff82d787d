//! A captured write has not run, so it must not make a buffer readable before its replay.

use crate::Outcome;
use crate::support::*;
use cuvee::graph::Scratch;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Result, Stream};
use std::mem::MaybeUninit;

const LEN: usize = 1024;

type Uninit = DeviceBuffer<MaybeUninit<u32>>;
type Initialise = fn(Uninit, &Stream) -> Result<DeviceBuffer<u32>>;

/// Each safe way from an uninitialised buffer to one of zeros.
const WAYS: [Initialise; 5] = [
    |buffer, on| buffer.into_zeroed(on),
    |buffer, on| buffer.into_filled(on, 0),
    |buffer, on| buffer.into_copy_of_slice(on, &[0; LEN]),
    |buffer, on| buffer.into_copy_of_bytes(on, &[0; LEN * 4]),
    |buffer, on| buffer.into_copy_of(on, &DeviceBuffer::<u32>::zeroed(on, LEN)?),
];

fn writer_of_one_element(buffer: &mut Uninit) -> Result<Graph> {
    Ok(Graph::capture(&device(), |capture| buffer[..1].fill_zero::<u32>(capture))?.0)
}

/// Captures `initialise`, and checks that only its own replay makes the buffer readable.
#[track_caller]
fn assert_needs_its_replay(
    buffer: Uninit,
    initialise: Initialise,
    mut meanwhile: impl FnMut(&Stream) -> Outcome,
) -> Result<DeviceBuffer<u32>> {
    let stream = stream();
    let (mut graph, zeros) = Graph::capture(&device(), |capture| initialise(buffer, capture))?;
    assert_fails(zeros.to_vec(&stream), ErrorKind::Capture, &["replayed"]);
    meanwhile(&stream)?;
    assert_fails(zeros.to_vec(&stream), ErrorKind::Capture, &["replayed"]);
    graph.replay(&stream)?;
    assert_eq!(zeros.to_vec(&stream)?, [0; LEN]);
    Ok(zeros)
}

#[test]
fn another_graphs_write_of_a_part_does_not_stand_in_for_the_replay() -> Outcome {
    let stream = stream();
    for (initialise, is_replayed_first) in WAYS.iter().flat_map(|&way| [(way, false), (way, true)])
    {
        let mut buffer = DeviceBuffer::<u32>::uninit(&stream, LEN)?;
        let mut partial = writer_of_one_element(&mut buffer)?;
        if is_replayed_first {
            partial.replay(&stream)?;
        }
        let zeros = assert_needs_its_replay(buffer, initialise, |on| partial.replay(on))?;
        partial.replay(&stream)?;
        assert_eq!(zeros.to_vec(&stream)?, [0; LEN]);
    }
    Ok(())
}

#[test]
fn an_eager_write_of_a_part_does_not_stand_in_for_the_replay() -> Outcome {
    let stream = stream();
    for initialise in WAYS {
        let mut buffer = DeviceBuffer::<u32>::uninit(&stream, LEN)?;
        drop(writer_of_one_element(&mut buffer)?);
        buffer[..1].fill_zero::<u32>(&stream)?;
        assert_needs_its_replay(buffer, initialise, |_| Ok(()))?;
    }
    Ok(())
}

#[test]
fn the_graph_that_only_allocated_a_buffer_does_not_stand_in_for_the_replay() -> Outcome {
    for initialise in WAYS {
        let (mut allocator, buffer) =
            Graph::capture(&device(), |capture| DeviceBuffer::<u32>::uninit(capture, LEN))?;
        allocator.replay(&stream())?;
        assert_needs_its_replay(buffer, initialise, |on| allocator.replay(on))?;
    }
    Ok(())
}

fn scribble(on: &Stream) -> Outcome {
    DeviceBuffer::from_slice(on, &[9_u32; LEN]).map(drop)
}

#[test]
fn a_write_of_a_part_does_not_bring_back_what_another_graph_overwrote() -> Outcome {
    let (stream, scratch) = (stream(), Scratch::new());
    let (mut scribbler, ()) = Graph::capture_in(&device(), &scratch, |capture| scribble(capture))?;
    let (mut allocator, mut buffer) =
        Graph::capture_in(&device(), &scratch, |c| DeviceBuffer::<u32>::uninit(c, LEN))?;
    let mut partial = writer_of_one_element(&mut buffer)?;
    allocator.replay(&stream)?;
    let zeros = buffer.into_zeroed(&stream)?;

    scribbler.replay(&stream)?;
    assert_fails(partial.replay(&stream), ErrorKind::Capture, &["shares its scratch"]);
    assert_fails(zeros.to_vec(&stream), ErrorKind::Capture, &["shares its scratch"]);
    Ok(())
}

#[test]
fn a_capture_refuses_another_threads_buffer_that_lies_in_its_own_temporary() {
    let scratch = Scratch::new();
    let elsewhere =
        || Graph::capture_in(&device(), &scratch, |c| DeviceBuffer::<u32>::zeroed(c, LEN));
    let outcome = Graph::capture_in(&device(), &scratch, |capture| {
        scribble(capture)?;
        let (_graph, zeros) = std::thread::scope(|scope| scope.spawn(elsewhere).join().unwrap())?;
        DeviceBuffer::copy_of(capture, &zeros)
    });
    assert_fails(outcome, ErrorKind::Capture, &["overwrites"]);
}
