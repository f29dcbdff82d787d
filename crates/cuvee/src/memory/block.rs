//! Raw memory, with the record of the work that still uses it.

use super::Tenancy;
use super::allocation::{Allocation, Origin, Peers};
use super::virtual_memory::{Page, VirtualMemory};
use crate::device::Context;
use crate::ordering::{Kind, WHOLE};
use crate::status::Provenance;
use crate::stream::{Holds, Point, Tracker};
use crate::{Device, Result, Stream, sys};
use std::sync::atomic::AtomicU64;
use std::{fmt, ops::Range, sync::Arc};
use triomphe::UniqueArc;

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
pub struct Block(pub(super) UniqueArc<Allocation>);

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
        Self(UniqueArc::new(Allocation {
            address,
            host_address: address as usize,
            bytes,
            location,
            context: context.cloned(),
            peers: None,
            page: None,
            origin: None,
            red_zone: 0,
            padding: 0,
            tracker: Tracker::default(),
            home: 0,
            release: None,
            release_stalls: false,
            source: None,
            host_user: AtomicU64::default(),
            is_on_loan: false,
            tenancy: Tenancy::default(),
            holds: Holds::default(),
            provenance: Provenance::default(),
        }))
    }

    pub(crate) fn empty() -> Self {
        Self::new(None, Location::Shared, 0, 0)
    }

    pub(crate) fn released_by(mut self, release: impl FnOnce() + Send + Sync + 'static) -> Self {
        self.set_release(release);
        self
    }

    pub(super) fn set_release(&mut self, release: impl FnOnce() + Send + Sync + 'static) {
        self.0.release = Some(Box::new(release));
    }

    /// Like `released_by`, for a call that waits for the device and stalls all launches meanwhile.
    pub(crate) fn released_in_a_lull(
        mut self,
        release: impl FnOnce() + Send + Sync + 'static,
    ) -> Self {
        self.0.release_stalls = true;
        self.released_by(release)
    }

    pub(crate) fn on_loan(mut self) -> Self {
        self.0.is_on_loan = true;
        self
    }

    /// For registered memory, which a device may know by another address than the host does.
    pub(crate) fn with_host_address(mut self, address: usize) -> Self {
        self.0.host_address = address;
        self
    }

    pub(super) fn shared_with(mut self, peers: Peers) -> Self {
        self.0.peers = Some(peers);
        self
    }

    /// Addresses that are mapped in `memory`.
    pub(crate) fn mapped(memory: &VirtualMemory, address: sys::CUdeviceptr, bytes: usize) -> Self {
        let block = Self::new(Some(&memory.context), Location::Device, address, bytes);
        block.shared_with(memory.peers.clone())
    }

    pub(super) fn with_page(mut self, page: Arc<Page>) -> Self {
        self.0.page = Some(page);
        self
    }

    pub(super) fn cut_from(mut self, origin: Origin, red_zone: u16) -> Self {
        (self.0.origin, self.0.red_zone) = (Some(origin), red_zone);
        self
    }

    /// Memory of the same kind that starts within this block. The caller keeps it alive.
    pub(super) fn piece(&self, address: sys::CUdeviceptr, bytes: usize) -> Self {
        let mut piece = self.0.view(address, bytes);
        piece.0.page = self.0.page.as_ref().filter(|_| self.range() == piece.range()).cloned();
        piece
    }

    /// Keeps the first `bytes` of a piece. The rest follows all its work, and has no release.
    pub(super) fn split_off(&mut self, bytes: usize) -> Self {
        let skipped = bytes + usize::from(self.0.red_zone);
        let mut rest = self.0.view(self.address() + skipped as u64, self.bytes() - skipped);
        (rest.0.origin, rest.0.red_zone) = (self.0.origin, self.0.red_zone);
        rest.inherit(&self.unfinished_uses());
        rest.mark_free();
        self.0.bytes = bytes;
        rest
    }

    /// For a piece whose memory, and the work that uses it, has passed to another owner.
    pub(super) fn forget_uses(&mut self) {
        (self.0.tracker, self.0.holds, self.0.provenance) = Default::default();
    }

    /// Makes such a piece another one of the same reservation or slab.
    pub(super) fn moved_to(mut self, address: sys::CUdeviceptr, bytes: usize) -> Self {
        let this = &mut *self.0;
        this.host_address =
            this.host_address.wrapping_add(address.wrapping_sub(this.address) as usize);
        (this.address, this.bytes) = (address, bytes);
        self
    }

    #[inline]
    pub(super) fn origin(&self) -> Option<Origin> {
        self.0.origin
    }

    /// Its addresses, with its red zone.
    pub(super) fn range(&self) -> Range<u64> {
        self.address()..self.address() + self.bytes() as u64 + u64::from(self.0.red_zone)
    }

    /// Orders all its uses, and its release, after this work.
    pub(crate) fn inherit(&mut self, work: &[Point]) {
        self.0.tracker.inherit(work);
    }

    /// Tells a checker that no buffer is in it.
    pub(super) fn mark_free(&self) {
        self.0.set_live_bytes(0);
    }

    /// For a block whose memory has passed to another owner.
    pub(super) fn forget_release(&mut self) {
        self.0.release = None;
    }

    /// Waits for its work and releases it on this thread. If that wait would need the lock of a
    /// stream that is taken, perhaps by the caller, this is `drop`.
    pub(super) fn release_now(mut self) {
        if self.unfinished_uses().iter().all(|point| point.timeline.try_block_on(point.position))
            && let Some(release) = self.0.release.take()
        {
            let _entered = self.0.context.as_ref().map(|context| context.enter_relaxed());
            release();
        }
    }

    /// Moves its start up to a multiple of `align`.
    pub(super) fn align_to(&mut self, align: usize) {
        self.pad((self.address().next_multiple_of(align as u64) - self.address()) as u32);
    }

    /// Puts its start this far from where its resource had it.
    #[cold]
    pub(super) fn pad(&mut self, padding: u32) {
        // The history counts bytes from the start, so each use now has to stand for all of them.
        let uses = self.unfinished_uses();
        self.inherit(&uses);
        let this = &mut *self.0;
        let shift = i64::from(padding) - i64::from(this.padding);
        this.address = this.address.wrapping_add_signed(shift);
        this.host_address = this.host_address.wrapping_add_signed(shift as isize);
        this.bytes = this.bytes.wrapping_add_signed(-shift as isize);
        this.padding = padding;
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
    /// `cuMemAllocAsync` is. Every use of the block is then ordered after that work, and so is its
    /// release, even if this fails.
    pub fn valid_after(&mut self, stream: &Stream) -> Result<()> {
        stream.refuse_capture("Block::valid_after")?;
        self.note_write_on(stream).inspect_err(|_| {
            if stream.drain().is_err_and(|error| !error.is_context_lost()) {
                std::mem::forget(self.0.release.take());
            }
        })
    }

    fn note_write_on(&self, stream: &Stream) -> Result<()> {
        let timeline = stream.timeline()?;
        let claim = std::iter::once(()).map(|()| crate::ordering::Claim {
            tracker: self.0.tracker(),
            range: WHOLE,
            kind: Kind::Write,
        });
        timeline.submit(claim, || Ok(false)).map(drop)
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
    pub(crate) fn home(&mut self) -> &mut u64 {
        &mut self.0.home
    }

    /// Whether the timeline with this id could use it without waiting for another.
    #[inline]
    pub(crate) fn is_ready_for(&mut self, timeline: u64) -> bool {
        self.0.tracker.is_confined_to(timeline)
    }

    pub(crate) fn unfinished_uses(&self) -> Vec<Point> {
        self.0.unfinished_uses()
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Block({} bytes at {:#x})", self.bytes(), self.address())
    }
}
