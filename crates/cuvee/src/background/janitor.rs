//! Runs the clean-up that `Drop` cannot: what must wait for the device, or may block.

use super::{exit, watcher};
use crate::stream::{Point, in_host_closure};
use crate::sync::{Condvar, Mutex, unpoison};
use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};

type Job = Box<dyn FnOnce() + Send>;

/// How often a failed look at a stream is repeated before the job behind it is leaked.
const ATTEMPTS: u32 = 3;

struct Jobs {
    ready: VecDeque<(u64, Job)>,
    unfinished: BTreeSet<u64>,
    next_ticket: u64,
    has_thread: bool,
}

static JOBS: Mutex<Jobs> = Mutex::new(Jobs {
    ready: VecDeque::new(),
    unfinished: BTreeSet::new(),
    next_ticket: 0,
    has_thread: false,
});
static JOB_READY: Condvar = Condvar::new();
static JOB_FINISHED: Condvar = Condvar::new();

thread_local! {
    /// The ticket of the job that this thread is running.
    static RUNNING: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `job` on a helper thread, once the device is past all of `after` or its context is lost.
pub(crate) fn defer(after: Vec<Point>, job: impl FnOnce() + Send + 'static) {
    let mut jobs = JOBS.lock();
    let ticket = jobs.next_ticket;
    jobs.next_ticket += 1;
    jobs.unfinished.insert(ticket);
    drop(jobs);
    schedule(after, ATTEMPTS, ticket, Box::new(job));
}

fn schedule(mut after: Vec<Point>, attempts: u32, ticket: u64, job: Job) {
    after.retain(|point| !point.is_reached());
    let Some(point) = after.pop() else {
        let mut jobs = JOBS.lock();
        jobs.ready.push_back((ticket, job));
        jobs.has_thread = jobs.has_thread || super::spawn("janitor", work);
        JOB_READY.notify_one();
        return;
    };
    watcher::watch(point.clone(), move |result| match result {
        Err(error) if !error.is_context_lost() && attempts > 1 => {
            after.push(point);
            schedule(after, attempts - 1, ticket, job);
        }
        Err(error) if !error.is_context_lost() || stands_for_another_context(&point) => {
            // The work may still be running, so what it uses has to stay.
            std::mem::forget(job);
            finish(ticket);
        }
        _ => schedule(after, ATTEMPTS, ticket, job),
    });
}

/// Whether it may have replaced, in some history, work that goes on although its own context is lost.
fn stands_for_another_context(point: &Point) -> bool {
    point.timeline.backend.follows_another_context()
}

fn work() {
    crate::device::relax_capture_mode();
    loop {
        let mut jobs = unpoison(JOB_READY.wait_while(JOBS.lock(), |jobs| jobs.ready.is_empty()));
        let Some((ticket, job)) = jobs.ready.pop_front() else { continue };
        drop(jobs);
        RUNNING.set(Some(ticket));
        exit::unless_exiting(job);
        finish(ticket);
    }
}

fn finish(ticket: u64) {
    JOBS.lock().unfinished.remove(&ticket);
    JOB_FINISHED.notify_all();
}

/// Blocks until everything dropped so far has been given back to the driver or to its owner.
///
/// Dropping never waits for the device, so frees and unloads can lag. Call this before you destroy
/// a context, memory or a module that cuvee had borrowed. Inside a host closure it does nothing.
pub fn finish_drops() {
    if in_host_closure() || RUNNING.get().is_some() {
        return;
    }
    let mut jobs = JOBS.lock();
    // A job can drop more: a graph its buffers, and those the slab that they were cut from.
    for _generation in 0..4 {
        let end = jobs.next_ticket;
        jobs = unpoison(JOB_FINISHED.wait_while(jobs, |jobs| {
            !exit::has_begun() && jobs.unfinished.first().is_some_and(|&first| first < end)
        }));
    }
}

/// Runs `job` now, or on a helper thread if this one may not call the driver.
#[inline]
pub(crate) fn outside_host_closure(job: impl FnOnce() + Send + 'static) {
    if in_host_closure() { defer(Vec::new(), job) } else { job() }
}

/// A foreign value that is kept alive, and whose destructor may call the driver.
#[derive(Default)]
pub(crate) struct Owner(Option<Box<dyn Send + Sync>>);

impl Owner {
    pub fn new(value: impl Send + Sync + 'static) -> Self {
        Self(Some(Box::new(value)))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(value) = self.0.take() {
            outside_host_closure(move || drop(value));
        }
    }
}
