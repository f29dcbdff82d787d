//! Copies of rectangles between row-major arrays.

use super::download::{download, unstage};
use super::rows::Rows;
use super::upload::{stage, upload};
use super::{SMALL_BYTES, copying};
use crate::attributes::MAX_PITCH;
use crate::driver::call;
use crate::memory::{AsDeviceSlice, DeviceBuffer, DeviceSlice, Element, Region};
use crate::ordering::Kind;
use crate::{Error, Result, Stream, sys};
use bytemuck::Pod;

/// Each row takes about 20 ns to cross to or from the host.
const FEW_ROWS: usize = 256;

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

    /// Queues the copy of a rectangle of `T`, between regions that are its extents.
    fn transfer<T>(self, stream: &Stream, to: Region<'_>, from: Region<'_>) -> Result<()> {
        let copy = sys::CUDA_MEMCPY2D {
            srcMemoryType: sys::CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED,
            srcDevice: from.address(),
            srcPitch: self.from_pitch * size_of::<T>(),
            dstMemoryType: sys::CUmemorytype_enum_CU_MEMORYTYPE_UNIFIED,
            dstDevice: to.address(),
            dstPitch: self.to_pitch * size_of::<T>(),
            WidthInBytes: self.width * size_of::<T>(),
            Height: self.height,
            ..Default::default()
        };
        let operation = copying(from, to.used_as(Kind::Write));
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
        stream.submit(operation, enqueue).map(drop)
    }

    /// Its bytes, if it is so small that one transfer by rows beats packing it on the device.
    fn bytes_if_small<T>(self) -> Option<usize> {
        let bytes = self.width * self.height * size_of::<T>();
        (bytes <= SMALL_BYTES && self.height <= FEW_ROWS).then_some(bytes)
    }

    /// The side with this pitch, of a rectangle that is not empty and fits it.
    fn rows<T>(self, pitch: usize) -> Rows {
        if self.height == 1 || pitch == self.width {
            return Rows::ONE;
        }
        Rows { width: self.width * size_of::<T>(), pitch: pitch * size_of::<T>() }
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
        shape.transfer::<T>(stream, to.region(), from.region())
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
        let [read, written] = shape.extents(from.len(), self.len())?;
        if read == 0 || size_of::<T>() == 0 {
            return Ok(());
        }
        let (from, rows) = (bytemuck::cast_slice(&from[..read]), shape.rows::<T>(shape.from_pitch));
        let to = self[..written].region();
        let is_near = to.allocation.is_reached_by(stream.device().context());
        if is_near && written == shape.width * shape.height {
            return upload(stream, to, from, rows);
        }
        let unpacking = Pitched { from_pitch: shape.width, ..shape };
        if let Some(bytes) = shape.bytes_if_small::<T>().filter(|_| is_near) {
            let staged = stage(stream, from, rows, bytes)?;
            return unpacking.transfer::<T>(stream, to, staged.first(bytes));
        }
        let packed = DeviceBuffer::<T>::uninit(stream, shape.width * shape.height)?;
        upload(stream, packed.region(), from, rows)?;
        // SAFETY: the rows fill the buffer.
        self.copy_2d_from(stream, &unsafe { packed.assume_init() }, unpacking)
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// Copies a rectangle to the host, and blocks until it is there.
    pub fn copy_2d_to_slice(&self, stream: &Stream, to: &mut [T], shape: Pitched) -> Result<()> {
        let [read, written] = shape.extents(self.len(), to.len())?;
        if written == 0 || size_of::<T>() == 0 {
            return self[..0].copy_to_slice(stream, &mut []);
        }
        let (to, rows) = (to.as_mut_ptr().cast(), shape.rows::<T>(shape.to_pitch));
        // SAFETY: the rectangle fits `to`, `from` holds its elements, and any bytes are a valid `T`.
        let unpack = |from| unsafe { download(stream, from, to, rows, false) };
        let from = self[..read].region();
        let is_near = from.allocation.is_reached_by(stream.device().context());
        if is_near && read == shape.width * shape.height {
            return unpack(from);
        }
        let packing = Pitched { to_pitch: shape.width, ..shape };
        if let Some(bytes) = shape.bytes_if_small::<T>().filter(|_| is_near) {
            let pack = |into: Region<'_>| packing.transfer::<T>(stream, into, from);
            // SAFETY: as above, and with no gaps the rectangle is all the staging memory.
            return unsafe { unstage(stream, bytes, to, rows, pack) };
        }
        let mut packed = DeviceBuffer::<T>::uninit(stream, shape.width * shape.height)?;
        packed.copy_2d_from(stream, self, packing)?;
        unpack(packed.region())
    }
}
