//! Putting off the driver's frees until the device has nothing to do.
//!
//! Freeing plain, pinned or managed memory, and unloading code, wait for all work on the device,
//! and hold up every thread's launches meanwhile. So the helper does that waiting first, outside
//! the driver, where it holds up nobody.

use super::janitor::{defer, is_awaited};
use crate::stream::{Point, Timeline};
use crate::sync::Mutex;
use crate::sys;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Queues that empty this quickly make a free stall nobody for long.
const SHORT_WAIT: Duration = Duration::from_millis(2);

/// On a device that is never idle, frees go ahead once this much is waiting. Each counts as at least
/// the second size, which also bounds their number.
const MOST_WAITING_BYTES: usize = 1 << 30;
const LEAST_BYTES: usize = 4 << 20;

static TIMELINES: Mutex<Vec<Weak<Timeline>>> = Mutex::new(Vec::new());
static WAITING_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Lets frees wait for the work of this timeline.
pub(crate) fn watch_for_lulls(timeline: Arc<Timeline>) -> Arc<Timeline> {
    let mut timelines = TIMELINES.lock();
    if timelines.len() == timelines.capacity() {
        timelines.retain(|timeline| timeline.strong_count() > 0);
    }
    timelines.push(Arc::downgrade(&timeline));
    timeline
}

struct Free {
    /// The GPU that it waits for, or all of them.
    device: Option<sys::CUdevice>,
    bytes: usize,
    run: Box<dyn FnOnce() + Send>,
}

/// Like [`defer`], for a job that frees `bytes` with a call that waits for `device`.
pub(crate) fn defer_to_a_lull(
    after: Vec<Point>,
    device: Option<sys::CUdevice>,
    bytes: usize,
    job: impl FnOnce() + Send + 'static,
) {
    let free =
        Free { device, bytes: bytes.clamp(LEAST_BYTES, MOST_WAITING_BYTES), run: Box::new(job) };
    defer(after, move || {
        WAITING_BYTES.fetch_add(free.bytes, Relaxed);
        free.look(None);
    });
}

impl Free {
    /// Runs it, or waits for the work that is queued now and looks again.
    fn look(self, last_wait: Option<Duration>) {
        let is_worth_waiting = last_wait.is_none_or(|waited| {
            waited > SHORT_WAIT && WAITING_BYTES.load(Relaxed) <= MOST_WAITING_BYTES
        });
        let busy =
            if is_worth_waiting && !is_awaited() { self.unfinished_work() } else { Vec::new() };
        if busy.is_empty() {
            WAITING_BYTES.fetch_sub(self.bytes, Relaxed);
            return (self.run)();
        }
        let start = Instant::now();
        defer(busy, move || self.look(Some(start.elapsed())));
    }

    fn unfinished_work(&self) -> Vec<Point> {
        let timelines: Vec<_> = TIMELINES.lock().iter().filter_map(Weak::upgrade).collect();
        let is_concerned = |timeline: &&Arc<Timeline>| {
            self.device.is_none_or(|device| device == timeline.backend.context.device)
        };
        let ends = timelines.iter().filter(is_concerned).map(|timeline| timeline.end());
        ends.filter(|end| end.poll().is_ok_and(|is_reached| !is_reached)).collect()
    }
}
