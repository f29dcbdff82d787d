//! Holds an exiting process back for its dropped communicators, as a send's kernel ends before its
//! data has left the machine.

use crate::interop::lock;
use std::sync::{Mutex, Once};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A rank that never answers must not stop the exit.
const PATIENCE: Duration = Duration::from_secs(5);

static CLOSING: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

pub(super) fn wait_for(thread: JoinHandle<()>) {
    let mut closing = lock(&CLOSING);
    closing.retain(|thread| !thread.is_finished());
    closing.push(thread);
    // Exit handlers run in reverse, so this one precedes NCCL's and the driver's.
    static AT_EXIT: Once = Once::new();
    // SAFETY: `wait` takes no arguments and does not unwind.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(wait) });
}

extern "C" fn wait() {
    if crate::background::fork::is_child() {
        return;
    }
    let start = Instant::now();
    while !lock(&CLOSING).iter().all(JoinHandle::is_finished) && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(1));
    }
}
