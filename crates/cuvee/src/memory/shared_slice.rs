//! Owned, read-only views of one allocation.

use super::{AsDeviceSlice, Buffer, DeviceSlice, Lease, OnDevice};
use crate::Result;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::{Deref, RangeBounds};
use std::{fmt, sync::Arc};

/// A read-only view that keeps its allocation alive. Clones and parts are cheap.
///
/// It suits a model's weights: upload them as one buffer, and give each layer and thread a view.
///
/// ```
/// use cuvee::{Device, DeviceBuffer};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let file = DeviceBuffer::from_slice(&stream, &[0_u8, 0, 0, 0, 0, 0, 128, 63])?.into_shared();
/// let layer = file.view(4..)?.into_cast::<f32>()?;
/// drop(file);
/// assert_eq!(layer.to_vec(&stream)?, [1.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct SharedSlice<T> {
    lease: Arc<Lease>,
    offset: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod, Extra> Buffer<T, OnDevice, Extra> {
    /// Gives up writing, so that views of it can be shared.
    pub fn into_shared(self) -> SharedSlice<T> {
        SharedSlice {
            len: self.len(),
            lease: Arc::new(self.lease),
            offset: 0,
            element: PhantomData,
        }
    }
}

impl<T> SharedSlice<T> {
    fn own<U>(&self, part: &DeviceSlice<U>) -> SharedSlice<U> {
        let (offset, len) = (part.region().offset, part.len());
        SharedSlice { lease: self.lease.clone(), offset, len, element: PhantomData }
    }

    /// An owned view of the elements in `range`.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        Ok(self.own(self.get(range)?))
    }
}

impl<T: Pod> SharedSlice<T> {
    /// The same bytes as another type, if their size and alignment fit it.
    pub fn into_cast<U: Pod>(self) -> Result<SharedSlice<U>> {
        Ok(self.own(self.cast()?))
    }
}

impl<T> Clone for SharedSlice<T> {
    fn clone(&self) -> Self {
        self.own(self)
    }
}

impl<T> Deref for SharedSlice<T> {
    type Target = DeviceSlice<T>;

    #[inline]
    fn deref(&self) -> &DeviceSlice<T> {
        // SAFETY: the range came from a slice of this allocation, which `self` keeps alive.
        unsafe { &*DeviceSlice::pack(self.lease.0.borrow_arc(), self.offset, self.len) }
    }
}

impl<T> AsDeviceSlice for SharedSlice<T> {
    type Element = T;

    #[inline]
    fn as_device_slice(&self) -> &DeviceSlice<T> {
        self
    }
}

impl<T> fmt::Debug for SharedSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe("SharedSlice", f)
    }
}
