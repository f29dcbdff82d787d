//! Shared events.

use super::wire::{HANDLE_BYTES, Tag, Wire, explain_refusal};
use crate::driver::{ask, call};
use crate::interop::{clean_up, join};
use crate::{Device, DeviceSlice, Event, Result, Stream, sys};
use std::{ops::Deref, ptr, sync::Arc};

const TAG: Tag = *b"cuveeEvt";

/// An event that several processes can record and wait for. It derefs to an [`Event`] without timing.
///
/// A wait is for the latest recording that any process has made by then. So tell the other process
/// after recording, and let it wait only when it has heard.
#[derive(Debug)]
pub struct SharedEvent {
    event: Event,
    handle: EventHandle,
}

/// Names a [`SharedEvent`] to other processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventHandle(Wire);

impl SharedEvent {
    /// A new event, which counts as finished until it is recorded.
    #[doc(alias = "cuIpcGetEventHandle")]
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let flags = sys::CUevent_flags_enum_CU_EVENT_INTERPROCESS
            | sys::CUevent_flags_enum_CU_EVENT_DISABLE_TIMING;
        // SAFETY: the event is new, and `own` is its only owner.
        device.with_context(|| unsafe {
            let event = own(ask!(cuEventCreate(flags))?, device);
            let handle: sys::CUipcEventHandle = ask!(cuIpcGetEventHandle(event.cu_event()))?;
            Ok(Self { event, handle: EventHandle(Wire { bytes: 0, driver: handle.reserved }) })
        })?
    }

    /// What another process opens it by.
    pub fn handle(&self) -> EventHandle {
        self.handle
    }

    /// Records the event on `stream`, after this process's work on `memory` on every stream.
    pub fn publish<T>(&self, stream: &Stream, memory: &mut DeviceSlice<T>) -> Result<()> {
        join(stream, memory)?;
        self.event.record(stream)
    }

    /// Makes `stream`, and this process's later work on `memory` on every stream, wait for the event.
    pub fn acquire<T>(&self, stream: &Stream, memory: &mut DeviceSlice<T>) -> Result<()> {
        stream.wait_event(&self.event)?;
        join(stream, memory)
    }
}

impl Deref for SharedEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl EventHandle {
    /// The bytes to send.
    pub fn to_bytes(&self) -> [u8; HANDLE_BYTES] {
        self.0.encode(TAG)
    }

    /// The handle that [`to_bytes`](Self::to_bytes) gave these bytes for.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Wire::decode(TAG, "a shared event", bytes).map(Self)
    }

    /// The other process's event.
    ///
    /// # Safety
    ///
    /// The handle is unchanged from [`SharedEvent::handle`], and the event's creator keeps it for as
    /// long as this process uses it.
    #[doc(alias = "cuIpcOpenEventHandle")]
    pub unsafe fn open(&self, device: &Arc<Device>) -> Result<SharedEvent> {
        let handle = sys::CUipcEventHandle { reserved: self.0.driver };
        // SAFETY: the caller vouches for the handle, and `own` is the opened event's only owner.
        device.with_context(|| unsafe {
            let raw = ask!(cuIpcOpenEventHandle(handle)).map_err(explain_refusal)?;
            Ok(SharedEvent { event: own(raw, device), handle: *self })
        })?
    }
}

/// # Safety
///
/// `raw` is an event of `device` that nothing else destroys.
unsafe fn own(raw: sys::CUevent, device: &Arc<Device>) -> Event {
    let owner = Destroyer(raw.expose_provenance(), device.clone());
    // SAFETY: the event lives as long as its destroyer.
    unsafe { Event::borrow_raw_with_owner(raw.cast(), device, owner) }
}

struct Destroyer(usize, Arc<Device>);

impl Drop for Destroyer {
    fn drop(&mut self) {
        let raw = ptr::with_exposed_provenance_mut(self.0);
        // SAFETY: this is the event's only owner. Waits already queued on it still hold.
        clean_up(&self.1, || drop(unsafe { call!(cuEventDestroy(raw)) }));
    }
}
