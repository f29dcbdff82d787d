//! The outcomes that a stream has yet to check, and the failures that it has yet to report.

use super::failure::DAWN;
use super::outcome::Causes;
use super::{Check, Failure, Outcome};
use crate::stream::Timeline;
use crate::sync::{BriefMutex, Mutex};
use crate::{Device, Result};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A stream that nobody waits for asks the driver how far it is after this many outcomes.
const POLL_EVERY: usize = 128;

/// A wait returns only the first failure, so a loop that fails in each round need not keep them all.
const MOST_UNREPORTED: usize = 64;

#[derive(Default)]
pub(crate) struct Ledger {
    /// Whether it has anything to check or to report.
    is_open: AtomicBool,
    is_poll_due: AtomicBool,
    is_enrolled: AtomicBool,
    /// The last position that the program has been given a way to wait for.
    wait_point: AtomicU64,
    lists: BriefMutex<Lists>,
}

#[derive(Default)]
struct Lists {
    unchecked: VecDeque<Entry>,
    /// With the position of the operation that each one spoilt.
    unreported: Vec<(u64, Arc<Failure>)>,
    /// Checked outcomes, whose heap memory can serve again.
    spare: VecDeque<Arc<Outcome>>,
    since_poll: usize,
}

struct Entry {
    position: u64,
    /// Later operations share the outcome if they depend on nothing else. This is the last of them.
    last_position: u64,
    can_fail_itself: bool,
    outcome: Arc<Outcome>,
}

