//! A block while it is in use, shared by its buffer and by the graphs that touch it.

use super::{AnyResource, Block};
use crate::background::outside_host_closure;
use crate::device::Context;
use crate::driver::{self, call};
use crate::graph::Standing;
use crate::ordering::Backend;
use crate::stream::{DriverStream, Tracker};
use crate::{Error, Result, Stream, debug};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) type SharedAllocation = triomphe::Arc<Allocation>;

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

// A device slice packs this address without its low four bits.
#[repr(align(16))]
pub(crate) struct Allocation {
    block: ManuallyDrop<Block>,
    /// Where the block goes back to.
    source: Option<AnyResource>,
    host_user: AtomicU64,
    pub standing: Standing,
}

impl Allocation {
    #[inline]
    fn share(block: Block, source: Option<AnyResource>, host_user: HostUser) -> SharedAllocation {
        SharedAllocation::new(Self {
            block: ManuallyDrop::new(block),
            host_user: AtomicU64::new(host_user.0),
            standing: Standing::new(source.is_some()),
            source,
        })
    }

    /// For a block that came from no resource.
    pub fn of(block: Block, host_user: HostUser) -> SharedAllocation {
        Self::share(block, None, host_user)
    }

    /// At least `bytes` from `resource`, which is not asked for none.
    #[inline]
    pub fn new(
        resource: &AnyResource,
        bytes: usize,
        stream: Option<&Stream>,
        host_user: HostUser,
    ) -> Result<SharedAllocation> {
        crate::device::refuse_in_host_closure()?;
        if bytes == 0 {
            return Ok(Self::share(Block::empty(), Some(resource.clone()), host_user));
        }
        let allocation =
            Self::share(resource.allocate(bytes, stream)?, Some(resource.clone()), host_user);
        allocation.set_live_bytes(bytes);
        if debug::is_on() {
            allocation.poison(bytes)?;
        }
        Ok(allocation)
    }

    #[inline]
    pub fn block(&self) -> &Block {
        &self.block
    }

    #[inline]
    pub fn tracker(&self) -> &Tracker {
        self.block.tracker()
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

    /// Whether it is memory that neither the host, a graph nor another context has a say in.
    #[inline]
    pub fn is_plain_in(&self, context: &Arc<Context>) -> bool {
        !self.is_host_visible()
            & self.standing.is_ordinary()
            & self.block.owning_context().is_none_or(|owner| Arc::ptr_eq(owner, context))
    }

    #[inline]
    pub fn check_reach(&self, from: &Context) -> Result<()> {
        match self.block.owning_context() {
            Some(owner) if !self.block.is_reached_by(from) => Err(unreachable(owner, from)),
            _ => Ok(()),
        }
    }

    /// Tells a checker how much of the block work may touch from now on.
    #[inline]
    pub fn set_live_bytes(&self, live: usize) {
        if let Some(table) = driver::checker() {
            // SAFETY: it is only a hint.
            unsafe { (table.cuveeSetLiveBytes)(self.block.address(), self.block.bytes(), live) };
        }
    }

    #[cold]
    fn poison(&self, bytes: usize) -> Result<()> {
        let Some(context) = self.block.context() else { return Ok(()) };
        self.block.unfinished_uses().iter().try_for_each(|point| point.block_on())?;
        let _entered = context.enter_relaxed()?;
        let stream = DriverStream::create(context, 0)?;
        // SAFETY: the block is new and idle, and is this long. Nothing else knows the stream.
        unsafe {
            let queued = call!(cuMemsetD8Async(
                self.block.address(),
                debug::POISON,
                bytes,
                stream.raw.get()
            ));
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
        "as peer access does not cover this kind of memory"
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
    #[inline]
    fn drop(&mut self) {
        let source = self.source.take().filter(|_| self.block.bytes() > 0);
        if source.is_some() {
            self.set_live_bytes(0);
        }
        // SAFETY: the field is not used again.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if let Some(source) = source {
            outside_host_closure(move || source.deallocate(block));
        }
    }
}

/// A buffer's hold on an allocation.
pub(crate) struct Lease(pub SharedAllocation);

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        self.0.standing.vacate();
    }
}
