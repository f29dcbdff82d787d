//! The threads that help with large copies.

use super::relay::Job;
use crate::background;
use crate::sync::{Mutex, unpoison};
use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, LazyLock};
use std::time::{Duration, Instant};

/// How long a worker waits for its next piece, or its next job, before it sleeps.
const PATIENCE: Duration = Duration::from_micros(200);

struct Board {
    invitations: VecDeque<Arc<Job>>,
    started: usize,
    asleep: usize,
}

static BOARD: Mutex<Board> =
    Mutex::new(Board { invitations: VecDeque::new(), started: 0, asleep: 0 });
static INVITED: Condvar = Condvar::new();
/// Lets a lingering worker watch the board without its lock.
static HAS_INVITATIONS: AtomicBool = AtomicBool::new(false);

/// Brings the job's helpers up to `wanted`, as far as there are cores beside the caller's.
pub(super) fn invite(job: &Arc<Job>, wanted: usize) {
    static SPARE_CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1));
    let wanted = wanted.min(*SPARE_CORES);
    let missing = wanted.saturating_sub(job.helpers.load(Relaxed));
    if missing == 0 || job.is_all_taken() {
        return;
    }
    job.helpers.fetch_add(missing, Relaxed);
    let mut board = BOARD.lock();
    board.invitations.retain(|job| !job.is_all_taken());
    board.invitations.extend(std::iter::repeat_n(job, missing).cloned());
    HAS_INVITATIONS.store(true, Relaxed);
    while board.started < wanted && background::spawn("copier", work) {
        board.started += 1;
    }
    // Waking is slow, so the first worker wakes the rest.
    let wake = board.invitations.len() > board.started - board.asleep;
    drop(board);
    if wake {
        INVITED.notify_one();
    }
}

fn work() {
    loop {
        let job = next_job();
        while patiently(|| job.step() || job.is_all_taken()) && !job.is_all_taken() {}
        job.helpers.fetch_sub(1, Relaxed);
    }
}

fn next_job() -> Arc<Job> {
    loop {
        let invited = patiently(|| HAS_INVITATIONS.load(Relaxed));
        let mut board = BOARD.lock();
        if !invited && board.invitations.is_empty() {
            board.asleep += 1;
            board = unpoison(INVITED.wait_while(board, |board| board.invitations.is_empty()));
            board.asleep -= 1;
        }
        let job = board.invitations.pop_front();
        HAS_INVITATIONS.store(!board.invitations.is_empty(), Relaxed);
        let wake = !board.invitations.is_empty() && board.asleep > 0;
        drop(board);
        if wake {
            INVITED.notify_all();
        }
        if let Some(job) = job {
            return job;
        }
    }
}

/// Whether `attempt` succeeds before the patience runs out.
fn patiently(attempt: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !attempt() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::hint::spin_loop();
    }
    true
}
