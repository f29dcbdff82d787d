//! One thread that tells any number of waiters when the device has reached their points.
//!
//! It polls, because the driver's host functions stall their stream and never run after a fault.

use super::exit;
use crate::Result;
use crate::stream::{Point, Timeline};
use crate::sync::{Condvar, Mutex, unpoison};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

type Callback = Box<dyn FnOnce(Result<()>) + Send>;

/// The pause between rounds is an eighth of the time since anything happened, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// Names a waiter: its timeline's id, its position, and a serial number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64, u64, u64);

struct Waiters {
    waiting: BTreeMap<Ticket, (Arc<Timeline>, Callback)>,
    serial: u64,
    has_thread: bool,
}

static WAITERS: Mutex<Waiters> =
    Mutex::new(Waiters { waiting: BTreeMap::new(), serial: 0, has_thread: false });
static NEW_WAITER: Condvar = Condvar::new();

/// Calls `then` on the watcher's thread when `point` is reached or fails. It must not block.
pub(crate) fn watch(point: Point, then: impl FnOnce(Result<()>) + Send + 'static) -> Ticket {
    let mut waiters = WAITERS.lock();
    waiters.serial += 1;
    let ticket = Ticket(point.timeline.id(), point.position, waiters.serial);
    waiters.waiting.insert(ticket, (point.timeline, Box::new(then)));
    waiters.start();
    NEW_WAITER.notify_one();
    ticket
}

/// Whether the watcher's thread runs. The system may refuse to start it.
pub(crate) fn start() -> bool {
    WAITERS.lock().start()
}

impl Waiters {
    fn start(&mut self) -> bool {
        self.has_thread = self.has_thread || super::spawn("watcher", work);
        self.has_thread
    }
}

/// Drops the waiter's callback, unless it has been called.
pub(crate) fn cancel(ticket: Ticket) {
    drop(take(ticket));
}

fn take(ticket: Ticket) -> Option<(Arc<Timeline>, Callback)> {
    WAITERS.lock().waiting.remove(&ticket)
}

fn work() {
    crate::device::relax_capture_mode();
    // By default Linux lets each pause run 50 µs over.
    #[cfg(target_os = "linux")]
    // SAFETY: it takes a number of nanoseconds, and affects only this thread.
    unsafe {
        libc::prctl(libc::PR_SET_TIMERSLACK, 1000_u64)
    };
    let (mut last_change, mut last_serial) = (Instant::now(), 0);
    loop {
        let (round, mut idle_round) = (Instant::now(), Duration::ZERO);
        exit::unless_exiting(|| match poll_each_timeline() {
            true => last_change = Instant::now(),
            false => idle_round = round.elapsed(),
        });
        let waiters = unpoison(NEW_WAITER.wait_while(WAITERS.lock(), |w| w.waiting.is_empty()));
        if waiters.serial == last_serial {
            // Asking about a thousand streams takes a millisecond, so then the pauses grow longer.
            let longest = LONGEST_PAUSE.max(idle_round * 16);
            let pause = (last_change.elapsed() / 8).clamp(SHORTEST_PAUSE, longest);
            drop(NEW_WAITER.wait_timeout(waiters, pause));
        } else {
            (last_change, last_serial) = (Instant::now(), waiters.serial);
        }
    }
}

/// Answers each timeline's waiters in order, up to the first that is not due.
fn poll_each_timeline() -> bool {
    let (mut from, mut answered) = (Ticket(0, 0, 0), false);
    loop {
        let waiters = WAITERS.lock();
        let Some((&ticket, (timeline, _))) = waiters.waiting.range(from..).next() else {
            return answered;
        };
        let timeline = timeline.clone();
        drop(waiters);
        match timeline.poll(ticket.1) {
            Ok(false) => from = Ticket(ticket.0 + 1, 0, 0),
            outcome => {
                answered = true;
                if let Some((_, then)) = take(ticket) {
                    then(outcome.map(drop));
                }
            }
        }
    }
}
