//! The janitor and the watcher.

#[path = "../../../src/background/janitor.rs"]
mod janitor;
#[path = "../../../src/background/watcher.rs"]
mod watcher;

use crate::mock::{Gpu, submit};
use crate::ordering::Marking;
use crate::stream::Point;
use crate::sync::{Ended, check, end_sleepers};
use janitor::{defer, finish_drops};
use loom::thread::JoinHandle;
use std::panic::catch_unwind;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

mod exit {
    pub fn has_begun() -> bool {
        false
    }

    pub fn unless_exiting(work: impl FnOnce()) {
        work();
    }
}

pub mod fork {
    pub fn is_child() -> bool {
        false
    }
}

impl crate::mock::Mock {
    fn follows_another_context(&self) -> bool {
        false
    }
}

static HELPERS: Mutex<Vec<(&str, JoinHandle<()>)>> = Mutex::new(Vec::new());

/// Starts each helper once in a run. It claims to have failed, so that the next run asks again.
fn spawn(name: &'static str, body: fn()) -> bool {
    if HELPERS.lock().unwrap().iter().all(|(started, _)| *started != name) {
        let run = move || assert!(catch_unwind(body).unwrap_err().is::<Ended>());
        let helper = loom::thread::spawn(run);
        HELPERS.lock().unwrap().push((name, helper));
    }
    false
}

/// Runs `program` with a point that has been queued and not yet seen to finish.
fn with_helpers(preemptions: usize, program: impl Fn(Point) + Send + Sync + 'static) {
    with_helpers_on(Marking::OnDemand, preemptions, program);
}

fn with_helpers_on(
    marking: Marking,
    preemptions: usize,
    program: impl Fn(Point) + Send + Sync + 'static,
) {
    check(preemptions, move || {
        let gpu = Arc::new(Gpu::default());
        gpu.state().is_quick = true;
        let stream = gpu.timeline(0, marking);
        program(stream.at(submit(&stream, &[]).unwrap()));
        end_sleepers();
        let helpers = std::mem::take(&mut *HELPERS.lock().unwrap());
        helpers.into_iter().for_each(|(_, helper)| helper.join().unwrap());
    });
}

/// Defers a job that checks that the device is past `point`, and counts its runs.
fn defer_counted(point: &Point, runs: &Arc<AtomicUsize>) {
    let (gpu, runs) = (point.timeline.backend.gpu.clone(), runs.clone());
    defer(vec![point.clone()], move || {
        assert_eq!(gpu.state().finished[0], 1, "it ran too early");
        runs.fetch_add(1, Relaxed);
    });
}

#[test]
fn a_job_runs_once_after_its_work_and_before_finish_drops_returns() {
    for failing_call in [None, Some(0), Some(1), Some(2)] {
        with_helpers(2, move |point| {
            point.timeline.backend.gpu.state().calls_left = failing_call;
            let runs = Arc::default();
            defer_counted(&point, &runs);
            finish_drops();
            assert_eq!(runs.load(Relaxed), 1);
        });
    }
}

#[test]
fn finish_drops_waits_for_what_a_job_drops_and_returns_at_once_inside_one() {
    with_helpers(2, |point| {
        let runs = Arc::new(AtomicUsize::new(0));
        let inner = runs.clone();
        defer(Vec::new(), move || {
            defer_counted(&point, &inner);
            finish_drops();
        });
        finish_drops();
        assert_eq!(runs.load(Relaxed), 1);
    });
}

#[test]
fn a_cancelled_waiter_does_not_keep_another_from_its_answer() {
    with_helpers(2, |point| {
        let (answers, runs) = (Arc::new(AtomicUsize::new(0)), Arc::default());
        let answer = answers.clone();
        let ticket = watcher::watch(point.clone(), move |_| _ = answer.fetch_add(1, Relaxed));
        defer_counted(&point, &runs);
        watcher::cancel(ticket);
        finish_drops();
        assert_eq!((runs.load(Relaxed), Arc::strong_count(&answers)), (1, 1));
    });
}

#[test]
fn gathered_jobs_run_once_after_their_work_and_before_finish_drops_returns() {
    with_helpers_on(Marking::Always, 2, |point| {
        let runs = Arc::default();
        defer_counted(&point, &runs);
        defer_counted(&point, &runs);
        finish_drops();
        assert_eq!(runs.load(Relaxed), 2);
    });
}

#[test]
fn a_gathered_job_runs_with_no_call_of_finish_drops() {
    with_helpers_on(Marking::Always, 2, |point| {
        let (ran, has_run) = loom::sync::mpsc::channel();
        defer(vec![point], move || ran.send(()).unwrap());
        has_run.recv().unwrap();
    });
}
