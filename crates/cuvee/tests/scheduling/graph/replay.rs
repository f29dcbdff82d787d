//! What a replay does, and how it is ordered against other work.

use super::{churn, words};
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Launch, Library, Module};
use cuvee_cpu::control::Watch;

#[test]
fn a_capture_runs_nothing_and_each_replay_runs_everything() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[1, 2]);
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        kernels().add(capture, &mut data, 10)?;
        kernels().add(capture, &mut data[1..], 100)
    })?;
    assert_eq!((data.to_vec(&stream)?, graph.node_count()?), (vec![1, 2], 2));
    for other in streams::<3>() {
        graph.replay(&other)?;
    }
    assert_eq!(data.to_vec(&stream)?, [31, 332]);
    Ok(())
}

#[test]
fn an_empty_capture_replays() -> Outcome {
    let stream = stream();
    let (mut graph, empty) = Graph::capture(&device(), |capture| {
        capture.new_stream()?;
        let mut empty = DeviceBuffer::<u32>::zeroed(capture, 0)?;
        kernels().add(capture, &mut empty, 1).map(|()| empty)
    })?;
    graph.replay(&stream)?;
    assert_eq!((graph.node_count()?, empty.to_vec(&stream)?), (0, vec![]));
    Ok(())
}

#[test]
fn a_replay_waits_for_a_held_write_from_before_its_capture() {
    isolated(|| {
        let ([writer, replayer], kernels) = (streams(), kernels());
        let mut data = words(&writer, &[1]);
        let hold = Hold::new(&writer);
        kernels.add(&writer, &mut data, 1).unwrap();
        let (mut graph, copy) =
            Graph::capture(&device(), |capture| DeviceBuffer::copy_of(capture, &data)).unwrap();
        graph.replay(&replayer).unwrap();
        hold.release_soon();
        assert_eq!(copy.to_vec(&replayer).unwrap(), [2]);
    });
}

#[test]
fn later_work_waits_for_a_held_replay_only_where_it_conflicts() {
    isolated(|| {
        let ([replayer, other], kernels) = (streams(), kernels());
        let (mut input, mut output) = (words(&other, &[1]), words(&other, &[0, 5]));
        let (mut graph, ()) =
            Graph::capture(&device(), |capture| kernels.copy(capture, &input, &mut output[..1]))
                .unwrap();
        let hold = Hold::new(&replayer);
        graph.replay(&replayer).unwrap();
        assert_eq!(input.to_vec(&other).unwrap(), [1]);
        assert_eq!(output[1..].to_vec(&other).unwrap(), [5]);

        kernels.add(&other, &mut input, 10).unwrap();
        hold.release_soon();
        assert_eq!(output.to_vec(&other).unwrap(), [1, 5]);
    });
}

#[test]
fn a_graph_outlives_its_buffers_and_its_module() -> Outcome {
    let stream = stream();
    let mut total = words(&stream, &[0]);
    let module = Module::from_bytes(&device(), KERNELS_PTX)?;
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let sum = module.kernel::<fn(*const [i32], *mut i32)>("sum_span")?;
        let outside = DeviceBuffer::from_slice(&stream, &[1; 100])?;
        let inside = DeviceBuffer::from_slice(capture, &[1000; 3])?;
        [outside, inside].iter().try_for_each(|terms| {
            // SAFETY: it reads the span and adds to one element.
            unsafe {
                sum.launch(capture, Launch::for_elements(100), (terms, total.cast_mut::<i32>()?))
            }
        })
    })?;
    drop(module);
    for replays in 1..=3 {
        churn(&stream);
        graph.replay(&stream)?;
        assert_eq!(total.to_vec(&stream)?, [3100 * replays]);
    }
    Ok(())
}

#[test]
fn dropping_a_graph_neither_waits_for_its_held_replay_nor_spoils_it() {
    isolated(|| {
        let [replayer, other] = streams();
        let (mut graph, output) = Graph::capture(&device(), |capture| {
            DeviceBuffer::copy_of(capture, &words(capture, &[7; 64]))
        })
        .unwrap();
        let hold = Hold::new(&replayer);
        graph.replay(&replayer).unwrap();
        drop(graph);
        let _others = [(); 4].map(|()| words(&other, &[9; 64]));
        hold.release_soon();
        assert_eq!(output.to_vec(&other).unwrap(), [7; 64]);
    });
}

