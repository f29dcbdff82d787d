//! Copies between arrays and linear memory.

use super::{Array, Geometry, Texel};
use crate::driver::call;
use crate::memory::Use;
use crate::ordering::Kind;
use crate::stream::Operation;
use crate::{
    AsDeviceSlice, AsDeviceSliceMut, DeviceBuffer, DeviceSlice, Element, Error, Result, Stream, sys,
};

const ARRAY: sys::CUmemorytype = sys::CUmemorytype_enum_CU_MEMORYTYPE_ARRAY;
const LINEAR: sys::CUmemorytype = sys::CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED;

impl<T: Texel, G: Geometry> Array<T, G> {
    /// Queues a copy of any buffer or slice to all its texels.
    #[doc(alias = "cuMemcpy3DAsync")]
    pub fn copy_from(
        &mut self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<()> {
        self.copy_part_from(stream, G::default(), self.size(), from)
    }

    /// Copies `from`, which is free to change once this returns, to all its texels.
    pub fn copy_from_slice(&mut self, stream: &Stream, from: &[T]) -> Result<()> {
        self.plan(G::default(), self.size(), from.len())?;
        self.copy_from(stream, &DeviceBuffer::from_slice(stream, from)?)
    }

    /// Queues a copy of `from` to the box of `size` that lies `offset` into the array, such as one
    /// layer.
    pub fn copy_part_from(
        &mut self,
        stream: &Stream,
        offset: G,
        size: G,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<()> {
        let from = from.as_device_slice();
        let (shape, [x, y, z]) = self.plan(offset, size, from.len())?;
        let copy = sys::CUDA_MEMCPY3D {
            srcMemoryType: LINEAR,
            srcDevice: from.address(),
            srcPitch: shape.WidthInBytes,
            srcHeight: shape.Height,
            dstMemoryType: ARRAY,
            dstArray: self.cu_array(),
            dstXInBytes: x,
            dstY: y,
            dstZ: z,
            ..shape
        };
        let to = Use { overwrites: size == self.size(), ..self.region().used_as(Kind::Write) };
        queue(stream, &copy, from, [from.region().used_as(Kind::Read), to])
    }

    /// Queues a copy of all its texels to any buffer or slice.
    pub fn copy_to(
        &self,
        stream: &Stream,
        to: &mut (impl AsDeviceSliceMut<Element: Element<T>> + ?Sized),
    ) -> Result<()> {
        self.copy_part_to(stream, G::default(), self.size(), to)
    }

    /// Queues a copy of the box of `size` that lies `offset` into the array.
    pub fn copy_part_to(
        &self,
        stream: &Stream,
        offset: G,
        size: G,
        to: &mut (impl AsDeviceSliceMut<Element: Element<T>> + ?Sized),
    ) -> Result<()> {
        let to = to.as_device_slice_mut();
        let (shape, [x, y, z]) = self.plan(offset, size, to.len())?;
        let copy = sys::CUDA_MEMCPY3D {
            srcMemoryType: ARRAY,
            srcArray: self.cu_array(),
            srcXInBytes: x,
            srcY: y,
            srcZ: z,
            dstMemoryType: LINEAR,
            dstDevice: to.address(),
            dstPitch: shape.WidthInBytes,
            dstHeight: shape.Height,
            ..shape
        };
        queue(stream, &copy, to, [self.region().used_as(Kind::Read), to.region().overwritten()])
    }

    /// Its texels, in a new `Vec`. It blocks until they are there.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        stream.refuse_capture("copying to a host slice")?;
        let mut linear = DeviceBuffer::<T>::uninit(stream, self.len())?;
        self.copy_to(stream, &mut linear)?;
        // SAFETY: the copy writes every element.
        unsafe { linear.assume_init() }.to_vec(stream)
    }

    /// A copy of a box of `len` texels that has no sides yet, and where that box starts.
    fn plan(&self, offset: G, size: G, len: usize) -> Result<(sys::CUDA_MEMCPY3D, [usize; 3])> {
        let invalid = |message| Err(Error::invalid("copying", message));
        let (start, sides) = (offset.along_axes(0), size.along_axes(1));
        let whole = self.size().along_axes(1);
        if (0..3).any(|axis| start[axis].saturating_add(sides[axis]) > whole[axis]) {
            return invalid(format!("{size:?} at an offset of {offset:?} is outside {self:?}"));
        }
        let texels: usize = sides.iter().product();
        if texels != len {
            return invalid(format!("{size:?} has {texels} texels, and the slice {len}"));
        }
        let shape = sys::CUDA_MEMCPY3D {
            WidthInBytes: sides[0] * size_of::<T>(),
            Height: sides[1],
            Depth: sides[2],
            ..Default::default()
        };
        Ok((shape, [start[0] * size_of::<T>(), start[1], start[2]]))
    }
}

fn queue<E>(
    stream: &Stream,
    copy: &sys::CUDA_MEMCPY3D,
    linear: &DeviceSlice<E>,
    uses @ [_, to]: [Use<'_>; 2],
) -> Result<()> {
    if linear.is_empty() {
        return Ok(());
    }
    let operation =
        Operation { is_download: to.allocation().is_host_visible(), ..Operation::using(uses) };
    // SAFETY: the box is within both sides, and their uses keep them alive and ordered.
    stream.submit(operation, |raw| unsafe { call!(cuMemcpy3DAsync(copy, raw)) }).map(drop)
}
