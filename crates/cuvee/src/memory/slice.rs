//! The borrowed view of memory that a device can reach.

use super::{Allocation, Region};
use crate::sys;
use std::marker::PhantomData;
use std::{fmt, ptr};
use triomphe::ArcBorrow;

const POINTER_BITS: u32 = 44;
const SIZE_BITS: u32 = 42;

/// The most bytes, and the most elements, in one buffer.
pub(super) const MAX_SIZE: usize = (1 << SIZE_BITS) - 1;

/// Elements that a device can reach: to a buffer what `[T]` is to a `Vec`.
///
/// Work that takes `&DeviceSlice` reads it, and work that takes `&mut DeviceSlice` writes it. Cuvee
/// orders that work by byte range, so work on disjoint slices of one buffer overlaps.
///
/// ```
/// use cuvee::{Device, DeviceBuffer};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let mut data = DeviceBuffer::from_slice(&stream, &[1, 2, 3, 4])?;
/// let (front, back) = data.split_at_mut(2);
/// back.copy_from(&stream, front)?;
/// assert_eq!(data[1..].to_vec(&stream)?, [2, 1, 2]);
/// # Ok::<(), cuvee::Error>(())
/// ```
//
// A view needs three numbers: its allocation, its offset and its length. To be a real reference,
// with reborrowing, coercion and indexing, it packs them into the two words of a pointer to `[()]`.
// That pointer is never followed.
#[repr(transparent)]
pub struct DeviceSlice<T> {
    element: PhantomData<T>,
    packed: [()],
}

impl<T> DeviceSlice<T> {
    /// A pointer that is valid to reborrow for as long as `allocation` lives. The elements must lie
    /// within the allocation, and `offset` and `len` be at most `MAX_SIZE`.
    #[inline]
    pub(super) fn pack(
        allocation: ArcBorrow<'_, Allocation>,
        offset: usize,
        len: usize,
    ) -> *mut Self {
        let address = allocation.with_arc(triomphe::Arc::as_ptr).expose_provenance() >> 4;
        assert!(address >> POINTER_BITS == 0, "cuvee needs heap addresses below 2^48");
        let bits = address as u128
            | (offset as u128) << POINTER_BITS
            | (len as u128) << (POINTER_BITS + SIZE_BITS);
        let low = ptr::without_provenance_mut::<()>(bits as usize);
        ptr::slice_from_raw_parts_mut(low, (bits >> 64) as usize) as *mut Self
    }

    #[inline]
    fn bits(&self) -> u128 {
        self.packed.as_ptr().addr() as u128 | (self.packed.len() as u128) << 64
    }

    #[inline]
    pub(crate) fn region(&self) -> Region<'_> {
        let address = (self.bits() as usize & ((1 << POINTER_BITS) - 1)) << 4;
        Region {
            // SAFETY: `pack` took it from an `Arc` that outlives this borrow.
            allocation: unsafe { ArcBorrow::from_ptr(ptr::with_exposed_provenance(address)) },
            offset: (self.bits() >> POINTER_BITS) as usize & MAX_SIZE,
            bytes: self.num_bytes(),
        }
    }

    /// How many elements it has.
    #[inline]
    pub fn len(&self) -> usize {
        (self.bits() >> (POINTER_BITS + SIZE_BITS)) as usize
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its size in bytes.
    #[inline]
    pub fn num_bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    /// The device address of its first element; 0 in a buffer of no bytes.
    ///
    /// Work that uses the address has to be declared, with [`Uses`](crate::Uses), to be ordered
    /// and to keep the memory alive.
    #[doc(alias = "cu_deviceptr", alias = "device_ptr")]
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.region().address()
    }

    /// The ordinal of the GPU that holds it, or none for pinned, managed and empty memory.
    pub fn device_ordinal(&self) -> Option<usize> {
        self.region().allocation.owning_context().map(|context| context.ordinal)
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe("DeviceSlice", f)
    }
}

impl<T> DeviceSlice<T> {
    pub(crate) fn describe(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        write!(f, "{name}<{element}> {{ len: {}, address: {:#x} }}", self.len(), self.address())
    }
}

/// Anything that device work can read: every buffer and slice.
pub trait AsDeviceSlice {
    /// What it holds.
    type Element;

    /// The device's view of it.
    fn as_device_slice(&self) -> &DeviceSlice<Self::Element>;
}

/// Anything that device work can write.
pub trait AsDeviceSliceMut: AsDeviceSlice {
    /// The device's view of it.
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<Self::Element>;
}

impl<T> AsDeviceSlice for DeviceSlice<T> {
    type Element = T;

    #[inline]
    fn as_device_slice(&self) -> &Self {
        self
    }
}

impl<T> AsDeviceSliceMut for DeviceSlice<T> {
    #[inline]
    fn as_device_slice_mut(&mut self) -> &mut Self {
        self
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<S: AsDeviceSlice + ?Sized> AsDeviceSlice for $pointer {
            type Element = S::Element;

            #[inline]
            fn as_device_slice(&self) -> &DeviceSlice<S::Element> {
                (**self).as_device_slice()
            }
        }
    )*};
}

forward!(&S, &mut S, std::sync::Arc<S>);

impl<S: AsDeviceSliceMut + ?Sized> AsDeviceSliceMut for &mut S {
    #[inline]
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<S::Element> {
        (**self).as_device_slice_mut()
    }
}
