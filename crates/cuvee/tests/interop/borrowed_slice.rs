//! Another library's memory, for the length of a call.

use crate::support::*;
use cuvee::interop::BorrowedSlice;
use cuvee::{DeviceBuffer, ErrorKind, Graph, Uses};

#[test]
fn work_on_a_held_stream_comes_between_the_owners_earlier_and_later_work() {
    isolated(|| {
        let ([theirs, ours], kernels) = (streams(), kernels());
        let mut owner = DeviceBuffer::<u32>::zeroed(&theirs, 2).unwrap();
        let address = owner.address();
        for (held, expected) in [(&theirs, 11), (&ours, 22)] {
            let hold = Hold::new(held);
            kernels.add(&theirs, &mut owner, 1).unwrap();
            // SAFETY: the owner is used only on that stream, and not before the slice is dropped.
            let mut slice = unsafe { BorrowedSlice::new(&theirs, address, 2) }.unwrap();
            kernels.add(&ours, &mut *slice, 10).unwrap();
            drop(slice);
            hold.release_soon();
            assert_eq!(owner.to_vec(&theirs).unwrap(), [expected; 2]);
        }
    });
}

#[test]
fn nothing_reaches_the_memory_once_it_has_gone_back() -> cuvee::Result<()> {
    let stream = stream();
    let owner = DeviceBuffer::<u32>::zeroed(&stream, 1)?;
    // SAFETY: the owner is used only on that stream, and not before the slice is dropped.
    let mut slice = unsafe { BorrowedSlice::new(&stream, owner.address(), 1) }?;
    let (mut graph, ()) = Graph::capture(&device(), |it| kernels().add(it, &mut *slice, 1))?;
    graph.replay(&stream)?;
    let retained = slice.retain();
    drop(slice);
    assert_fails(graph.replay(&stream), ErrorKind::Capture, &["has gone back"]);
    let lent = stream.lend(Uses::new().reads_retained(&retained), |_| ());
    assert_fails(lent, ErrorKind::Capture, &["has gone back"]);
    assert_eq!(owner.to_vec(&stream)?, [1]);
    Ok(())
}
