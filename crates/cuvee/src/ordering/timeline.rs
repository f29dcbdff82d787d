//! How far a stream has been filled, and how far it has run.

use super::Backend;
use super::marks::{Mark, Marks};
use crate::sync::Mutex;
use crate::sync::atomic::{AtomicBool, AtomicU64};
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// When a timeline records events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marking {
    /// When someone needs one, and after each operation once another stream has needed one.
    OnDemand,
    /// After each operation and at no other time, as the stream may be gone by then.
    Always,
}

pub(crate) struct Timeline<B: Backend> {
    pub backend: B,
    id: u64,
    pub(super) marking: Marking,
    /// Whether another stream has waited for this one.
    pub(super) has_crossed: AtomicBool,
    /// The last operation that the driver has been given.
    pub(super) queued: AtomicU64,
    /// The last operation that an event follows.
    marked: AtomicU64,
    /// The last operation that is known to have succeeded.
    reached: AtomicU64,
    /// Held from an operation's first claim until it is queued.
    pub(super) queue: Mutex<Queue>,
    marks: Mutex<Marks<B::Event>>,
}

#[derive(Default)]
pub(super) struct Queue {
    /// By timeline id, the position that this stream has been made to wait for.
    pub waited: BTreeMap<u64, u64>,
    /// Why the last operations have no mark, on a timeline that cannot record one later.
    pub failure: Option<Error>,
}

impl<B: Backend> Timeline<B> {
    pub fn new(backend: B, marking: Marking) -> Arc<Self> {
        static NEXT_ID: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
        Arc::new(Self {
            backend,
            id: NEXT_ID.fetch_add(1, Relaxed),
            marking,
            has_crossed: AtomicBool::new(false),
            queued: AtomicU64::new(0),
            marked: AtomicU64::new(0),
            reached: AtomicU64::new(0),
            queue: Mutex::default(),
            marks: Mutex::default(),
        })
    }

