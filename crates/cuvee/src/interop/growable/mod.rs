//! A buffer on virtual memory.

mod range;

use super::invalid;
use crate::memory::{Block, Location};
use crate::{
    AsDeviceSlice, AsDeviceSliceMut, Device, DeviceBuffer, DeviceSlice, Error, ErrorKind, Pod,
    Result, Stream,
};
use range::GrowableRange;
use std::ops::{Deref, DerefMut};
use std::{fmt, sync::Arc};

/// Each growth maps at least this fraction of what is mapped, so many small ones make few mappings.
const GROWTH_FRACTION: usize = 8;

/// The limit of any buffer.
const MAX_BYTES: usize = (1 << 42) - 1;

/// A device buffer that grows without moving or copying, as a KV cache must.
///
/// It reserves addresses for `max_len` elements, which costs no memory, and maps memory as it grows.
/// Queued work, graphs and raw addresses stay valid. It derefs to a [`DeviceSlice`] of its elements.
/// It gives memory back only when dropped. Other GPUs can copy it, and their kernels cannot use it.
///
/// ```
/// use cuvee::interop::GrowableBuffer;
///
/// let stream = cuvee::Device::new(0)?.new_stream()?;
/// let mut tokens = GrowableBuffer::<u32>::new(stream.device(), 1 << 28)?;
/// let address = tokens.address();
/// tokens.extend_from_slice(&stream, &[7, 8])?;
/// tokens.resize(&stream, 1 << 20)?;
/// assert_eq!((tokens.address(), tokens[..3].to_vec(&stream)?), (address, vec![7, 8, 0]));
/// # Ok::<(), cuvee::Error>(())
/// ```
#[doc(alias = "cuMemAddressReserve", alias = "cuMemMap")]
pub struct GrowableBuffer<T> {
    len: usize,
    mapped_bytes: usize,
    // It drops before `whole`, whose block has the last word on when the memory goes.
    range: Arc<GrowableRange>,
    /// All `max_len` elements, of which only the mapped ones may be touched.
    whole: DeviceBuffer<T>,
}

impl<T: Pod> GrowableBuffer<T> {
    /// An empty buffer that can grow to `max_len` elements, which may be more than the GPU holds.
    pub fn new(device: &Arc<Device>, max_len: usize) -> Result<Self> {
        let size = size_of::<T>();
        let bytes = max_len.saturating_mul(size);
        if bytes > MAX_BYTES {
            let message = format!("{max_len} elements of {size} bytes are past {MAX_BYTES} bytes");
            return Err(invalid("GrowableBuffer::new", message));
        }
        let range = Arc::new(GrowableRange::new(device, bytes)?);
        let (address, kept) = (range.reservation.address, range.clone());
        // SAFETY: the addresses are this buffer's alone, and it shows only mapped, written elements.
        let whole = unsafe {
            let block = Block::from_raw(device, Location::Private, address, bytes, || drop(kept));
            DeviceBuffer::from_raw_block(block, max_len, device)
        }?;
        Ok(Self { len: 0, mapped_bytes: 0, range, whole })
    }

    /// The most elements that it can ever have.
    pub fn max_len(&self) -> usize {
        self.whole.len()
    }

    /// How many elements its memory has room for now.
    pub fn capacity(&self) -> usize {
        self.mapped_bytes.checked_div(size_of::<T>()).unwrap_or(usize::MAX).min(self.max_len())
    }

    /// Maps memory for at least `additional` more elements. On an error nothing has changed.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let (len, max_len) = (self.len, self.max_len());
        if additional > max_len - len {
            let message = format!("{len} elements and {additional} more are past its {max_len}");
            return Err(invalid("growing a buffer", message));
        }
        let needed = (len + additional) * size_of::<T>();
        if needed <= self.mapped_bytes {
            return Ok(());
        }
        let (mapped, range) = (self.mapped_bytes, &self.range);
        let generous = needed.max(mapped + mapped / GROWTH_FRACTION);
        let map = || range.map(mapped, generous).or_else(|_| range.map(mapped, needed));
        let grown = range.reservation.memory.context.allocate(needed - mapped, map);
        let explain =
            |error: Error| error.explain(format!("It needs {} more bytes.", needed - mapped));
        self.mapped_bytes = grown.map_err(explain)?;
        Ok(())
    }

    /// Adds `count` elements, all of which `write` writes whenever it succeeds.
    fn append(
        &mut self,
        stream: &Stream,
        count: usize,
        write: impl FnOnce(&mut DeviceSlice<T>) -> Result<()>,
    ) -> Result<()> {
        if stream.is_capturing() {
            let message = "the new elements would hold nothing until a replay; grow it beforehand";
            return Err(Error::new(ErrorKind::Capture, "growing a buffer", message));
        }
        self.reserve(count)?;
        write(&mut self.whole[self.len..self.len + count])?;
        self.len += count;
        Ok(())
    }

    /// Adds a copy of `from`, which is free to change once this returns.
    pub fn extend_from_slice(&mut self, stream: &Stream, from: &[T]) -> Result<()> {
        self.append(stream, from.len(), |new| new.copy_from_slice(stream, from))
    }

    /// Adds a copy of any buffer or slice. It does not wait.
    pub fn extend_from(
        &mut self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<()> {
        self.append(stream, from.as_device_slice().len(), |new| new.copy_from(stream, from))
    }

    /// Gives it `len` elements. The bytes of new ones are zero.
    pub fn resize(&mut self, stream: &Stream, len: usize) -> Result<()> {
        if len <= self.len {
            self.truncate(len);
            return Ok(());
        }
        self.append(stream, len - self.len, |new| new.fill_zero::<T>(stream))
    }

    /// Keeps at most the first `len` elements. The memory stays mapped.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> Deref for GrowableBuffer<T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        &self.whole[..self.len]
    }
}

impl<T> DerefMut for GrowableBuffer<T> {
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        &mut self.whole[..self.len]
    }
}

impl<T> AsDeviceSlice for GrowableBuffer<T> {
    type Element = T;

    fn as_device_slice(&self) -> &DeviceSlice<T> {
        self
    }
}

impl<T> AsDeviceSliceMut for GrowableBuffer<T> {
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<T> {
        self
    }
}

impl<T> fmt::Debug for GrowableBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("GrowableBuffer");
        fields.field("elements", &&**self).field("max_len", &self.whole.len()).finish()
    }
}
