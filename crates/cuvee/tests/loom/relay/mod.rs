//! The threads of one large copy. Each piece is a cell, whose accesses loom checks.

#[path = "../../../src/memory/copy/plan.rs"]
mod plan;
#[allow(clippy::module_inception)]
#[path = "../../../src/memory/copy/relay.rs"]
mod relay;
#[path = "../../../src/memory/copy/rows.rs"]
mod rows;

use crate::sync::{check, yield_now};
use plan::{CopyPlan, Direction};
use relay::Relay;

type Piece = loom::cell::Cell<usize>;

mod streaming {
    pub unsafe fn copy_past_cache(from: *const u8, to: *mut u8, _: usize) {
        // SAFETY: each is one piece.
        unsafe { (*to.cast::<super::Piece>()).set((*from.cast::<super::Piece>()).get()) };
    }
}

mod workers {
    use std::sync::{Arc, Mutex};

    pub static STARTED: Mutex<Vec<loom::thread::JoinHandle<()>>> = Mutex::new(Vec::new());

    /// Each call brings one worker, which leaves when it finds nothing to do.
    pub fn invite(job: &Arc<super::relay::Job>, _: usize) {
        let job = job.clone();
        let worker = loom::thread::spawn(move || while job.step() {});
        STARTED.lock().unwrap().push(worker);
    }
}

/// Runs `copy` with three pieces of host memory, and a ring of one chunk of two.
fn with_relay(direction: Direction, copy: fn(Relay, &[Piece; 3], &[Piece; 2])) {
    check(3, move || {
        let (host, ring) = ([1, 2, 3].map(Piece::new), [0, 0].map(Piece::new));
        let (piece, chunk) = (size_of::<Piece>(), 2 * size_of::<Piece>());
        let (bytes, ring_bytes) = (size_of_val(&host), size_of_val(&ring));
        let sizes = CopyPlan {
            piece,
            chunk,
            ring: ring_bytes,
            ..CopyPlan::new(direction, bytes, rows::Rows::ONE)
        };
        let plan = CopyPlan { bypasses_cache: true, ..sizes };
        // SAFETY: both have the plan's sizes, and outlive the workers.
        copy(unsafe { Relay::new(plan, host.as_ptr() as _, ring.as_ptr() as _) }, &host, &ring);
        // Both memories are their owner's again.
        host.iter().chain(&ring).for_each(|piece| piece.set(0));
        let workers = std::mem::take(&mut *workers::STARTED.lock().unwrap());
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
}

fn finish_chunk(relay: &Relay, chunk: usize) {
    while !relay.is_copied(chunk) {
        if !relay.step() {
            yield_now();
        }
    }
}

#[test]
fn an_upload_fills_each_slot_before_it_is_sent_and_not_again_until_it_is_allowed() {
    with_relay(Direction::Up, |relay, _, ring| {
        relay.allow(1);
        finish_chunk(&relay, 0);
        assert_eq!(ring.each_ref().map(Piece::get), [1, 2]);
        relay.allow(2);
        finish_chunk(&relay, 1);
        assert_eq!(ring[0].get(), 3);
    });
}

#[test]
fn a_download_is_complete_once_its_relay_is_dropped() {
    with_relay(Direction::Down, |relay, host, ring| {
        ring[0].set(7);
        ring[1].set(8);
        relay.allow(1);
        finish_chunk(&relay, 0);
        ring[0].set(9);
        relay.allow(2);
        while relay.step() {}
        drop(relay);
        assert_eq!(host.each_ref().map(Piece::get), [7, 8, 9]);
    });
}

#[test]
fn a_copy_that_is_given_up_has_done_with_both_memories() {
    with_relay(Direction::Down, |relay, _, _| relay.allow(1));
}
