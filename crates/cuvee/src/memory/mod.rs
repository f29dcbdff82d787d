//! Buffers, slices of them, and the resources that their memory comes from.

mod access;
mod allocation;
mod block;
mod buffer;
mod copy;
mod device_buffer;
mod element;
mod host_buffer;
mod huge_pages;
mod mailbox;
mod peers;
mod property;
mod region;
mod register;
mod resource;
mod retained;
mod shared_allocation;
mod shared_slice;
mod slice;
mod subslice;
mod tenancy;
mod uninit;
pub(crate) mod virtual_memory;

pub use access::{Access, HostAccess, Managed, OnDevice, Pinned};
pub(crate) use allocation::{Allocation, HostUser};
pub use block::{Block, Location};
pub use buffer::Buffer;
pub use copy::Pitched;
pub(crate) use copy::{download_whole, staging, upload_whole};
pub use device_buffer::DeviceBuffer;
pub use element::Element;
pub use host_buffer::{ManagedBuffer, PinnedHostBuffer};
pub use mailbox::Mailbox;
pub use property::{HasProperties, HasProperty, Head, Tail};
pub(crate) use region::{Region, Use};
pub use register::RegisterError;
pub(crate) use resource::{Allocator, AnyResource, QuickPinned, Source};
pub use resource::{
    Cache, CacheUsage, Counts, DriverPool, Limit, ManagedMemory, MemoryResource, PinnedMemory,
    PlainMemory, Resource, Statistics,
};
pub use retained::Retained;
pub(crate) use shared_allocation::{BLOCK_ALIGN, Lease, SharedAllocation};
pub use shared_slice::SharedSlice;
pub use slice::{AsDeviceSlice, AsDeviceSliceMut, DeviceSlice};
pub use subslice::SliceRange;
pub(crate) use subslice::checked_range;
pub(crate) use tenancy::{ReuseGuard, Tenancy};
