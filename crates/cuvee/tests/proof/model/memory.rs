//! A buffer of any kind.

use super::oracle::words;
use super::program::Source;
use super::rig::Rig;
use cuvee::graph::Adopted;
use cuvee::memory::{Access, Resource};
use cuvee::{
    Buffer, DeviceBuffer, DeviceSlice, Graph, ManagedBuffer, PinnedHostBuffer, Result, Stream,
};
use std::ops::Range;

pub enum Memory {
    Device(DeviceBuffer<u32>),
    Pinned(PinnedHostBuffer<u32>),
    Managed(ManagedBuffer<u32>),
    Adopted(Adopted<u32>),
}

/// The stream that a buffer is allocated for, and the one that writes it first.
type Streams<'a> = [&'a Stream; 2];

fn copy_on<A: Access>(from: &Resource<A>, on: Streams, data: &[u32]) -> Result<Buffer<u32, A>> {
    Buffer::<u32, A>::uninit_on(from, on[0], data.len())?.into_copy_of_slice(on[1], data)
}

impl Memory {
    pub fn new(rig: &Rig, on: Streams, source: Source, len: usize, salt: u32) -> Result<Self> {
        let (device, data) = (&rig.device, words(len, salt));
        let on_device = |resource| copy_on(resource, on, &data).map(Self::Device);
        let pinned = |resource| copy_on(resource, on, &data).map(Self::Pinned);
        match source {
            Source::Cache => on_device(device.memory()?),
            Source::CacheForAnyStream => Buffer::<u32, _>::uninit_in(device.memory()?, len)?
                .into_copy_of_slice(on[1], &data)
                .map(Self::Device),
            Source::SmallCache => on_device(&rig.small_cache),
            Source::Pool => on_device(&rig.pool),
            Source::DefaultPool => on_device(&rig.default_pool),
            Source::Imported if cuvee::driver::is_cpu()? && !on[1].is_capturing() => {
                let mut buffer = super::imported(device, len)?;
                buffer.copy_from_slice(on[1], &data).map(|()| Self::Device(buffer))
            }
            Source::Plain | Source::Imported => on_device(&rig.plain),
            Source::Adaptors => on_device(&rig.adaptors),
            Source::Pinned => PinnedHostBuffer::from_slice(device, &data).map(Self::Pinned),
            Source::PinnedForStream => pinned(device.pinned_memory()),
            Source::UncachedPinned => pinned(&rig.uncached_pinned),
            Source::Registered => Ok(Self::Pinned(PinnedHostBuffer::register(device, data)?)),
            Source::Managed => ManagedBuffer::from_slice(device, &data).map(Self::Managed),
            Source::CachedManaged => copy_on(&rig.cached_managed, on, &data).map(Self::Managed),
        }
    }

    pub fn on_device(&self) -> &DeviceSlice<u32> {
        match self {
            Self::Device(buffer) => buffer,
            Self::Pinned(buffer) => buffer.on_device(),
            Self::Managed(buffer) => buffer.on_device(),
            Self::Adopted(buffer) => buffer.on_device(),
        }
    }

    pub fn on_device_mut(&mut self) -> &mut DeviceSlice<u32> {
        match self {
            Self::Device(buffer) => buffer,
            Self::Pinned(buffer) => buffer.on_device_mut(),
            Self::Managed(buffer) => buffer.on_device_mut(),
            Self::Adopted(buffer) => buffer.on_device_mut(),
        }
    }

    pub fn on_host<'a>(&'a self, at: Range<usize>, graph: Option<&'a Graph>) -> Result<&'a [u32]> {
        match self {
            Self::Device(_) => unreachable!(),
            Self::Pinned(buffer) => buffer.try_range(at),
            Self::Managed(buffer) => buffer.try_range(at),
            Self::Adopted(buffer) => Ok(&graph.unwrap().host(buffer)?[at]),
        }
    }

    pub fn on_host_mut<'a>(
        &'a mut self,
        at: Range<usize>,
        graph: Option<&'a Graph>,
    ) -> Result<&'a mut [u32]> {
        match self {
            Self::Device(_) => unreachable!(),
            Self::Pinned(buffer) => buffer.try_range_mut(at),
            Self::Managed(buffer) => buffer.try_range_mut(at),
            Self::Adopted(buffer) => Ok(&mut graph.unwrap().host_mut(buffer)?[at]),
        }
    }
}
