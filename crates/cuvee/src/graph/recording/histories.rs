//! The histories that order one scope's streams among themselves.
//!
//! Many allocations, such as weights and code, are only ever used in one way and by one stream. That can
//! conflict with nothing, so an allocation gets a whole [`Tracker`] only at its first use of another sort.

use crate::Result;
use crate::memory::Use;
use crate::ordering::{Kind, WHOLE};
use crate::stream::{Point, Timeline, Tracker};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;
use std::sync::Arc;

/// Every range of an allocation that has been used, with the kind of use.
pub(super) type UsedRanges = SmallVec<[(Range<usize>, Kind); 2]>;

#[derive(Default)]
pub(super) struct Histories {
    /// The timeline of the scope's first operation.
    origin: Option<Arc<Timeline>>,
    /// By allocation id.
    all: FxHashMap<usize, History>,
}

enum History {
    /// All its uses have had this range and kind, and have been on the origin. The last has this position.
    Uniform(Range<usize>, Kind, u64),
    Tracked(Box<Tracker>),
}

impl History {
    fn ranges(&self) -> UsedRanges {
        match self {
            Self::Uniform(range, kind, _) => smallvec![(range.clone(), *kind)],
            Self::Tracked(tracker) => tracker.footprint(),
        }
    }
}

impl Histories {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has(&self, id: usize) -> bool {
        self.all.contains_key(&id)
    }

    pub fn ranges(&self, id: usize) -> UsedRanges {
        self.all.get(&id).map(History::ranges).unwrap_or_default()
    }

    /// The id of each allocation, with its [`ranges`](Self::ranges).
    pub fn all_ranges(&self) -> impl Iterator<Item = (usize, UsedRanges)> {
        self.all.iter().map(|(&id, history)| (id, history.ranges()))
    }

    /// The work that uses an allocation.
    pub fn work_on(&self, id: usize) -> Vec<Point> {
        match self.all.get(&id) {
            Some(History::Tracked(tracker)) => tracker.conflicts(&WHOLE, Kind::Write),
            Some(&History::Uniform(.., last)) => self.origin.iter().map(|it| it.at(last)).collect(),
            None => Vec::new(),
        }
    }

    /// An allocation's tracker, which is made if it has none.
    pub fn track(&mut self, id: usize) -> &Tracker {
        let history = self.all.entry(id).or_insert_with(|| History::Tracked(Box::default()));
        if let (History::Uniform(range, kind, last), Some(origin)) = (&*history, &self.origin) {
            let tracker = Box::<Tracker>::default();
            tracker.note(range, *kind, origin, *last);
            *history = History::Tracked(tracker);
        }
        let History::Tracked(tracker) = history else { unreachable!("a use has set the origin") };
        tracker
    }

    /// Like [`Timeline::submit`], with these histories in place of the allocations' own.
    pub fn submit(
        &mut self,
        timeline: &Arc<Timeline>,
        uses: &[Use<'_>],
        enqueue: impl FnOnce() -> Result<bool>,
    ) -> Result<u64> {
        let is_origin = Arc::ptr_eq(self.origin.get_or_insert_with(|| timeline.clone()), timeline);
        let (expected, mut has_trackers) = (timeline.queued() + 1, false);
        for use_ in uses {
            let (id, range) = (use_.allocation().id(), use_.region.range());
            let first = || History::Uniform(range.clone(), use_.kind, expected);
            match is_origin.then(|| self.all.entry(id).or_insert_with(first)) {
                Some(History::Uniform(all, kind, last)) if *all == range && *kind == use_.kind => {
                    *last = expected;
                }
                _ => (_, has_trackers) = (self.track(id), true),
            }
        }
        let claim = |use_: &Use<'_>| match &self.all[&use_.allocation().id()] {
            History::Tracked(tracker) => Some(use_.claim(tracker)),
            History::Uniform(..) => None,
        };
        let claims = uses.iter().filter(|_| has_trackers).filter_map(claim);
        let outcome = timeline.submit(claims, enqueue);
        // A wait for another stream takes a position of its own.
        for use_ in uses.iter().filter(|_| timeline.queued() != expected) {
            if let Some(History::Uniform(.., last)) = self.all.get_mut(&use_.allocation().id()) {
                *last = timeline.queued();
            }
        }
        outcome
    }
}
