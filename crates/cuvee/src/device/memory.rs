//! A device's default memory resources, and its reach into its peers' memory.

use super::{Context, Device, attributes};
use crate::driver::{Handle, ask, call};
use crate::memory::{
    Cache, CacheUsage, DriverPool, MemoryResource, OnDevice, Pinned, PlainMemory, QuickPinned,
    Resource, Slabs,
};
use crate::{Error, ErrorKind, Result, sys};
use std::sync::{Arc, OnceLock};

/// The share of the GPU's memory that may sit unused in its cache.
const CACHED_FRACTION: usize = 4;
const MAX_CACHED_PINNED_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Caches {
    device: OnceLock<DeviceCache>,
    pinned: OnceLock<PinnedCache>,
}

pub(super) type DefaultCache = Cache<Resource<OnDevice>>;

struct DeviceCache {
    cache: Arc<DefaultCache>,
    resource: Resource<OnDevice>,
    pool: Option<Arc<DriverPool>>,
}

struct PinnedCache {
    cache: Arc<Cache<Slabs<QuickPinned>>>,
    resource: Resource<Pinned>,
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
}

impl Device {
    /// The GPU's free and total memory.
    #[doc(alias = "cuMemGetInfo")]
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        self.context().memory_info()
    }

    /// The default resource for device memory: a cache that keeps at most a quarter of the GPU's
    /// memory unused, over a pool of its own.
    #[inline]
    pub fn memory(&self) -> Result<&Resource<OnDevice>> {
        Ok(&self.device_cache()?.resource)
    }

    /// The default resource for pinned host memory: a cache that keeps at most 1 GiB unused.
    #[inline]
    pub fn pinned_memory(&self) -> &Resource<Pinned> {
        &self.pinned_cache().resource
    }

    /// What [`memory`](Self::memory) has handed out and what it keeps.
    pub fn memory_usage(&self) -> CacheUsage {
        self.shared.caches.device.get().map(|device| device.cache.usage()).unwrap_or_default()
    }

    /// What [`pinned_memory`](Self::pinned_memory) has handed out and what it keeps.
    pub fn pinned_memory_usage(&self) -> CacheUsage {
        self.pinned_cache().cache.usage()
    }

    /// Gives all cached device and pinned memory back to the driver, so that other libraries and
    /// processes can have it. It waits for the work that still uses that memory.
    pub fn trim(&self) -> Result<()> {
        self.pinned_memory().trim()?;
        self.memory()?.trim()
    }

    #[inline]
    fn device_cache(&self) -> Result<&DeviceCache> {
        if let Some(cache) = self.shared.caches.device.get() {
            return Ok(cache);
        }
        // While one thread waits in `cuMemFree`, every thread's launches stall. A pool never waits.
        let has_pools = self.attribute(attributes::MEMORY_POOLS_SUPPORTED)?;
        let pool = has_pools.then(|| DriverPool::for_cache(self)).transpose()?.map(Arc::new);
        let upstream =
            pool.clone().map_or_else(|| Resource::new(PlainMemory::new(self)), Resource::from_arc);
        let cache = Arc::new(Cache::new(upstream, self.memory_info()?.total / CACHED_FRACTION));
        let resource = Resource::from_arc(cache.clone());
        let kept = self.shared.caches.device.get_or_init(|| DeviceCache { cache, resource, pool });
        self.context().default_cache.get_or_init(|| Arc::downgrade(&kept.cache));
        Ok(kept)
    }

    #[inline]
    fn pinned_cache(&self) -> &PinnedCache {
        self.shared.caches.pinned.get_or_init(|| {
            let slabs = Slabs::new(QuickPinned::new(self));
            let cache = Arc::new(Cache::new(slabs, MAX_CACHED_PINNED_BYTES));
            PinnedCache { resource: Resource::from_arc(cache.clone()), cache }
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
        if let Some(pool) = &peer.device_cache()?.pool {
            pool.share_with(self)?;
        }
        self.context().peers.lock().push(Handle::new(peer.cu_ctx()));
        Ok(())
    }
}