#[test]
fn a_forgotten_graph_leaves_its_buffers_usable() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[1]);
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    graph.replay(&stream)?;
    std::mem::forget(graph);
    assert_eq!(data.to_vec(&crate::support::stream())?, [2]);
    Ok(())
}

#[test]
fn a_graph_keeps_the_bytes_of_small_and_large_uploads() -> Outcome {
    let stream = stream();
    for len in [5, (1 << 20) + 3] {
        let mut host = pattern(len);
        let (mut graph, mut uploaded) =
            Graph::capture(&device(), |capture| DeviceBuffer::from_slice(capture, &host))?;
        host.fill(0);
        for _ in 0..2 {
            graph.replay(&stream)?;
            assert!(uploaded.to_vec(&stream)? == pattern(len));
            uploaded.copy_from_slice(&stream, &host)?;
        }
    }
    Ok(())
}

#[test]
fn replays_are_ordered_against_the_symbols_of_their_code() -> Outcome {
    let [stream, other] = streams();
    let library = Library::from_bytes(SYMBOLS_FATBIN)?;
    let add_bias = library.kernel::<fn(*mut i32, i32)>("add_bias")?;
    let (bias, counter) =
        (library.global("bias", &device())?, library.global("counter", &device())?);
    let mut data = DeviceBuffer::<i32>::zeroed(&stream, 1)?;
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        counter.write(capture, 40)?;
        // SAFETY: it touches one element.
        unsafe { add_bias.launch(&*capture.new_stream()?, Launch::new(1, 1), (&mut data, 1)) }
    })?;
    for value in [1, 20, 300] {
        bias.write(&other, value)?;
        graph.replay(&stream)?;
    }
    assert_eq!((counter.read::<i32>(&other)?, data.to_vec(&other)?), (41, vec![321]));
    Ok(())
}

#[test]
fn a_process_can_first_allocate_load_and_run_an_algorithm_inside_a_capture() {
    isolated(|| {
        let (mut graph, total) = Graph::capture(&device(), |capture| {
            let mut data = DeviceBuffer::from_slice(capture, &[1, 2, 3])?;
            kernels().add(capture, &mut data, 10)?;
            data.iter().map(|x| x * 2).sum(capture.deferred())
        })
        .unwrap();
        let stream = stream();
        for _ in 0..2 {
            graph.replay(&stream).unwrap();
            assert_eq!(total.read(&stream).unwrap(), 72);
        }
    });
}

#[test]
fn cpu_only_a_replay_of_many_buffers_is_one_launch_and_no_event() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], || {
        let stream = stream();
        let mut buffers = [(); 100].map(|()| words(&stream, &[0]));
        let (mut graph, ()) = Graph::capture(&device(), |capture| {
            buffers.iter_mut().try_for_each(|buffer| kernels().add(capture, buffer, 1))
        })
        .unwrap();
        let watch = Watch::this_thread();
        (0..5).for_each(|_| graph.replay(&stream).unwrap());
        let calls = [("cuCtxGetCurrent", 5), ("cuCtxGetLimit", 5), ("cuGraphLaunch", 5)];
        assert_eq!(Vec::from_iter(watch.calls()), calls);
    });
}

#[test]
fn a_fault_in_a_replay_is_reported_and_everything_still_drops() {
    isolated(|| {
        let stream = stream();
        let (mut graph, output) = Graph::capture(&device(), |capture| {
            kernels().trap(capture)?;
            DeviceBuffer::<u32>::zeroed(capture, 1)
        })
        .unwrap();
        let read = graph.replay(&stream).and_then(|()| output.to_vec(&stream));
        assert_fails(read, ErrorKind::ContextLost, &["context is lost"]);
        assert_fails(graph.update(|_| Ok(())), ErrorKind::ContextLost, &[]);
        drop((graph, output, stream));
        cuvee::finish_drops();
    });
}
