//! Graphs that are replayed inside a capture.

use super::{churn, words};
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::graph::Scratch;
use cuvee::{DeviceBuffer, ErrorKind, Graph, PinnedHostBuffer, Stream};

/// Large enough to lie in a scratch's arena, and small enough for a block of its own.
const LENGTHS: [usize; 2] = [1 << 19, 4];

fn fives(stream: &Stream, len: usize) -> cuvee::Result<DeviceBuffer<u32>> {
    let mut fives = DeviceBuffer::zeroed(stream, len)?;
    kernels().add(stream, &mut fives[..1], 5).map(|()| fives)
}

#[test]
fn a_child_is_ordered_among_its_parents_streams_and_outlives_its_graph() -> Outcome {
    let (stream, mut x) = (stream(), words(&stream(), &[1, 2]));
    let (mut child, doubled) = Graph::capture(&device(), |it| x.iter().map(|x| x * 2).collect(it))?;
    let (mut parent, ()) = Graph::capture(&device(), |capture| {
        let branch = capture.new_stream()?;
        for _ in 0..2 {
            child.replay(&branch)?;
            x.copy_from(capture, &doubled)?;
        }
        Ok(())
    })?;
    let (mut grandparent, ()) = Graph::capture(&device(), |capture| parent.replay(capture))?;
    assert_fails(doubled.to_vec(&stream), ErrorKind::Capture, &["replayed"]);
    drop((child, parent));
    churn(&stream);
    grandparent.replay(&stream)?;
    assert_eq!(doubled.to_vec(&stream)?, [4, 8]);
    drop(doubled);
    churn(&stream);
    grandparent.replay(&stream)?;
    assert_eq!(x.to_vec(&stream)?, [16, 32]);
    Ok(())
}

#[test]
fn a_parent_keeps_the_work_that_its_child_had_at_the_capture() -> Outcome {
    let (stream, mut x) = (stream(), words(&stream(), &[0]));
    let (mut child, ()) = Graph::capture(&device(), |it| kernels().add(it, &mut x, 1))?;
    let (mut parent, ()) = Graph::capture(&device(), |it| child.replay(it))?;
    child.update(|it| kernels().add(it, &mut x, 100))?;
    parent.replay(&stream)?;
    assert_eq!(x.to_vec(&stream)?, [1]);
    parent.update(|it| child.replay(it))?;
    parent.replay(&stream)?;
    assert_eq!(x.to_vec(&stream)?, [101]);
    Ok(())
}

#[test]
fn a_loop_replays_a_child_whose_result_exists_beforehand() -> Outcome {
    let (stream, mut x) = (stream(), words(&stream(), &[1]));
    let (mut child, tripled) = Graph::capture(&device(), |it| x.iter().map(|x| x * 3).collect(it))?;
    let (mut parent, ()) = Graph::capture(&device(), |capture| {
        capture.while_true(true, |body| {
            child.replay(body)?;
            x.copy_from(body, &tripled)?;
            x.iter().all(body.deferred(), |x| x.lt(100))
        })
    })?;
    assert_fails(parent.replay(&stream), ErrorKind::Capture, &["until that graph is replayed"]);
    child.replay(&stream)?;
    parent.replay(&stream)?;
    assert_eq!((x.to_vec(&stream)?, tripled.to_vec(&stream)?), (vec![243], vec![243]));
    Ok(())
}

