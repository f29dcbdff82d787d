//! Waiting for streams, with the lock released.

use super::{Context, Driver, Id, Locked, Mark, Source, Stream, Transfer, Work, warn};
use crate::status::Result;
use parking_lot::Condvar;
use std::time::{Duration, Instant};

static PROGRESS: Condvar = Condvar::new();

/// After this long behind a held stream, a wait for the whole device is probably a deadlock.
const PATIENCE: Duration = Duration::from_secs(10);

/// Wakes all that wait, to look again.
pub fn announce_progress() {
    PROGRESS.notify_all();
}

pub fn wait_until(driver: &mut Locked, done: impl Fn(&Driver) -> bool) {
    while !done(driver) {
        PROGRESS.wait(driver);
    }
}

/// Waits for something that can change without the driver's knowing.
pub fn pause(driver: &mut Locked) {
    PROGRESS.wait_for(driver, Duration::from_micros(500));
}

/// Waits for marks on the host's behalf, which orders all that the host does next after them.
///
/// It waits after an error too, since work may borrow the caller's memory. That wait is short,
/// because a lost context skips its work.
pub fn wait_for(driver: &mut Locked, context: Id<Context>, marks: &[Mark]) -> Result {
    wait_until(driver, |_| marks.iter().all(|mark| mark.reached().is_some()));
    for (clock, _) in marks.iter().filter_map(Mark::reached) {
        driver.timelines.host_learns(clock);
    }
    driver.flush_printed();
    driver.check_health(context)
}

/// Waits for all of a context's work and stalls launches meanwhile, as frees and loads do on a GPU.
///
/// The driver does not promise this wait, so for the race check it orders nothing.
pub fn drain(driver: &mut Locked, context: Id<Context>, call: &str) {
    let marks = driver.ends_of_work(context);
    let mut deadline = Some(Instant::now() + PATIENCE);
    let Ok(Context { drains, .. }) = driver.contexts.get_mut(context) else { return };
    *drains += 1;
    while marks.iter().any(|mark| mark.reached().is_none()) {
        let Some(time) = deadline else {
            PROGRESS.wait(driver);
            continue;
        };
        if PROGRESS.wait_until(driver, time).timed_out() {
            deadline = None;
            if let Some(held) = driver.held_stream(context) {
                warn(&format!(
                    "{call} has waited {PATIENCE:?} for stream {held:?}, which waits for the host. \
                     On a GPU too it waits for the whole device, and stalls other threads' launches"
                ));
            }
        }
    }
    if let Ok(context) = driver.contexts.get_mut(context) {
        context.drains = context.drains.saturating_sub(1);
    }
    driver.flush_printed();
    announce_progress();
}

impl Driver {
    pub fn ends_of_work(&self, context: Id<Context>) -> Vec<Mark> {
        let streams = self.streams.iter().filter(|(_, stream)| stream.context == context);
        streams.filter_map(|(_, stream)| stream.last.clone()).collect()
    }

    /// Whether one of a context's kernels, copies or fills is running.
    pub fn is_moving_data(&self, context: Id<Context>) -> bool {
        let streams =
            self.streams.iter().filter(|(_, it)| it.context == context && it.running.is_some());
        streams
            .filter_map(|(_, stream)| stream.queue.front())
            .any(|it| !it.task.work.waits_for_host())
    }

    /// Whether the next work of a context's legacy stream is an upload whose call has returned.
    pub fn is_uploading(&self, context: Id<Context>) -> bool {
        let Ok(context) = self.contexts.get(context) else { return false };
        let next = self.streams[context.legacy_stream].queue.front().map(|it| &it.task.work);
        matches!(next, Some(Work::Transfer(Transfer { from: Source::Staged(_), .. })))
    }

    fn held_stream(&self, context: Id<Context>) -> Option<Id<Stream>> {
        let is_held = |stream: &Stream| {
            stream.queue.front().is_some_and(|operation| operation.task.work.waits_for_host())
        };
        self.streams.find_all(|stream| stream.context == context && is_held(stream)).pop()
    }
}

/// Waits until no lost context's work is running. Whoever hears of a loss may free what that used.
pub fn wait_for_lost_work(driver: &mut Locked) {
    wait_until(driver, |driver| {
        !driver.contexts.iter().any(|(id, it)| it.error.is_some() && driver.is_moving_data(id))
    });
}

/// Waits until no call is draining the context.
pub fn wait_for_drains(driver: &mut Locked, context: Id<Context>) {
    wait_until(driver, |driver| !driver.contexts.get(context).is_ok_and(|it| it.drains > 0));
}
