//! Waiting, queueing and noting an operation's uses, as one step.

use super::history::History;
use super::marks::Mark;
use super::timeline::Queue;
use super::{Backend, Claim, Marking, Point, Timeline};
use crate::Result;
use crate::sync::{Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// Forgetting a wait costs at most a repeated wait, so the record of them stays small.
const MAX_REMEMBERED_WAITS: usize = 4096;

impl<B: Backend> Timeline<B> {
    /// Runs `enqueue` once the stream waits for all that conflicts with `claims`, and returns the
    /// operation's position. If `enqueue` returns true, an event follows it in any case.
    ///
    /// Claims are noted before the operation is queued, under the queue's lock. A thread that sees
    /// one needs an event after it, and so that lock. So after a conflict this one lets go of its
    /// own, adds the waits and starts again. What it had noted by then stays, as an empty operation.
    #[inline]
    pub fn submit<'a>(
        self: &Arc<Self>,
        claims: impl Iterator<Item = Claim<'a, B>> + Clone,
        enqueue: impl FnOnce() -> Result<bool>,
    ) -> Result<u64>
    where
        B: 'a,
    {
        let mut attempts = 0;
        let (mut queue, position) = loop {
            if attempts == B::ATTEMPTS {
                break self.claim_in_turn(claims)?;
            }
            attempts += 1;
            let mut queue = self.queue.lock();
            let position = self.queued() + 1;
            let blockers = self.claim(claims.clone(), position, &queue);
            if blockers.is_empty() {
                break (queue, position);
            }
            std::hint::cold_path();
            self.advance(position, false, &mut queue);
            if queue.waited.len() > MAX_REMEMBERED_WAITS && !queue.has_waited_for_any(&blockers) {
                queue.waited.clear();
            }
            drop(queue);
            blockers.iter().try_for_each(|blocker| self.wait_for(blocker))?;
        };
        let result = enqueue();
        let mark = matches!(result, Ok(true));
        self.advance(position, mark || self.has_crossed.load(Relaxed), &mut queue);
        result.map(|_| position)
    }

    /// For an operation that other threads keep overtaking: notes its claims first, so that later
    /// conflicts wait for it, and then adds the waits without letting go of the queue.
    #[cold]
    fn claim_in_turn<'a>(
        self: &Arc<Self>,
        claims: impl Iterator<Item = Claim<'a, B>>,
    ) -> Result<(MutexGuard<'_, Queue>, u64)>
    where
        B: 'a,
    {
        /// Only its holder waits for one queue's lock while it has another's.
        static TURN: Mutex<()> = Mutex::new(());
        let (_turn, mut queue) = (TURN.lock(), self.queue.lock());
        let (position, mut blockers) = (self.queued() + 1, Vec::new());
        for Claim { tracker, range, kind } in claims.filter(|claim| !claim.range.is_empty()) {
            let mut history = tracker.history.lock();
            self.list_blockers(history.conflicts(&range, kind), &queue, &mut blockers);
            history.note_unordered(&range, kind, self, position);
            tracker.unsettle(kind);
        }
        let waited = blockers.iter().try_for_each(|blocker| {
            blocker.event_to_wait_for()?.map_or(Ok(()), |mark| self.wait(blocker, mark, &mut queue))
        });
        if waited.is_err() {
            std::hint::cold_path();
            self.advance(position, false, &mut queue);
        }
        waited.map(|()| (queue, position))
    }

    /// Notes claims until one has a conflict that the stream does not wait for, and lists those.
    #[inline]
    fn claim<'a>(
        self: &Arc<Self>,
        claims: impl Iterator<Item = Claim<'a, B>>,
        position: u64,
        queue: &Queue,
    ) -> Vec<Point<B>>
    where
        B: 'a,
    {
        let mut blockers = Vec::new();
        for claim in claims {
            self.claim_one(&claim, position, queue, &mut blockers);
        }
        blockers
    }

    #[inline(always)]
    fn claim_one(
        self: &Arc<Self>,
        claim: &Claim<'_, B>,
        position: u64,
        queue: &Queue,
        blockers: &mut Vec<Point<B>>,
    ) {
        let Claim { tracker, ref range, kind } = *claim;
        if range.is_empty() {
            return;
        }
        let mut history = tracker.history.lock();
        let is_waited_for = |point: &Point<B>| queue.has_waited_for(point);
        if !(blockers.is_empty() && history.try_renew(range, kind, self, position, is_waited_for)) {
            std::hint::cold_path();
            self.claim_anew(&mut history, claim, position, queue, blockers);
        }
        tracker.unsettle(kind);
    }

    #[inline(never)]
    fn claim_anew(
        self: &Arc<Self>,
        history: &mut History<B>,
        Claim { range, kind, .. }: &Claim<'_, B>,
        position: u64,
        queue: &Queue,
        blockers: &mut Vec<Point<B>>,
    ) {
        self.list_blockers(history.conflicts(range, *kind), queue, blockers);
        if blockers.is_empty() {
            history.note(range, *kind, self, position);
        }
    }

    #[inline]
    fn list_blockers<'a>(
        &'a self,
        conflicts: impl Iterator<Item = &'a Point<B>>,
        queue: &Queue,
        blockers: &mut Vec<Point<B>>,
    ) {
        conflicts.for_each(|point| {
            if !point.is_on(self) && !queue.has_waited_for(point) {
                point.add_to(blockers);
            }
        });
    }

    #[inline]
    fn advance(&self, position: u64, mark: bool, queue: &mut Queue) {
        self.queued.store(position, Release);
        match self.marking {
            // If this fails, whoever needs the event records it, and gets any error.
            Marking::OnDemand if mark => drop(self.mark_end(queue)),
            Marking::OnDemand => {}
            Marking::Always => {
                queue.failure = self.mark_end(queue).err().filter(|_| self.drain().is_err());
            }
        }
    }

    /// Makes what is queued from now on wait for `point`.
    pub fn wait_for(&self, point: &Point<B>) -> Result<()> {
        if let Some(mark) = point.event_to_wait_for()? {
            self.wait(point, mark, &mut self.queue.lock())?;
            self.backend.report_wait(&point.timeline.backend);
        }
        Ok(())
    }

    fn wait(&self, point: &Point<B>, mark: Mark<B::Event>, queue: &mut Queue) -> Result<()> {
        self.backend.wait(&mark.1)?;
        let waited = queue.waited.entry(point.timeline.id()).or_default();
        *waited = mark.0.max(*waited);
        Ok(())
    }

    /// Whether what is queued from now on is known to come after `point`.
    pub fn follows(&self, point: &Point<B>) -> bool {
        point.is_on(self) || self.queue.lock().has_waited_for(point)
    }

    /// Runs `enqueue` at the end of the stream, unless another thread is queueing work there.
    pub fn try_append(&self, enqueue: impl FnOnce(&B)) {
        if self.marking == Marking::OnDemand
            && let Some(_queue) = self.queue.try_lock()
            && !self.has_reached(self.queued())
        {
            enqueue(&self.backend);
        }
    }
}

impl<B: Backend> Point<B> {
    fn event_to_wait_for(&self) -> Result<Option<Mark<B::Event>>> {
        self.timeline.has_crossed.store(true, Relaxed);
        self.timeline.mark_for(self.position)
    }
}

impl Queue {
    #[inline]
    fn has_waited_for<B: Backend>(&self, point: &Point<B>) -> bool {
        self.waited.get(&point.timeline.id()).is_some_and(|&waited| waited >= point.position)
    }

    fn has_waited_for_any<B: Backend>(&self, points: &[Point<B>]) -> bool {
        points.iter().any(|point| self.waited.contains_key(&point.timeline.id()))
    }
}
