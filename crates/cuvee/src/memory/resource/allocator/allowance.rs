//! How many unused bytes an allocator may keep.
//!
//! A training step fills most of the GPU and empties it again. A fixed limit would have each step
//! unmap and map all that memory, so the limit is lifted for as long as a program keeps coming back.

use crate::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Memory that is wanted again within this time counts as still needed.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Allowance {
    pub usual: usize,
    now: AtomicUsize,
    churn: Mutex<Churn>,
}

/// The bytes that the limit has lately sent back to the driver, and those that were mapped again.
#[derive(Default)]
struct Churn {
    released: usize,
    regained: usize,
    last_release: Option<Instant>,
}

impl Allowance {
    pub fn new(usual: usize) -> Self {
        Self { usual, now: AtomicUsize::new(usual), churn: Mutex::default() }
    }

    #[inline]
    pub fn now(&self) -> usize {
        self.now.load(Relaxed)
    }

    pub fn note_release(&self, bytes: usize) {
        let mut churn = self.churn.lock();
        if churn.last_release.is_some_and(|last| last.elapsed() > PATIENCE) {
            *churn = Churn::default();
        }
        (churn.released, churn.last_release) = (churn.released + bytes, Some(Instant::now()));
    }

    /// Notes new pages, and says whether that has just lifted the limit.
    pub fn note_growth(&self, bytes: usize) -> bool {
        let mut churn = self.churn.lock();
        if churn.last_release.is_some_and(|last| last.elapsed() <= PATIENCE) {
            churn.regained = churn.released.min(churn.regained + bytes);
        }
        churn.regained > self.usual && self.now.swap(usize::MAX, Relaxed) == self.usual
    }

    pub fn is_lifted(&self) -> bool {
        self.now() != self.usual
    }

    pub fn restore(&self) {
        let mut churn = self.churn.lock();
        *churn = Churn::default();
        self.now.store(self.usual, Relaxed);
    }
}
