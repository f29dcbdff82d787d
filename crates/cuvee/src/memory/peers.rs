//! A device's reach into its peers' memory.

use crate::driver::{Handle, ask, call};
use crate::{Device, Error, ErrorKind, Result, sys};

impl Device {
    /// Whether this GPU's kernels could use the memory of `peer`.
    #[doc(alias = "cuDeviceCanAccessPeer")]
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        crate::device::refuse_in_host_closure()?;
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
        peer.share_default_memory_with(self)?;
        self.context().peers.lock().push(Handle::new(peer.cu_ctx()));
        Ok(())
    }
}
