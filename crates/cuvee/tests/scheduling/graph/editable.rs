//! New arguments for one launch of a graph.

use super::{churn, edges_of, words};
use crate::Outcome;
use crate::support::*;
use cuvee::graph::Capture;
use cuvee::kernel::prelude::*;
use cuvee::memory::{PlainMemory, Resource, Statistics};
use cuvee::{Buffer, DeviceBuffer, ErrorKind, Graph, PinnedHostBuffer, Stream};
use cuvee_cpu::control::Watch;
use std::sync::Arc;

#[test]
fn an_edit_changes_the_numbers_the_buffers_the_grid_and_the_kernel() -> Outcome {
    let [stream, other] = streams();
    let (mut x, mut long) = (words(&stream, &[0]), words(&other, &[1; 5000]));
    let (mut graph, (first, second)) = Graph::capture(&device(), |capture| {
        let first = capture.editable(|on| kernels().add(on, &mut x, 1))?;
        x.update(capture, |x| x * 10)?;
        Ok((first, capture.editable(|on| kernels().add(on, &mut x, 2))?))
    })?;
    graph.replay(&stream)?;
    graph.edit(first, |on| kernels().add(on, &mut x, 3))?;
    graph.replay(&stream)?;
    assert_eq!(x.to_vec(&other)?, [152]);
    graph.edit(second, |on| kernels().add(on, &mut long, 4))?;
    graph.edit(first, |on| kernels().copy(on, &long[4999..], &mut x))?;
    (0..2).try_for_each(|_| graph.replay(&stream))?;
    assert_eq!((x.to_vec(&other)?, long.to_vec(&other)?), (vec![50], vec![9; 5000]));

    let (mut parent, ()) = Graph::capture(&device(), |capture| graph.replay(capture))?;
    drop((graph, long));
    churn(&stream);
    parent.replay(&stream)?;
    assert_eq!(x.to_vec(&other)?, [90]);
    Ok(())
}

#[test]
fn a_graph_lets_go_of_a_buffer_that_an_edit_replaces() -> Outcome {
    let counted = Arc::new(Statistics::new(PlainMemory::new(&device())));
    let (stream, resource) = (stream(), Resource::from_arc(counted.clone()));
    let new = || Buffer::<u32, _>::uninit_in(&resource, 4)?.into_zeroed(&stream);
    let mut first = new()?;
    let (mut graph, launch) =
        Graph::capture(&device(), |it| it.editable(|on| kernels().add(on, &mut first, 1)))?;
    drop(first);
    for _ in 0..3 {
        graph.replay(&stream)?;
        let mut next = new()?;
        graph.edit(launch, |on| kernels().add(on, &mut next, 1))?;
    }
    assert_eq!(counted.counts().blocks, 1);
    Ok(())
}

#[test]
fn an_editable_launch_comes_between_the_earlier_and_the_later_work_of_every_stream() -> Outcome {
    let [mut a, mut b, mut c] = [(); 3].map(|()| words(&stream(), &[0]));
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        let branch = capture.new_stream()?;
        kernels().add(&branch, &mut a, 1)?;
        capture.editable(|on| kernels().add(on, &mut b, 1))?;
        kernels().add(&branch, &mut a, 1)?;
        kernels().add(&*capture.new_stream()?, &mut c, 1)
    })?;
    let edges = edges_of(&mut graph);
    assert!([(0, 1), (1, 2), (1, 3)].iter().all(|edge| edges.contains(edge)), "{edges:?}");
    Ok(())
}

#[kernel(threads = 32)]
fn fetch(grid: Grid, table: &[u32], at: u32, y: &mut [u32]) {
    for (_, y) in y.cells(grid) {
        *y = table[at];
    }
}

#[test]
fn held_replays_keep_their_launch_and_report_its_error() {
    isolated(|| {
        let ([stream, other], table) = (streams(), words(&stream(), &[1, 2]));
        let look_up = |on: &Stream, y: &mut DeviceBuffer<u32>, at| fetch(on, &table, at, y);
        let [mut bad, mut good] = [(); 2].map(|()| words(&stream, &[0]));
        let (mut graph, launch) =
            Graph::capture(&device(), |it| it.editable(|on| look_up(on, &mut bad, 7))).unwrap();
        // Compiling would wait for the held stream.
        fetch(stream.load_only(), &table, 1, &mut good).unwrap();
        let hold = Hold::new(&stream);
        graph.replay(&stream).unwrap();
        graph.edit(launch, |on| look_up(on, &mut good, 1)).unwrap();
        graph.replay(&other).unwrap();
        hold.release_soon();
        assert_eq!(good.to_vec(&other).unwrap(), [2]);
        assert_fails(stream.synchronize(), ErrorKind::InvalidArgument, &["7"]);
        graph.edit(launch, |on| look_up(on, &mut good, 9)).unwrap();
        graph.replay(&other).unwrap();
        assert_fails(other.synchronize(), ErrorKind::InvalidArgument, &["9"]);
    });
}

