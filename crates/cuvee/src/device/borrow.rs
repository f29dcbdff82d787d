//! Sharing contexts with other libraries.

use super::{Context, Device, refuse_in_host_closure};
use crate::background::Owner;
use crate::driver::call;
use crate::{Result, sys};
use std::ffi::{c_int, c_void};
use std::sync::Arc;

impl Device {
    /// Uses another library's context. Dropping the handle does not release the context.
    ///
    /// # Safety
    ///
    /// `context` is a live `CUcontext` on `device`, whose ordinal is `ordinal`. Unless it is the
    /// primary context, it stays alive until everything made from the handle has been dropped and
    /// [`finish_drops`](crate::finish_drops) has returned.
    pub unsafe fn borrow_raw(context: *mut c_void, device: c_int, ordinal: usize) -> Arc<Self> {
        // SAFETY: the caller keeps the context alive.
        unsafe { Self::borrow_raw_with_owner(context, device, ordinal, ()) }
    }

    /// Like [`borrow_raw`](Self::borrow_raw), and keeps `owner` for as long as it is needed.
    ///
    /// # Safety
    ///
    /// `context` is a `CUcontext` on `device`, whose ordinal is `ordinal`, and lives while `owner`
    /// does.
    pub unsafe fn borrow_raw_with_owner(
        context: *mut c_void,
        device: c_int,
        ordinal: usize,
        owner: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        let (raw, owner) = (context.cast(), Owner::new(owner));
        match active_primary(device, ordinal) {
            Ok(Some(primary)) if primary.cu_ctx() == raw => {
                Arc::new(Self { shared: primary.shared.clone(), _owner: owner })
            }
            _ => Self::from_context(Context::new(raw, device, ordinal, false, owner)),
        }
    }

    /// The driver's handle for the context.
    pub fn cu_ctx(&self) -> sys::CUcontext {
        self.context().raw()
    }

    /// The driver's handle for the GPU.
    pub fn cu_device(&self) -> sys::CUdevice {
        self.context().device
    }

    /// Makes the context current on this thread, for another library's calls. Cuvee's own calls
    /// do not need it.
    #[doc(alias = "cuCtxSetCurrent")]
    pub fn bind_to_thread(&self) -> Result<()> {
        refuse_in_host_closure()?;
        // SAFETY: the context lives as long as `self`.
        unsafe { call!(cuCtxSetCurrent(self.cu_ctx())) }
    }

    /// Runs `calls` with the context current, as cuvee runs its own, so that they can use the driver
    /// or another library. A capture that is under way elsewhere does not forbid them.
    pub fn with_context<R>(&self, calls: impl FnOnce() -> R) -> Result<R> {
        let _entered = self.context().enter_relaxed()?;
        Ok(calls())
    }
}

/// The GPU's primary context, if someone has already created it.
fn active_primary(device: c_int, ordinal: usize) -> Result<Option<Arc<Device>>> {
    refuse_in_host_closure()?;
    let (mut flags, mut active) = (0, 0);
    // SAFETY: the call only writes its answers.
    unsafe { call!(cuDevicePrimaryCtxGetState(device, &mut flags, &mut active)) }?;
    (active != 0).then(|| Device::new(ordinal)).transpose()
}
