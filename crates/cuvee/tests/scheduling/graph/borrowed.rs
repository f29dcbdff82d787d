//! Borrowed streams, and captures that their owner makes.

use super::{churn, words};
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::driver::{check, table};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Stream, sys};
use std::ptr::null_mut;
use std::sync::Arc;

/// Another library, which makes its calls with cuvee's context current.
struct Owner(sys::CUstream);

impl Owner {
    fn with_borrower() -> (Self, Arc<Stream>) {
        let (device, driver, mut raw) = (device(), table().unwrap(), null_mut());
        // SAFETY: the context is live, and the stream is never destroyed.
        unsafe {
            check("bind", (driver.cuCtxSetCurrent)(device.cu_ctx().cast())).unwrap();
            check("create", (driver.cuStreamCreate)(&mut raw, 1)).unwrap();
            (Self(raw), Stream::borrow_raw(raw.cast(), &device))
        }
    }

    /// Captures in the strictest mode, which other threads' calls can ruin.
    fn capture(&self, record: impl FnOnce()) -> sys::CUgraphExec {
        let (driver, mut graph, mut executable) = (table().unwrap(), null_mut(), null_mut());
        let mode = sys::CUstreamCaptureMode_enum_CU_STREAM_CAPTURE_MODE_GLOBAL;
        // SAFETY: the stream is live, and each call writes its answer.
        unsafe {
            check("begin", (driver.cuStreamBeginCapture)(self.0, mode)).unwrap();
            record();
            check("end", (driver.cuStreamEndCapture)(self.0, &mut graph)).unwrap();
            check("build", (driver.cuGraphInstantiateWithFlags)(&mut executable, graph, 0))
                .unwrap();
        }
        executable
    }

    fn replay_and_wait(&self, graph: sys::CUgraphExec) {
        let driver = table().unwrap();
        // SAFETY: the graph and the stream are live.
        unsafe {
            check("launch", (driver.cuGraphLaunch)(graph, self.0)).unwrap();
            check("wait", (driver.cuStreamSynchronize)(self.0)).unwrap();
        }
    }
}

#[test]
fn work_under_the_owners_capture_is_refused_and_leaves_that_capture_whole() {
    isolated(|| {
        let ((owner, borrowed), own, kernels) = (Owner::with_borrower(), stream(), kernels());
        let mut data = words(&borrowed, &[1]);
        let graph = owner.capture(|| {
            let added = kernels.add(&borrowed, &mut data, 10);
            assert_fails(added, ErrorKind::Capture, &["allow_owners_capture"]);
            assert_fails(borrowed.synchronize(), ErrorKind::Capture, &[]);
            assert_fails(borrowed.wait_for(&own), ErrorKind::Capture, &[]);
            assert_fails(pollster::block_on(borrowed.finished()), ErrorKind::Capture, &[]);
            // Cuvee's own streams go on, through allocations and waits.
            kernels.add(&own, &mut data, 1).unwrap();
            assert_eq!(DeviceBuffer::copy_of(&own, &data).unwrap().to_vec(&own).unwrap(), [2]);
        });
        owner.replay_and_wait(graph);
        assert_eq!(data.to_vec(&borrowed).unwrap(), [2]);
    });
}

#[test]
fn an_allowed_capture_waits_for_held_writes_and_keeps_what_it_uses() {
    isolated(|| {
        let ((owner, borrowed), own, kernels) = (Owner::with_borrower(), stream(), kernels());
        // SAFETY: the handle outlives the replays, and the test waits for each.
        unsafe { borrowed.allow_owners_capture() };
        let (mut input, mut output) = (words(&own, &[1, 2]), words(&own, &[0; 3]));
        let hold = Hold::new(&own);
        kernels.add(&own, &mut input, 10).unwrap();
        hold.release_soon();
        let graph = owner.capture(|| {
            let temporary = DeviceBuffer::copy_of(&borrowed, &input).unwrap();
            kernels.copy(&borrowed, &temporary, &mut output[..2]).unwrap();
            output[2..].copy_from_slice(&borrowed, &[7]).unwrap();
        });
        drop(input);
        churn(&own);
        owner.replay_and_wait(graph);
        assert_eq!(output.to_vec(&borrowed).unwrap(), [11, 12, 7]);
    });
}

#[test]
fn an_error_in_a_replay_of_the_owners_graph_comes_back_from_the_borrowers_wait() {
    isolated(|| {
        let (owner, borrowed) = Owner::with_borrower();
        // SAFETY: the handle outlives the replays, and the test waits for each.
        unsafe { borrowed.allow_owners_capture() };
        let (table, index) = (words(&borrowed, &[1, 2]), words(&borrowed, &[7]));
        let chain = || index.iter().gather(&table);
        chain().sum(borrowed.load_only()).unwrap();
        let graph = owner.capture(|| drop(chain().sum(borrowed.deferred()).unwrap()));
        for _ in 0..2 {
            borrowed.synchronize().unwrap();
            owner.replay_and_wait(graph);
            assert_fails(borrowed.synchronize(), ErrorKind::InvalidArgument, &["index 7"]);
        }
    });
}

#[test]
fn a_graph_replays_on_borrowed_and_default_streams() -> crate::Outcome {
    let (_owner, borrowed) = Owner::with_borrower();
    let mut data = words(&stream(), &[0]);
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    graph.replay(&borrowed)?;
    graph.replay(&device().default_stream())?;
    assert_eq!(data.to_vec(&stream())?, [2]);
    Ok(())
}
