use bytemuck::Pod;

use super::results::Results;
use super::{DeviceScalar, Iter, Traceable};
use crate::graph::Step;
use crate::{DeviceBuffer, DeviceSlice, Result, Stream};

/// A sequence that an algorithm left on the device, together with its length or its error.
///
/// ```
/// # use cuvee::{Device, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let odd = range(0..10u32).filter(|i| (i & 1).eq(1)).collect(stream.deferred())?;
/// let running = odd.iter().inclusive_sum().collect(stream.deferred())?;
/// assert_eq!(running.to_vec(&stream)?, [1, 4, 9, 16, 25]); // the only wait
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceVec<T: Pod> {
    /// Only the first `len` are written.
    pub(crate) elements: DeviceBuffer<T>,
    pub(crate) len: DeviceScalar<usize>,
}

impl<T: Pod> DeviceVec<T> {
    /// The number of elements.
    #[allow(clippy::len_without_is_empty, reason = "the host would have to wait for it")]
    pub fn len(&self) -> &DeviceScalar<usize> {
        &self.len
    }

    /// The most elements that it can have.
    pub fn capacity(&self) -> usize {
        self.elements.len()
    }

    /// Starts another chain from the elements, without waiting for their number.
    pub fn iter(&self) -> Iter<'_, T>
    where
        T: Traceable,
    {
        Iter { elements: &self.elements, len: Some(&self.len) }
    }

    /// Waits for the length, and lends the elements. If a graph computes them, the slice keeps that
    /// length, so a later replay that finds fewer writes only its start.
    pub fn as_slice(&self, stream: &Stream) -> Result<&DeviceSlice<T>> {
        self.elements.get(..self.len.read(stream)?)
    }

    /// Downloads the elements.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        let _step = Step::begin();
        self.as_slice(stream)?.to_vec(stream)
    }

    /// Waits for the length, and gives the elements as a buffer. If they fill less than a quarter
    /// of their memory the rest is freed, for which they may have to move. Those whose length a
    /// graph computes always move, and its later replays leave the buffer alone.
    pub fn into_buffer(self, stream: &Stream) -> Result<DeviceBuffer<T>> {
        let _step = Step::begin();
        self.cut_to_size(stream, DeviceBuffer::copy_of)
    }

    pub(super) fn cut_to_size(
        mut self,
        stream: &Stream,
        copy: fn(&Stream, &DeviceBuffer<T>) -> Result<DeviceBuffer<T>>,
    ) -> Result<DeviceBuffer<T>> {
        let (len, capacity) = (self.len.read(stream)?, self.capacity());
        self.elements.truncate(len);
        let spare_bytes = (capacity - self.elements.len()) * size_of::<T>();
        let is_well_filled = len >= capacity / 4 || spare_bytes < LEAST_RECLAIMED_BYTES;
        if !self.len.varies_between_replays() && (is_well_filled || self.elements.shrink_in_place())
        {
            return Ok(self.elements);
        }
        copy(stream, &self.elements)
    }
}

impl<T: Pod> From<DeviceBuffer<T>> for DeviceVec<T> {
    fn from(elements: DeviceBuffer<T>) -> Self {
        Self { len: DeviceScalar::of(Results::known(elements.len()), 0), elements }
    }
}

/// Less is not worth the launch of a copy.
const LEAST_RECLAIMED_BYTES: usize = 1 << 20;
