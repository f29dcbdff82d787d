//! Locks that ignore poisoning, since `Drop` takes them and must not panic.
//!
//! The concurrent cores take every lock and atomic from here. `tests/loom` compiles their sources
//! with a module of its own in this one's place.

use std::sync::{self, PoisonError, TryLockError};

pub(crate) use std::sync::{Condvar, MutexGuard, atomic};
pub(crate) use std::thread::yield_now;

/// For a few instructions on the hottest paths: unlocking it takes no atomic exchange.
pub(crate) type BriefMutex<T> = spin::mutex::SpinMutex<T, spin::relax::Yield>;

#[derive(Default)]
pub(crate) struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        unpoison(self.0.lock())
    }

    pub fn get_mut(&mut self) -> &mut T {
        unpoison(self.0.get_mut())
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

#[inline]
pub(crate) fn unpoison<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// The time, for a core whose course depends on it.
pub(crate) fn now() -> std::time::Instant {
    std::time::Instant::now()
}
