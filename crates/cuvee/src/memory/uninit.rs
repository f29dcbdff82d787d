//! Turning an uninitialised buffer into a written one.

use super::{Access, AsDeviceSlice, Buffer, DeviceSlice};
use crate::{Result, Stream};
use bytemuck::Pod;
use std::mem::MaybeUninit;

impl<T, A: Access, Extra: Clone> Buffer<MaybeUninit<T>, A, Extra> {
    /// Gives it `len` new, uninitialised elements from its resource, and returns the old ones.
    pub fn replace_allocation(&mut self, len: usize) -> Result<Self> {
        let new = Buffer::uninit_in(&self.memory_resource(), len)?;
        Ok(std::mem::replace(self, new))
    }
}

impl<T: Pod, A: Access, Extra> Buffer<MaybeUninit<T>, A, Extra> {
    /// Declares the elements written. It costs nothing, and does not wait.
    ///
    /// # Safety
    ///
    /// Every element has been written, or work that writes it has been queued.
    #[inline]
    pub unsafe fn assume_init(self) -> Buffer<T, A, Extra> {
        self.lease.0.tenancy.assume_init();
        self.retype(|extra| extra)
    }

    /// Like [`assume_init`](Self::assume_init), for a capture's buffer of which each replay writes as
    /// much as it finds. The rest never shows the data of another graph that shares the scratch.
    ///
    /// # Safety
    ///
    /// An element is read only if some replay has written it.
    pub unsafe fn assume_partly_init(self) -> Buffer<T, A, Extra> {
        self.lease.0.tenancy.assume_partly_init();
        // SAFETY: the caller's promise.
        unsafe { self.assume_init() }
    }

    /// Runs `write`, and declares the elements written. If `stream` is a capture's, using them is
    /// an error until that graph has been replayed.
    ///
    /// # Safety
    ///
    /// When `write` succeeds, it has queued work on `stream` that writes every element.
    #[inline]
    pub unsafe fn init_with(
        mut self,
        stream: &Stream,
        write: impl FnOnce(&mut DeviceSlice<MaybeUninit<T>>) -> Result<()>,
    ) -> Result<Buffer<T, A, Extra>> {
        write(self.on_device_mut())?;
        if let Some(recording) = stream.recording() {
            recording.initialise(&self.lease.0)?;
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { self.assume_init() })
    }

    /// Sets every byte to zero.
    pub fn into_zeroed(self, stream: &Stream) -> Result<Buffer<T, A, Extra>> {
        // SAFETY: it writes the whole slice.
        unsafe { self.init_with(stream, |slice| slice.fill_zero::<T>(stream)) }
    }

    /// Fills it from a host slice of the same length.
    pub fn into_copy_of_slice(self, stream: &Stream, from: &[T]) -> Result<Buffer<T, A, Extra>> {
        // SAFETY: it writes the whole slice.
        unsafe { self.init_with(stream, |slice| slice.copy_from_slice(stream, from)) }
    }

    /// Fills it from bytes of any alignment, such as a part of a mapped file.
    pub fn into_copy_of_bytes(self, stream: &Stream, from: &[u8]) -> Result<Buffer<T, A, Extra>> {
        // SAFETY: it writes the whole slice.
        unsafe { self.init_with(stream, |slice| slice.copy_from_bytes::<T>(stream, from)) }
    }

    /// Fills it from a buffer or slice of the same length.
    pub fn into_copy_of(
        self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<Buffer<T, A, Extra>> {
        // SAFETY: it writes the whole slice.
        unsafe { self.init_with(stream, |slice| slice.copy_from(stream, from)) }
    }
}
