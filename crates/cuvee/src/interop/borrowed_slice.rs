//! Another library's memory, for a while.

use crate::memory::{Block, Location, Use};
use crate::ordering::Kind;
use crate::stream::Operation;
use crate::{DeviceBuffer, DeviceSlice, Pod, Result, Stream, sys};
use std::ops::{Deref, DerefMut};

/// Memory that its owner orders through one stream, as a slice that works on every stream.
///
/// Work on the slice comes after what that stream has queued now. When this is dropped, the stream
/// waits for all of that work, and a graph that has captured the slice can no longer be replayed.
/// So a safe wrapper can hand the slice to any code.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Uses, interop::BorrowedSlice};
///
/// let device = Device::new(0)?;
/// let (theirs, ours) = (device.new_stream()?, device.new_stream()?);
/// let mut owner = DeviceBuffer::from_slice(&theirs, &[3u32, 1, 2])?;
/// let address = owner.address();
/// theirs.lend(Uses::new().writes(&mut owner), |_| {
///     // SAFETY: the elements are lent to this stream until the closure returns.
///     unsafe { BorrowedSlice::<u32>::new(&theirs, address, 3) }?.sort(&ours)
/// })??;
/// assert_eq!(owner.to_vec(&theirs)?, [1, 2, 3]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Debug)]
pub struct BorrowedSlice<'s, T> {
    buffer: DeviceBuffer<T>,
    stream: &'s Stream,
}

impl<'s, T: Pod> BorrowedSlice<'s, T> {
    /// Borrows `len` elements at `address`.
    ///
    /// # Safety
    ///
    /// They are on the stream's device, and written once its queued work has run. The result is
    /// dropped, and they stay allocated until the work that `stream` has by then is done. Until that
    /// drop nothing else writes them, nor reads them if the slice is written.
    pub unsafe fn new(stream: &'s Stream, address: sys::CUdeviceptr, len: usize) -> Result<Self> {
        stream.refuse_capture("borrowing another library's memory")?;
        let (device, bytes) = (stream.device(), len.saturating_mul(size_of::<T>()));
        let block = Block::new(Some(device.context()), Location::Device, address, bytes).on_loan();
        // SAFETY: the caller vouches for the elements.
        let mut buffer = unsafe { DeviceBuffer::from_raw_block(block, len, device) }?;
        super::join(stream, &mut buffer)?;
        Ok(Self { buffer, stream })
    }
}

impl<T> Deref for BorrowedSlice<'_, T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        &self.buffer
    }
}

impl<T> DerefMut for BorrowedSlice<'_, T> {
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        &mut self.buffer
    }
}

impl<T> Drop for BorrowedSlice<'_, T> {
    fn drop(&mut self) {
        let region = self.buffer.region();
        // From here on the memory never holds what a graph or a `Retained` expects.
        region.allocation.tenancy.renew();
        let last_use = Use { initialises: true, ..region.used_as(Kind::Write) };
        if self.stream.submit(Operation::using([last_use]), |_| Ok(())).is_err() {
            region.allocation.unfinished_uses().iter().for_each(|work| drop(work.block_on()));
        }
    }
}
