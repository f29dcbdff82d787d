//! Buffers that only the device can reach.

use super::buffer::checked_bytes;
use super::{AsDeviceSlice, Block, Buffer, DeviceSlice, Location, OnDevice, PinnedHostBuffer};
use crate::{Device, Error, Result, Stream, sys};
use bytemuck::Pod;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// A buffer in the GPU's memory. It derefs to a [`DeviceSlice`].
///
/// ```
/// use cuvee::{Device, DeviceBuffer};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let mut data = DeviceBuffer::<u16>::zeroed(&stream, 4)?;
/// data[2..].copy_from_slice(&stream, &[7, 8])?;
/// assert_eq!(data.to_vec(&stream)?, [0, 0, 7, 8]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub type DeviceBuffer<T> = Buffer<T, OnDevice>;

impl<T> DeviceBuffer<T> {
    /// Uninitialised elements from the device's cache.
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if there is no room even after the cache has been
    /// emptied.
    #[inline]
    pub fn uninit(stream: &Stream, len: usize) -> Result<DeviceBuffer<MaybeUninit<T>>> {
        Self::uninit_on(stream.device().memory()?, stream, len)
    }
}

impl<T: Pod> DeviceBuffer<T> {
    /// `len` elements whose bytes are all zero.
    ///
    /// # Errors
    ///
    /// As for [`uninit`](Self::uninit).
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        Self::uninit(stream, len)?.into_zeroed(stream)
    }

    /// A copy of `from`, which is free to change once this returns.
    ///
    /// # Errors
    ///
    /// As for [`uninit`](Self::uninit).
    pub fn from_slice(stream: &Stream, from: &[T]) -> Result<Self> {
        Self::uninit(stream, from.len())?.into_copy_of_slice(stream, from)
    }

    /// The elements that `from` holds the bytes of, at any alignment.
    pub fn from_bytes(stream: &Stream, from: &[u8]) -> Result<Self> {
        let len = from.len().checked_div(size_of::<T>()).unwrap_or(0);
        Self::uninit(stream, len)?.into_copy_of_bytes(stream, from)
    }

    /// A copy of any buffer or slice, on this or another device. It does not wait.
    pub fn copy_of(
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<Self> {
        Self::uninit(stream, from.as_device_slice().len())?.into_copy_of(stream, from)
    }

    /// A copy of `from`. It does not wait; changing `from` on the host does.
    pub fn from_pinned_host(stream: &Stream, from: &PinnedHostBuffer<T>) -> Result<Self> {
        Self::copy_of(stream, from)
    }

    /// Uses another library's device memory. Dropping the buffer does not free it.
    ///
    /// # Safety
    ///
    /// `address` points to `len` written elements on `device`. They stay allocated until the work
    /// queued on them has finished. Cuvee orders only the work that goes through this buffer: the
    /// caller orders every other use against it.
    pub unsafe fn borrow_raw(
        address: sys::CUdeviceptr,
        len: usize,
        device: &Device,
    ) -> Result<Self> {
        let block =
            Block::new(Some(device.context()), Location::Device, address, checked_bytes::<T>(len)?);
        Self::from_foreign_block(block, len, device)
    }

    /// Like [`borrow_raw`](Self::borrow_raw), and keeps `owner` until the buffer has been dropped
    /// and the work on it has finished. A helper thread then drops it.
    ///
    /// # Safety
    ///
    /// `address` points to `len` written elements on `device`, which live while `owner` does. The
    /// caller orders every use that does not go through this buffer.
    pub unsafe fn borrow_raw_with_owner(
        address: sys::CUdeviceptr,
        len: usize,
        device: &Device,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let block =
            Block::new(Some(device.context()), Location::Device, address, checked_bytes::<T>(len)?);
        Self::from_foreign_block(block.released_by(move || drop(owner)), len, device)
    }

    /// The first `len` elements of a block that came from no resource. The block is released, and
    /// never cached, when the buffer has been dropped and the work on it has finished.
    ///
    /// # Safety
    ///
    /// The block is memory on `device`. No element is read before it has been written.
    pub unsafe fn from_raw_block(block: Block, len: usize, device: &Device) -> Result<Self> {
        let (bytes, room) = (checked_bytes::<T>(len)?, block.bytes());
        if bytes > room {
            let message = format!("{len} elements take {bytes} bytes, and the block has {room}");
            return Err(Error::invalid("DeviceBuffer::from_raw_block", message));
        }
        Self::from_foreign_block(block, len, device)
    }

    fn from_foreign_block(block: Block, len: usize, device: &Device) -> Result<Self> {
        let buffer = Self::from_block(block, len, device.memory()?);
        buffer.check_alignment::<T>()?;
        Ok(buffer)
    }
}

impl<T, Extra> Deref for Buffer<T, OnDevice, Extra> {
    type Target = DeviceSlice<T>;

    #[inline]
    fn deref(&self) -> &DeviceSlice<T> {
        self.on_device()
    }
}

impl<T, Extra> DerefMut for Buffer<T, OnDevice, Extra> {
    #[inline]
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        self.on_device_mut()
    }
}
