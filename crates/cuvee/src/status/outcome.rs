//! Whether an operation, or one whose results it uses, has failed.

use super::failure::DAWN;
use super::replayed::Series;
use super::{Failure, GraphStatus, StatusRecord};
use crate::Result;
use crate::sync::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};

/// Where an operation that is being queued reports its errors.
#[derive(Clone, Copy)]
pub(crate) enum Status<'a> {
    Launch(&'a StatusRecord),
    Replay(&'a GraphStatus),
}

/// Where to look once that operation has finished.
pub(super) enum Check {
    Launch(StatusRecord),
    /// With its number in the series.
    Replay(Arc<Series>, u64),
}

impl<'a> Status<'a> {
    pub fn of_launch(self) -> Option<&'a StatusRecord> {
        match self {
            Self::Launch(record) => Some(record),
            Self::Replay(_) => None,
        }
    }

    pub(super) fn check(self) -> Check {
        match self {
            Self::Launch(record) => Check::Launch(record.clone()),
            Self::Replay(graph) => graph.check_of_latest_replay(),
        }
    }
}

impl Check {
    fn failure(&self) -> Option<Arc<Failure>> {
        match self {
            Self::Launch(record) => record.error().map(Failure::new).map(Arc::new),
            Self::Replay(series, replay) => series.failure_after(*replay),
        }
    }
}

/// The outcomes of the operations that wrote what one reads. They finish before it starts.
pub(super) type Causes = SmallVec<[Arc<Outcome>; 2]>;

pub(super) struct Outcome {
    /// On the clock of [`Failure`].
    pub queued_at: u64,
    is_replay: bool,
    /// Emptied when the failures are known, so that outcomes form no long chains.
    evidence: Mutex<(Option<Check>, Causes)>,
    /// Those that it inherits, and then its own.
    failures: OnceLock<Vec<Arc<Failure>>>,
}

impl Outcome {
    pub fn new(queued_at: u64, check: Option<Check>, causes: Causes) -> Self {
        let is_replay = matches!(check, Some(Check::Replay(..)));
        let evidence = Mutex::new((check, causes));
        Self { queued_at, is_replay, evidence, failures: OnceLock::new() }
    }

    /// Notes that an operation which reports to `user` depends on this one.
    #[inline]
    pub fn note_use_by(&self, user: Option<Status<'_>>) {
        if self.is_replay
            && let Some(Check::Replay(series, _)) = &self.evidence.lock().0
            && !matches!(user, Some(Status::Replay(graph)) if graph.has(series))
        {
            series.close();
        }
    }

    pub fn has_failed(&self) -> bool {
        self.known_failures().next().is_some()
    }

    fn known_failures(&self) -> impl Iterator<Item = &Arc<Failure>> {
        self.failures.get().into_iter().flatten()
    }

    /// Whether work that is queued at `time`, and uses the results, may be spoilt.
    #[inline]
    pub fn may_spoil(&self, time: u64) -> bool {
        self.failures.get().is_none()
            || self.known_failures().any(|failure| failure.spoils_work_queued_at(time))
    }

    /// The failures of an operation that has finished.
    pub fn failures(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Failure>> {
        // A chain of causes can be as long as a stream's queue, which is too deep for recursion.
        let mut unknown = Vec::new();
        while self.failures.get().is_none() {
            match unknown.last().unwrap_or(self).try_conclude() {
                Ok(()) => drop(unknown.pop()),
                Err(cause) => unknown.push(cause),
            }
        }
        self.known_failures()
    }

    /// Finds the failures, unless those of the cause that it returns have to be found first.
    fn try_conclude(&self) -> Result<(), Arc<Self>> {
        let (check, causes) = &mut *self.evidence.lock();
        if let Some(cause) = causes.iter().find(|cause| cause.failures.get().is_none()) {
            return Err(cause.clone());
        }
        self.failures.get_or_init(|| {
            let earlier = causes.iter().flat_map(|cause| cause.known_failures());
            let inherited = earlier.filter(|failure| failure.spoils_work_queued_at(self.queued_at));
            // One is enough to pass on, but a download answers for all.
            let most = if self.queued_at == DAWN { usize::MAX } else { 1 };
            let mut seen = FxHashSet::default();
            let distinct = inherited.filter(|failure| seen.insert(Arc::as_ptr(failure)));
            let mut failures: Vec<_> = distinct.take(most).cloned().collect();
            failures.extend(check.as_ref().and_then(Check::failure));
            failures
        });
        *check = None;
        causes.clear();
        Ok(())
    }

    /// The host reads the results of these finished operations, and gets the first failure that
    /// would spoil work queued at `time`.
    pub fn read_all(outcomes: &[Arc<Self>], time: u64) -> Result<()> {
        let mut first = None;
        for failure in outcomes.iter().flat_map(Self::failures) {
            if failure.spoils_work_queued_at(time) {
                failure.retire();
                first.get_or_insert(failure);
            }
        }
        first.map_or(Ok(()), |failure| Err(failure.error.clone()))
    }
}

// Work that never finished leaves its chain of causes, which is dropped without recursion too.
impl Drop for Outcome {
    fn drop(&mut self) {
        let mut causes = std::mem::take(&mut self.evidence.get_mut().1);
        while let Some(cause) = causes.pop() {
            if let Some(mut last) = Arc::into_inner(cause) {
                causes.append(&mut last.evidence.get_mut().1);
            }
        }
    }
}