    /// Never 0, and never reused.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn marks_every_operation(&self) -> bool {
        self.marking == Marking::Always
    }

    /// Records an event after each later operation, as if another stream had waited for this one.
    pub fn expect_crossings(&self) {
        self.has_crossed.store(true, Relaxed);
    }

    /// The position of the last operation queued.
    #[inline]
    pub fn queued(&self) -> u64 {
        self.queued.load(Acquire)
    }

    pub fn at(self: &Arc<Self>, position: u64) -> Point<B> {
        Point { timeline: self.clone(), position }
    }

    /// The point after everything queued so far.
    pub fn end(self: &Arc<Self>) -> Point<B> {
        self.at(self.queued())
    }

    /// The position of the last operation that is known to have run.
    #[inline]
    pub fn reached(&self) -> u64 {
        self.reached.load(Acquire)
    }

    #[inline]
    pub fn has_reached(&self, position: u64) -> bool {
        self.reached() >= position
    }

    /// Whether the only way to wait for `position` is to wait for the whole queue, whose lock the
    /// caller holds.
    #[inline]
    pub(super) fn is_unmarked(&self, position: u64) -> bool {
        position > self.marked.load(Relaxed) && !self.has_reached(position)
    }

    /// Takes note that everything up to `position` has succeeded.
    pub fn reach(&self, position: u64) {
        self.reached.fetch_max(position, Release);
    }

    /// Blocks until the stream is empty.
    pub fn drain(&self) -> Result<()> {
        let position = self.queued();
        self.backend.drain()?;
        self.reach(position);
        Ok(())
    }

    /// Drops the events of a timeline that has reached its end for good. After this, no thread
    /// uses the stream.
    pub fn retire(&self) {
        let _queue = self.queue.lock();
        *self.marks.lock() = Marks::default();
    }

    /// Records an event after the last operation. The queue's lock keeps that operation the last.
    pub(super) fn mark_end(&self, _locked: &Queue) -> Result<Mark<B::Event>> {
        let reuse = || self.marks.lock().reuse(self.reached());
        let event = reuse().or_else(|| {
            let mark = self.marks.lock().due_for_check()?;
            self.poll_mark(mark).ok()?.then(reuse)?
        });
        let event = event.map_or_else(|| self.backend.new_event().map(Arc::new), Ok)?;
        self.backend.record(&event)?;
        let mark = (self.queued(), event);
        self.marked.store(mark.0, Relaxed);
        self.marks.lock().push(mark.clone());
        Ok(mark)
    }

    /// An event that finishes no earlier than `position`, or none if that has been reached.
    pub(super) fn mark_for(&self, position: u64) -> Result<Option<Mark<B::Event>>> {
        match self.existing_mark(position) {
            Some(mark) => Ok(Some(mark)),
            None => self.mark_for_locked(position, &self.queue.lock()),
        }
    }

    fn existing_mark(&self, position: u64) -> Option<Mark<B::Event>> {
        self.marks.lock().covering(position)
    }

    fn mark_for_locked(&self, position: u64, queue: &Queue) -> Result<Option<Mark<B::Event>>> {
        if self.has_reached(position) {
            return Ok(None);
        }
        match (self.existing_mark(position), &queue.failure) {
            (Some(mark), _) => Ok(Some(mark)),
            (None, Some(failure)) => Err(failure.clone()),
            (None, None) => self.mark_end(queue).map(Some),
        }
    }

    fn poll_mark(&self, (position, event): Mark<B::Event>) -> Result<bool> {
        let finished = self.backend.has_finished(&event)?;
        if finished {
            self.reach(position);
        }
        Ok(finished)
    }

    /// Asks the device whether `position` has been reached. It waits for no other thread.
    pub fn poll(&self, position: u64) -> Result<bool> {
        if self.has_reached(position) {
            return Ok(true);
        }
        let mark = match self.existing_mark(position) {
            Some(mark) => Some(mark),
            None => match self.queue.try_lock() {
                Some(queue) => self.mark_for_locked(position, &queue)?,
                None => return Ok(false),
            },
        };
        mark.map_or(Ok(true), |mark| self.poll_mark(mark))
    }

    /// Blocks until `position` has been reached, unless that needs an event while the queue is
    /// locked. Says whether it has been.
    pub fn try_block_on(&self, position: u64) -> bool {
        if self.poll(position).is_ok_and(|is_reached| !is_reached)
            && let Some((marked, event)) = self.existing_mark(position)
            && self.backend.block_on(&event).is_ok()
        {
            self.reach(marked);
        }
        self.has_reached(position)
    }

    /// Asks about half of the work after `position`, so that later polls need not ask.
    pub fn look_ahead(&self, position: u64) {
        let halfway = self.existing_mark(position.midpoint(self.queued()));
        drop(halfway.filter(|(at, _)| !self.has_reached(*at)).map(|mark| self.poll_mark(mark)));
    }

    /// Blocks the host until `position` has been reached.
    pub fn block_on(&self, position: u64) -> Result<()> {
        if !self.has_reached(position)
            && let Some((marked, event)) = self.mark_for(position)?
        {
            self.backend.block_on(&event)?;
            self.reach(marked);
        }
        Ok(())
    }
}

/// The moment when a timeline has run its operations up to a position.
pub(crate) struct Point<B: Backend> {
    pub timeline: Arc<Timeline<B>>,
    pub position: u64,
}

impl<B: Backend> Clone for Point<B> {
    fn clone(&self) -> Self {
        self.timeline.at(self.position)
    }
}

impl<B: Backend> Point<B> {
    #[inline]
    pub fn is_on(&self, timeline: &Timeline<B>) -> bool {
        std::ptr::eq(&*self.timeline, timeline)
    }

    /// Whether it is known to have been reached, without asking the device.
    #[inline]
    pub fn is_reached(&self) -> bool {
        self.timeline.has_reached(self.position)
    }

    pub fn poll(&self) -> Result<bool> {
        self.timeline.poll(self.position)
    }

    pub fn block_on(&self) -> Result<()> {
        self.timeline.block_on(self.position)
    }

    /// Adds this to a list that holds the latest point of each timeline.
    pub fn add_to(&self, latest: &mut Vec<Self>) {
        match latest.iter_mut().find(|known| known.is_on(&self.timeline)) {
            Some(known) => known.position = known.position.max(self.position),
            None => latest.push(self.clone()),
        }
    }
}
