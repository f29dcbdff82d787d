//! The host's half of a large copy: moving bytes between ordinary memory and a pinned ring.
//!
//! The device copies the ring a chunk at a time. Any thread may take the next piece of a chunk, once
//! the thread that owns the copy has allowed it. Only that thread calls the driver.

use super::plan::{CopyPlan, Direction};
use super::streaming::copy_past_cache;
use super::workers;
use crate::sync::{atomic::AtomicUsize, yield_now};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What the threads of one copy share.
pub(super) struct Job {
    plan: CopyPlan,
    host: *mut u8,
    ring: *mut u8,
    /// The first piece that nobody has taken, or `usize::MAX` once the copy is over.
    next: AtomicUsize,
    /// Pieces before this one may be taken.
    allowed: AtomicUsize,
    /// For each chunk, how many of its pieces have been copied.
    copied: Box<[AtomicUsize]>,
    /// Workers that have been invited and have not left.
    pub helpers: AtomicUsize,
}

// SAFETY: a thread touches only the pieces that it has taken, and `Relay` outwaits those.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

impl Job {
    pub fn is_all_taken(&self) -> bool {
        self.next.load(Relaxed) >= self.plan.pieces_before(self.plan.chunks())
    }

    /// Copies one piece, if any is allowed.
    pub fn step(&self) -> bool {
        let take = |next| (next < self.allowed.load(Acquire)).then(|| next + 1);
        let Ok(piece) = self.next.fetch_update(Relaxed, Relaxed, take) else { return false };
        let CopyPlan { direction, bytes, rows, ring, chunk, .. } = self.plan;
        let start = piece * self.plan.piece;
        let (end, lap) = (bytes.min(start + self.plan.piece), start - start % ring);
        // SAFETY: the piece is in bounds of both, this thread alone has it, and it was allowed only
        // once the device had done with its slot.
        rows.for_each_run(start..end, |run, place| unsafe {
            let (host, slot) = (self.host.add(place), self.ring.add(run.start - lap));
            let (from, to) = if direction == Direction::Up { (host, slot) } else { (slot, host) };
            match self.plan.bypasses_cache {
                true => copy_past_cache(from, to, run.len()),
                false => from.copy_to_nonoverlapping(to, run.len()),
            }
        });
        self.copied[start / chunk].fetch_add(1, Release);
        true
    }
}

/// The owner's handle on a job. Once it is dropped, no thread touches either memory.
pub(super) struct Relay(Arc<Job>);

impl Relay {
    /// # Safety
    ///
    /// `host` has the plan's rows, and `ring` those of its ring or of the data if that is less.
    /// Both are valid until this is dropped, and it is not leaked.
    pub unsafe fn new(plan: CopyPlan, host: *mut u8, ring: *mut u8) -> Self {
        let copied = (0..plan.chunks()).map(|_| AtomicUsize::new(0)).collect();
        let (next, allowed, helpers) = Default::default();
        Self(Arc::new(Job { plan, host, ring, next, allowed, copied, helpers }))
    }

    /// Lets threads copy every chunk before this one, and calls back any workers that have left.
    pub fn allow(&self, chunks: usize) {
        self.0.allowed.store(self.0.plan.pieces_before(chunks), Release);
        workers::invite(&self.0, self.0.plan.threads - 1);
    }

    pub fn step(&self) -> bool {
        self.0.step()
    }

    /// Copies all of a plan whose ring has all the bytes.
    pub fn run_to_end(self) {
        self.allow(self.0.plan.chunks());
        // Dropping it waits for the pieces that other threads have taken.
        while self.step() {}
    }

    pub fn is_copied(&self, chunk: usize) -> bool {
        let plan = &self.0.plan;
        self.0.copied[chunk].load(Acquire)
            == plan.pieces_before(chunk + 1) - plan.pieces_before(chunk)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let taken = self.0.next.swap(usize::MAX, Relaxed);
        while self.0.copied.iter().map(|pieces| pieces.load(Acquire)).sum::<usize>() < taken {
            yield_now();
        }
    }
}
