//! Trying a driver call again after it has run out of memory.
//!
//! Loads, launches, graphs and streams all take device memory, not only allocations. So the retry
//! is in `call!`, which every one of them goes through.

use crate::sys::{self, CUresult};
use std::{cell::Cell, sync::OnceLock};

static RECLAIM: OnceLock<fn() -> bool> = OnceLock::new();

thread_local! {
    static IS_ALLOWED: Cell<bool> = const { Cell::new(true) };
}

/// Names the function that gives cached memory back, and says whether there was any. It runs under
/// whatever locks the failed call's caller holds.
pub(crate) fn reclaim_with(reclaim: fn() -> bool) {
    RECLAIM.get_or_init(|| reclaim);
}

/// Whether a call that gave this status may succeed now, since memory has been given back.
#[cold]
pub(crate) fn has_made_room(status: CUresult) -> bool {
    status == sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY
        && may_reclaim()
        && RECLAIM.get().is_some_and(|reclaim| {
            let _not_again = NoReclaim::begin();
            reclaim()
        })
}

/// Whether this thread is outside every [`NoReclaim`].
pub(crate) fn may_reclaim() -> bool {
    IS_ALLOWED.get()
}

/// While it lives, this thread's calls leave the caches alone when they run out of memory.
pub(crate) struct NoReclaim {
    was_allowed: bool,
}

impl NoReclaim {
    pub fn begin() -> Self {
        Self { was_allowed: IS_ALLOWED.replace(false) }
    }
}

impl Drop for NoReclaim {
    fn drop(&mut self) {
        IS_ALLOWED.set(self.was_allowed);
    }
}
