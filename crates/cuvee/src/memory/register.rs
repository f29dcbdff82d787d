//! Pinning memory that the host already has.

use super::buffer::checked_bytes;
use super::{Block, Location, PinnedHostBuffer};
use crate::device::Context;
use crate::driver::{ask, call};
use crate::{Device, Error, Result, sys};
use bytemuck::Pod;
use std::{fmt, ops::DerefMut, ptr::NonNull, sync::Arc};

/// Memory that could not be registered, and why. `?` turns it into an [`Error`].
pub struct RegisterError<M> {
    /// The cause.
    pub error: Error,
    /// The memory, unchanged.
    pub memory: M,
}

impl<T: Pod> PinnedHostBuffer<T> {
    /// Pins existing memory, such as a `Vec` or a writable mapping, without copying it.
    ///
    /// The buffer owns `memory`. A helper thread drops it once the buffer has been dropped and the
    /// work on it has finished.
    ///
    /// ```
    /// use cuvee::{Device, PinnedHostBuffer};
    ///
    /// let pinned = PinnedHostBuffer::register(&*Device::new(0)?, vec![7_u32; 1 << 20])?;
    /// assert_eq!(pinned[123], 7);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "cuMemHostRegister")]
    pub fn register<M>(device: &Device, memory: M) -> Result<Self, RegisterError<M>>
    where
        M: DerefMut<Target = [T]> + Send + 'static,
    {
        let (block, len) = pin_owned(device.context(), memory)?;
        Ok(Self::from_block(block, len, device.pinned_memory()))
    }
}

/// A block that owns `memory`, and the number of its elements.
pub(super) fn pin_owned<T, M>(
    context: &Arc<Context>,
    memory: M,
) -> Result<(Block, usize), RegisterError<M>>
where
    M: DerefMut<Target = [T]> + Send + 'static,
{
    let mut parked = Parked(NonNull::from(Box::leak(Box::new(memory))));
    // SAFETY: the box is live, and nothing touches it again until it is dropped.
    let elements: &mut [T] = unsafe { parked.0.as_mut() };
    let (len, host) = (elements.len(), elements.as_mut_ptr().expose_provenance());
    let block = match checked_bytes::<T>(len) {
        Ok(0) => Ok(Block::empty()),
        Ok(bytes) => pin(context, host, bytes),
        Err(error) => Err(error),
    };
    match block {
        Ok(block) => {
            let is_pinned = block.bytes() > 0;
            let block = block.released_in_a_lull(move || {
                // Memory that the driver still has pinned must not be reused, so it is leaked.
                if !is_pinned || unpin(host).err().is_none_or(|error| error.is_context_lost()) {
                    drop(parked.into_inner());
                }
            });
            Ok((block, len))
        }
        Err(error) => Err(RegisterError { error, memory: parked.into_inner() }),
    }
}

fn pin(context: &Arc<Context>, host: usize, bytes: usize) -> Result<Block> {
    let _entered = context.enter_relaxed()?;
    let flags = sys::CU_MEMHOSTREGISTER_PORTABLE | sys::CU_MEMHOSTREGISTER_DEVICEMAP;
    let pointer = std::ptr::with_exposed_provenance_mut(host);
    // SAFETY: the memory is live and writable until `unpin`.
    unsafe { call!(cuMemHostRegister(pointer, bytes, flags)) }?;
    // SAFETY: the call only writes its answer.
    let address = unsafe { ask!(cuMemHostGetDevicePointer(pointer, 0)) };
    let address = address.inspect_err(|_| drop(unpin(host)))?;
    Ok(Block::new(Some(context), Location::Shared, address, bytes).with_host_address(host))
}

fn unpin(host: usize) -> Result<()> {
    // SAFETY: `pin` registered it, and no work uses it.
    unsafe { call!(cuMemHostUnregister(std::ptr::with_exposed_provenance_mut(host))) }
}

/// A box held by raw pointer, so that moving it leaves borrows of its contents valid.
struct Parked<M>(NonNull<M>);

// SAFETY: it owns the `M`.
unsafe impl<M: Send> Send for Parked<M> {}
// SAFETY: a shared reference gives no access to the `M`.
unsafe impl<M> Sync for Parked<M> {}

impl<M> Parked<M> {
    fn into_inner(self) -> M {
        // SAFETY: it came from a leaked box, and this consumes the only pointer.
        *unsafe { Box::from_raw(self.0.as_ptr()) }
    }
}

impl<M> From<RegisterError<M>> for Error {
    fn from(failure: RegisterError<M>) -> Self {
        failure.error
    }
}

impl<M> fmt::Debug for RegisterError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<M> fmt::Display for RegisterError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<M> std::error::Error for RegisterError<M> {}
