//! The one owning buffer type.

use super::slice::MAX_SIZE;
use super::{
    Access, AnyResource, AsDeviceSlice, AsDeviceSliceMut, Block, DeviceSlice, HasProperties,
    HasProperty, HostUser, Lease, OnDevice, Resource, SharedAllocation,
};
use crate::{Error, ErrorKind, Result, Stream, sys};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// `len` elements in memory from a [`Resource`].
///
/// `A` says who can reach the memory, and `Extra` lists users' properties. Most code uses an alias:
/// [`DeviceBuffer`](super::DeviceBuffer), [`PinnedHostBuffer`](super::PinnedHostBuffer) or
/// [`ManagedBuffer`](super::ManagedBuffer).
///
/// Dropping a buffer never waits, and is safe while work uses it. A buffer never constructs or
/// drops a `T`. It holds fewer than 2^42 bytes and 2^42 elements.
pub struct Buffer<T, A: Access, Extra = ()> {
    pub(super) lease: Lease,
    len: usize,
    /// For memory that came straight from no resource, the one that stands in for it.
    stand_in: Option<AnyResource>,
    extra: Extra,
    marker: PhantomData<(T, A)>,
}

/// The bytes of `len` elements, if a buffer can hold them.
#[inline]
pub(super) fn checked_bytes<T>(len: usize) -> Result<usize> {
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes.max(len) <= MAX_SIZE);
    bytes.ok_or_else(|| too_large(len, size_of::<T>()))
}

#[cold]
fn too_large(len: usize, size: usize) -> Error {
    let message = format!("{len} elements of {size} bytes are past a buffer's limit of {MAX_SIZE}");
    Error::new(ErrorKind::OutOfMemory, "allocating", message)
}

pub(super) fn host_user<A: Access>() -> HostUser {
    if A::ON_HOST { HostUser::BUFFER } else { HostUser::NOBODY }
}

impl<T, A: Access, Extra: Clone> Buffer<T, A, Extra> {
    /// Uninitialised elements from `resource`, for use on any stream or on the host.
    ///
    /// ```
    /// use cuvee::memory::{Buffer, PlainMemory, Resource};
    ///
    /// let resource = Resource::new(PlainMemory::new(&*cuvee::Device::new(0)?));
    /// let buffer = Buffer::<f32, _>::uninit_in(&resource, 42)?;
    /// assert_eq!((buffer.len(), buffer.memory_resource()), (42, resource));
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn uninit_in(
        resource: &Resource<A, Extra>,
        len: usize,
    ) -> Result<Buffer<MaybeUninit<T>, A, Extra>> {
        Self::allocate(resource, None, len)
    }

    /// Uninitialised elements from `resource`, which may reuse memory that earlier work on `stream`
    /// still uses. They are safe to use on any stream.
    #[inline]
    pub fn uninit_on(
        resource: &Resource<A, Extra>,
        stream: &Stream,
        len: usize,
    ) -> Result<Buffer<MaybeUninit<T>, A, Extra>> {
        Self::allocate(resource, Some(stream), len)
    }

    #[inline]
    fn allocate(
        resource: &Resource<A, Extra>,
        stream: Option<&Stream>,
        len: usize,
    ) -> Result<Buffer<MaybeUninit<T>, A, Extra>> {
        let bytes = checked_bytes::<T>(len)?;
        let (from, align, mut stand_in) = (resource.erased(), align_of::<T>(), None);
        let lease = match stream.zip(stream.and_then(Stream::recording)) {
            Some((stream, recording)) if !A::ON_HOST && bytes > 0 => {
                stand_in = Some(from.clone());
                recording.allocate(&*stream.timeline()?, from, bytes, align)?
            }
            _ => {
                let stream = stream.filter(|stream| !stream.is_capturing());
                Lease(SharedAllocation::aligned(from, bytes, align, stream, host_user::<A>())?)
            }
        };
        let extra = resource.extra().clone();
        let buffer: Buffer<MaybeUninit<T>, A, Extra> =
            Buffer { lease, len, stand_in, extra, marker: PhantomData };
        buffer.on_device().check_alignment::<T>()?;
        Ok(buffer)
    }

    /// The resource that its memory came from. Borrowed and registered memory gives the device's
    /// default resource.
    pub fn memory_resource(&self) -> Resource<A, Extra> {
        let source = self.lease.0.source().or(self.stand_in.as_ref());
        Resource::from_parts(
            source.expect("a buffer has one or the other").clone(),
            self.extra.clone(),
        )
    }

