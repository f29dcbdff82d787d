//! A capture on several streams has the edges that its conflicts need, and no others.

use super::{dot_of, edges_of, words};
use crate::Outcome;
use crate::support::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph};

#[test]
fn readers_fork_from_a_write_and_join_at_the_next() -> Outcome {
    let stream = stream();
    let [mut source, mut left, mut right] = [(); 3].map(|()| words(&stream, &[1]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let (first, second) = (capture.new_stream()?, capture.new_stream()?);
        kernels().add(capture, &mut source, 1)?;
        kernels().copy(&first, &source, &mut left)?;
        kernels().copy(&second, &source, &mut right)?;
        kernels().add(&*capture.new_stream()?, &mut source, 10)
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 1), (0, 2), (0, 3), (1, 3), (2, 3)]);
    graph.replay(&stream)?;
    graph.replay(&stream)?;
    assert_eq!([source, left, right].map(|it| it.to_vec(&stream).unwrap()), [[23], [13], [13]]);
    Ok(())
}

#[test]
fn a_long_capture_has_exact_edges_from_its_second_stream_on() -> Outcome {
    let stream = stream();
    let [mut early, mut late, mut copy] = [(); 3].map(|()| words(&stream, &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        (0..200).try_for_each(|_| kernels().add(capture, &mut copy, 1))?;
        let branch = capture.new_stream()?;
        kernels().add(capture, &mut early, 1)?;
        kernels().add(capture, &mut late, 1)?;
        kernels().copy(&branch, &early, &mut copy)
    })?;
    assert_eq!(edges_of(&mut graph)[200..], [(200, 201), (200, 202)]);
    Ok(())
}

#[test]
fn a_reader_follows_its_writer_and_not_what_came_after_that() -> Outcome {
    let stream = stream();
    let [mut early, mut late, mut copy] = [(); 3].map(|()| words(&stream, &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        kernels().add(capture, &mut early, 1)?;
        kernels().add(capture, &mut late, 1)?;
        kernels().copy(&*capture.new_stream()?, &early, &mut copy)
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 1), (0, 2)]);
    Ok(())
}

#[test]
fn disjoint_halves_of_a_buffer_have_no_edge() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[0; 4]);
    let (mut graph, whole) = Graph::capture(&device(), |capture| {
        let (front, back) = data.split_at_mut(2);
        kernels().add(capture, front, 1)?;
        kernels().add(&*capture.new_stream()?, back, 2)?;
        DeviceBuffer::copy_of(capture, &data)
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 2), (1, 2)]);
    graph.replay(&stream)?;
    assert_eq!(whole.to_vec(&stream)?, [1, 1, 2, 2]);
    Ok(())
}

#[test]
fn a_temporary_of_one_stream_does_not_tie_another_to_it() -> Outcome {
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let branch = capture.new_stream()?;
        let streams = [&**capture, &*branch, &**capture, &*branch];
        streams.into_iter().try_for_each(|on| DeviceBuffer::<u32>::zeroed(on, 100).map(drop))
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 2), (1, 3)]);
    Ok(())
}

#[test]
fn an_explicit_wait_adds_an_edge() -> Outcome {
    let stream = stream();
    let [mut a, mut b] = [(); 2].map(|()| words(&stream, &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let branch = capture.new_stream()?;
        kernels().add(capture, &mut a, 1)?;
        branch.wait_for(capture)?;
        kernels().add(&branch, &mut b, 1)
    })?;
    assert_eq!(edges_of(&mut graph), [(0, 1)]);
    Ok(())
}

#[test]
fn the_picture_names_its_kernels_and_an_unwritable_path_is_an_error() -> Outcome {
    let mut data = words(&stream(), &[0]);
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    let dot = dot_of(&mut graph);
    assert!(dot.starts_with("digraph") && dot.contains("add_to"), "{dot}");
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("missing/graph.dot");
    assert_fails(graph.write_dot(missing), ErrorKind::Io, &["missing/graph.dot"]);
    Ok(())
}
