//! Blocking a stream until the test lets go, which makes a race certain.

use cuvee::{PinnedHostBuffer, Stream, Uses, driver};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// Later work on the stream waits until this is dropped.
///
/// Loading code or freeing plain memory waits for a held stream, and stalls launches meanwhile. So a
/// test that holds one is `isolated`.
pub struct Hold(&'static AtomicU32);

impl Hold {
    pub fn new(stream: &Stream) -> Self {
        let gate =
            Box::leak(Box::new(PinnedHostBuffer::<u32>::zeroed(stream.device(), 1).unwrap()));
        let (address, wait) = (gate.address(), driver::table().unwrap().cuStreamWaitValue32);
        // SAFETY: the gate is never freed.
        let status = stream.lend(&Uses::new(), |raw| unsafe { wait(raw, address, 1, 0) });
        driver::check("cuStreamWaitValue32", status.unwrap()).unwrap();
        // SAFETY: the gate is never freed, and the host touches it only through this.
        Self(unsafe { AtomicU32::from_ptr(gate.as_mut_ptr()) })
    }

    /// Lets go once work that is wrongly unordered has had time to run.
    pub fn release_soon(self) {
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            drop(self);
        });
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.store(1, Ordering::Release);
    }
}
