//! Lending a stream and buffers to another library.

use super::Uses;
use crate::stream::Operation;
use crate::{Result, Stream, sys};

impl Stream {
    /// Lets `queue_work` put another library's work on this stream, ordered like cuvee's own.
    ///
    /// The closure gets the raw stream, and runs with the context current. All that it queues on
    /// that stream counts as using `uses`, so their addresses are valid for that work even if the
    /// buffers are dropped first. This works inside a capture too.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, Uses, driver};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let mut data = DeviceBuffer::<u32>::zeroed(&stream, 4)?;
    /// let (address, memset) = (data.address(), driver::table()?.cuMemsetD32Async);
    /// // SAFETY: it writes the four elements that are lent.
    /// let status = stream.lend(Uses::new().writes(&mut data), |raw| unsafe { memset(address, 7, 4, raw) })?;
    /// driver::check("cuMemsetD32Async", status)?;
    /// assert_eq!(data.to_vec(&stream)?, [7; 4]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn lend<R>(
        &self,
        uses: &Uses<'_>,
        queue_work: impl FnOnce(sys::CUstream) -> R,
    ) -> Result<R> {
        let _entered = self.device().context().enter()?;
        self.recording().inspect(|recording| recording.expect_options(true));
        // No lock is held meanwhile, so the closure may use this stream through cuvee as well.
        uses.sequence().run(|| {
            self.claim(uses)?;
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                queue_work(self.cu_stream())
            }));
            let finish = || if self.is_capturing() { Ok(()) } else { self.drain() };
            let noted = self.claim(uses).or_else(|error| finish().and(Err(error)));
            let answer = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            noted.map(|()| answer)
        })
    }

    /// Orders the stream after all that conflicts with `uses`, and counts its work so far as theirs.
    pub(crate) fn claim(&self, uses: &Uses<'_>) -> Result<()> {
        self.submit(Operation::using(uses.iter()), |_| Ok(())).map(drop)
    }
}
