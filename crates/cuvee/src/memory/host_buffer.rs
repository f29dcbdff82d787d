//! Buffers that the host can reach too.

use super::copy::copy_for_device;
use super::subslice::or_panic;
use super::{Buffer, DeviceSlice, HostAccess, Managed, Pinned, Resource};
use crate::driver::call;
use crate::ordering::Kind;
use crate::stream::Operation;
use crate::{Device, Result, Stream};
use bytemuck::Pod;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::ptr::NonNull;

/// A buffer in page-locked host memory, which copies at the full speed of the bus without a wait.
///
/// It derefs to the host's slice, after waiting for the queued work that conflicts.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, PinnedHostBuffer};
///
/// let device = Device::new(0)?;
/// let stream = device.new_stream()?;
/// let mut host = PinnedHostBuffer::from_slice(&device, &[1, 2, 3])?;
/// let uploaded = DeviceBuffer::from_pinned_host(&stream, &host)?;
/// host[0] = 9; // waits for the upload
/// assert_eq!(uploaded.to_vec(&stream)?, [1, 2, 3]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub type PinnedHostBuffer<T> = Buffer<T, Pinned>;

/// A buffer whose pages move to whichever of the host and the devices touches them.
pub type ManagedBuffer<T> = Buffer<T, Managed>;

macro_rules! constructors {
    ($($access:ident: $resource:expr;)*) => {$(
        impl<T> Buffer<T, $access> {
            /// Uninitialised elements.
            pub fn uninit(device: &Device, len: usize) -> Result<Buffer<MaybeUninit<T>, $access>> {
                let resource: fn(&Device) -> Result<Resource<$access>> = $resource;
                Self::uninit_in(&resource(device)?, len)
            }
        }

        impl<T: Pod> Buffer<T, $access> {
            /// `len` elements whose bytes are all zero.
            pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
                Self::uninit(device, len)?.write_on_host(|all| all.fill(MaybeUninit::zeroed()))
            }

            /// A copy of `from`.
            pub fn from_slice(device: &Device, from: &[T]) -> Result<Self> {
                Self::uninit(device, from.len())?.write_on_host(|all| copy_for_device(from, all))
            }
        }
    )*};
}

constructors! {
    Pinned: |device| Ok(device.pinned_memory().clone());
    Managed: |device| device.managed_memory().cloned();
}

impl<T: Pod, A: HostAccess> Buffer<MaybeUninit<T>, A> {
    fn write_on_host(
        mut self,
        write_all: impl FnOnce(&mut [MaybeUninit<T>]),
    ) -> Result<Buffer<T, A>> {
        write_all(self.try_as_mut_slice()?);
        // SAFETY: both callers write every element.
        Ok(unsafe { self.assume_init() })
    }
}

/// The host's pointer to `slice`, once the work that conflicts with `kind` has finished.
#[inline]
fn settle<T>(slice: &DeviceSlice<T>, kind: Kind) -> Result<NonNull<[T]>> {
    let region = slice.region();
    region.settle(kind)?;
    let first = NonNull::new(region.host_pointer().cast()).unwrap_or(NonNull::dangling());
    Ok(NonNull::slice_from_raw_parts(first, slice.len()))
}

impl<T, A: HostAccess, Extra> Buffer<T, A, Extra> {
    /// The elements in `range`, once the queued writes to those alone have finished. If that work
    /// failed, this is its error.
    #[inline]
    pub fn try_range(&self, range: impl RangeBounds<usize>) -> Result<&[T]> {
        // SAFETY: the memory is the host's to read. Queueing another write takes `&mut self`.
        Ok(unsafe { settle(self.on_device().get(range)?, Kind::Read)?.as_ref() })
    }

    /// The elements in `range`, once all queued work on those alone has finished.
    #[inline]
    pub fn try_range_mut(&mut self, range: impl RangeBounds<usize>) -> Result<&mut [T]> {
        // SAFETY: the memory is the host's to write. Queueing more work takes a borrow of `self`.
        Ok(unsafe { settle(self.on_device().get(range)?, Kind::Write)?.as_mut() })
    }

    /// The elements, once queued writes have finished. If that work failed, this is its error.
    #[inline]
    pub fn try_as_slice(&self) -> Result<&[T]> {
        self.try_range(..)
    }

    /// The elements, once all queued work on them has finished.
    #[inline]
    pub fn try_as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.try_range_mut(..)
    }

    /// The elements, once queued writes have finished.
    ///
    /// # Panics
    ///
    /// If that work failed, since the elements would be stale.
    #[track_caller]
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        or_panic(self.try_as_slice())
    }

    /// The elements, once all queued work on them has finished.
    ///
    /// # Panics
    ///
    /// If that work failed, since the elements would be stale.
    #[track_caller]
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        or_panic(self.try_as_mut_slice())
    }
}

impl<T, Extra> Buffer<T, Managed, Extra> {
    /// Moves its pages to the stream's device, which is faster than faulting them in.
    #[doc(alias = "cuMemPrefetchAsync")]
    pub fn prefetch(&self, stream: &Stream) -> Result<()> {
        let (region, device) = (self.on_device().region(), stream.device().cu_device());
        if region.bytes > 0 {
            // SAFETY: the range is managed memory that the use keeps alive.
            stream.submit(Operation::using([region.used_as(Kind::Read)]), |raw| unsafe {
                call!(cuMemPrefetchAsync(region.address(), region.bytes, device, raw))
            })?;
        }
        Ok(())
    }
}

impl<T, A: HostAccess, Extra> Deref for Buffer<T, A, Extra> {
    type Target = [T];

    #[track_caller]
    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T, A: HostAccess, Extra> DerefMut for Buffer<T, A, Extra> {
    #[track_caller]
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}
