//! Streams that another library owns.

use super::{DriverStream, Role, Stream, Timeline};
use crate::background::{self, Owner};
use crate::driver::{Handle, call};
use crate::memory::{ReuseGuard, SharedAllocation, Use};
use crate::ordering::Marking;
use crate::sync::Mutex;
use crate::{Device, Error, ErrorKind, Result, StatusRecord, sys};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

const LEGACY: usize = 1;
const PER_THREAD: usize = 2;

/// By the driver's stream id, so that every handle to one stream shares a timeline.
#[derive(Default)]
struct Timelines(Mutex<BTreeMap<u64, Arc<Timeline>>>);

/// At each multiple of this many timelines, those that nothing refers to are dropped.
const PRUNE_EVERY: usize = 64;

// Buffers and code can hold a timeline past the end of a borrowed context, but its events must go.
impl Drop for Timelines {
    fn drop(&mut self) {
        for timeline in std::mem::take(&mut *self.0.lock()).into_values() {
            background::defer(vec![timeline.end()], move || {
                if timeline.end().is_reached() {
                    // An unchecked outcome holds its status record, whose history holds the timeline.
                    timeline.backend.ledger.trim(&timeline);
                    timeline.retire();
                }
            });
        }
    }
}

pub(super) struct Borrowed {
    /// Stays empty for the per-thread handle, which names another stream on each thread.
    timeline: OnceLock<Arc<Timeline>>,
    /// What the owner's graphs use, if the borrower has allowed captures.
    captured: OnceLock<Mutex<Captured>>,
    _owner: Owner,
}

#[derive(Default)]
struct Captured {
    reuse_guards: BTreeMap<usize, ReuseGuard>,
    statuses: Vec<StatusRecord>,
}

impl Device {
    /// The context's legacy default stream, which other libraries often use.
    pub fn default_stream(self: &Arc<Self>) -> Arc<Stream> {
        // SAFETY: it lives as long as the context.
        unsafe { Stream::borrow_raw(std::ptr::without_provenance_mut(LEGACY), self) }
    }
}

impl Stream {
    /// Uses another library's stream. Dropping the handle does not destroy the stream.
    ///
    /// Its owner may destroy it unseen, so cuvee records an event after each operation. While its
    /// owner captures it, work is refused: see [`allow_owners_capture`](Self::allow_owners_capture).
    ///
    /// # Safety
    ///
    /// `stream` is a `CUstream` of the context of `device`, or one of the default-stream handles.
    /// It is alive during every call on the returned handle.
    pub unsafe fn borrow_raw(stream: *mut c_void, device: &Arc<Device>) -> Arc<Self> {
        // SAFETY: the caller keeps the stream alive.
        unsafe { Self::borrow_raw_with_owner(stream, device, ()) }
    }

    /// Like [`borrow_raw`](Self::borrow_raw), and keeps `owner` until the handle drops.
    ///
    /// # Safety
    ///
    /// `stream` is a `CUstream` of the context of `device`, and lives while `owner` does.
    pub unsafe fn borrow_raw_with_owner(
        stream: *mut c_void,
        device: &Arc<Device>,
        owner: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        let (timeline, captured) = Default::default();
        let borrowed = Borrowed { timeline, captured, _owner: Owner::new(owner) };
        Self::new((device, None), Handle::new(stream.cast()), Role::Borrowed(borrowed))
    }

    /// Lets work be queued on a borrowed stream while its owner captures it. This handle then
    /// keeps alive all that the work uses. On cuvee's own streams it does nothing.
    ///
    /// # Safety
    ///
    /// The handle outlives every replay of the owner's graph. Cuvee does not see those replays:
    /// the caller orders them against each other use of their buffers, and only this handle's
    /// [`synchronize`](Self::synchronize) returns an error that one of their kernels reported.
    pub unsafe fn allow_owners_capture(&self) {
        if let Role::Borrowed(borrowed) = &self.role {
            borrowed.captured.get_or_init(Mutex::default);
        }
    }

    pub(super) fn is_captured_by_owner(&self) -> Result<bool> {
        if self.cu_stream().addr() <= LEGACY {
            return Ok(false);
        }
        let _entered = self.device.context().enter()?;
        let mut status = 0;
        // SAFETY: the borrower keeps the stream alive during this call.
        unsafe { call!(cuStreamIsCapturing(self.cu_stream(), &mut status)) }?;
        Ok(status != sys::CUstreamCaptureStatus_enum_CU_STREAM_CAPTURE_STATUS_NONE)
    }
}

impl Borrowed {
    pub fn timeline(&self, stream: &Stream) -> Result<Cow<'_, Arc<Timeline>>> {
        if let Some(timeline) = self.timeline.get() {
            return Ok(Cow::Borrowed(timeline));
        }
        // Asking for the id would ruin its owner's capture.
        stream.refuse_capture("waiting for a borrowed stream")?;
        let context = stream.device.context();
        let new = || {
            background::watch_for_lulls(Timeline::new(
                DriverStream::of(context, stream.raw),
                Marking::Always,
            ))
        };
        let _entered = context.enter()?;
        let mut id = 0;
        // SAFETY: the borrower keeps the stream alive during this call.
        unsafe { call!(cuStreamGetId(stream.cu_stream(), &mut id)) }?;
        let mut timelines = stream.device.local::<Timelines>().0.lock();
        if timelines.len().is_multiple_of(PRUNE_EVERY) {
            timelines.retain(|_, timeline| {
                let ledger = &timeline.backend.ledger;
                ledger.trim(timeline);
                Arc::strong_count(timeline) > 1 || ledger.is_open()
            });
        }
        let timeline = timelines.entry(id).or_insert_with(new).clone();
        Ok(match stream.cu_stream().addr() {
            PER_THREAD => Cow::Owned(timeline),
            _ => Cow::Borrowed(self.timeline.get_or_init(|| timeline)),
        })
    }

    /// Prepares `uses` for a graph that cuvee will not see replayed.
    pub fn join_owners_capture(
        &self,
        uses: &[Use<'_>],
        status: Option<&StatusRecord>,
    ) -> Result<()> {
        let Some(captured) = self.captured.get() else {
            let message = "its owner is capturing it, and that graph could outlive the buffers; \
                           see `Stream::allow_owners_capture`";
            return Err(Error::new(ErrorKind::Capture, "queueing on a borrowed stream", message));
        };
        for &Use { region, kind, .. } in uses {
            // A capture cannot wait for events from outside it, so the host does.
            region.allocation.tracker().settle(&region.range(), kind)?;
            captured.lock().reuse_guards.insert(
                region.allocation.id(),
                ReuseGuard::new(SharedAllocation::from_borrow(region.allocation)),
            );
        }
        captured.lock().statuses.extend(status.cloned());
        Ok(())
    }

    /// A kernel's error in a replay of its owner's graph.
    pub fn report_owners_replays(&self) -> Result<()> {
        let take =
            |captured: &Mutex<Captured>| StatusRecord::take_first_error(&captured.lock().statuses);
        self.captured.get().and_then(take).map_or(Ok(()), Err)
    }
}
