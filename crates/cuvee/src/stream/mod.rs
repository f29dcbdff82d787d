//! Streams, events, and waiting for them.

mod backend;
mod borrow;
mod capturing;
mod event;
mod finished;
mod host_closure;
mod partition;
mod step;
mod submit;
mod wait;

pub(crate) use backend::DriverStream;
pub(crate) use capturing::{
    Recorder, capture_on_this_thread, is_capturing_on_this_thread, watch_for_work_that_runs,
};
pub use event::Event;
pub use finished::Finished;
pub(crate) use partition::GreenContext;
pub use partition::Partition;
pub(crate) use step::{Holds, WaitingReplay, would_interrupt};
pub use step::{Sequence, Step};
pub(crate) use submit::{Operation, UseList};

use crate::append_list::Locals;
use crate::driver::{Handle, call};
use crate::ordering::{self, Marking};
use crate::{Device, Error, ErrorKind, Result, background, sys};
use capturing::not_in_capture;
use std::sync::atomic::AtomicU64;
use std::{borrow::Cow, fmt, ops::RangeInclusive, sync::Arc};

pub(crate) type Timeline = ordering::Timeline<DriverStream>;
pub(crate) type Point = ordering::Point<DriverStream>;
pub(crate) type Tracker = ordering::Tracker<DriverStream>;

/// A queue of work that the GPU runs in order.
///
/// Work on different streams overlaps, except where it conflicts over memory: there cuvee makes
/// the later stream wait, on the GPU. Dropping a stream does not wait, and its work still runs.
///
/// ```
/// use cuvee::{Device, DeviceBuffer};
///
/// let device = Device::new(0)?;
/// let (first, second) = (device.new_stream()?, device.new_stream()?);
/// let data = DeviceBuffer::from_slice(&first, &[1, 2, 3])?;
/// assert_eq!(data.to_vec(&second)?, [1, 2, 3]); // ordered after the upload
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Stream {
    locals: Locals,
    /// The position of the latest launch that may overlap the one before it, or 0.
    pub(crate) last_overlap: AtomicU64,
    role: Role,
    /// That of its partition. The timeline does not hold it, since buffers keep that long after.
    green: Option<Arc<GreenContext>>,
    raw: Handle<sys::CUstream_st>,
    device: Arc<Device>,
}

enum Role {
    Owned(Arc<Timeline>),
    Borrowed(borrow::Borrowed),
    Capturing(Arc<Timeline>, Arc<dyn Recorder>),
}

impl Device {
    /// A new stream, which does not wait for the legacy default stream.
    #[doc(alias = "cuStreamCreate")]
    pub fn new_stream(self: &Arc<Self>) -> Result<Arc<Stream>> {
        self.new_stream_with_priority(0)
    }

    /// A new stream whose kernels are scheduled before those of higher numbers. The priority is
    /// clamped to [`stream_priorities`](Self::stream_priorities).
    #[doc(alias = "cuStreamCreateWithPriority")]
    pub fn new_stream_with_priority(self: &Arc<Self>, priority: i32) -> Result<Arc<Stream>> {
        Stream::owning(self, None, priority)
    }

    /// The priorities that streams can have, from the most urgent to the default.
    #[doc(alias = "cuCtxGetStreamPriorityRange")]
    pub fn stream_priorities(&self) -> Result<RangeInclusive<i32>> {
        let _entered = self.context().enter()?;
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: the call only writes its answers.
        unsafe { call!(cuCtxGetStreamPriorityRange(&mut least, &mut greatest)) }?;
        Ok(greatest..=least)
    }
}

impl Stream {
    fn new(
        (device, green): (&Arc<Device>, Option<&Arc<GreenContext>>),
        raw: Handle<sys::CUstream_st>,
        role: Role,
    ) -> Arc<Self> {
        Arc::new(Self {
            locals: Locals::default(),
            last_overlap: AtomicU64::new(0),
            role,
            green: green.cloned(),
            raw,
            device: device.clone(),
        })
    }

    fn owning(
        device: &Arc<Device>,
        green: Option<&Arc<GreenContext>>,
        priority: i32,
    ) -> Result<Arc<Self>> {
        let stream = DriverStream::create_in(device.context(), green, priority)?;
        let raw = stream.raw;
        let timeline = background::watch_for_lulls(Timeline::new(stream, Marking::OnDemand));
        Ok(Self::new((device, green), raw, Role::Owned(timeline)))
    }

    /// A private stream whose work goes into `recording`.
    pub(crate) fn for_capture(
        (device, green): (&Arc<Device>, Option<&Arc<GreenContext>>),
        recording: Arc<dyn Recorder>,
    ) -> Result<Arc<Self>> {
        let stream = DriverStream {
            is_capturing: true,
            ..DriverStream::create_in(device.context(), green, 0)?
        };
        let raw = stream.raw;
        let timeline = Timeline::new(stream, Marking::OnDemand);
        Ok(Self::new((device, green), raw, Role::Capturing(timeline, recording)))
    }

