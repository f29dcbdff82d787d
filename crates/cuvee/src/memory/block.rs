//! Raw memory, with the record of the work that still uses it.

use crate::device::Context;
use crate::ordering::{Kind, WHOLE};
use crate::stream::{Point, Tracker};
use crate::{Device, Result, Stream, background, sys};
use std::{fmt, sync::Arc};

/// Where memory lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// On one GPU.
    Device,
    /// On one GPU, where enabling peer access does not open it to other GPUs' kernels.
    Private,
    /// Where the host and every GPU can reach it, at one address: pinned or managed memory.
    Shared,
}

/// What a [`MemoryResource`](super::MemoryResource) hands out.
///
/// A block knows the queued work that uses it, so a resource may hand it out again at once: its
/// next user is ordered after that work. Dropping it never blocks. Its memory is released on a
/// helper thread when that work has finished.
pub struct Block(Box<Inner>);

struct Inner {
    address: sys::CUdeviceptr,
    host_address: usize,
    bytes: usize,
    location: Location,
    context: Option<Arc<Context>>,
    tracker: Tracker,
    /// The id of the timeline that it was last handed out for, or 0.
    home: u64,
    release: Option<Box<dyn FnOnce() + Send + Sync>>,
}

impl Block {
    /// Takes ownership of memory. `release` runs on a helper thread, with the context of `device`
    /// current, once the block has been dropped and no work uses it.
    ///
    /// # Safety
    ///
    /// `address` points to `bytes` bytes in `location`, which nothing else uses until `release`.
    pub unsafe fn from_raw(
        device: &Device,
        location: Location,
        address: sys::CUdeviceptr,
        bytes: usize,
        release: impl FnOnce() + Send + Sync + 'static,
    ) -> Self {
        Self::new(Some(device.context()), location, address, bytes).released_by(release)
    }

    pub(crate) fn new(
        context: Option<&Arc<Context>>,
        location: Location,
        address: sys::CUdeviceptr,
        bytes: usize,
    ) -> Self {
        Self(Box::new(Inner {
            address,
            host_address: address as usize,
            bytes,
            location,
            context: context.cloned(),
            tracker: Tracker::default(),
            home: 0,
            release: None,
        }))
    }

    pub(crate) fn empty() -> Self {
        Self::new(None, Location::Shared, 0, 0)
    }

    pub(crate) fn released_by(mut self, release: impl FnOnce() + Send + Sync + 'static) -> Self {
        self.0.release = Some(Box::new(release));
        self
    }

    /// For registered memory, which a device may know by another address than the host does.
    pub(crate) fn with_host_address(mut self, address: usize) -> Self {
        self.0.host_address = address;
        self
    }

    /// A part of an idle block, which keeps the whole alive.
    pub(crate) fn piece_of(whole: &Arc<Self>, offset: usize, bytes: usize) -> Self {
        let Inner { address, host_address, location, ref context, .. } = *whole.0;
        let whole = whole.clone();
        Self::new(context.as_ref(), location, address + offset as u64, bytes)
            .with_host_address(host_address + offset)
            .released_by(move || drop(whole))
    }

    /// Its address on the device.
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.0.address
    }

    /// Its size, which may be more than was asked for.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Says that the memory is valid only after the work now queued on `stream`, as memory from
    /// `cuMemAllocAsync` is. Every use of the block is then ordered after that work.
    pub fn valid_after(&mut self, stream: &Stream) -> Result<()> {
        let timeline = stream.timeline()?;
        let claim = std::iter::once(()).map(|()| crate::ordering::Claim {
            tracker: self.tracker(),
            range: WHOLE,
            kind: Kind::Write,
        });
        timeline.submit(claim, false, || Ok(())).map(drop)
    }

    /// Frees the block in stream order if one stream has all the work that still uses it: `free`
    /// gets that stream, and replaces the block's release if it succeeds. Otherwise this is `drop`.
    pub fn free_in_order(mut self, free: impl FnOnce(sys::CUstream) -> Result<()>) {
        if let [only] = &self.unfinished_uses()[..] {
            only.timeline.try_append(|stream| {
                if let Ok(_entered) = stream.context.enter()
                    && free(stream.raw.get()).is_ok()
                {
                    self.0.release = None;
                }
            });
        }
    }

    #[inline]
    pub(crate) fn host_address(&self) -> usize {
        self.0.host_address
    }

    /// The context that it belongs to, unless every context can reach it.
    #[inline]
    pub(crate) fn owning_context(&self) -> Option<&Arc<Context>> {
        self.0.context.as_ref().filter(|_| self.0.location != Location::Shared)
    }

    /// Whether the kernels of `context` can use it.
    #[inline]
    pub(crate) fn is_reached_by(&self, context: &Context) -> bool {
        self.owning_context().is_none_or(|owner| match self.0.location {
            Location::Private => owner.raw() == context.raw(),
            _ => context.reaches(owner),
        })
    }

    pub(crate) fn context(&self) -> Option<&Arc<Context>> {
        self.0.context.as_ref()
    }

    #[inline]
    pub(crate) fn tracker(&self) -> &Tracker {
        &self.0.tracker
    }

    #[inline]
    pub(crate) fn home(&mut self) -> &mut u64 {
        &mut self.0.home
    }

    /// Whether the timeline with this id could use it without waiting for another.
    #[inline]
    pub(crate) fn is_ready_for(&mut self, timeline: u64) -> bool {
        self.0.tracker.is_confined_to(timeline)
    }

    pub(crate) fn unfinished_uses(&self) -> Vec<Point> {
        self.0.tracker.conflicts(&WHOLE, Kind::Write)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(release) = self.0.release.take() {
            let context = self.0.context.take();
            background::defer(self.unfinished_uses(), move || {
                let _entered = context.as_ref().map(|context| context.enter());
                release();
            });
        }
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Block({} bytes at {:#x})", self.bytes(), self.address())
    }
}
