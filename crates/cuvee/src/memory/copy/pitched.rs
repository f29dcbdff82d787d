//! Copies of rectangles between row-major arrays.

use crate::attributes::MAX_PITCH;
use crate::driver::call;
use crate::memory::{AsDeviceSlice, DeviceBuffer, DeviceSlice, Element};
use crate::ordering::Kind;
use crate::{Error, Result, Stream, sys};
use bytemuck::Pod;

/// A rectangle to copy, in elements. It starts at the first element of the source and of the
/// destination: slice them to move it.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, memory::Pitched};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let mut image = DeviceBuffer::<u8>::zeroed(&stream, 3 * 3)?;
/// let corner = Pitched { width: 2, height: 2, from_pitch: 2, to_pitch: 3 };
/// image[4..].copy_2d_from_slice(&stream, &[1, 2, 3, 4], corner)?;
/// assert_eq!(image.to_vec(&stream)?, [0, 0, 0, 0, 1, 2, 0, 3, 4]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitched {
    /// Elements in each row of the rectangle.
    pub width: usize,
    /// Rows in the rectangle.
    pub height: usize,
    /// Elements from one row of the source to the next.
    pub from_pitch: usize,
    /// Elements from one row of the destination to the next.
    pub to_pitch: usize,
}

impl Pitched {
    /// How many elements the rectangle spans in the source and the destination, if they have them.
    fn extents(self, from_len: usize, to_len: usize) -> Result<[usize; 2]> {
        let Self { width, height, .. } = self;
        let extent = |side, pitch: usize, len| {
            if width == 0 || height == 0 {
                return Ok(0);
            }
            let extent = pitch.checked_mul(height - 1).and_then(|rows| rows.checked_add(width));
            extent.filter(|&extent| extent <= len && width <= pitch).ok_or_else(|| {
                let message = format!(
                    "{height} rows of {width}, {pitch} apart, do not fit a {side} of {len} elements"
                );
                Error::invalid("copying", message)
            })
        };
        Ok([
            extent("source", self.from_pitch, from_len)?,
            extent("destination", self.to_pitch, to_len)?,
        ])
    }
}

impl<E> DeviceSlice<E> {
    /// Queues a copy of a rectangle of any buffer or slice.
    #[doc(alias = "cuMemcpy2DAsync")]
    pub fn copy_2d_from<T: Pod>(
        &mut self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
        shape: Pitched,
    ) -> Result<()>
    where
        E: Element<T>,
    {
        let from = from.as_device_slice();
        let [read, written] = shape.extents(from.len(), self.len())?;
        let (from, to) = (&from[..read], &mut self[..written]);
        if to.num_bytes() == 0 || read.max(written) == shape.width * shape.height {
            return if to.num_bytes() == 0 { Ok(()) } else { to.copy_from(stream, from) };
        }
        let copy = sys::CUDA_MEMCPY2D {
            srcMemoryType: sys::CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED,
            srcDevice: from.address(),
            srcPitch: shape.from_pitch * size_of::<T>(),
            dstMemoryType: sys::CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED,
            dstDevice: to.address(),
            dstPitch: shape.to_pitch * size_of::<T>(),
            WidthInBytes: shape.width * size_of::<T>(),
            Height: shape.height,
            ..Default::default()
        };
        let uses = [from.region().used_as(Kind::Read), to.region().used_as(Kind::Write)];
        // Rows that lie further apart than the driver allows are few, and go one by one.
        let fits = copy.srcPitch.max(copy.dstPitch) <= stream.device().attribute(MAX_PITCH)?;
        let nth = |first: u64, pitch: usize, row: usize| first + (row * pitch) as u64;
        // SAFETY: both rectangles are in bounds, and their uses keep them alive and ordered.
        let enqueue = |raw| unsafe {
            match fits {
                true => call!(cuMemcpy2DAsync(&copy, raw)),
                false => (0..copy.Height).try_for_each(|row| {
                    let to = nth(copy.dstDevice, copy.dstPitch, row);
                    let from = nth(copy.srcDevice, copy.srcPitch, row);
                    call!(cuMemcpyAsync(to, from, copy.WidthInBytes, raw))
                }),
            }
        };
        stream.submit(uses, enqueue).map(drop)
    }

    /// Copies a rectangle of `from`, which is free to change once this returns.
    pub fn copy_2d_from_slice<T: Pod>(
        &mut self,
        stream: &Stream,
        from: &[T],
        shape: Pitched,
    ) -> Result<()>
    where
        E: Element<T>,
    {
        let [read, _] = shape.extents(from.len(), self.len())?;
        // Uploading narrow gaps is quicker than packing the rows on the host.
        if shape.from_pitch / 4 <= shape.width || read == 0 {
            return self.copy_2d_from(
                stream,
                &DeviceBuffer::from_slice(stream, &from[..read])?,
                shape,
            );
        }
        let rows: Vec<_> =
            from[..read].chunks(shape.from_pitch).map(|row| &row[..shape.width]).collect();
        let packed = DeviceBuffer::from_slice(stream, &rows.concat())?;
        self.copy_2d_from(stream, &packed, Pitched { from_pitch: shape.width, ..shape })
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// Copies a rectangle to the host, and blocks until it is there.
    pub fn copy_2d_to_slice(&self, stream: &Stream, to: &mut [T], shape: Pitched) -> Result<()> {
        let [_, written] = shape.extents(self.len(), to.len())?;
        let mut packed = DeviceBuffer::<T>::uninit(stream, shape.width * shape.height)?;
        packed.copy_2d_from(stream, self, Pitched { to_pitch: shape.width, ..shape })?;
        // SAFETY: with no gaps, the rectangle is the whole buffer.
        let packed = unsafe { packed.assume_init() };
        if written == packed.len() {
            return packed.copy_to_slice(stream, &mut to[..written]);
        }
        let packed = packed.to_vec(stream)?;
        for (row, packed) in to.chunks_mut(shape.to_pitch).zip(packed.chunks(shape.width)) {
            row[..shape.width].copy_from_slice(packed);
        }
        Ok(())
    }
}
