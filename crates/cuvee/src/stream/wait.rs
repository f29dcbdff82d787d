//! Host waits for a whole stream or a whole device.

use super::{Role, Stream};
use crate::driver::{self, call};
use crate::status::Ledgers;
use crate::sync::unpoison;
use crate::{Device, Error, ErrorKind, Result};

impl Stream {
    /// Blocks until all its work has finished. It returns any fault in that work, or else the first
    /// error that one of its kernels reported and that nothing has returned yet.
    #[doc(alias = "cuStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        self.drain()?;
        self.timeline()?.report_reached().and(match &self.role {
            Role::Borrowed(borrowed) => borrowed.report_owners_replays(),
            _ => Ok(()),
        })
    }

    /// Like `synchronize`, and leaves kernels' errors for the program's own waits.
    pub(crate) fn drain(&self) -> Result<()> {
        self.refuse_capture("Stream::synchronize")?;
        self.timeline()?.drain()
    }

    /// Whether all its work has finished. If it has, the errors are those of
    /// [`synchronize`](Self::synchronize).
    #[doc(alias = "cuStreamQuery")]
    pub fn query(&self) -> Result<bool> {
        self.refuse_capture("Stream::query")?;
        let _entered = self.device.context().enter_relaxed()?;
        let end = self.timeline()?.end();
        // SAFETY: the stream lives as long as `self`.
        let status = unsafe { (driver::table()?.cuStreamQuery)(self.cu_stream()) };
        let finished = driver::check_finished("cuStreamQuery", status)?;
        if finished {
            end.timeline.reach(end.position);
            end.timeline.report_reached()?;
        }
        Ok(finished)
    }
}

impl Device {
    /// Blocks until all work in the context has finished. It counts as a wait on each of its streams,
    /// dropped ones too.
    ///
    /// That would ruin a graph capture, so it first waits for captures on other threads to end,
    /// and is an error inside one.
    #[doc(alias = "cuCtxSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        crate::background::fork::refuse_in_child()?;
        self.local::<Ledgers>().report_after(|| self.drain())
    }

    /// Like `synchronize`, and leaves kernels' errors for the program's own waits.
    pub(crate) fn drain(&self) -> Result<()> {
        if super::is_capturing_on_this_thread() {
            let message = "the device cannot be synchronised inside a capture";
            return Err(Error::new(ErrorKind::Capture, "Device::synchronize", message));
        }
        let _entered = self.context().enter()?;
        let _no_captures = unpoison(self.context().captures.write());
        // SAFETY: it has no arguments.
        unsafe { call!(cuCtxSynchronize()) }
    }
}
