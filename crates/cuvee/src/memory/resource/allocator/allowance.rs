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
#[derive(Clone, Copy, Default)]
struct Churn {
    released: usize,
    regained: usize,
    /// When the last of either ended.
    latest: Option<Instant>,
}

impl Churn {
    /// Nothing, if it was too long before `now`.
    fn if_recent(self, now: Instant) -> Self {
        let is_recent = self.latest.is_some_and(|latest| now.duration_since(latest) <= PATIENCE);
        if is_recent { self } else { Self::default() }
    }

    fn after_release(self, bytes: usize) -> Self {
        Self { released: self.released + bytes, latest: Some(Instant::now()), ..self }
    }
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
        *churn = churn.if_recent(Instant::now()).after_release(bytes);
    }

    /// Runs `empty`, which gives back so many bytes and restores the limit, and remembers the churn from
    /// before. A program that fills most of the GPU runs out while its last pages are still being unmapped.
    pub fn while_emptying<T>(&self, bytes: usize, empty: impl FnOnce() -> T) -> T {
        let before = self.churn.lock().if_recent(Instant::now());
        let outcome = empty();
        *self.churn.lock() = before.after_release(bytes);
        outcome
    }

    /// Notes new pages, and says whether that has just lifted the limit. The time that the driver has
    /// taken since they were `wanted` is not the program's.
    pub fn note_growth(&self, bytes: usize, wanted: Instant) -> bool {
        let mut churn = self.churn.lock();
        let Churn { released, regained, latest } = churn.if_recent(wanted);
        let latest = if regained < released { Some(Instant::now()) } else { latest };
        *churn = Churn { released, regained: released.min(regained + bytes), latest };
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
