//! Making room when the driver runs out of memory.

use super::Context;
use crate::memory::MemoryResource;
use crate::{ErrorKind, Result};
use std::sync::Weak;

impl Context {
    /// Runs a driver allocation of `bytes`, again after emptying the cache if memory has run out.
    pub fn allocate<T>(&self, bytes: usize, allocate: impl Fn() -> Result<T>) -> Result<T> {
        let _entered = self.enter_relaxed()?;
        match allocate() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {}
            outcome => return outcome,
        }
        if bytes <= self.memory_info()?.total {
            match self.default_cache.get().and_then(Weak::upgrade) {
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