    /// The device that it belongs to.
    #[inline]
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// The driver's handle. To queue work on cuvee's buffers with it, use [`lend`](Self::lend).
    pub fn cu_stream(&self) -> sys::CUstream {
        self.raw.get()
    }

    /// Its priority; lower numbers are more urgent.
    #[doc(alias = "cuStreamGetPriority")]
    pub fn priority(&self) -> Result<i32> {
        let _entered = self.device.context().enter()?;
        let mut priority = 0;
        // SAFETY: the stream lives as long as `self`.
        unsafe { call!(cuStreamGetPriority(self.cu_stream(), &mut priority)) }?;
        Ok(priority)
    }

    /// Makes later work on this stream wait for all that is now queued on `other`. Buffers need
    /// no such call: it is for effects that cuvee cannot see.
    pub fn wait_for(&self, other: &Stream) -> Result<()> {
        let capture_of = |stream: &Self| stream.recording().map(|it| Arc::as_ptr(it).addr());
        if capture_of(self) != capture_of(other) {
            let message = "both streams must be in one capture, or neither in any";
            return Err(Error::new(ErrorKind::Capture, "Stream::wait_for", message));
        }
        if self.recording().is_none() {
            [self, other]
                .iter()
                .try_for_each(|stream| stream.refuse_capture("Stream::wait_for"))?;
        }
        let end = other.mark()?;
        self.timeline()?.wait_for(&end)?;
        self.submit(Operation::using([]), |_| Ok(())).map(drop)
    }

    /// Whether its work goes into a graph instead of running.
    #[inline]
    pub fn is_capturing(&self) -> bool {
        self.is_captured().unwrap_or(false)
    }

    #[inline]
    fn is_captured(&self) -> Result<bool> {
        match self.role {
            Role::Owned(_) => Ok(false),
            Role::Borrowed(_) => self.is_captured_by_owner(),
            Role::Capturing(..) => Ok(true),
        }
    }

    /// This stream's one value of type `T`, made on first use: a place for a library to keep its
    /// scratch buffers. The value must not hold the stream, or neither is ever freed.
    #[inline]
    pub fn local<T: Default + Send + Sync + 'static>(&self) -> &T {
        self.locals.get()
    }

    #[inline]
    pub(crate) fn refuse_capture(&self, operation: &'static str) -> Result<()> {
        if self.is_capturing() { Err(not_in_capture(operation)) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn recording(&self) -> Option<&Arc<dyn Recorder>> {
        match &self.role {
            Role::Capturing(_, recording) => Some(recording),
            _ => None,
        }
    }

    /// The green context of its partition.
    #[inline]
    pub(crate) fn green(&self) -> Option<&Arc<GreenContext>> {
        self.green.as_ref()
    }

    /// Its timeline, if cuvee made it and its work runs.
    #[inline]
    pub(crate) fn own_timeline(&self) -> Option<&Arc<Timeline>> {
        match &self.role {
            Role::Owned(timeline) => Some(timeline),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn timeline_id(&self) -> Result<u64> {
        match self.own_timeline() {
            Some(timeline) => background::fork::refuse_in_child().map(|()| timeline.id()),
            None => self.timeline().map(|timeline| timeline.id()),
        }
    }

    #[inline]
    pub(crate) fn timeline(&self) -> Result<Cow<'_, Arc<Timeline>>> {
        background::fork::refuse_in_child()?;
        match &self.role {
            Role::Owned(timeline) | Role::Capturing(timeline, _) => Ok(Cow::Borrowed(timeline)),
            Role::Borrowed(borrowed) => borrowed.timeline(self),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        match &self.role {
            _ if background::fork::is_child() => {}
            Role::Borrowed(_) => {}
            // SAFETY: the capture has ended, as it holds its streams until then.
            Role::Capturing(timeline, _) => unsafe { timeline.backend.clone().destroy() },
            // Buffers may still need an event on this stream, until its work is known to be done.
            Role::Owned(timeline) => {
                let end = timeline.end();
                if end.is_reached() {
                    retire(&end);
                } else {
                    let green = self.green.take();
                    background::defer(vec![end.clone()], move || {
                        retire(&end);
                        drop(green);
                    });
                }
            }
        }
    }
}

fn retire(end: &Point) {
    // A lost context never reaches the end, and its handles are beyond use anyway.
    if end.is_reached() {
        end.timeline.backend.ledger.trim(&end.timeline);
        end.timeline.retire();
        // SAFETY: its `Stream` is gone, and a retired timeline makes no more calls.
        unsafe { end.timeline.backend.clone().destroy() };
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Stream");
        fields.field("device", &self.device.ordinal()).field("raw", &self.cu_stream()).finish()
    }
}
