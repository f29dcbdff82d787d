//! Captures and replays beside other threads.

use super::words;
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::memory::{PlainMemory, Resource};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Module, PinnedHostBuffer, Uses};
use std::thread::{scope, sleep};
use std::time::Duration;

/// Long enough for another thread to get in the way, if it can.
const A_WHILE: Duration = Duration::from_millis(50);

/// One of each call that a stricter kind of capture would forbid.
fn ordinary_work() -> Outcome {
    let (device, stream) = (device(), stream());
    let plain = Resource::new(PlainMemory::new(&device));
    let mut data = DeviceBuffer::<u32>::uninit_in(&plain, 1000)?.into_zeroed(&stream)?;
    kernels().add(&stream, &mut data, 2)?;
    let mut pinned = PinnedHostBuffer::zeroed(&device, data.len())?;
    data.copy_to_pinned_host(&stream, &mut pinned)?;
    assert_eq!((pinned[999], data.iter().sum(&stream)?), (2, 2000));
    assert_eq!(pollster::block_on(data[..1].to_vec_async(&device.default_stream()))?, [2]);
    drop((data, pinned, stream, Module::from_bytes(&device, SYMBOLS_PTX)?));
    device.trim()
}

#[test]
fn this_and_other_threads_allocate_launch_load_and_drop_during_a_capture() {
    isolated(|| {
        let stream = stream();
        let mut data = words(&stream, &[0]);
        let (mut graph, ()) = Graph::capture(&device(), |capture| {
            kernels().add(capture, &mut data, 1)?;
            scope(|threads| {
                let others = [(); 3].map(|()| threads.spawn(ordinary_work));
                ordinary_work()?;
                others.into_iter().try_for_each(|other| other.join().unwrap())
            })?;
            kernels().add(capture, &mut data, 10)
        })
        .unwrap();
        graph.replay(&stream).unwrap();
        assert_eq!((data.to_vec(&stream).unwrap(), graph.node_count().unwrap()), (vec![11], 2));
    });
}

#[test]
fn threads_capture_and_replay_side_by_side_on_shared_weights() {
    let weights = words(&stream(), &[5; 100]).into_shared();
    let work = |amount| -> Outcome {
        let stream = stream();
        for _ in 0..10 {
            let (mut graph, output) = Graph::capture(&device(), |capture| {
                let mut copy = DeviceBuffer::copy_of(capture, &weights)?;
                kernels().add(capture, &mut copy, amount).map(|()| copy)
            })?;
            graph.replay(&stream)?;
            assert_eq!(output.to_vec(&stream)?, [5 + amount; 100]);
        }
        Ok(())
    };
    scope(|threads| (0..4).for_each(|amount| _ = threads.spawn(move || work(amount).unwrap())));
}

#[test]
fn several_threads_add_to_one_capture() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[0; 4]);
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        scope(|threads| {
            for part in data.chunks_mut(1) {
                threads.spawn(move || {
                    let branch = capture.new_stream().unwrap();
                    (0..20).for_each(|_| kernels().add(&branch, part, 1).unwrap());
                });
            }
        });
        Ok(())
    })?;
    graph.replay(&stream)?;
    assert_eq!(data.to_vec(&stream)?, [20; 4]);
    Ok(())
}

#[test]
fn synchronising_the_device_on_another_thread_does_not_ruin_a_capture() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[0]);
    let (mut graph, synchronising) = Graph::capture(&device(), |capture| {
        let synchronising = std::thread::spawn(|| device().synchronize());
        sleep(A_WHILE);
        kernels().add(capture, &mut data, 1).map(|()| synchronising)
    })?;
    synchronising.join().unwrap()?;
    graph.replay(&stream)?;
    assert_eq!(data.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn a_replay_on_another_thread_does_not_come_between_the_steps_of_a_sequence() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[1]);
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    let (replaying, seen) = Uses::new().reads(&data).sequence().run(|| {
        let replaying = std::thread::spawn(move || graph.replay(&crate::support::stream()));
        sleep(A_WHILE);
        (replaying, data.to_vec(&stream))
    });
    assert_eq!(seen?, [1]);
    replaying.join().unwrap()?;
    assert_eq!(data.to_vec(&stream)?, [2]);
    Ok(())
}

#[test]
fn a_replay_inside_a_loan_is_an_error_only_if_they_conflict() -> Outcome {
    let stream = stream();
    let input = words(&stream, &[1]);
    let (mut graph, output) =
        Graph::capture(&device(), |capture| DeviceBuffer::copy_of(capture, &input))?;
    stream.lend(Uses::new().reads(&input), |_| graph.replay(&stream))??;
    let conflicting = stream.lend(Uses::new().reads(&output), |_| graph.replay(&stream))?;
    assert_fails(conflicting, ErrorKind::Capture, &["lent"]);
    graph.replay(&stream)
}