#[test]
fn an_edit_uses_only_as_much_of_the_graphs_own_buffers_as_the_first_launch() -> Outcome {
    let stream = stream();
    let (mut graph, (launch, mut made, mut later)) = Graph::capture(&device(), |capture| {
        let mut made = DeviceBuffer::<u32>::zeroed(capture, 3)?;
        let launch = capture.editable(|on| kernels().add(on, &mut made[..2], 1))?;
        Ok((launch, made, DeviceBuffer::<u32>::zeroed(capture, 1)?))
    })?;
    for (len, expected) in [(1, [5, 0, 0]), (2, [5, 5, 0])] {
        graph.edit(launch, |on| kernels().add(on, &mut made[..len], 5))?;
        for wider in [&mut made[..], &mut later[..]] {
            let refused = graph.edit(launch, |on| kernels().add(on, wider, 9));
            assert_fails(refused, ErrorKind::InvalidArgument, &["first launch"]);
        }
        graph.replay(&stream)?;
        assert_eq!(made.to_vec(&stream)?, expected);
    }
    Ok(())
}

#[test]
fn anything_but_one_plain_launch_is_refused() -> Outcome {
    type Misuse = fn(&Stream, &mut DeviceBuffer<u32>) -> Outcome;
    let misuses: [Misuse; 5] = [
        |_, _| Ok(()),
        |on, x| kernels().add(on, x, 1).and_then(|()| kernels().add(on, x, 1)),
        |on, x| x.fill_zero(on),
        |on, x| DeviceBuffer::<u32>::uninit(on, 1).and_then(|_| kernels().add(on, x, 1)),
        |on, x| on.lend(cuvee::Uses::new().writes(x), |_| ()),
    ];
    let (stream, mut x) = (stream(), words(&stream(), &[0]));
    let record = |it: &Capture, x: &mut _| it.editable(|on| kernels().add(on, x, 1));
    let (mut graph, launch) = Graph::capture(&device(), |it| record(it, &mut x))?;
    for misuse in misuses {
        let ignored = Graph::capture(&device(), |it| Ok(it.editable(|on| misuse(on, &mut x))));
        assert_fails(ignored, ErrorKind::Capture, &["exactly one kernel"]);
        let edit = graph.edit(launch, |on| misuse(on, &mut x));
        assert_fails(edit, ErrorKind::Capture, &["exactly one kernel"]);
    }
    let mut pinned = PinnedHostBuffer::<u32>::zeroed(&device(), 1)?;
    let on_host = graph.edit(launch, |on| kernels().add(on, &mut pinned, 1));
    assert_fails(on_host, ErrorKind::Capture, &["adopt"]);
    let in_body =
        Graph::capture(&device(), |it| it.if_true(true, |body| record(body, &mut x).map(drop)));
    assert_fails(in_body, ErrorKind::Capture, &["cannot be editable"]);
    graph.replay(&stream)?;

    let renewed = graph.update(|it| record(it, &mut x))?;
    let stale = graph.edit(launch, |on| kernels().add(on, &mut x, 100));
    assert_fails(stale, ErrorKind::InvalidArgument, &["last capture"]);
    graph.edit(renewed, |on| kernels().add(on, &mut x, 10))?;
    graph.replay(&stream)?;
    assert_eq!(x.to_vec(&stream)?, [11]);
    Ok(())
}

#[test]
fn cpu_only_a_capture_of_one_stream_and_an_edit_make_few_calls() {
    in_child(&[("CUVEE_DRIVER", "cpu")], || {
        let (mut x, watch) = (words(&stream(), &[0]), Watch::this_thread());
        let (mut graph, launch) = Graph::capture(&device(), |capture| {
            (0..500).try_for_each(|_| kernels().add(capture, &mut x, 1))?;
            capture.editable(|on| kernels().add(on, &mut x, 1))
        })
        .unwrap();
        assert!(watch.count_prefixed("cuEventRecord") < 120);
        let before = ["cuLaunchKernel", "cuGraphInstantiate"].map(|it| watch.count_prefixed(it));
        graph.edit(launch, |on| kernels().add(on, &mut x, 2)).unwrap();
        graph.replay(&stream()).unwrap();
        let after = ["cuLaunchKernel", "cuGraphInstantiate"].map(|it| watch.count_prefixed(it));
        assert_eq!(after, [before[0] + 1, before[1]]);
    });
}
