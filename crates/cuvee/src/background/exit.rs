//! Keeps helper threads out of the driver once the process has begun to exit.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

static EXITING: AtomicBool = AtomicBool::new(false);
static IN_DRIVER: AtomicUsize = AtomicUsize::new(0);

/// A helper can be stuck behind work that never ends, and that must not stop the exit.
const PATIENCE: Duration = Duration::from_secs(2);

/// Call this after `cuInit`: exit handlers run in reverse, so this one precedes the driver's.
pub(crate) fn stop_at_exit() {
    extern "C" fn stop() {
        EXITING.store(true, SeqCst);
        let start = Instant::now();
        while !super::fork::is_child() && IN_DRIVER.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_micros(100));
        }
    }
    // SAFETY: `stop` takes no arguments and does not unwind.
    unsafe { libc::atexit(stop) };
}

pub(super) fn has_begun() -> bool {
    EXITING.load(SeqCst)
}

/// Runs `work`, or never returns if the process is exiting.
pub(super) fn unless_exiting(work: impl FnOnce()) {
    IN_DRIVER.fetch_add(1, SeqCst);
    let exiting = has_begun();
    if !exiting {
        // A panic comes from a user's destructor or waker, and the helper has other work to do.
        drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)));
    }
    IN_DRIVER.fetch_sub(1, SeqCst);
    if exiting {
        loop {
            std::thread::park();
        }
    }
}
