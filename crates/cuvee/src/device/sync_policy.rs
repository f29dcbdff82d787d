//! How host threads wait for the GPU.

use super::Device;
use crate::driver::{ask, call};
use crate::{Error, ErrorKind, Result, sys};
use std::sync::atomic::Ordering::Relaxed;

/// What a host thread does while it waits for the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum SyncPolicy {
    /// The driver chooses: it spins unless there are more contexts than cores.
    #[default]
    Auto = sys::CUctx_flags_enum_CU_CTX_SCHED_AUTO,
    /// Spin, for the lowest latency.
    Spin = sys::CUctx_flags_enum_CU_CTX_SCHED_SPIN,
    /// Spin, but let other threads run.
    Yield = sys::CUctx_flags_enum_CU_CTX_SCHED_YIELD,
    /// Sleep, which frees the core and wakes later.
    BlockingSync = sys::CUctx_flags_enum_CU_CTX_SCHED_BLOCKING_SYNC,
}

const MASK: u32 = sys::CUctx_flags_enum_CU_CTX_SCHED_MASK;

impl Device {
    /// How threads wait for this GPU.
    pub fn sync_policy(&self) -> Result<SyncPolicy> {
        let bits = self.flags()? & MASK;
        let policies = [SyncPolicy::Spin, SyncPolicy::Yield, SyncPolicy::BlockingSync];
        Ok(policies.into_iter().find(|&policy| policy as u32 == bits).unwrap_or_default())
    }

    /// Changes how threads wait for this GPU, for every user of its primary context. Set it before
    /// you create streams: the events that they already hold keep the earlier policy.
    #[doc(alias = "cuDevicePrimaryCtxSetFlags")]
    pub fn set_sync_policy(&self, policy: SyncPolicy) -> Result<()> {
        if !self.context().is_primary {
            let message = "only the owner of a context that is not primary can set its policy";
            return Err(Error::new(ErrorKind::Unsupported, "Device::set_sync_policy", message));
        }
        // The driver reports this flag on every context, but refuses to be given it.
        let kept = self.flags()? & !MASK & !sys::CUctx_flags_enum_CU_CTX_MAP_HOST;
        // SAFETY: the driver checks the flags.
        unsafe { call!(cuDevicePrimaryCtxSetFlags(self.cu_device(), kept | policy as u32)) }?;
        self.context().sleeps.store(policy == SyncPolicy::BlockingSync, Relaxed);
        Ok(())
    }

    fn flags(&self) -> Result<u32> {
        let _entered = self.context().enter()?;
        // SAFETY: the call only writes its answer.
        unsafe { ask!(cuCtxGetFlags()) }
    }
}
