//! A device's default memory resources.

use crate::memory::virtual_memory::{PAGE_BYTES, VirtualMemory};
use crate::memory::{
    Access, Allocator, CacheUsage, DriverPool, Managed, ManagedMemory, MemoryResource, OnDevice,
    Pinned, PlainMemory, QuickPinned, Resource, Source,
};
use crate::{Device, Result, attributes, debug};
use std::sync::{Arc, OnceLock};

/// The share of the GPU's memory that may sit unused in its cache.
const CACHED_FRACTION: usize = 4;
const MAX_CACHED_PINNED_BYTES: usize = 1 << 30;
const MAX_CACHED_MANAGED_BYTES: usize = 256 << 20;

/// A device with less memory cannot spare a page for each band of sizes.
const LEAST_BYTES_FOR_PAGES: usize = 256 << 20;

#[derive(Default)]
struct Caches {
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

impl Device {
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
        let cached = self.memory_local::<Caches>().managed.get_or_init(|| {
            // Buffers on one page would drag each other between the host and the device.
            let source = Source::whole_blocks_of(Arc::new(upstream));
            // SAFETY: the source is managed memory.
            unsafe { Cached::new(source, MAX_CACHED_MANAGED_BYTES, usize::MAX) }
        });
        Ok(&cached.resource)
    }

    /// What [`memory`](Self::memory) has handed out, and what else it holds.
    pub fn memory_usage(&self) -> CacheUsage {
        self.memory_local::<Caches>()
            .device
            .get()
            .map(|(it, _)| it.allocator.usage())
            .unwrap_or_default()
    }

    /// What [`pinned_memory`](Self::pinned_memory) has handed out, and what else it holds.
    pub fn pinned_memory_usage(&self) -> CacheUsage {
        self.pinned_cache().allocator.usage()
    }

    /// Gives all cached device, pinned and managed memory back to the driver, so that other
    /// libraries and processes can have it. It waits for the work that still uses that memory.
    pub fn trim(&self) -> Result<()> {
        self.pinned_memory().trim()?;
        self.memory_local::<Caches>()
            .managed
            .get()
            .map_or(Ok(()), |managed| managed.resource.trim())?;
        self.memory()?.trim()
    }

    #[inline]
    fn device_cache(&self) -> Result<&(Cached<OnDevice>, Option<Arc<DriverPool>>)> {
        self.memory_local::<Caches>().device.get().map_or_else(|| self.make_device_cache(), Ok)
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
        Ok(self.memory_local::<Caches>().device.get_or_init(|| {
            // SAFETY: each of these sources is device memory.
            let cached = unsafe { Cached::new(source, total / CACHED_FRACTION, total) };
            super::reclaim::register(self.cu_device(), &cached.allocator);
            (cached, pool)
        }))
    }

    #[inline]
    fn pinned_cache(&self) -> &Cached<Pinned> {
        self.memory_local::<Caches>().pinned.get_or_init(|| {
            let upstream = QuickPinned::new(self);
            let capacity = upstream.capacity();
            let source = Source::slabs_of(Arc::new(upstream));
            // SAFETY: the source is pinned memory.
            unsafe { Cached::new(source, MAX_CACHED_PINNED_BYTES, capacity) }
        })
    }

    /// Opens the default device memory to the kernels of `peer`.
    pub(crate) fn share_default_memory_with(&self, peer: &Self) -> Result<()> {
        let (cached, pool) = self.device_cache()?;
        pool.iter().try_for_each(|pool| pool.share_with(peer))?;
        match cached.allocator.source() {
            Source::Pages(pages) => pages.share_with(peer.cu_device()),
            Source::Slabs(_) => Ok(()),
        }
    }
}
