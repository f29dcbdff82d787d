//! The host's side of [`SegmentsMut`].

use crate::{AsDeviceSliceMut, DeviceBuffer, DeviceSlice, Error, Result, Stream};

#[cfg(doc)]
use crate::kernel::SegmentsMut;

/// Where the segments of a list start, and where the last one ends.
///
/// They are checked once, to never fall, and cannot change afterwards. So any number of launches can
/// rely on the segments not to overlap.
#[derive(Debug)]
pub struct Offsets {
    offsets: DeviceBuffer<u32>,
    last: u32,
}

/// What the host gives for a kernel's [`SegmentsMut`]. [`Offsets::cut`] makes it.
#[derive(Debug)]
pub struct Segmented<'a, T> {
    pub(super) memory: &'a mut DeviceSlice<T>,
    pub(super) offsets: &'a DeviceSlice<u32>,
}

impl Offsets {
    /// Checks and uploads the offsets. Segment `i` goes from `offsets[i]` up to `offsets[i + 1]`.
    pub fn new(stream: &Stream, offsets: &[u32]) -> Result<Self> {
        let invalid = |message: String| Error::invalid("Offsets::new", message);
        let no_end = || invalid("even no segments have one offset, and the list is empty".into());
        let last = *offsets.last().ok_or_else(no_end)?;
        if let Some(i) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
            let (start, end) = (offsets[i], offsets[i + 1]);
            return Err(invalid(format!("segment {i} starts at {start} and ends at {end}")));
        }
        Ok(Self { offsets: DeviceBuffer::from_slice(stream, offsets)?, last })
    }

    /// The offsets, for a kernel or an algorithm that reads them.
    pub fn as_slice(&self) -> &DeviceSlice<u32> {
        &self.offsets
    }

    /// Cuts a buffer or slice into the segments.
    pub fn cut<'a, T>(
        &'a self,
        memory: &'a mut (impl AsDeviceSliceMut<Element = T> + ?Sized),
    ) -> Result<Segmented<'a, T>> {
        let (memory, last) = (memory.as_device_slice_mut(), self.last);
        if last as usize > memory.len() {
            let message = format!("the segments end at {last}, and the memory at {}", memory.len());
            return Err(Error::invalid("Offsets::cut", message));
        }
        Ok(Segmented { memory, offsets: &self.offsets })
    }
}
