//! Holding a stream.

use crate::driver::{self, Id, Work};
use cuvee_sys::CUstream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Keeps a stream's later work from starting, until it is dropped.
#[derive(Debug)]
#[must_use = "dropping it releases the stream"]
pub struct Hold(Arc<AtomicBool>);

/// Holds a stream, which makes a race certain to be lost.
///
/// A hold orders nothing, so the race check judges the program as if it were not there.
///
/// # Panics
///
/// If the handle is not a usable stream of the CPU device.
#[track_caller]
pub fn hold(stream: CUstream) -> Hold {
    let released = Arc::new(AtomicBool::new(false));
    let (mut driver, stream) = (driver::lock(), Id::new(stream as u64));
    let queued = driver.submit(stream, Work::Hold(released.clone()));
    // A lost context runs nothing more, so its streams are as good as held.
    let is_lost =
        driver.streams.get(stream).is_ok_and(|it| driver.check_health(it.context).is_err());
    assert!(queued.is_ok() || is_lost, "only a live stream of the CPU device can be held");
    Hold(released)
}

impl Drop for Hold {
    fn drop(&mut self) {
        let _driver = driver::lock();
        self.0.store(true, Relaxed);
        driver::announce_progress();
    }
}
