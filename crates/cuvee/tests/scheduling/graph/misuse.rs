//! What a capture refuses, and that everything works afterwards.

use super::words;
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Launch};
use pollster::block_on;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn each_wait_inside_a_capture_is_an_error_and_the_capture_goes_on() -> Outcome {
    let stream = stream();
    let (mut data, event) = (words(&stream, &[1]), stream.record_event()?);
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let refused = [
            capture.synchronize(),
            capture.query().map(drop),
            device().synchronize(),
            data.to_vec(capture).map(drop),
            data.iter().sum(capture).map(drop),
            block_on(capture.finished()),
            block_on(data.to_vec_async(capture)).map(drop),
            capture.record_event().map(drop),
            capture.wait_event(&event),
            capture.wait_for(&stream),
            stream.wait_for(capture),
            capture.enqueue_host(|| ()),
            Graph::capture(&device(), |_| Ok(())).map(drop),
        ];
        for result in refused {
            assert_fails(result, ErrorKind::Capture, &["capture"]);
        }
        kernels().add(capture, &mut data, 1)
    })?;
    graph.replay(&stream)?;
    assert_eq!((data.to_vec(&stream)?, graph.node_count()?), (vec![2], 1));
    Ok(())
}

#[test]
fn a_panic_ends_the_capture_and_runs_none_of_it() -> Outcome {
    let stream = stream();
    let mut data = words(&stream, &[1]);
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        Graph::capture::<()>(&device(), |capture| {
            kernels().add(&*capture.new_stream()?, &mut data, 100)?;
            panic!("in a capture")
        })
    }));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"in a capture"));
    device().synchronize()?;
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    graph.replay(&stream)?;
    assert_eq!(data.to_vec(&stream)?, [2]);
    Ok(())
}

#[test]
fn a_refused_launch_fails_the_capture_with_its_own_error() -> Outcome {
    let stream = stream();
    let add_to = kernels().library.kernel::<fn(*mut u32, u32, u32)>("add_to")?;
    let mut data = words(&stream, &[1]);
    let failed = Graph::capture(&device(), |capture| {
        kernels().add(&*capture.new_stream()?, &mut data, 1)?;
        // SAFETY: it touches one element.
        unsafe { add_to.launch(capture, Launch::new(1, 2000), (&mut data, 1, 1)) }
    });
    assert_fails(failed, ErrorKind::InvalidArgument, &["add_to", "1024 threads"]);
    assert_eq!(data.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn a_stream_that_outlives_its_capture_takes_no_work() -> Outcome {
    let mut data = words(&stream(), &[1]);
    let (_graph, branch) = Graph::capture(&device(), |capture| capture.new_stream())?;
    assert_fails(kernels().add(&branch, &mut data, 1), ErrorKind::Capture, &["has ended"]);
    assert_fails(DeviceBuffer::<u8>::uninit(&branch, 1), ErrorKind::Capture, &["has ended"]);
    assert_eq!(data.to_vec(&stream())?, [1]);
    Ok(())
}

#[test]
fn cpu_only_a_graph_replays_only_on_its_own_device() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DEVICES", "2")], || {
        let (mut graph, ()) = Graph::capture(&device(), |_| Ok(())).unwrap();
        let elsewhere = cuvee::Device::new(1).unwrap().new_stream().unwrap();
        assert_fails(graph.replay(&elsewhere), ErrorKind::InvalidArgument, &["device 0"]);
    });
}

#[test]
fn a_capture_that_queues_all_its_work_outside_is_an_error() -> Outcome {
    let outside = stream();
    let mut data = DeviceBuffer::from_slice(&outside, &[1_u32, 2])?;
    let captured = Graph::capture(&device(), |capture| {
        let _unused = (capture.new_stream()?, DeviceBuffer::<u8>::uninit(capture, 8)?);
        data.fill_zero(&outside)
    });
    assert_fails(captured, ErrorKind::Capture, &["on a stream from outside"]);

    // Work on no elements is no mistake.
    let (mut graph, ()) = Graph::capture(&device(), |capture| data[..0].fill_zero(capture))?;
    assert_fails(
        graph.update(|_| data.fill_zero(&outside)),
        ErrorKind::Capture,
        &["would be empty"],
    );
    graph.update(|capture| {
        data.fill_zero(&outside)?;
        data.copy_from_slice(capture, &[3, 4])
    })?;
    graph.replay(&outside)?;
    assert_eq!(data.to_vec(&outside)?, [3, 4]);
    Ok(())
}