impl Ledger {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open.load(Acquire)
    }

    /// Notes that the program may wait for the operations up to `position`, and for no later one.
    #[inline]
    pub fn note_wait_point(&self, position: u64) {
        self.wait_point.fetch_max(position, Relaxed);
    }

    pub(super) fn has_wait_point_from(&self, position: u64) -> bool {
        self.wait_point.load(Relaxed) >= position
    }

    /// The outcome of the operation at `position`.
    pub(super) fn push(
        &self,
        position: u64,
        queued_at: u64,
        check: Option<Check>,
        mut causes: Causes,
    ) -> Arc<Outcome> {
        let lists = &mut *self.lists.lock();
        if let (None, [only], Some(last)) = (&check, &causes[..], lists.unchecked.back_mut())
            && Arc::ptr_eq(only, &last.outcome)
            && only.queued_at == queued_at
        {
            last.last_position = position;
            return causes.swap_remove(0);
        }
        let (can_fail_itself, new) = (check.is_some(), Outcome::new(queued_at, check, causes));
        let mut spare = lists.spare.pop_front();
        let outcome = match spare.as_mut().and_then(Arc::get_mut) {
            Some(unused) => {
                *unused = new;
                spare.expect("it was borrowed above")
            }
            None => Arc::new(new),
        };
        let last_position = position;
        let entry = Entry { position, last_position, can_fail_itself, outcome: outcome.clone() };
        lists.unchecked.push_back(entry);
        lists.since_poll = (lists.since_poll + 1) % POLL_EVERY;
        if lists.since_poll == 0 {
            self.is_poll_due.store(true, Relaxed);
        }
        self.is_open.store(true, Release);
        outcome
    }

    /// Keeps the ledger short if the host never waits. The caller does not have the timeline's queue.
    #[inline]
    pub fn trim_if_due(&self, timeline: &Timeline) {
        if self.is_poll_due.load(Relaxed) {
            self.is_poll_due.store(false, Relaxed);
            self.trim(timeline);
        }
    }

    /// Checks the operations that have finished. A wait gets any error of the driver's.
    #[cold]
    pub fn trim(&self, timeline: &Timeline) {
        let oldest = self.lists.lock().unchecked.front().map(|entry| entry.position);
        drop(oldest.map(|position| timeline.poll(position)));
        self.check(|position| timeline.has_reached(position));
    }

    fn check(&self, has_finished: impl Fn(u64) -> bool) {
        let mut lists = self.lists.lock();
        while let Some(entry) = lists.unchecked.front().filter(|entry| has_finished(entry.position))
        {
            // Finding the failures runs users' code, so it is done without the lock. The entry stays
            // meanwhile, so that another thread's wait cannot miss it.
            let (position, outcome) = (entry.position, entry.outcome.clone());
            drop(lists);
            let failures = outcome.failures();
            lists = self.lists.lock();
            if let Some(entry) = lists.unchecked.pop_front_if(|entry| entry.position == position) {
                failures.for_each(|failure| lists.add_unreported(position, failure));
                if lists.spare.len() < 2 * POLL_EVERY {
                    lists.spare.push_back(entry.outcome);
                }
            }
        }
        self.close_if_empty(&lists);
    }

    fn close_if_empty(&self, lists: &Lists) {
        self.is_open.store(!lists.unchecked.is_empty() || !lists.unreported.is_empty(), Release);
    }

    /// Ends a host wait for the operations up to `position`, with the first failure among them that
    /// nobody has heard of.
    #[inline]
    pub fn report(&self, position: u64) -> Result<()> {
        if self.is_open() { self.check_and_report(position) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_and_report(&self, position: u64) -> Result<()> {
        self.check(|at| at <= position);
        let mut lists = self.lists.lock();
        let due = lists.unreported.extract_if(.., |(at, _)| *at <= position);
        let first = due.filter(|(_, failure)| failure.report()).reduce(|first, _| first);
        self.close_if_empty(&lists);
        first.map_or(Ok(()), |(_, failure)| Err(failure.error.clone()))
    }

    /// For a host that reads what the operations after `start`, up to `end`, leave in a mailbox.
    #[inline]
    pub fn begin_reading(&self, start: u64, end: u64) -> Reading {
        let mut reading = Reading { end, outcomes: Causes::new(), needs_end: false };
        if self.is_open() {
            self.note_wait_point(end);
            let lists = self.lists.lock();
            let latest =
                lists.unchecked.iter().rev().take_while(|entry| entry.last_position > start);
            for entry in latest.filter(|entry| entry.position <= end) {
                reading.outcomes.insert(0, entry.outcome.clone());
                // A lone kernel has started, so all that it depends on has finished.
                reading.needs_end |=
                    entry.position > start && (entry.can_fail_itself || end > start + 1);
            }
        }
        reading
    }

    /// Lets the device's own wait find this ledger.
    #[inline]
    pub(super) fn enrol_in(self: &Arc<Self>, device: &Device) {
        if !self.is_enrolled.load(Relaxed) {
            self.is_enrolled.store(true, Relaxed);
            device.local::<Ledgers>().add(self.clone());
        }
    }
}

impl Lists {
    fn add_unreported(&mut self, position: u64, failure: &Arc<Failure>) {
        self.unreported.retain(|(_, known)| known.is_unreported());
        if self.unreported.iter().any(|(_, known)| Arc::ptr_eq(known, failure)) {
            return;
        }
        if self.unreported.len() == MOST_UNREPORTED {
            failure.report();
        } else if failure.is_unreported() {
            self.unreported.push((position, failure.clone()));
        }
    }
}

/// A host read of results that do not pass through a buffer.
pub(crate) struct Reading {
    pub end: u64,
    outcomes: Causes,
    /// Whether the operations up to `end` can still fail after the results have arrived.
    pub needs_end: bool,
}

impl Reading {
    #[inline]
    pub fn finish(&self, ledger: &Ledger) -> Result<()> {
        Outcome::read_all(&self.outcomes, DAWN).and(ledger.report(self.end))
    }
}

/// The ledgers of a device's streams, and those of dropped streams that have something to report.
#[derive(Default)]
pub(crate) struct Ledgers(Mutex<Vec<Arc<Ledger>>>);

impl Ledgers {
    #[cold]
    fn add(&self, ledger: Arc<Ledger>) {
        let (mut all, mut orphans) = (self.0.lock(), 0);
        all.retain(|ledger| {
            let is_orphan = Arc::strong_count(ledger) == 1;
            orphans += usize::from(is_orphan && ledger.is_open());
            !is_orphan || ledger.is_open() && orphans <= MOST_UNREPORTED
        });
        all.push(ledger);
    }

    /// Reports for all streams, once `wait` has waited for all that is queued now.
    pub fn report_after(&self, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let end_of = |ledger: &Arc<Ledger>| {
            let lists = ledger.lists.lock();
            let checked = lists.unreported.last().map(|(position, _)| *position);
            Some((ledger.clone(), lists.unchecked.back().map(|entry| entry.position).or(checked)?))
        };
        let open: Vec<_> = self.0.lock().iter().filter_map(end_of).collect();
        wait()?;
        open.iter().map(|(ledger, end)| ledger.report(*end)).fold(Ok(()), Result::and)
    }
}