    /// Moves the elements out, and leaves an empty buffer with the same resource.
    #[must_use = "use `destroy` to drop the elements"]
    pub fn take(&mut self) -> Self {
        let resource = self.memory_resource();
        let empty = Self::from_block(Block::empty(), 0, &resource);
        std::mem::replace(self, empty)
    }

    /// Gives its memory back, and leaves it empty.
    pub fn destroy(&mut self) {
        drop(self.take());
    }

    /// `block` must hold `len` valid elements, and `checked_bytes` allow them.
    pub(super) fn from_block(block: Block, len: usize, stand_in: &Resource<A, Extra>) -> Self {
        let lease = Lease(SharedAllocation::of(block, host_user::<A>()));
        let (stand_in, extra) = (Some(stand_in.erased().clone()), stand_in.extra().clone());
        Self { lease, len, stand_in, extra, marker: PhantomData }
    }
}

impl<T, A: Access, Extra> Buffer<T, A, Extra> {
    /// How many elements it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its size in bytes.
    #[inline]
    pub fn num_bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Its device address: see [`DeviceSlice::address`].
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.lease.0.address()
    }

    /// The device's view of it.
    #[inline]
    pub fn on_device(&self) -> &DeviceSlice<T> {
        // SAFETY: the allocation holds `len` elements, and lives as long as this borrow.
        unsafe { &*DeviceSlice::pack(self.lease.0.borrow_arc(), 0, self.len) }
    }

    /// The device's view of it, for writing.
    #[inline]
    pub fn on_device_mut(&mut self) -> &mut DeviceSlice<T> {
        // SAFETY: the allocation holds `len` elements, and is borrowed exclusively.
        unsafe { &mut *DeviceSlice::pack(self.lease.0.borrow_arc(), 0, self.len) }
    }

    /// Keeps at most the first `len` elements. No memory is given back.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Gives back the memory after its elements if its resource can take that with nothing moving, as the
    /// device's does where megabytes stay and megabytes go. It tells whether any went.
    pub fn shrink_in_place(&mut self) -> bool {
        let (before, len) = (self.lease.0.bytes(), std::mem::take(&mut self.len));
        // If the resource panics the memory is gone, and so must the elements be.
        self.lease.0.shrink(len * size_of::<T>());
        self.len = len;
        self.lease.0.bytes() < before
    }

    /// The value of one of its properties: see [`Resource::with_property`].
    pub fn property<P, Index>(&self) -> &P
    where
        Extra: HasProperty<P, Index>,
    {
        self.extra.get()
    }

    /// Forgets the properties that `Subset` lacks.
    pub fn narrow<Subset, Indices>(self) -> Buffer<T, A, Subset>
    where
        Extra: HasProperties<Subset, Indices>,
    {
        self.retype(|extra| extra.subset())
    }

    /// Forgets that the host can reach it.
    pub fn into_device_buffer(self) -> Buffer<T, OnDevice, Extra> {
        self.lease.0.set_host_user(HostUser::NOBODY);
        self.retype(|extra| extra)
    }

    #[inline]
    pub(super) fn retype<U, B: Access, X>(self, extra: impl FnOnce(Extra) -> X) -> Buffer<U, B, X> {
        let Self { lease, len, stand_in, .. } = self;
        Buffer { lease, len, stand_in, extra: extra(self.extra), marker: PhantomData }
    }
}

impl<T: Pod, A: Access, Extra> Buffer<T, A, Extra> {
    /// The same bytes as another type. If their size does not fit it, the buffer comes back with
    /// the error.
    pub fn into_cast<U: Pod>(self) -> Result<Buffer<U, A, Extra>, (Error, Self)> {
        match self.on_device().len_as::<U>() {
            Ok(len) => Ok(Buffer { len, ..self.retype(|extra| extra) }),
            Err(error) => Err((error, self)),
        }
    }
}

impl<T, A: Access, Extra> AsDeviceSlice for Buffer<T, A, Extra> {
    type Element = T;

    #[inline]
    fn as_device_slice(&self) -> &DeviceSlice<T> {
        self.on_device()
    }
}

impl<T, A: Access, Extra> AsDeviceSliceMut for Buffer<T, A, Extra> {
    #[inline]
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<T> {
        self.on_device_mut()
    }
}

impl<T, A: Access, Extra> fmt::Debug for Buffer<T, A, Extra> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.on_device().describe(A::BUFFER_NAME, f)
    }
}
