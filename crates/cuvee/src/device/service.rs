//! What a context does for its memory resources.

use super::Context;
use crate::background::outside_host_closure;
use crate::driver::{Handle, ask, call};
use crate::memory::MemoryResource;
use crate::{ErrorKind, Result, sys};
use std::sync::{OnceLock, Weak};

#[derive(Default)]
pub(crate) struct Service {
    stream: OnceLock<Handle<sys::CUstream_st>>,
    /// The device's default cache.
    pub(super) cache: OnceLock<Weak<super::memory::DefaultCache>>,
}

impl Context {
    /// A stream for allocating and freeing idle memory. It never waits for other work.
    pub fn service_stream(&self) -> Result<sys::CUstream> {
        if let Some(stream) = self.service.stream.get() {
            return Ok(stream.get());
        }
        let _entered = self.enter_relaxed()?;
        // SAFETY: the call only writes its answer.
        let new = unsafe { ask!(cuStreamCreate(sys::CUstream_flags_enum_CU_STREAM_NON_BLOCKING)) }?;
        let stream = self.service.stream.get_or_init(|| Handle::new(new)).get();
        if stream != new {
            // SAFETY: another thread's stream was kept, so nothing knows this one.
            drop(unsafe { call!(cuStreamDestroy(new)) });
        }
        Ok(stream)
    }

    pub fn drain_service_stream(&self) -> Result<()> {
        let _entered = self.enter_relaxed()?;
        // SAFETY: the stream lives as long as the context.
        unsafe { call!(cuStreamSynchronize(self.service_stream()?)) }
    }

    /// Runs a driver allocation of `bytes`, again after emptying the cache if memory has run out.
    pub fn allocate<T>(&self, bytes: usize, allocate: impl Fn() -> Result<T>) -> Result<T> {
        let _entered = self.enter_relaxed()?;
        match allocate() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {}
            outcome => return outcome,
        }
        if bytes <= self.memory_info()?.total {
            match self.service.cache.get().and_then(Weak::upgrade) {
                Some(cache) => cache.trim()?,
                None => crate::finish_drops(),
            }
        }
        allocate().map_err(|error| match self.memory_info() {
            Ok(super::MemoryInfo { free, total }) => error.explain(format!(
                "{bytes} bytes do not fit: the device has {free} free, of {total}."
            )),
            Err(_) => error,
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(stream) = self.service.stream.take() {
            let owner = std::mem::take(&mut self.owner);
            outside_host_closure(move || {
                // SAFETY: this was the stream's only owner, and `owner` keeps its context alive.
                drop(unsafe { call!(cuStreamDestroy(stream.get())) });
                drop(owner);
            });
        }
    }
}
