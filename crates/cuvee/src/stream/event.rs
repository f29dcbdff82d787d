//! Events: points on a stream to wait for or to time.

use super::backend::DriverEvent;
use super::{Finished, Operation, Point, Stream};
use crate::background::Owner;
use crate::driver::{Handle, ask, call};
use crate::sync::Mutex;
use crate::{Device, Result, sys};
use std::{ffi::c_void, fmt, sync::Arc, time::Duration};

/// A point on a stream. One that was never recorded counts as finished.
///
/// ```
/// use cuvee::{Device, DeviceBuffer};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let start = stream.record_event()?;
/// let _data = DeviceBuffer::<u8>::zeroed(&stream, 1 << 20)?;
/// println!("zeroing took {:?}", stream.record_event()?.elapsed_since(&start)?);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Event {
    inner: DriverEvent,
    /// Where it was last recorded, unless another library may have recorded it since.
    recorded: Mutex<Option<Point>>,
    _owner: Owner,
    device: Arc<Device>,
}

impl Device {
    /// A new event, which can be timed.
    #[doc(alias = "cuEventCreate")]
    pub fn new_event(self: &Arc<Self>) -> Result<Event> {
        let inner = DriverEvent::create(self.context(), sys::CUevent_flags_enum_CU_EVENT_DEFAULT)?;
        Ok(Event {
            inner,
            recorded: Mutex::default(),
            _owner: Owner::default(),
            device: self.clone(),
        })
    }
}

impl Stream {
    /// A new event, recorded after the work that is queued now.
    pub fn record_event(&self) -> Result<Event> {
        let event = self.device.new_event()?;
        event.record(self)?;
        Ok(event)
    }

    /// Makes later work on this stream wait for the event's latest recording.
    #[doc(alias = "cuStreamWaitEvent")]
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        self.refuse_capture("Stream::wait_event")?;
        // SAFETY: the stream and the event are live.
        self.submit(Operation::using([]), |raw| unsafe {
            call!(cuStreamWaitEvent(raw, event.cu_event(), 0))
        })
        .map(drop)
    }
}

impl Event {
    /// Uses another library's event. Dropping the handle does not destroy the event.
    ///
    /// # Safety
    ///
    /// `event` is a `CUevent` of the context of `device`, and outlives the handle.
    pub unsafe fn borrow_raw(event: *mut c_void, device: &Arc<Device>) -> Self {
        // SAFETY: the caller keeps the event alive.
        unsafe { Self::borrow_raw_with_owner(event, device, ()) }
    }

    /// Like [`borrow_raw`](Self::borrow_raw), and keeps `owner` until the handle drops.
    ///
    /// # Safety
    ///
    /// `event` is a `CUevent` of the context of `device`, and lives while `owner` does.
    pub unsafe fn borrow_raw_with_owner(
        event: *mut c_void,
        device: &Arc<Device>,
        owner: impl Send + Sync + 'static,
    ) -> Self {
        let (context, raw) = (device.context().clone(), Handle::new(event.cast()));
        let inner = DriverEvent { context, raw, is_owned: false };
        Self {
            inner,
            recorded: Mutex::default(),
            _owner: Owner::new(owner),
            device: device.clone(),
        }
    }

    /// The driver's handle.
    pub fn cu_event(&self) -> sys::CUevent {
        self.inner.raw.get()
    }

    /// Moves the event to after the work that is now queued on `stream`.
    #[doc(alias = "cuEventRecord")]
    pub fn record(&self, stream: &Stream) -> Result<()> {
        stream.refuse_capture("Event::record")?;
        let mut recorded = self.recorded.lock();
        // SAFETY: the stream and the event are live.
        let record = |raw| unsafe { call!(cuEventRecord(self.cu_event(), raw)) };
        let position = stream.submit(
            Operation { needs_event: self.inner.is_owned, ..Operation::using([]) },
            record,
        )?;
        *recorded = self.inner.is_owned.then_some(stream.timeline()?.at(position));
        Ok(())
    }

    /// Whether the work before it has finished.
    #[doc(alias = "cuEventQuery")]
    pub fn query(&self) -> Result<bool> {
        let recorded = self.recorded.lock().clone();
        let has_finished = self.inner.has_finished()?;
        report(recorded.filter(|_| has_finished)).map(|()| has_finished)
    }

    /// Blocks until the work before it has finished, with the errors of [`Stream::synchronize`].
    #[doc(alias = "cuEventSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        let recorded = self.recorded.lock().clone();
        self.inner.block_on().and_then(|()| report(recorded))
    }

    /// A future that is ready when the work before its latest recording has finished.
    pub fn finished(&self) -> Finished {
        let recorded = self.recorded.lock().clone();
        Finished::at(recorded.map(Ok).unwrap_or_else(|| {
            let waiter = self.device.new_stream()?;
            waiter.wait_event(self)?;
            waiter.mark()
        }))
    }

    /// The GPU's time from `start` to this event, which is zero if `start` came later. It blocks
    /// until both have finished.
    #[doc(alias = "cuEventElapsedTime")]
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        start.synchronize()?;
        self.synchronize()?;
        let _entered = self.inner.context.enter()?;
        // SAFETY: both events are live.
        let elapsed = unsafe { ask!(cuEventElapsedTime(start.cu_event(), self.cu_event())) };
        let milliseconds: f32 =
            elapsed.map_err(|error| error.explain("Both events must be recorded, with timing."))?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

fn report(finished: Option<Point>) -> Result<()> {
    finished.map_or(Ok(()), |point| point.timeline.report(point.position))
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Finished;

    fn into_future(self) -> Finished {
        self.finished()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Event").field(&self.cu_event()).finish()
    }
}
