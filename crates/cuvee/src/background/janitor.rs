//! Runs the clean-up that `Drop` cannot: what must wait for the device, or may block.

use super::{exit, fork, watcher};
use crate::device::in_host_closure;
use crate::stream::Point;
use crate::sync::{Condvar, Mutex, MutexGuard, now, unpoison};
use std::cell::Cell;
use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

type Job = Box<dyn FnOnce() + Send>;

/// How often a failed look at a stream is repeated before the job behind it is leaked.
const ATTEMPTS: u32 = 3;

/// How long jobs gather before the janitor asks how far their work is.
const GATHERING: Duration = Duration::from_millis(1);

struct Jobs {
    gathered: Vec<(Vec<Point>, u64, Job)>,
    /// When the gathered jobs are due to be scheduled, if there are any.
    gathering_ends: Option<Instant>,
    ready: VecDeque<(u64, Job)>,
    unfinished: BTreeSet<u64>,
    next_ticket: u64,
    has_thread: bool,
    /// How many threads are in `finish_drops`.
    waiters: usize,
}

static JOBS: Mutex<Jobs> = Mutex::new(Jobs {
    gathered: Vec::new(),
    gathering_ends: None,
    ready: VecDeque::new(),
    unfinished: BTreeSet::new(),
    next_ticket: 0,
    has_thread: false,
    waiters: 0,
});
static JOB_READY: Condvar = Condvar::new();
static JOB_FINISHED: Condvar = Condvar::new();

thread_local! {
    /// The ticket of the job that this thread is running.
    static RUNNING: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `job` on a helper thread, once the device is past all of `after` or its context is lost.
pub(crate) fn defer(after: Vec<Point>, job: impl FnOnce() + Send + 'static) {
    if fork::is_child() {
        return std::mem::forget((after, job));
    }
    let mut jobs = JOBS.lock();
    let ticket = jobs.next_ticket;
    jobs.next_ticket += 1;
    jobs.unfinished.insert(ticket);
    // Waking the helpers costs as much as a launch, so jobs share that if their events exist. An
    // event that is yet to be recorded cannot wait, as it would then follow more work.
    if !after.is_empty() && after.iter().all(|point| point.timeline.marks_every_operation()) {
        jobs.gathered.push((after, ticket, Box::new(job)));
        if jobs.gathering_ends.is_none() {
            jobs.gathering_ends = Some(now() + GATHERING);
            jobs.wake();
        }
        return;
    }
    drop(jobs);
    schedule(after, ATTEMPTS, ticket, Box::new(job));
}

impl Jobs {
    fn wake(&mut self) {
        self.has_thread = self.has_thread || super::spawn("janitor", work);
        JOB_READY.notify_one();
    }
}

fn schedule_gathered(mut jobs: MutexGuard<'_, Jobs>) {
    jobs.gathering_ends = None;
    let gathered = std::mem::take(&mut jobs.gathered);
    drop(jobs);
    // Work that has finished answers for all before it, so this goes back in doubling steps.
    let asked = gathered.iter().rev().zip(1_usize..).filter(|(_, age)| age.is_power_of_two());
    exit::unless_exiting(|| {
        asked.flat_map(|((after, ..), _)| after).for_each(|point| drop(point.poll()));
    });
    for (after, ticket, job) in gathered {
        schedule(after, ATTEMPTS, ticket, job);
    }
}

fn schedule(mut after: Vec<Point>, attempts: u32, ticket: u64, job: Job) {
    after.retain(|point| !point.is_reached());
    let Some(point) = after.pop() else {
        let mut jobs = JOBS.lock();
        jobs.ready.push_back((ticket, job));
        return jobs.wake();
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
        let mut jobs = JOBS.lock();
        let pause = jobs.gathering_ends.map(|end| end.saturating_duration_since(now()));
        if pause == Some(Duration::ZERO) {
            schedule_gathered(jobs);
        } else if let Some((ticket, job)) = jobs.ready.pop_front() {
            drop(jobs);
            RUNNING.set(Some(ticket));
            exit::unless_exiting(job);
            finish(ticket);
        } else if let Some(pause) = pause {
            drop(JOB_READY.wait_timeout(jobs, pause));
        } else {
            let is_idle = |jobs: &mut Jobs| jobs.ready.is_empty() && jobs.gathering_ends.is_none();
            drop(JOB_READY.wait_while(jobs, is_idle));
        }
    }
}

fn finish(ticket: u64) {
    JOBS.lock().unfinished.remove(&ticket);
    JOB_FINISHED.notify_all();
}

/// Blocks until everything dropped so far has been given back to the driver or to its owner.
///
/// Dropping never waits for the device, so frees and unloads can lag. Call this before you destroy
/// a context, memory or a module that cuvee had borrowed. Inside a host closure, and in the child
/// of a `fork`, it does nothing.
pub fn finish_drops() {
    if fork::is_child() || in_host_closure() || RUNNING.get().is_some() {
        return;
    }
    let mut jobs = JOBS.lock();
    jobs.waiters += 1;
    // A job can drop more: a graph its buffers, and those the slab that they were cut from.
    for _generation in 0..8 {
        if let Some(end) = &mut jobs.gathering_ends {
            *end = now();
            jobs.wake();
        }
        let end = jobs.next_ticket;
        jobs = unpoison(JOB_FINISHED.wait_while(jobs, |jobs| {
            !exit::has_begun() && jobs.unfinished.first().is_some_and(|&first| first < end)
        }));
    }
    jobs.waiters -= 1;
}

/// Whether some thread is waiting for the jobs to finish.
pub(super) fn is_awaited() -> bool {
    JOBS.lock().waiters > 0
}

/// Runs `job` now, or on a helper thread if this one may not call the driver.
#[inline]
pub(crate) fn outside_host_closure(job: impl FnOnce() + Send + 'static) {
    if in_host_closure() | fork::is_child() { defer(Vec::new(), job) } else { job() }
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
