//! What a stream needs of the capture that its work goes into.

use super::Timeline;
use crate::memory::{Allocation, AnyResource, Lease, Use};
use crate::{Error, ErrorKind, Result, StatusRecord};
use std::cell::Cell;
use std::sync::Arc;

/// Collects the work of a capture's streams.
pub(crate) trait Recorder: std::any::Any + Send + Sync {
    /// Adds an operation, which `enqueue` hands to the driver, and returns its position.
    fn record(
        &self,
        timeline: &Arc<Timeline>,
        uses: &[Use<'_>],
        status: Option<&StatusRecord>,
        enqueue: &mut dyn FnMut() -> Result<()>,
    ) -> Result<u64>;

    /// Memory that stays reserved for the graph.
    fn allocate(
        &self,
        timeline: &Timeline,
        resource: &AnyResource,
        bytes: usize,
        align: usize,
    ) -> Result<Lease>;

    /// Notes that the capture has written all of a buffer, which only its replay makes true.
    fn initialise(&self, allocation: &Allocation) -> Result<()>;

    /// Notes a launch with options, or another library's work, which may be one.
    fn expect_options(&self, may_have_clusters: bool);
}

#[cold]
pub(crate) fn not_in_capture(operation: &'static str) -> Error {
    let message = "this cannot be done in a capture, whose work has not run; keep results on the \
                   device, or copy them to a buffer from `Capture::adopt`";
    Error::new(ErrorKind::Capture, operation, message)
}

thread_local! {
    static IS_CAPTURING: Cell<bool> = const { Cell::new(false) };
    static HAS_RUN_WORK: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn is_capturing_on_this_thread() -> bool {
    IS_CAPTURING.get()
}

#[inline]
pub(super) fn note_work_that_runs() {
    HAS_RUN_WORK.set(true);
}

/// Runs a capture's closure, which must not unwind. Also says whether it queued work on a stream
/// that is not being captured.
pub(crate) fn capture_on_this_thread<R>(closure: impl FnOnce() -> R) -> (R, bool) {
    IS_CAPTURING.set(true);
    let outcome = watch_for_work_that_runs(closure);
    IS_CAPTURING.set(false);
    outcome
}

/// Runs `closure`, and says whether it queued work on a stream that is not being captured.
pub(crate) fn watch_for_work_that_runs<R>(closure: impl FnOnce() -> R) -> (R, bool) {
    let had_run_work = HAS_RUN_WORK.replace(false);
    let returned = closure();
    (returned, HAS_RUN_WORK.replace(had_run_work || HAS_RUN_WORK.get()))
}