#[test]
fn children_share_a_scratch_unless_one_overwrites_a_result_of_use() -> Outcome {
    for len in LENGTHS {
        let (stream, scratch, mut total) = (stream(), Scratch::new(), words(&stream(), &[0]));
        let mut add = |it: &Stream| total.update_with(it, &fives(it, len)?[..1], |a, b| a + b);
        let (mut first, ()) = Graph::capture_in(&device(), &scratch, |it| add(it))?;
        let (mut second, ()) = Graph::capture_in(&device(), &scratch, |it| add(it))?;
        let (mut third, result) = Graph::capture_in(&device(), &scratch, |it| fives(it, len))?;
        let (mut both, ()) = Graph::capture(&device(), |capture| {
            first.replay(capture).and_then(|()| second.replay(&*capture.new_stream()?))
        })?;
        third.replay(&stream)?;
        both.replay(&stream)?;
        assert_eq!(total.to_vec(&stream)?, [10]);
        assert_fails(result.to_vec(&stream), ErrorKind::Capture, &["shares its scratch"]);

        let spoilt = Graph::capture(&device(), |it| third.replay(it).and(first.replay(it)));
        assert_fails(spoilt, ErrorKind::Capture, &["`Scratch`"]);
        let read_late = Graph::capture(&device(), |capture| {
            first.replay(capture).and_then(|()| DeviceBuffer::copy_of(capture, &result))
        });
        assert_fails(read_late, ErrorKind::Capture, &["`Scratch`"]);
        let same = Graph::capture_in(&device(), &scratch, |capture| first.replay(capture));
        assert_fails(same, ErrorKind::Capture, &["a scratch of its own"]);
    }
    Ok(())
}

#[test]
fn a_held_childs_error_reaches_only_the_stream_of_the_replay_that_failed() {
    isolated(|| {
        let ([own, outer], table) = (streams(), words(&stream(), &[1, 2]));
        let (mut index, mut y) = (words(&own, &[0]), words(&own, &[0]));
        let (mut child, _) = Graph::capture(&device(), |capture| {
            y.update_with(capture.deferred(), index.iter().gather(&table), |_, v| v)
        })
        .unwrap();
        let (mut parent, ()) = Graph::capture(&device(), |it| child.replay(it)).unwrap();
        for (parent_fails, parent_is_first) in [0, 1, 2, 3].map(|n| (n & 1 == 1, n & 2 == 2)) {
            let hold = Hold::new(if parent_is_first { &outer } else { &own });
            for is_parent in [parent_is_first, !parent_is_first] {
                let (graph, on) =
                    if is_parent { (&mut parent, &outer) } else { (&mut child, &own) };
                index
                    .copy_from_slice(on, &[if is_parent == parent_fails { 7 } else { 1 }])
                    .unwrap();
                y.fill_zero(on).and_then(|()| graph.replay(on)).unwrap();
            }
            hold.release_soon();
            let (failing, sound) = if parent_fails { (&outer, &own) } else { (&own, &outer) };
            sound.synchronize().unwrap();
            assert_fails(failing.synchronize(), ErrorKind::InvalidArgument, &["7", "child.rs"]);
        }
    });
}

#[test]
fn a_child_with_a_loop_or_an_adopted_buffer_is_refused_and_the_capture_goes_on() -> Outcome {
    let (stream, mut x) = (stream(), words(&stream(), &[0]));
    let (mut branching, ()) =
        Graph::capture(&device(), |it| it.if_true(true, |body| kernels().add(body, &mut x, 1)))?;
    let pinned = PinnedHostBuffer::<u32>::zeroed(&device(), 1)?;
    let (mut adopting, ()) = Graph::capture(&device(), |it| x.copy_from(it, &it.adopt(pinned)))?;
    let (mut parent, ()) = Graph::capture(&device(), |capture| {
        assert_fails(branching.replay(capture), ErrorKind::Capture, &["branches or loops"]);
        assert_fails(adopting.replay(capture), ErrorKind::Capture, &["adopted"]);
        kernels().add(capture, &mut x, 7)
    })?;
    parent.replay(&stream)?;
    assert_eq!(x.to_vec(&stream)?, [7]);
    Ok(())
}

#[test]
fn cpu_only_an_old_driver_is_named_for_children_and_editable_launches() {
    in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_CPU_DRIVER_VERSION", "12.2")], || {
        let (mut child, ()) = Graph::capture(&device(), |_| Ok(())).unwrap();
        let nested = Graph::capture(&device(), |capture| child.replay(capture));
        assert_fails(nested, ErrorKind::DriverTooOld, &["12.3", "12.2"]);
        let editable = Graph::capture(&device(), |capture| capture.editable(|_| Ok(())));
        assert_fails(editable, ErrorKind::DriverTooOld, &["12.3", "12.2"]);
    });
}
