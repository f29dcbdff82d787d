//! An allocation's history, shared between threads.

use super::history::History;
use super::{Backend, Kind, Point, Timeline, WHOLE};
use crate::Result;
use crate::sync::{BriefMutex, atomic::AtomicU8};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const BUSY: u8 = 0;
const READABLE: u8 = 1;
const WRITABLE: u8 = 2;

pub(crate) struct Tracker<B: Backend> {
    pub(super) history: BriefMutex<History<B>>,
    /// What the host may do to all of the allocation without looking at the history, so that
    /// indexing a host-visible buffer in a loop takes no lock. It changes under the history's lock.
    settled: AtomicU8,
}

impl<B: Backend> Default for Tracker<B> {
    fn default() -> Self {
        Self { history: BriefMutex::default(), settled: AtomicU8::new(BUSY) }
    }
}

fn level(kind: Kind) -> u8 {
    if kind == Kind::Read { READABLE } else { WRITABLE }
}

impl<B: Backend> Tracker<B> {
    /// For each timeline, the last unfinished use that conflicts with one of `kind` on `range`.
    pub fn conflicts(&self, range: &Range<usize>, kind: Kind) -> Vec<Point<B>> {
        let mut latest = Vec::new();
        self.history.lock().conflicts(range, kind).for_each(|point| point.add_to(&mut latest));
        latest
    }

    /// Whether every use that may be unfinished is on the timeline with this id.
    #[inline]
    pub fn is_confined_to(&mut self, id: u64) -> bool {
        self.history.get_mut().is_confined_to(id)
    }

    /// Every range that has been used, with the kind of use.
    pub fn footprint(&self) -> SmallVec<[(Range<usize>, Kind); 2]> {
        self.history.lock().footprint()
    }

    /// Notes a write by work that is already queued, and that comes after every earlier use.
    pub fn note_queued_write(&self, on: &Arc<Timeline<B>>) {
        self.note(&WHOLE, Kind::Write, on, on.queued());
    }

    /// Notes a use that has been ordered after all its conflicts.
    pub fn note(&self, range: &Range<usize>, kind: Kind, on: &Arc<Timeline<B>>, position: u64) {
        let mut history = self.history.lock();
        history.note(range, kind, on, position);
        self.unsettle(kind);
    }

    /// Notes writes of every byte by work that used this memory under another name.
    pub fn inherit(&self, work: &[Point<B>]) {
        for Point { timeline, position } in work {
            let mut history = self.history.lock();
            history.note_unordered(&WHOLE, Kind::Write, timeline, *position);
            self.unsettle(Kind::Write);
        }
    }

    #[inline]
    pub fn is_settled_for(&self, kind: Kind) -> bool {
        self.settled.load(Acquire) >= level(kind)
    }

    /// Blocks until the host may use `range`. The caller's borrow keeps new conflicts away.
    pub fn settle(&self, range: &Range<usize>, kind: Kind) -> Result<()> {
        self.conflicts(range, kind).iter().try_for_each(Point::block_on)?;
        let history = self.history.lock();
        // Other shared writes are no conflict for one, and would be for the host's next use.
        if kind != Kind::SharedWrite && history.conflicts(&WHOLE, kind).next().is_none() {
            self.settled.fetch_max(level(kind), Release);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn unsettle(&self, kind: Kind) {
        let most = if kind == Kind::Read { READABLE } else { BUSY };
        self.settled.store(self.settled.load(Relaxed).min(most), Relaxed);
    }
}
