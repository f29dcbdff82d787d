//! The driver's streams and events, as ordering sees them.

use super::{GreenContext, Timeline};
use crate::background::outside_host_closure;
use crate::device::Context;
use crate::driver::{self, Handle, ask, call};
use crate::observe::{self, Topic};
use crate::ordering::Backend;
use crate::status::Ledger;
use crate::{Result, sys};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A stream handle. Whoever creates it decides when it is destroyed.
#[derive(Clone)]
pub(crate) struct DriverStream {
    pub context: Arc<Context>,
    pub raw: Handle<sys::CUstream_st>,
    pub is_in_partition: bool,
    /// Its work does not run, and asking about it would ruin the capture.
    pub is_capturing: bool,
    pub ledger: Arc<Ledger>,
}

impl Timeline {
    /// Ends a host wait for the operations up to `position`, with a kernel's error if there is one.
    #[inline]
    pub fn report(&self, position: u64) -> Result<()> {
        self.backend.ledger.report(position)
    }

    /// Like `report`, for all that is known to have run.
    #[inline]
    pub fn report_reached(&self) -> Result<()> {
        self.report(self.reached())
    }
}

impl DriverStream {
    pub fn of(context: &Arc<Context>, raw: Handle<sys::CUstream_st>) -> Self {
        Self {
            context: context.clone(),
            raw,
            is_in_partition: false,
            is_capturing: false,
            ledger: Arc::default(),
        }
    }

    pub fn create(context: &Arc<Context>, priority: i32) -> Result<Self> {
        Self::create_in(context, None, priority)
    }

    pub fn create_in(
        context: &Arc<Context>,
        green: Option<&Arc<GreenContext>>,
        priority: i32,
    ) -> Result<Self> {
        let _entered = context.enter_relaxed()?;
        let flags = sys::CUstream_flags_enum_CU_STREAM_NON_BLOCKING;
        // SAFETY: the green context is live, and each call only writes its answer.
        let raw = unsafe {
            match green {
                Some(green) => ask!(cuGreenCtxStreamCreate(green.raw.get(), flags, priority)),
                None => ask!(cuStreamCreateWithPriority(flags, priority)),
            }
        }?;
        Ok(Self { is_in_partition: green.is_some(), ..Self::of(context, Handle::new(raw)) })
    }

    /// Whether any stream of its context has waited for one of another.
    pub fn follows_another_context(&self) -> bool {
        self.context.has_waited_for_another.load(Relaxed)
    }

    /// # Safety
    ///
    /// It came from `create`, and no copy of it is used again.
    pub unsafe fn destroy(self) {
        self.context.clean_up(move || {
            // SAFETY: the caller owns the stream. Its queued work still runs.
            drop(unsafe { call!(cuStreamDestroy(self.raw.get())) });
        });
    }
}

impl Backend for DriverStream {
    type Event = DriverEvent;

    fn new_event(&self) -> Result<DriverEvent> {
        DriverEvent::create(&self.context, sys::CUevent_flags_enum_CU_EVENT_DISABLE_TIMING)
    }

    fn record(&self, event: &DriverEvent) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: a timeline records only while its stream lives.
        unsafe { call!(cuEventRecord(event.raw.get(), self.raw.get())) }
    }

    fn wait(&self, event: &DriverEvent) -> Result<()> {
        let _entered = self.context.enter()?;
        // SAFETY: a timeline waits only while its stream lives.
        unsafe { call!(cuStreamWaitEvent(self.raw.get(), event.raw.get(), 0)) }
    }

    fn report_wait(&self, other: &Self) {
        if self.context.raw() != other.context.raw() {
            self.context.has_waited_for_another.store(true, Relaxed);
        }
        let (waiter, other) = (self.raw.get(), other.raw.get());
        observe::moment(Topic::Wait, || format!("stream {waiter:?} waits for stream {other:?}"));
    }

    fn has_finished(&self, event: &DriverEvent) -> Result<bool> {
        if self.is_capturing { Ok(false) } else { event.has_finished() }
    }

    fn block_on(&self, event: &DriverEvent) -> Result<()> {
        let _span = observe::span(Topic::Wait, || {
            format!("the host waits for stream {:?}", self.raw.get())
        });
        event.block_on()
    }

    fn drain(&self) -> Result<()> {
        if self.is_capturing {
            return Err(super::not_in_capture("waiting for a stream"));
        }
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: a timeline drains only while its stream lives.
        unsafe { call!(cuStreamSynchronize(self.raw.get())) }
    }
}

pub(crate) struct DriverEvent {
    pub context: Arc<Context>,
    pub raw: Handle<sys::CUevent_st>,
    pub is_owned: bool,
}

impl DriverEvent {
    pub fn create(context: &Arc<Context>, mut flags: u32) -> Result<Self> {
        let _entered = context.enter()?;
        if context.sleeps.load(Relaxed) {
            flags |= sys::CUevent_flags_enum_CU_EVENT_BLOCKING_SYNC;
        }
        // SAFETY: the call only writes its answer.
        let raw = Handle::new(unsafe { ask!(cuEventCreate(flags)) }?);
        Ok(Self { context: context.clone(), raw, is_owned: true })
    }

    pub fn has_finished(&self) -> Result<bool> {
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: the event lives as long as `self`.
        let status = unsafe { (driver::table()?.cuEventQuery)(self.raw.get()) };
        driver::check_finished("cuEventQuery", status)
    }

    pub fn block_on(&self) -> Result<()> {
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: the event lives as long as `self`.
        unsafe { call!(cuEventSynchronize(self.raw.get())) }
    }
}

impl Drop for DriverEvent {
    fn drop(&mut self) {
        if self.is_owned {
            let (context, raw) = (self.context.clone(), self.raw);
            outside_host_closure(move || {
                let _entered = context.enter();
                // SAFETY: this was the event's only owner. Waits already queued on it still hold.
                drop(unsafe { call!(cuEventDestroy(raw.get())) });
            });
        }
    }
}
