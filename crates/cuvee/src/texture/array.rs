//! The owner of texels.

use super::geometry::{Purpose, find_fault};
use super::{D2, Geometry, Texel};
use crate::driver::{Handle, ask, call};
use crate::memory::{Block, HostUser, Location, Region, SharedAllocation};
use crate::{AsDeviceSlice, Device, DeviceBuffer, Error, ErrorKind, Result, Stream, sys};
use std::{fmt, marker::PhantomData, sync::Arc};

const OPERATION: &str = "making an array";

/// Texels on a device, for [`Texture`](super::Texture)s and [`Surface`](super::Surface)s.
///
/// Dropping it never waits, and its memory stays for as long as queued work, a texture or a graph
/// needs it. That memory comes straight from the driver, so keep an array between frames.
///
/// ```
/// use cuvee::texture::{Array, Layered1};
///
/// let stream = cuvee::Device::new(0)?.new_stream()?;
/// let size = Layered1 { width: 2, layers: 2 };
/// let mut rows = Array::from_slice(&stream, size, &[[1u8, 2], [3, 4], [5, 6], [7, 8]])?;
/// rows.copy_from_slice(&stream, &[[9, 9]; 4])?;
/// assert_eq!(rows.to_vec(&stream)?, [[9, 9]; 4]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[doc(alias = "CUarray", alias = "cudaArray")]
pub struct Array<T, G = D2> {
    /// It has no address. Its history orders the array as a whole, and its release destroys it.
    pub(super) allocation: SharedAllocation,
    pub(super) raw: Handle<sys::CUarray_st>,
    /// Its surface object, or why it has none.
    pub(super) surface: Result<sys::CUsurfObject>,
    pub(super) device: Arc<Device>,
    size: G,
    texel: PhantomData<T>,
}

impl<T: Texel, G: Geometry> Array<T, G> {
    /// Texels whose channels are all zero.
    pub fn zeroed(stream: &Stream, size: G) -> Result<Self> {
        Self::filled(stream, size, |array| {
            array.copy_from(stream, &DeviceBuffer::zeroed(stream, array.len())?)
        })
    }

    /// A copy of `from`, which is free to change once this returns.
    pub fn from_slice(stream: &Stream, size: G, from: &[T]) -> Result<Self> {
        Self::filled(stream, size, |array| array.copy_from_slice(stream, from))
    }

    /// A copy of any buffer or slice. It does not wait.
    pub fn copy_of(
        stream: &Stream,
        size: G,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<Self> {
        Self::filled(stream, size, |array| array.copy_from(stream, from))
    }

    fn filled(
        stream: &Stream,
        size: G,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        if stream.is_capturing() {
            let message = "an array cannot be made in a capture; make it before, and copy to it";
            return Err(Error::new(ErrorKind::Capture, OPERATION, message));
        }
        let mut array = Self::allocate(stream.device(), size)?;
        fill(&mut array).map(|()| array)
    }

    #[doc(alias = "cuArray3DCreate")]
    fn allocate(device: &Arc<Device>, size: G) -> Result<Self> {
        let context = device.context();
        if let Some(fault) = find_fault(context, size, Purpose::Texture)? {
            return Err(Error::invalid(OPERATION, fault));
        }
        let surface_fault = find_fault(context, size, Purpose::Surface)?;
        let [width, height, depth] = size.along_axes(0);
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        let descriptor = sys::CUDA_ARRAY3D_DESCRIPTOR {
            Width: width,
            Height: height,
            Depth: depth,
            Format: T::FORMAT,
            NumChannels: T::CHANNELS,
            Flags: flag(G::IS_LAYERED, sys::CUDA_ARRAY3D_LAYERED)
                | flag(surface_fault.is_none(), sys::CUDA_ARRAY3D_SURFACE_LDST),
        };
        let bytes = size.along_axes(1).iter().product::<usize>() * size_of::<T>();
        let explain = |error: Error| error.explain(format!("{size:?} takes {bytes} bytes."));
        if bytes > device.memory()?.erased().capacity() {
            let too_large = sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY;
            return Err(explain(Error::from_status(OPERATION, too_large)));
        }
        let _entered = context.enter_relaxed()?;
        // SAFETY: the call only reads the descriptor and writes its answer.
        let raw = Handle::new(unsafe { ask!(cuArray3DCreate(&descriptor)) }.map_err(explain)?);
        let surface = match &surface_fault {
            Some(fault) => Err(Error::invalid("using an array as a surface", fault)),
            // SAFETY: the array is live, and was made for surfaces.
            None => unsafe { ask!(cuSurfObjectCreate(&resource(raw))) },
        };
        let (object, owner) = (surface.clone().ok(), context.clone());
        // SAFETY: the block is the only owner of both, and is released after their last use.
        let destroy = move || unsafe {
            // In another context the same number would name another surface.
            if let (Some(object), Ok(_entered)) = (object, owner.enter()) {
                drop(call!(cuSurfObjectDestroy(object)));
            }
            drop(call!(cuArrayDestroy(raw.get())));
        };
        let block = Block::new(Some(context), Location::Private, 0, bytes);
        let allocation = SharedAllocation::of(block.released_in_a_lull(destroy), HostUser::NOBODY);
        if let (Err(error), None) = (&surface, surface_fault) {
            return Err(error.clone());
        }
        Ok(Self { allocation, raw, surface, device: device.clone(), size, texel: PhantomData })
    }

    /// The length of each axis.
    pub fn size(&self) -> G {
        self.size
    }

    /// How many texels it has, which is at least one.
    #[allow(clippy::len_without_is_empty, reason = "it is never empty")]
    pub fn len(&self) -> usize {
        self.size.along_axes(1).iter().product()
    }

    /// The device that it is on.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// The driver's handle. Cuvee does not order work that is queued with it.
    pub fn cu_array(&self) -> sys::CUarray {
        self.raw.get()
    }

    pub(super) fn region(&self) -> Region<'_> {
        self.allocation.first(self.allocation.bytes())
    }
}

/// An array, as the calls that make textures and surfaces take it.
pub(super) fn resource(array: Handle<sys::CUarray_st>) -> sys::CUDA_RESOURCE_DESC {
    let kind = sys::CUresourcetype_enum_CU_RESOURCE_TYPE_ARRAY;
    let mut resource = sys::CUDA_RESOURCE_DESC { resType: kind, ..Default::default() };
    resource.res.array.hArray = array.get();
    resource
}

impl<T, G: fmt::Debug> fmt::Debug for Array<T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array<{}>({:?})", std::any::type_name::<T>(), self.size)
    }
}
