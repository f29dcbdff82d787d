//! Making room when the driver runs out of memory.

use crate::device::{Context, MemoryInfo};
use crate::driver::{self, NoReclaim, ask};
use crate::memory::{Allocator, OnDevice};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Result, sys};
use std::sync::{Arc, Weak};

type DefaultAllocator = Allocator<OnDevice>;

/// Each context's default allocator, with its GPU.
static ALLOCATORS: Mutex<Vec<(sys::CUdevice, Weak<DefaultAllocator>)>> = Mutex::new(Vec::new());

/// Has every driver call that runs out of memory on this GPU empty the allocator, and try again.
pub(super) fn register(device: sys::CUdevice, allocator: &Arc<DefaultAllocator>) {
    let mut allocators = ALLOCATORS.lock();
    allocators.retain(|(_, allocator)| allocator.strong_count() > 0);
    allocators.push((device, Arc::downgrade(allocator)));
    driver::reclaim_with(|| {
        // A library is loaded with no context current, for every GPU.
        // SAFETY: the call only writes its answer.
        let current = unsafe { ask!(cuCtxGetDevice()) }.ok();
        allocators_of(current).iter().filter(|allocator| allocator.reclaim()).count() > 0
    });
}

fn allocators_of(device: Option<sys::CUdevice>) -> Vec<Arc<DefaultAllocator>> {
    let allocators = ALLOCATORS.lock();
    let wanted = allocators.iter().filter(|(owner, _)| device.is_none_or(|it| it == *owner));
    wanted.filter_map(|(_, allocator)| allocator.upgrade()).collect()
}

impl Context {
    /// Whether work that failed with `error` is worth trying again, as memory has been given back.
    ///
    /// A driver call reclaims memory by itself, but cannot wait for its own stream or for a helper
    /// thread while that stream is locked. This can, so its caller must hold no such lock.
    #[cold]
    pub fn has_made_room(&self, error: &Error) -> bool {
        let free = || self.memory_info().map_or(0, |info| info.free);
        error.kind() == ErrorKind::OutOfMemory && {
            let before = free();
            self.give_all_back().is_ok() && free() > before
        }
    }

    pub(super) fn give_all_back(&self) -> Result<()> {
        crate::finish_drops();
        allocators_of(Some(self.device)).iter().try_for_each(|it| it.give_all_back())
    }

    /// Runs a driver allocation of `bytes`, again after emptying the cache if memory has run out.
    /// One that could never succeed leaves the cache alone.
    pub fn allocate<T>(&self, bytes: usize, allocate: impl Fn() -> Result<T>) -> Result<T> {
        let _entered = self.enter_relaxed()?;
        let allocate = || {
            let _as_it_is = NoReclaim::begin();
            allocate()
        };
        let outcome = match allocate() {
            Err(error)
                if error.kind() == ErrorKind::OutOfMemory && bytes <= self.total_bytes()? =>
            {
                self.give_all_back().and_then(|()| allocate())
            }
            outcome => outcome,
        };
        outcome.map_err(|error| self.explain_shortage(error, bytes))
    }

    /// Adds the device's figures to an error for lack of memory.
    pub fn explain_shortage(&self, error: Error, bytes: usize) -> Error {
        match (error.kind() == ErrorKind::OutOfMemory).then(|| self.memory_info()) {
            Some(Ok(MemoryInfo { free, total })) => error.explain(format!(
                "{bytes} bytes do not fit: the device has {free} free, of {total}."
            )),
            _ => error,
        }
    }
}
