//! What programs share: a device, its resources and some code.

use super::program::StreamKind;
use crate::support::{KERNELS_PTX, SYMBOLS_PTX};
use cuvee::memory::{
    Cache, DriverPool, Limit, Managed, ManagedMemory, OnDevice, Pinned, PinnedMemory, PlainMemory,
    Resource, Statistics,
};
use cuvee::{Device, Kernel, Module, Result, Stream, Symbol, driver, sys};
use std::sync::Arc;

pub struct Rig {
    pub device: Arc<Device>,
    pub add_to: Kernel<fn(*mut u32, u32, u32)>,
    pub copy_words: Kernel<fn(*const u32, *mut u32, u32)>,
    pub add_bias: Kernel<fn(*mut u32, u32)>,
    pub bias: Symbol,
    pub counter: Symbol,
    pub small_cache: Resource<OnDevice>,
    pub pool: Resource<OnDevice>,
    pub default_pool: Resource<OnDevice>,
    pub plain: Resource<OnDevice>,
    pub adaptors: Resource<OnDevice>,
    pub uncached_pinned: Resource<Pinned>,
    pub cached_managed: Resource<Managed>,
}

impl Rig {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let kernels = Module::from_bytes(device, KERNELS_PTX)?;
        let symbols = Module::from_bytes(device, SYMBOLS_PTX)?;
        let pool = Resource::new(DriverPool::new(device, 1 << 20)?);
        Ok(Self {
            device: device.clone(),
            add_to: kernels.kernel("add_to")?,
            copy_words: kernels.kernel("copy_words")?,
            add_bias: symbols.kernel("add_bias")?,
            bias: symbols.global("bias")?,
            counter: symbols.global("counter")?,
            small_cache: Resource::new(Cache::new(pool.clone(), 4096)),
            pool,
            default_pool: Resource::new(DriverPool::default_of(device)?),
            plain: Resource::new(PlainMemory::new(device)),
            adaptors: Resource::new(Limit::new(Statistics::new(device.memory()?.clone()), 1 << 40)),
            uncached_pinned: Resource::new(PinnedMemory::new(device)),
            cached_managed: Resource::new(Cache::new(ManagedMemory::new(device)?, 1 << 20)),
        })
    }
}

impl StreamKind {
    pub fn on(self, device: &Arc<Device>) -> Result<Arc<Stream>> {
        match self {
            StreamKind::Owned => device.new_stream(),
            StreamKind::Urgent => device.new_stream_with_priority(-1),
            StreamKind::Partitioned => device.partition(&[1])?[0].new_stream(),
            StreamKind::Legacy => Ok(device.default_stream()),
            // SAFETY: this handle names each thread's own default stream.
            StreamKind::PerThread => Ok(unsafe { Stream::borrow_raw(2 as _, device) }),
            StreamKind::Borrowed => {
                let (mut raw, create) = (std::ptr::null_mut(), driver::table()?.cuStreamCreate);
                // SAFETY: the call only writes its answer.
                let status = device.with_context(|| unsafe { create(&mut raw, 1) })?;
                driver::check("cuStreamCreate", status)?;
                // SAFETY: the stream lives until its owner drops.
                Ok(unsafe { Stream::borrow_raw_with_owner(raw.cast(), device, Foreign(raw as _)) })
            }
        }
    }
}

/// Destroys a stream as another library would: with no word to cuvee, and with work still queued.
struct Foreign(usize);

impl Drop for Foreign {
    fn drop(&mut self) {
        // SAFETY: this is the stream's only owner.
        unsafe { (driver::table().unwrap().cuStreamDestroy)(self.0 as sys::CUstream) };
    }
}
