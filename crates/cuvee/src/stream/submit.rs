//! The one path by which work reaches a stream.

use super::{DriverStream, Point, Role, Stream, Timeline};
use crate::memory::Use;
use crate::ordering::Claim;
use crate::{Result, sys};
use std::sync::Arc;

/// The uses of one operation, which can be gone through more than once.
pub(crate) trait UseList<'a>: IntoIterator<Item = Use<'a>, IntoIter: Clone> {}
impl<'a, T: IntoIterator<Item = Use<'a>, IntoIter: Clone>> UseList<'a> for T {}

impl Stream {
    /// Orders `enqueue` after all that conflicts with `uses`, and runs it with the context current.
    /// Returns the operation's position.
    #[inline]
    pub(crate) fn submit<'a>(
        &self,
        uses: impl UseList<'a>,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let (uses, context) = (uses.into_iter(), self.device.context());
        // Nearly always there is nothing to check, and one look at each use shows that.
        if let Role::Owned(timeline) = &self.role
            && uses.clone().fold(true, |plain, use_| plain & use_.allocation().is_plain_in(context))
        {
            let _entered = context.enter()?;
            return timeline.submit(claims(uses), false, || enqueue(self.cu_stream()));
        }
        self.submit_checked(uses, enqueue)
    }

    #[inline(never)]
    fn submit_checked<'a>(
        &self,
        uses: impl Iterator<Item = Use<'a>> + Clone,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        uses.clone().try_for_each(|use_| use_.allocation().check_reach(self.device.context()))?;
        self.submit_across_devices(uses, enqueue)
    }

    /// Like `submit`, for an operation that can use any device's memory.
    #[inline]
    pub(crate) fn submit_across_devices<'a>(
        &self,
        uses: impl UseList<'a>,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let uses = uses.into_iter();
        self.submit_unchecked(uses.clone(), false, |raw| {
            if self.recording().is_none() {
                uses.clone().try_for_each(|use_| use_.allocation().standing.admit(use_.kind))?;
            }
            enqueue(raw)
        })
    }

    /// Like `submit`, where the caller checks that the memory is reachable and written.
    #[inline]
    pub(crate) fn submit_unchecked<'a>(
        &self,
        uses: impl UseList<'a>,
        mark: bool,
        enqueue: impl FnOnce(sys::CUstream) -> Result<()>,
    ) -> Result<u64> {
        let _entered = self.device.context().enter()?;
        let uses = uses.into_iter().filter(|use_| use_.region.bytes > 0);
        let enqueue = || enqueue(self.cu_stream());
        match &self.role {
            Role::Owned(timeline) => run(timeline, uses, mark, enqueue),
            Role::Capturing(timeline, recording) => {
                recording.record(timeline, uses.collect(), enqueue)
            }
            Role::Borrowed(borrowed) if self.is_captured_by_owner()? => {
                borrowed.join_owners_capture(uses.collect())?;
                enqueue().map(|()| 0)
            }
            Role::Borrowed(borrowed) => run(&*borrowed.timeline(self)?, uses, mark, enqueue),
        }
    }

    /// The point after all that is queued now, including work that cuvee did not queue.
    pub(crate) fn mark(&self) -> Result<Point> {
        let position = self.submit_unchecked([], true, |_| Ok(()))?;
        Ok(self.timeline()?.at(position))
    }
}

#[inline]
fn run<'a>(
    timeline: &Arc<Timeline>,
    uses: impl Iterator<Item = Use<'a>> + Clone,
    mark: bool,
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<u64> {
    // The host will want to know when exactly this operation ends.
    let mark = mark || uses.clone().any(|use_| use_.allocation().is_host_visible());
    timeline.submit(claims(uses), mark, enqueue)
}

#[inline]
fn claims<'a>(
    uses: impl Iterator<Item = Use<'a>> + Clone,
) -> impl Iterator<Item = Claim<'a, DriverStream>> + Clone {
    uses.map(|use_| use_.claim(use_.allocation().tracker()))
}
