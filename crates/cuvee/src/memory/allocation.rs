//! A piece of memory, and all that is known of it.

use super::virtual_memory::Page;
use super::{AnyResource, Block, Location, Tenancy};
use crate::device::Context;
use crate::driver::{self, call};
use crate::ordering::{Backend, Kind, WHOLE};
use crate::status::Provenance;
use crate::stream::{DriverStream, Holds, Point, Tracker};
use crate::sync::Mutex;
use crate::{Error, Result, background, debug, sys};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The GPUs that a pool or a set of mappings has been shared with.
pub(super) type Peers = Arc<Mutex<Vec<sys::CUdevice>>>;

/// Who may touch the memory from the host: one of the constants, or the id of a graph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct HostUser(pub u64);

impl HostUser {
    pub const NOBODY: Self = Self(0);
    /// Cuvee stages a copy in it.
    pub const RUNTIME: Self = Self(u64::MAX - 1);
    /// Its buffer lends it as a slice.
    pub const BUFFER: Self = Self(u64::MAX);
}

/// Where among an allocator's pages or slabs a block was cut.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub band: u8,
    /// The address of the reservation or the slab.
    pub segment: u64,
}

/// A resource owns it as a `Block`, and a buffer shares it as a `SharedAllocation`. It stays at one
/// address meanwhile, so reusing a cached block takes nothing from the heap.
// A device slice packs that address without its low four bits.
#[repr(align(16))]
pub(crate) struct Allocation {
    pub(super) address: sys::CUdeviceptr,
    pub(super) host_address: usize,
    pub(super) bytes: usize,
    pub(super) location: Location,
    pub(super) context: Option<Arc<Context>>,
    /// For memory that peer access alone does not open, the peers that it has been shared with.
    pub(super) peers: Option<Peers>,
    pub(super) page: Option<Arc<Page>>,
    pub(super) origin: Option<Origin>,
    /// How many bytes after it belong to no other block.
    pub(super) red_zone: u16,
    /// How far its start has been moved up to align it. That is undone when it goes back.
    pub(super) padding: u32,
    pub(super) tracker: Tracker,
    /// The id of the timeline that it was last handed out for, or 0.
    pub(super) home: u64,
    pub(super) release: Option<Box<dyn FnOnce() + Send + Sync>>,
    /// Whether the release is a call that waits for all the work on the device.
    pub(super) release_stalls: bool,
    /// While it is shared, the resource that it goes back to.
    pub(super) source: Option<AnyResource>,
    pub(super) host_user: AtomicU64,
    /// Whether it is another library's, which may take it back while a hold on it remains.
    pub is_on_loan: bool,
    pub tenancy: Tenancy,
    pub holds: Holds,
    pub provenance: Provenance,
}

impl Allocation {
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.address
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn host_address(&self) -> usize {
        self.host_address
    }

    /// The context that it belongs to, unless every context can reach it.
    #[inline]
    pub fn owning_context(&self) -> Option<&Arc<Context>> {
        self.context.as_ref().filter(|_| self.location != Location::Shared)
    }

    /// Whether the kernels of `context` can use it.
    #[inline]
    pub fn is_reached_by(&self, context: &Context) -> bool {
        let has_context = |peers: &Peers| peers.lock().contains(&context.device);
        self.owning_context().is_none_or(|owner| {
            owner.raw() == context.raw()
                || self.location != Location::Private
                    && context.reaches(owner)
                    && self.peers.as_ref().is_none_or(has_context)
        })
    }

    #[inline]
    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    pub fn unfinished_uses(&self) -> Vec<Point> {
        self.tracker.conflicts(&WHOLE, Kind::Write)
    }

    /// Its physical memory, if it is exactly one mapped page.
    pub fn page(&self) -> Option<&Arc<Page>> {
        self.page.as_ref()
    }

