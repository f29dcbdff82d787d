//! The driver's stream-ordered pools.

use super::MemoryResource;
use crate::driver::{Handle, ask, call};
use crate::memory::allocation::Peers;
use crate::memory::virtual_memory::{full_access, location};
use crate::memory::{Block, Location, OnDevice};
use crate::ordering::Backend;
use crate::stream::DriverStream;
use crate::{Device, Result, Stream, sys};
use std::sync::Arc;

/// One of the driver's stream-ordered memory pools.
#[doc(alias = "cuMemAllocAsync", alias = "CUmemoryPool")]
pub struct DriverPool {
    pool: Arc<Pool>,
    /// Whether a busy block may be freed on its stream. Such memory is out of `trim`'s reach until
    /// that stream gets there, so the default cache's pool does without.
    frees_in_order: bool,
}

struct Pool {
    /// For allocating and freeing idle memory. It never waits for other work.
    service: DriverStream,
    raw: Handle<sys::CUmemPoolHandle_st>,
    is_owned: bool,
    peers: Peers,
}

impl DriverPool {
    /// A new pool, which keeps up to `keep` unused bytes when a stream is synchronised.
    pub fn new(device: &Device, keep: usize) -> Result<Self> {
        let _entered = device.context().enter_relaxed()?;
        let properties = sys::CUmemPoolProps {
            allocType: sys::CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED,
            location: location(device.cu_device()),
            ..Default::default()
        };
        // SAFETY: the properties are live, and the call writes its answer.
        let pool = Self::open(device, true, || unsafe { ask!(cuMemPoolCreate(&properties)) })?;
        let (mut keep, mut off) = (keep as u64, 0_i32);
        // SAFETY: each value has its attribute's type. Without internal dependencies, no stream is
        // made to wait for another's frees.
        unsafe {
            let threshold = sys::CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            call!(cuMemPoolSetAttribute(pool.cu_pool(), threshold, (&raw mut keep).cast()))?;
            let reuse =
                sys::CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
            call!(cuMemPoolSetAttribute(pool.cu_pool(), reuse, (&raw mut off).cast()))?;
        }
        Ok(pool)
    }

    /// The device's default pool, which other libraries share. Its settings are left as they are.
    #[doc(alias = "cuDeviceGetDefaultMemPool")]
    pub fn default_of(device: &Device) -> Result<Self> {
        let _entered = device.context().enter()?;
        // SAFETY: the call only writes its answer.
        Self::open(device, false, || unsafe { ask!(cuDeviceGetDefaultMemPool(device.cu_device())) })
    }

    pub(crate) fn for_cache(device: &Device) -> Result<Self> {
        Ok(Self { frees_in_order: false, ..Self::new(device, 0)? })
    }

    fn open(
        device: &Device,
        is_owned: bool,
        get: impl FnOnce() -> Result<sys::CUmemoryPool>,
    ) -> Result<Self> {
        let service = DriverStream::create(device.context(), 0)?;
        let raw = Handle::new(std::ptr::null_mut());
        let mut pool = Pool { service, raw, is_owned: false, peers: Peers::default() };
        pool.raw = Handle::new(get()?);
        pool.is_owned = is_owned;
        Ok(Self { pool: Arc::new(pool), frees_in_order: true })
    }

    /// The driver's handle.
    pub fn cu_pool(&self) -> sys::CUmemoryPool {
        self.pool.raw.get()
    }

    /// Lets the kernels of `peer` use this pool's memory, once peer access is enabled.
    #[doc(alias = "cuMemPoolSetAccess")]
    pub fn share_with(&self, peer: &Device) -> Result<()> {
        let _entered = self.pool.service.context.enter()?;
        // SAFETY: the list has one entry.
        unsafe { call!(cuMemPoolSetAccess(self.cu_pool(), &full_access(peer.cu_device()), 1)) }?;
        self.pool.peers.lock().push(peer.cu_device());
        Ok(())
    }
}

// SAFETY: each block is a new device allocation, ordered after the stream that it was made on.
unsafe impl MemoryResource for DriverPool {
    type Access = OnDevice;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        let (pool, context) = (self.pool.clone(), &self.pool.service.context);
        let stream =
            stream.filter(|on| Arc::ptr_eq(on.device().context(), context) && !on.is_capturing());
        let service = pool.service.raw;
        let raw = stream.map_or(service.get(), Stream::cu_stream);
        // SAFETY: the pool and the stream are live, and the call writes its answer.
        let allocate = || unsafe { ask!(cuMemAllocFromPoolAsync(bytes, self.cu_pool(), raw)) };
        let address = context.allocate(bytes, allocate)?;
        let block = Block::new(Some(context), Location::Device, address, bytes);
        let mut block = block.shared_with(pool.peers.clone()).released_by(move || {
            // SAFETY: the block owned the memory, and no work uses it any more.
            drop(unsafe { call!(cuMemFreeAsync(address, service.get())) });
            // Only a synchronisation makes the pool give memory back.
            drop(pool.service.drain());
        });
        match stream {
            Some(stream) => block.valid_after(stream)?,
            None => self.pool.service.drain()?,
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: Block) {
        if self.frees_in_order {
            let address = block.address();
            // SAFETY: the block owns the memory, and all that uses it is earlier on this stream.
            block.free_in_order(|stream| unsafe { call!(cuMemFreeAsync(address, stream)) });
        }
    }

    fn trim(&self) -> Result<()> {
        crate::finish_drops();
        let _entered = self.pool.service.context.enter_relaxed()?;
        // SAFETY: the pool is live.
        unsafe { call!(cuMemPoolTrimTo(self.cu_pool(), 0)) }
    }

    fn capacity(&self) -> usize {
        self.pool.service.context.total_bytes().unwrap_or(usize::MAX)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: the pool made the stream, and every block that could use it holds the pool.
        unsafe { self.service.clone().destroy() };
        if self.is_owned {
            let raw = self.raw;
            self.service.context.clone().clean_up(move || {
                // SAFETY: this was its only owner. The driver lets queued frees finish first.
                drop(unsafe { call!(cuMemPoolDestroy(raw.get())) });
            });
        }
    }
}
