//! The one path by which work reaches a stream.

use super::capturing::note_work_that_runs;
use super::step::{Step, give_way};
use super::{Point, Role, Stream, Timeline};
use crate::device::Context;
use crate::memory::Use;
use crate::status::{Status, note_operation};
use crate::{Result, sys};
use smallvec::SmallVec;
use std::sync::Arc;

/// The uses of one operation, which can be gone through more than once.
pub(crate) trait UseList<'a>: Iterator<Item = Use<'a>> + Clone {}
impl<'a, T: Iterator<Item = Use<'a>> + Clone> UseList<'a> for T {}

/// What a stream has to know of some work, besides the call that queues it.
#[derive(Clone)]
pub(crate) struct Operation<'a, L> {
    pub uses: L,
    pub status: Option<Status<'a>>,
    /// Whether it can use any device's memory, as a copy between peers can.
    pub reaches_any_device: bool,
    /// Whether it copies to memory that the host is to read.
    pub is_download: bool,
    /// Whether an event must follow it.
    pub needs_event: bool,
}

impl<'a, L: UseList<'a>> Operation<'a, L> {
    #[inline]
    pub fn using(uses: impl IntoIterator<IntoIter = L>) -> Self {
        Self {
            uses: uses.into_iter(),
            status: None,
            reaches_any_device: false,
            is_download: false,
            needs_event: false,
        }
    }

    /// Checks that the memory is reachable, and holds what its buffers expect.
    #[inline(never)]
    fn admit(self, context: &Arc<Context>) -> Result<FollowUp> {
        let mut follow_up = FollowUp { needs_event: false, needs_outcome: self.status.is_some() };
        for use_ in self.uses {
            let allocation = use_.allocation();
            if !self.reaches_any_device {
                allocation.check_reach(context)?;
            }
            if !use_.initialises {
                allocation.tenancy.admit(use_.kind)?;
            }
            follow_up.needs_event |= allocation.is_host_visible() & (use_.region.bytes > 0);
            follow_up.needs_outcome |= allocation.provenance.is_suspect();
        }
        Ok(follow_up)
    }
}

/// What remains to do once an operation has been queued.
#[derive(Default)]
struct FollowUp {
    /// Whether the host will want to know when exactly it ends.
    needs_event: bool,
    /// Whether it can fail, or uses memory that a failed kernel may have written.
    needs_outcome: bool,
}

impl Stream {
    /// Orders `enqueue` after all that conflicts with the operation's uses, and runs it with the
    /// context current. Returns the operation's position.
    #[inline]
    pub(crate) fn submit<'a>(
        &self,
        operation: Operation<'a, impl UseList<'a>>,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let _entered = self.device.context().enter()?;
        let borrowed;
        let timeline = match &self.role {
            Role::Owned(timeline) => timeline,
            _ if self.is_captured()? => return self.record(operation, enqueue),
            _ => {
                borrowed = self.timeline()?;
                &*borrowed
            }
        };
        self.run(timeline, operation, enqueue)
    }

    #[inline(always)]
    fn run<'a>(
        &self,
        timeline: &Arc<Timeline>,
        operation: Operation<'a, impl UseList<'a>>,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let (uses, context) = (&operation.uses, self.device.context());
        note_work_that_runs();
        let is_in_step = Step::is_open();
        if is_in_step {
            give_way(uses.clone());
        }
        let claims = uses.clone().map(|use_| use_.claim(use_.allocation().tracker()));
        let position = timeline.submit(claims, || {
            // Nearly always there is nothing to check, and one look at each use shows that. It comes
            // after the claims, so that it sees what another thread's replay has just written.
            let is_plain = operation.status.is_none()
                && uses.clone().all(|use_| use_.allocation().is_plain_in(context));
            let follow_up =
                if is_plain { FollowUp::default() } else { operation.clone().admit(context)? };
            enqueue(self.cu_stream())?;
            if is_in_step {
                Step::hold(uses.clone());
            }
            if follow_up.needs_outcome {
                let Operation { status, is_download, .. } = operation;
                note_operation((&self.device, timeline), uses.clone(), status, is_download);
            }
            if operation.needs_event {
                timeline.backend.ledger.note_wait_point(timeline.queued() + 1);
            }
            Ok(follow_up.needs_event | operation.needs_event)
        })?;
        timeline.backend.ledger.trim_if_due(timeline);
        Ok(position)
    }

    /// Adds the operation to a graph: cuvee's, or that of a borrowed stream's owner.
    #[inline(never)]
    fn record<'a>(
        &self,
        operation: Operation<'a, impl UseList<'a>>,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let (context, mut uses) = (self.device.context(), SmallVec::<[_; 8]>::new());
        for use_ in operation.uses {
            if !operation.reaches_any_device {
                use_.allocation().check_reach(context)?;
            }
            if use_.region.bytes > 0 {
                uses.push(use_);
            }
        }
        let status = operation.status.and_then(Status::of_launch);
        match &self.role {
            Role::Capturing(timeline, recording) => {
                let mut enqueue = Some(enqueue);
                let mut once = || enqueue.take().expect("it is queued once")(self.cu_stream());
                recording.record(timeline, &uses, status, &mut once)
            }
            Role::Borrowed(borrowed) => {
                borrowed.join_owners_capture(&uses, status)?;
                enqueue(self.cu_stream()).map(|()| 0)
            }
            Role::Owned(_) => unreachable!("cuvee never captures a stream that runs"),
        }
    }

    /// The point after all that is queued now, including work that cuvee did not queue.
    pub(crate) fn mark(&self) -> Result<Point> {
        let position =
            self.submit(Operation { needs_event: true, ..Operation::using([]) }, |_| Ok(()))?;
        Ok(self.timeline()?.at(position))
    }
}
