//! Host-visible buffers in graphs.

use super::{Capture, Graph};
use crate::memory::{
    AsDeviceSlice, AsDeviceSliceMut, Buffer, DeviceSlice, HostAccess, HostUser, Pinned,
};
use crate::{Error, Result};
use bytemuck::Pod;
use std::fmt;
use std::sync::{Arc, Weak};

/// A pinned or managed buffer that belongs to a graph.
///
/// Device work takes it like any buffer. The host reaches it through [`Graph::host`] and
/// [`Graph::host_mut`], whose borrow of the graph rules out a replay meanwhile.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Graph, PinnedHostBuffer};
///
/// let device = Device::new(0)?;
/// let stream = device.new_stream()?;
/// let pinned = PinnedHostBuffer::<u32>::zeroed(&device, 1)?;
/// let (mut graph, (mut input, uploaded)) = Graph::capture(&device, |capture| {
///     let input = capture.adopt(pinned);
///     let uploaded = DeviceBuffer::copy_of(capture, &input)?;
///     Ok((input, uploaded))
/// })?;
/// graph.host_mut(&mut input)?[0] = 7;
/// graph.replay(&stream)?;
/// assert_eq!(uploaded.to_vec(&stream)?, [7]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Adopted<T, A: HostAccess = Pinned> {
    buffer: Buffer<T, A>,
    graph: Weak<u64>,
}

impl Capture {
    /// Hands a pinned or managed buffer to the graph, which can use no other.
    pub fn adopt<T: Pod, A: HostAccess>(&self, buffer: Buffer<T, A>) -> Adopted<T, A> {
        buffer.on_device().region().allocation.set_host_user(HostUser(*self.graph));
        Adopted { buffer, graph: Arc::downgrade(&self.graph) }
    }
}

impl<T, A: HostAccess> Adopted<T, A> {
    /// The device's view of it.
    pub fn on_device(&self) -> &DeviceSlice<T> {
        self.buffer.on_device()
    }

    /// The device's view of it, for writing.
    pub fn on_device_mut(&mut self) -> &mut DeviceSlice<T> {
        self.buffer.on_device_mut()
    }

    /// The buffer, once its graph has been dropped.
    pub fn into_buffer(self) -> Result<Buffer<T, A>, Self> {
        if self.graph.upgrade().is_some() {
            return Err(self);
        }
        // This sees the replays of a graph that another thread dropped.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        self.on_device().region().allocation.set_host_user(HostUser::BUFFER);
        Ok(self.buffer)
    }
}

impl Graph {
    fn check_owns<T, A: HostAccess>(&self, adopted: &Adopted<T, A>) -> Result<()> {
        if adopted.graph.as_ptr() == Arc::as_ptr(&self.id) {
            return Ok(());
        }
        Err(Error::invalid("Graph::host", "another graph adopted this buffer"))
    }

    /// The elements of a buffer that it adopted, once queued writes have finished.
    pub fn host<'a, T, A: HostAccess>(&'a self, adopted: &'a Adopted<T, A>) -> Result<&'a [T]> {
        self.check_owns(adopted)?;
        adopted.buffer.try_as_slice()
    }

    /// The elements of a buffer that it adopted, once all queued work on them has finished.
    pub fn host_mut<'a, T, A: HostAccess>(
        &'a self,
        adopted: &'a mut Adopted<T, A>,
    ) -> Result<&'a mut [T]> {
        self.check_owns(adopted)?;
        adopted.buffer.try_as_mut_slice()
    }
}

impl<T, A: HostAccess> AsDeviceSlice for Adopted<T, A> {
    type Element = T;

    fn as_device_slice(&self) -> &DeviceSlice<T> {
        self.on_device()
    }
}

impl<T, A: HostAccess> AsDeviceSliceMut for Adopted<T, A> {
    fn as_device_slice_mut(&mut self) -> &mut DeviceSlice<T> {
        self.on_device_mut()
    }
}

impl<T, A: HostAccess> fmt::Debug for Adopted<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.on_device().describe("Adopted", f)
    }
}
