//! Another API's semaphore.

use super::handle::{OsHandle, hand_over, set_handle};
use crate::driver::{Handle, ask, call};
use crate::memory::{Block, HostUser, Location, SharedAllocation};
use crate::ordering::Kind;
use crate::stream::Operation;
use crate::{Device, DeviceSlice, Error, ErrorKind, Result, Stream, sys};
use std::fmt;

/// A semaphore that another API waits for and signals. Dropping it never waits.
///
/// A timeline semaphore holds a number that only rises, and a wait is for that to reach a value. A
/// binary one ignores values: each wait takes one signal, which must have been queued before it.
///
/// While a stream waits for one, so does all that waits for the whole device: loading code, as the
/// first call of a kernel does, among others. Queue the other side's signal first, or on another thread.
#[doc(alias = "CUexternalSemaphore")]
pub struct Semaphore {
    raw: Handle<sys::CUextSemaphore_st>,
    /// Each wait and signal reads this, and its release destroys the semaphore.
    token: SharedAllocation,
}

impl Semaphore {
    /// Takes over an exported timeline semaphore.
    ///
    /// # Safety
    ///
    /// `handle` is that of a timeline semaphore on the GPU of `device`, and both sides keep the
    /// other API's rules for it.
    #[doc(alias = "cuImportExternalSemaphore")]
    pub unsafe fn import_timeline(device: &Device, handle: OsHandle) -> Result<Self> {
        let kinds = [
            sys::CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
            sys::CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32,
        ];
        // SAFETY: the caller makes the same promise.
        unsafe { Self::import(device, handle, kinds) }
    }

    /// Takes over an exported binary semaphore.
    ///
    /// # Safety
    ///
    /// `handle` is that of a binary semaphore on the GPU of `device`, and both sides keep the other
    /// API's rules for it.
    pub unsafe fn import_binary(device: &Device, handle: OsHandle) -> Result<Self> {
        let kinds = [
            sys::CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
            sys::CUexternalSemaphoreHandleType_enum_CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32,
        ];
        // SAFETY: the caller makes the same promise.
        unsafe { Self::import(device, handle, kinds) }
    }

    /// # Safety
    ///
    /// `handle` is of the kind that is given for this system.
    unsafe fn import(
        device: &Device,
        handle: OsHandle,
        [on_unix, on_windows]: [sys::CUexternalSemaphoreHandleType; 2],
    ) -> Result<Self> {
        let type_ = if cfg!(unix) { on_unix } else { on_windows };
        let mut description =
            sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { type_, ..Default::default() };
        set_handle!(description, handle);
        // SAFETY: the caller vouches for the handle.
        let import = || unsafe { ask!(cuImportExternalSemaphore(&description)) };
        let raw = Handle::new(hand_over(device, handle, import)?);
        // SAFETY: the token is its only owner, and is released after its last use.
        let destroy = move || drop(unsafe { call!(cuDestroyExternalSemaphore(raw.get())) });
        let block = Block::new(Some(device.context()), Location::Private, 0, 0);
        let token = SharedAllocation::of(block.released_in_a_lull(destroy), HostUser::NOBODY);
        Ok(Self { raw, token })
    }

    /// Signals `value` on `stream`, after cuvee's work on `memory` on every stream.
    pub fn publish<T>(
        &self,
        stream: &Stream,
        value: u64,
        memory: &mut DeviceSlice<T>,
    ) -> Result<()> {
        refuse_capture(stream)?;
        crate::interop::join(stream, memory)?;
        self.signal(stream, value)
    }

    /// Makes `stream`, and later work on `memory` on every stream, wait for `value`.
    pub fn acquire<T>(
        &self,
        stream: &Stream,
        value: u64,
        memory: &mut DeviceSlice<T>,
    ) -> Result<()> {
        self.wait(stream, value)?;
        crate::interop::join(stream, memory)
    }

    /// Signals `value` after what is now queued on `stream`.
    #[doc(alias = "cuSignalExternalSemaphoresAsync")]
    pub fn signal(&self, stream: &Stream, value: u64) -> Result<()> {
        let mut signal = sys::CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS::default();
        signal.params.fence.value = value;
        // SAFETY: each list has one entry, and the token keeps the semaphore for this work.
        self.queue(stream, |raw| unsafe {
            call!(cuSignalExternalSemaphoresAsync(&self.raw.get(), &signal, 1, raw))
        })
    }

    /// Makes what is queued later on `stream` wait for `value`.
    #[doc(alias = "cuWaitExternalSemaphoresAsync")]
    pub fn wait(&self, stream: &Stream, value: u64) -> Result<()> {
        let mut wait = sys::CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS::default();
        wait.params.fence.value = value;
        // SAFETY: each list has one entry, and the token keeps the semaphore for this work.
        self.queue(stream, |raw| unsafe {
            call!(cuWaitExternalSemaphoresAsync(&self.raw.get(), &wait, 1, raw))
        })
    }

    fn queue(&self, stream: &Stream, call: impl FnOnce(sys::CUstream) -> Result<()>) -> Result<()> {
        refuse_capture(stream)?;
        stream.submit(Operation::using([self.token.first(1).used_as(Kind::Read)]), call).map(drop)
    }
}

fn refuse_capture(stream: &Stream) -> Result<()> {
    if !stream.is_capturing() {
        return Ok(());
    }
    let message = "a capture would repeat one value; wait before the replay, and signal after it";
    Err(Error::new(ErrorKind::Capture, "using a semaphore", message))
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Semaphore").field(&self.raw.get()).finish()
    }
}
