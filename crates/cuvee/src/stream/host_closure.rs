//! Closures that run on the host, in stream order.

use super::{Operation, Point, Stream};
use crate::device::set_in_host_closure;
use crate::driver::call;
use crate::{Result, sys};
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Pending {
    before: Point,
    closure: Box<dyn FnOnce() + Send>,
}

impl Stream {
    /// Runs `closure` on one of the driver's threads when the stream gets here. Later work on the
    /// stream waits for it. If the context is lost first, it is dropped without being run.
    ///
    /// It may drop cuvee's handles, and read host-visible buffers that earlier work on this stream
    /// wrote. Calls that need the driver return an error. A panic ends only the closure.
    ///
    /// ```
    /// let stream = cuvee::Device::new(0)?.new_stream()?;
    /// let (sender, receiver) = std::sync::mpsc::channel();
    /// stream.enqueue_host(move || sender.send("reached").unwrap())?;
    /// assert_eq!(receiver.recv(), Ok("reached"));
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "cuLaunchHostFunc")]
    pub fn enqueue_host(&self, closure: impl FnOnce() + Send + 'static) -> Result<()> {
        self.refuse_capture("Stream::enqueue_host")?;
        let before = self.timeline()?.end();
        let pending = Box::into_raw(Box::new(Pending { before, closure: Box::new(closure) }));
        // Unlike a host function, a callback is also called after a fault, so nothing is leaked.
        // SAFETY: `run` takes the box over, and the driver calls it exactly once.
        self.submit(Operation::using([]), |raw| unsafe {
            call!(cuStreamAddCallback(raw, Some(run), pending.cast(), 0))
        })
        // SAFETY: the driver did not take the box.
        .inspect_err(|_| drop(unsafe { Box::from_raw(pending) }))
        .map(drop)
    }
}

/// # Safety
///
/// `pending` is a `Box<Pending>` that nothing else owns.
unsafe extern "C" fn run(_: sys::CUstream, status: sys::CUresult, pending: *mut c_void) {
    // SAFETY: the caller hands the box over.
    let pending = unsafe { Box::from_raw(pending.cast::<Pending>()) };
    set_in_host_closure(true);
    // The panic hook has reported a panic, and it must not unwind into the driver.
    drop(catch_unwind(AssertUnwindSafe(move || {
        let Pending { before, closure } = *pending;
        if status == sys::cudaError_enum_CUDA_SUCCESS {
            before.timeline.reach(before.position);
            closure();
        }
    })));
    set_in_host_closure(false);
}
