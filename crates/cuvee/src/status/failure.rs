//! A kernel's error, and how much the program has heard of it.

use crate::Error;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Advances each time that a wait returns a failure.
static CLOCK: AtomicU64 = AtomicU64::new(1);

/// A time that is earlier than every report.
pub(super) const DAWN: u64 = 0;

const NEVER: u64 = u64::MAX;

#[inline]
pub(super) fn now() -> u64 {
    CLOCK.load(Relaxed)
}

/// A failure spoils the work that uses its results, but only work that is queued before the program
/// hears of it. Otherwise one bad step would spoil a long-lived buffer, and all that reads it, for good.
pub(super) struct Failure {
    pub error: Error,
    /// It spoils what was queued before this time.
    spoils_until: AtomicU64,
}

impl Failure {
    pub fn new(error: Error) -> Self {
        Self { error, spoils_until: AtomicU64::new(NEVER) }
    }

    pub fn spoils_work_queued_at(&self, time: u64) -> bool {
        time < self.spoils_until.load(Relaxed)
    }

    pub fn is_unreported(&self) -> bool {
        self.spoils_until.load(Relaxed) == NEVER
    }

    /// Notes that a wait returns it, and says whether that is the first to do so. The waiter need not
    /// be the one who reads its results, so a host read still gets it.
    pub fn report(&self) -> bool {
        self.spoils_until.fetch_min(CLOCK.fetch_add(1, Relaxed) + 1, Relaxed) == NEVER
    }

    /// Notes that a host read of its results returns it, which is the last that is heard of it.
    pub fn retire(&self) {
        self.spoils_until.store(DAWN, Relaxed);
    }
}
