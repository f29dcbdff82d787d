//! A context's resource limits.

use super::{Context, Device};
use crate::driver::{ask, call};
use crate::sync::unpoison;
use crate::{Result, sys};
use std::{any::Any, sync::Arc};

/// A limit that every user of a context shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContextLimit {
    /// Bytes of stack for each GPU thread.
    StackSize,
    /// Bytes for the output of `printf`. Fixed once a kernel has printed.
    PrintfFifoSize,
    /// Bytes for `malloc` in kernels. Fixed once a kernel has used it.
    MallocHeapSize,
    /// How deeply nested a launch may still synchronise. Unsupported from compute capability 9.0.
    DevRuntimeSyncDepth,
    /// How many launches made by kernels may be pending.
    DevRuntimePendingLaunchCount,
    /// A hint for how many bytes the L2 cache fetches at once, up to 128.
    MaxL2FetchGranularity,
    /// Bytes of L2 cache set aside for persisting accesses.
    PersistingL2CacheSize,
}

impl ContextLimit {
    fn raw(self) -> sys::CUlimit {
        match self {
            Self::StackSize => sys::CUlimit_enum_CU_LIMIT_STACK_SIZE,
            Self::PrintfFifoSize => sys::CUlimit_enum_CU_LIMIT_PRINTF_FIFO_SIZE,
            Self::MallocHeapSize => sys::CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE,
            Self::DevRuntimeSyncDepth => sys::CUlimit_enum_CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH,
            Self::DevRuntimePendingLaunchCount => {
                sys::CUlimit_enum_CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT
            }
            Self::MaxL2FetchGranularity => sys::CUlimit_enum_CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
            Self::PersistingL2CacheSize => sys::CUlimit_enum_CU_LIMIT_PERSISTING_L2_CACHE_SIZE,
        }
    }
}

/// Keeps something in a context that depends on its limits.
pub(crate) trait LimitObserver: Any + Send + Sync {
    fn around_change(&self, context: &Context, change: &dyn Fn() -> Result<()>) -> Result<()>;
}

impl Context {
    /// Its one observer, which is made on first use, and never in the middle of a change.
    pub fn limit_observer<T: LimitObserver + Default>(&self) -> Arc<T> {
        let observer = self.limit_observer.get().unwrap_or_else(|| {
            let _no_change = unpoison(self.limits.read());
            self.limit_observer.get_or_init(|| Arc::<T>::default())
        });
        Arc::downcast(observer.clone()).expect("observers are of one type")
    }

    /// A limit of this context, which is current.
    #[inline]
    fn limit(&self, limit: ContextLimit) -> Result<usize> {
        // SAFETY: the call only writes its answer.
        unsafe { ask!(cuCtxGetLimit(limit.raw())) }
    }

    /// The stack size of this context, which is current.
    #[inline]
    pub fn stack_bytes(&self) -> Result<usize> {
        self.limit(ContextLimit::StackSize)
    }
}

impl Device {
    /// The current value of a limit.
    #[doc(alias = "cuCtxGetLimit")]
    pub fn limit(&self, limit: ContextLimit) -> Result<usize> {
        let _entered = self.context().enter()?;
        self.context()
            .limit(limit)
            .map_err(|error| error.explain(format!("The limit was {limit:?}.")))
    }

    /// Changes a limit. The driver may round the value.
    #[doc(alias = "cuCtxSetLimit")]
    pub fn set_limit(&self, limit: ContextLimit, value: usize) -> Result<()> {
        let context = self.context();
        let _entered = context.enter()?;
        let _no_replays = unpoison(context.limits.write());
        // SAFETY: the driver checks the value.
        let change = || unsafe { call!(cuCtxSetLimit(limit.raw(), value)) };
        context
            .limit_observer
            .get()
            .map_or_else(change, |observer| observer.around_change(context, &change))
            .map_err(|error| error.explain(format!("{limit:?} was to become {value}.")))
    }

    /// Bytes of stack for each GPU thread.
    pub fn stack_size(&self) -> Result<usize> {
        self.limit(ContextLimit::StackSize)
    }

    /// Changes the bytes of stack for each GPU thread.
    pub fn set_stack_size(&self, bytes: usize) -> Result<()> {
        self.set_limit(ContextLimit::StackSize, bytes)
    }
}
