//! Giving imported tensors back to their producers.

use super::ManagedTensor;
use crate::interop::lock;
use crate::{Device, background};
use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How long the helper thread leaves due tensors to a caller that has been coming for them.
const PATIENCE: Duration = Duration::from_micros(200);

/// Tensors that no buffer and no work uses any more.
static DUE: Mutex<Vec<(ManagedTensor, Arc<Device>)>> = Mutex::new(Vec::new());
/// Whether anyone has come for them since the helper thread last did.
static HAS_CALLER: AtomicBool = AtomicBool::new(false);
static PRODUCERS_ARE_GONE: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Whether this thread is in `call_due_deleters`.
    pub(super) static IS_CALLER: Cell<bool> = const { Cell::new(false) };
}

/// Calls, on this thread, the deleters of the imported tensors that cuvee has finished with. It waits
/// for the device only if another library's deleter does, and does nothing inside a host closure.
///
/// A deleter may need Python's GIL, and passing that to cuvee's helper thread and back takes longer
/// than a launch. So an extension calls this in each of its functions, while it has the GIL. The
/// helper still gives back every tensor that nobody comes for.
/// [`finish_drops`](crate::finish_drops) does not wait for another thread that is in this call.
pub fn call_due_deleters() {
    if background::fork::is_child() || crate::device::in_host_closure() || IS_CALLER.replace(true) {
        return;
    }
    HAS_CALLER.store(true, Relaxed);
    give_back_due();
    IS_CALLER.set(false);
}

/// From now on imported tensors are leaked rather than given back. It blocks until no deleter runs
/// on the helper thread.
///
/// Call it, without the GIL, from Python's `atexit`. The interpreter drops its last objects after
/// that, and a deleter that then asks for the GIL on another thread crashes the process.
pub fn stop_calling_deleters() {
    PRODUCERS_ARE_GONE.store(true, SeqCst);
    crate::finish_drops();
}

fn give_back_due() {
    let due = std::mem::take(&mut *lock(&DUE));
    for (tensor, device) in due {
        if PRODUCERS_ARE_GONE.load(SeqCst) {
            std::mem::forget(tensor);
        } else {
            // A deleter may free, which needs the context and would ruin another library's capture.
            // If the context is lost, the tensor drops with the closure.
            drop(device.with_context(|| drop(tensor)));
        }
    }
}

/// A tensor that is due when this is dropped.
pub(super) struct Imported(Option<(ManagedTensor, Arc<Device>)>);

impl Imported {
    pub fn new(tensor: ManagedTensor, device: &Arc<Device>) -> Self {
        Self(Some((tensor, device.clone())))
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        let mut due = lock(&DUE);
        due.extend(self.0.take());
        if due.len() == 1 {
            // This comes after the helper's other jobs, which are often more tensors.
            background::defer(Vec::new(), give_back_unclaimed);
        }
    }
}

fn give_back_unclaimed() {
    if !lock(&DUE).is_empty() && HAS_CALLER.swap(false, Relaxed) {
        std::thread::sleep(PATIENCE);
    }
    give_back_due();
}
