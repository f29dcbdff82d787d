//! A device's default memory resources, and its reach into its peers' memory.

use super::{Context, Device, attributes};
use crate::driver::{Handle, ask, call};
use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::memory::{
    Access, Allocator, CacheUsage, DriverPool, Managed, ManagedMemory, MemoryResource, OnDevice,
    Pinned, PlainMemory, QuickPinned, Resource, Source,
};
use crate::{Error, ErrorKind, Result, debug, sys};
use std::sync::{Arc, OnceLock};

/// The share of the GPU's memory that may sit unused in its cache.
const CACHED_FRACTION: usize = 4;
const MAX_CACHED_PINNED_BYTES: usize = 1 << 30;
const MAX_CACHED_MANAGED_BYTES: usize = 256 << 20;

/// A device with less memory cannot spare a page for each band of sizes.
const LEAST_BYTES_FOR_PAGES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Caches {
    device: OnceLock<(Cached<OnDevice>, Option<Arc<DriverPool>>)>,
    pinned: OnceLock<Cached<Pinned>>,
    managed: OnceLock<Cached<Managed>>,
}

struct Cached<A: Access> {
    allocator: Arc<Allocator<A>>,
    resource: Resource<A>,
}

impl<A: Access> Cached<A> {
    /// # Safety
    ///
    /// The source's memory is what `A` describes.
    unsafe fn new(source: Source, limit: usize, capacity: usize) -> Self {
        // SAFETY: the caller's promise.
        let allocator = unsafe { Allocator::new(source, limit, capacity) };
        Self { resource: Resource::from_arc(allocator.clone()), allocator }
    }
}

/// How much memory a GPU has, counting every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryInfo {
    /// Bytes that nobody has allocated. What cuvee has cached is not among them.
    pub free: usize,
    /// All its bytes.
    pub total: usize,
}

impl Context {
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        let _entered = self.enter_relaxed()?;
        let mut info = MemoryInfo { free: 0, total: 0 };
        // SAFETY: the call only writes its answers.
        unsafe { call!(cuMemGetInfo(&mut info.free, &mut info.total)) }?;
        Ok(info)
    }

    pub fn total_bytes(&self) -> Result<usize> {
        match self.total_bytes.get() {
            Some(&total) => Ok(total),
            None => self.memory_info().map(|info| *self.total_bytes.get_or_init(|| info.total)),
        }
    }
}

