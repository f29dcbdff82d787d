//! A block while it is in use, shared by its buffer and by the graphs that touch it.

use super::{Allocation, AnyResource, Block, HostUser, Region, Tenancy};
use crate::background::outside_host_closure;
use crate::{Result, Stream, debug};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use triomphe::{Arc, ArcBorrow};

/// What every resource aligns its blocks to.
pub(crate) const BLOCK_ALIGN: usize = 256;

/// The last of these to be dropped gives the block back to its resource.
#[derive(Clone)]
pub(crate) struct SharedAllocation(ManuallyDrop<Arc<Allocation>>);

impl SharedAllocation {
    #[inline]
    fn share(
        Block(mut allocation): Block,
        source: Option<AnyResource>,
        host_user: HostUser,
    ) -> Self {
        *allocation.host_user.get_mut() = host_user.0;
        allocation.tenancy = Tenancy::new(source.is_some());
        allocation.provenance.reset();
        allocation.source = source;
        Self(ManuallyDrop::new(allocation.shareable()))
    }

    /// For a block that came from no resource.
    pub fn of(block: Block, host_user: HostUser) -> Self {
        Self::share(block, None, host_user)
    }

    /// At least `bytes` from `resource`, which is not asked for none.
    #[inline]
    pub fn new(
        resource: &AnyResource,
        bytes: usize,
        stream: Option<&Stream>,
        host_user: HostUser,
    ) -> Result<Self> {
        Self::aligned(resource, bytes, BLOCK_ALIGN, stream, host_user)
    }

    /// Like `new`, at a multiple of `align`.
    #[inline]
    pub fn aligned(
        resource: &AnyResource,
        bytes: usize,
        align: usize,
        stream: Option<&Stream>,
        host_user: HostUser,
    ) -> Result<Self> {
        crate::device::refuse_in_host_closure()?;
        if bytes == 0 {
            return Ok(Self::share(Block::empty(), Some(resource.clone()), host_user));
        }
        let mut block = resource.allocate(bytes, stream)?;
        if align > BLOCK_ALIGN && !block.address().is_multiple_of(align as u64) {
            block = realign(block, resource, bytes, align, stream)?;
        }
        let allocation = Self::share(block, Some(resource.clone()), host_user);
        allocation.set_live_bytes(bytes);
        if debug::is_on() {
            allocation.poison(bytes)?;
        }
        Ok(allocation)
    }

    pub fn from_borrow(allocation: ArcBorrow<'_, Allocation>) -> Self {
        Self(ManuallyDrop::new(allocation.clone_arc()))
    }

    pub fn is_unique(&self) -> bool {
        self.0.is_unique()
    }

    /// Offers all but its first `bytes` to its resource, unless something else holds it too.
    pub fn shrink(&mut self, bytes: usize) {
        let is_whole = self.padding == 0 && self.tenancy.is_ordinary() && bytes < self.bytes;
        let Some(source) = self.source.clone().filter(|_| is_whole) else { return };
        let shared = std::mem::replace(&mut *self.0, Block::empty().0.shareable());
        *self.0 = Arc::try_unique(shared).map_or_else(std::convert::identity, |unique| {
            let mut block = Block(unique);
            // SAFETY: the block came from that resource.
            unsafe { source.shrink(&mut block, bytes) };
            assert!(block.bytes() >= bytes, "a resource shrank a block too far");
            block.0.set_live_bytes_after(bytes, 0);
            block.0.shareable()
        });
    }

    /// Its first `bytes`.
    #[inline]
    pub fn first(&self, bytes: usize) -> Region<'_> {
        Region { allocation: self.borrow_arc(), offset: 0, bytes }
    }

    #[inline]
    pub fn borrow_arc(&self) -> ArcBorrow<'_, Allocation> {
        self.0.borrow_arc()
    }
}

/// Trades a block that is not aligned for one with room to align it in.
#[cold]
fn realign(
    block: Block,
    resource: &AnyResource,
    bytes: usize,
    align: usize,
    stream: Option<&Stream>,
) -> Result<Block> {
    // SAFETY: the block came from that resource.
    unsafe { resource.deallocate(block) };
    let mut block = resource.allocate(bytes + align - BLOCK_ALIGN, stream)?;
    block.align_to(align);
    // A resource that breaks its promise of `BLOCK_ALIGN` must not yield a short block.
    assert!(block.bytes() >= bytes, "a resource gave a block that is not aligned to 256");
    Ok(block)
}

impl Deref for SharedAllocation {
    type Target = Allocation;

    #[inline]
    fn deref(&self) -> &Allocation {
        &self.0
    }
}

impl Drop for SharedAllocation {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let shared = unsafe { ManuallyDrop::take(&mut self.0) };
        // The first try is a plain load, and nearly always succeeds.
        if let Some(mut last) = Arc::try_unique(shared).map_or_else(Arc::into_unique, Some)
            && let Some(source) = last.source.take().filter(|_| last.bytes > 0)
        {
            last.set_live_bytes(0);
            let mut block = Block(last);
            if block.0.padding != 0 {
                block.pad(0);
            }
            // SAFETY: the block came from that resource.
            outside_host_closure(move || unsafe { source.deallocate(block) });
        }
    }
}

/// A buffer's hold on an allocation.
pub(crate) struct Lease(pub SharedAllocation);

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        self.0.tenancy.vacate();
    }
}