    /// A block of the same kind of memory at another address. It owns nothing.
    pub fn view(&self, address: sys::CUdeviceptr, bytes: usize) -> Block {
        let offset = address.wrapping_sub(self.address) as usize;
        let mut view = Block::new(self.context.as_ref(), self.location, address, bytes)
            .with_host_address(self.host_address.wrapping_add(offset));
        view.0.peers.clone_from(&self.peers);
        view
    }

    /// Unique among live allocations.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn source(&self) -> Option<&AnyResource> {
        self.source.as_ref()
    }

    #[inline]
    pub fn host_user(&self) -> HostUser {
        HostUser(self.host_user.load(Relaxed))
    }

    pub fn set_host_user(&self, user: HostUser) {
        self.host_user.store(user.0, Relaxed);
    }

    #[inline]
    pub fn is_host_visible(&self) -> bool {
        self.host_user() != HostUser::NOBODY
    }

    /// Whether it is memory that neither the host, a graph, another context nor a kernel that can
    /// fail has a say in.
    #[inline]
    pub fn is_plain_in(&self, context: &Arc<Context>) -> bool {
        !self.is_host_visible()
            & self.tenancy.is_ordinary()
            & !self.provenance.is_suspect()
            & self.is_at_home_in(context)
    }

    /// Whether `context` reaches it without peer access.
    #[inline]
    fn is_at_home_in(&self, context: &Arc<Context>) -> bool {
        self.owning_context().is_none_or(|owner| Arc::ptr_eq(owner, context))
    }

    #[inline]
    pub fn check_reach(&self, from: &Arc<Context>) -> Result<()> {
        match self.owning_context() {
            Some(owner) if !self.is_at_home_in(from) && !self.is_reached_by(from) => {
                Err(unreachable(owner, from))
            }
            _ => Ok(()),
        }
    }

    /// Tells a checker how much of the block work may touch from now on.
    #[inline]
    pub fn set_live_bytes(&self, live: usize) {
        self.set_live_bytes_after(0, live);
    }

    /// The same for all but its first `kept` bytes, so the checker still knows which of those are written.
    #[inline]
    pub fn set_live_bytes_after(&self, kept: usize, live: usize) {
        if let Some(table) = driver::checker() {
            let capacity = self.bytes() + usize::from(self.red_zone) - kept;
            // SAFETY: it is only a hint.
            unsafe { (table.cuveeSetLiveBytes)(self.address() + kept as u64, capacity, live) };
        }
    }

    #[cold]
    pub(super) fn poison(&self, bytes: usize) -> Result<()> {
        let Some(context) = &self.context else { return Ok(()) };
        self.unfinished_uses().iter().try_for_each(|point| point.block_on())?;
        let _entered = context.enter_relaxed()?;
        let stream = DriverStream::create(context, 0)?;
        // SAFETY: the block is new and idle, and is this long. Nothing else knows the stream.
        unsafe {
            let queued =
                call!(cuMemsetD8Async(self.address(), debug::POISON, bytes, stream.raw.get()));
            let written = queued.and_then(|()| stream.drain());
            stream.destroy();
            written
        }
    }
}

#[cold]
fn unreachable(owner: &Context, from: &Context) -> Error {
    let (there, here) = (owner.ordinal, from.ordinal);
    let other_way = if from.reaches(owner) {
        "as peer access does not cover this kind of memory, nor a pool before `share_with`"
    } else {
        "or call `Device::enable_peer_access`"
    };
    let message = format!(
        "it belongs to a context on device {there}, and the stream to another on device {here}; \
         copy it over, {other_way}"
    );
    Error::invalid("using a buffer", message)
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(release) = self.release.take() {
            let (context, after) = (self.context.take(), self.unfinished_uses());
            let device = context.as_ref().map(|context| context.device);
            let job = move || {
                let _entered = context.as_ref().map(|context| context.enter());
                release();
            };
            match self.release_stalls {
                // Code has no size of its own, and spans all addresses.
                true if self.bytes == usize::MAX => {
                    background::defer_to_a_lull(after, device, 0, job)
                }
                true => background::defer_to_a_lull(after, device, self.bytes, job),
                false => background::defer(after, job),
            }
        }
    }
}