impl Device {
    /// The GPU's free and total memory.
    #[doc(alias = "cuMemGetInfo")]
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        self.context().memory_info()
    }

    /// The default resource for device memory. It keeps freed memory for reuse, up to a quarter of
    /// the GPU's, and more while the program comes back for it every few seconds.
    #[inline]
    pub fn memory(&self) -> Result<&Resource<OnDevice>> {
        Ok(&self.device_cache()?.0.resource)
    }

    /// The default resource for pinned host memory. It keeps up to 1 GiB for reuse.
    #[inline]
    pub fn pinned_memory(&self) -> &Resource<Pinned> {
        &self.pinned_cache().resource
    }

    /// The default resource for managed memory. It keeps up to 256 MiB for reuse.
    ///
    /// It is an error on a device without concurrent managed access: see [`ManagedMemory::new`].
    pub fn managed_memory(&self) -> Result<&Resource<Managed>> {
        let upstream = ManagedMemory::new(self)?;
        let cached = self.shared.caches.managed.get_or_init(|| {
            // Buffers on one page would drag each other between the host and the device.
            let source = Source::whole_blocks_of(Arc::new(upstream));
            // SAFETY: the source is managed memory.
            unsafe { Cached::new(source, MAX_CACHED_MANAGED_BYTES, usize::MAX) }
        });
        Ok(&cached.resource)
    }

    /// What [`memory`](Self::memory) has handed out, and what else it holds.
    pub fn memory_usage(&self) -> CacheUsage {
        self.shared.caches.device.get().map(|(it, _)| it.allocator.usage()).unwrap_or_default()
    }

    /// What [`pinned_memory`](Self::pinned_memory) has handed out, and what else it holds.
    pub fn pinned_memory_usage(&self) -> CacheUsage {
        self.pinned_cache().allocator.usage()
    }

    /// Gives all cached device, pinned and managed memory back to the driver, so that other
    /// libraries and processes can have it. It waits for the work that still uses that memory.
    pub fn trim(&self) -> Result<()> {
        self.pinned_memory().trim()?;
        self.shared.caches.managed.get().map_or(Ok(()), |managed| managed.resource.trim())?;
        self.memory()?.trim()
    }

    #[inline]
    fn device_cache(&self) -> Result<&(Cached<OnDevice>, Option<Arc<DriverPool>>)> {
        self.shared.caches.device.get().map_or_else(|| self.make_device_cache(), Ok)
    }

    #[cold]
    fn make_device_cache(&self) -> Result<&(Cached<OnDevice>, Option<Arc<DriverPool>>)> {
        let total = self.context().total_bytes()?;
        // `compute-sanitizer` knows the bounds of the driver's allocations only.
        let may_cut = total >= LEAST_BYTES_FOR_PAGES && !debug::is_on();
        let pages = VirtualMemory::new(self.context())?;
        let pages = pages.filter(|pages| may_cut && PAGE_BYTES.is_multiple_of(pages.granularity));
        // While one thread waits in `cuMemFree`, every thread's launches stall. A pool never waits.
        let needs_pool = pages.is_none() && self.attribute(attributes::MEMORY_POOLS_SUPPORTED)?;
        let pool = needs_pool.then(|| DriverPool::for_cache(self)).transpose()?.map(Arc::new);
        let blocks_of = if may_cut { Source::slabs_of } else { Source::whole_blocks_of };
        let source = match (pages, &pool) {
            (Some(pages), _) => Source::Pages(pages),
            (None, Some(pool)) => blocks_of(pool.clone()),
            (None, None) => blocks_of(Arc::new(PlainMemory::new(self))),
        };
        Ok(self.shared.caches.device.get_or_init(|| {
            // SAFETY: each of these sources is device memory.
            let cached = unsafe { Cached::new(source, total / CACHED_FRACTION, total) };
            super::reclaim::register(self.cu_device(), &cached.allocator);
            (cached, pool)
        }))
    }

    #[inline]
    fn pinned_cache(&self) -> &Cached<Pinned> {
        self.shared.caches.pinned.get_or_init(|| {
            let upstream = QuickPinned::new(self);
            let capacity = upstream.capacity();
            let source = Source::slabs_of(Arc::new(upstream));
            // SAFETY: the source is pinned memory.
            unsafe { Cached::new(source, MAX_CACHED_PINNED_BYTES, capacity) }
        })
    }

    /// Whether this GPU's kernels could use the memory of `peer`.
    #[doc(alias = "cuDeviceCanAccessPeer")]
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        super::refuse_in_host_closure()?;
        // SAFETY: the call only writes its answer.
        let answer: i32 =
            unsafe { ask!(cuDeviceCanAccessPeer(self.cu_device(), peer.cu_device())) }?;
        Ok(answer != 0)
    }

    /// Lets this GPU's kernels use buffers from the default or plain memory of `peer`. Copies
    /// between GPUs work without it, though more slowly.
    #[doc(alias = "cuCtxEnablePeerAccess")]
    pub fn enable_peer_access(&self, peer: &Self) -> Result<()> {
        if self.context().reaches(peer.context()) {
            return Ok(());
        }
        if !self.can_access_peer(peer)? {
            let message = format!("device {} has no path to {}", self.ordinal(), peer.ordinal());
            return Err(Error::new(ErrorKind::Unsupported, "Device::enable_peer_access", message));
        }
        let _entered = self.context().enter()?;
        // SAFETY: both contexts are live.
        match unsafe { call!(cuCtxEnablePeerAccess(peer.cu_ctx(), 0)) } {
            Err(error) if error.0 == sys::cudaError_enum_CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => {
            }
            other => other?,
        }
        let (cached, pool) = peer.device_cache()?;
        pool.iter().try_for_each(|pool| pool.share_with(self))?;
        if let Source::Pages(pages) = cached.allocator.source() {
            pages.share_with(self.cu_device())?;
        }
        self.context().peers.lock().push(Handle::new(peer.cu_ctx()));
        Ok(())
    }
}
