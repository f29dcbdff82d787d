//! A CUDA runtime in which asynchronous work is safe and the obvious code is fast.
//!
//! It needs only the NVIDIA driver, from CUDA 12.0 up. With the `cpu` feature, tests run and are
//! checked without a GPU.
//!
//! ```
//! use cuvee::kernel::prelude::*;
//! use cuvee::{Device, DeviceBuffer};
//!
//! #[kernel]
//! fn saxpy(grid: Grid, a: f32, x: &[f32], y: &mut [f32]) {
//!     for i in grid.share(0..y.len()) {
//!         y[i] += a * x[i];
//!     }
//! }
//!
//! let device = Device::new(0)?;
//! let (stream, other) = (device.new_stream()?, device.new_stream()?);
//! let x = DeviceBuffer::from_slice(&stream, &[1.0, 2.0, 3.0])?;
//! let mut y = DeviceBuffer::zeroed(&stream, x.len())?;
//! saxpy(&stream, 2.0, &x, &mut y)?;
//!
//! // This is ordered after saxpy, although the stream differs.
//! assert_eq!(y.to_vec(&other)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! | For | Start at |
//! |---|---|
//! | GPUs and queues of work | [`Device`], [`Stream`], [`Event`] |
//! | Memory | [`DeviceBuffer`], [`PinnedHostBuffer`], [`DeviceSlice`], [`memory`] |
//! | Maps, sums, scans and sorts from closures | [`algorithm`] |
//! | Your own kernels, in safe Rust | [`kernel`] |
//! | Kernels in CUDA C++ or PTX | [`Library`], [`Kernel`], [`Launch`] |
//! | Arrays, textures and surfaces | [`texture`] |
//! | Replaying work | [`Graph`] |
//! | Other libraries, processes and GPUs | [`interop`] |

#[cfg(not(target_pointer_width = "64"))]
compile_error!("CUDA 12 runs only on 64-bit targets");

pub mod algorithm;
mod append_list;
mod background;
#[cfg(feature = "compile")]
pub mod compile;
mod copy_ranges;
mod debug;
mod device;
pub mod driver;
mod driver_graph;
mod error;
#[cfg(any(feature = "compile", feature = "nccl", feature = "nvtx"))]
mod external;
pub mod graph;
pub mod interop;
pub mod kernel;
pub mod launch;
pub mod matmul;
pub mod memory;
pub mod module;
mod observe;
mod ordering;
mod status;
mod stream;
mod sync;
pub mod texture;

pub use background::finish_drops;
pub use bytemuck::{self, Pod, Zeroable};
pub use copy_ranges::RangeCopy;
pub use cuvee_sys as sys;
pub use device::{
    Attribute, ContextLimit, CudaContext, Device, MemoryInfo, SyncPolicy, attributes,
};
pub use error::{Error, ErrorKind, Result};
pub use graph::Graph;
pub use launch::{Arguments, Dim3, Launch, Uses};
pub use memory::{
    AsDeviceSlice, AsDeviceSliceMut, Buffer, DeviceBuffer, DeviceSlice, Element, Mailbox,
    ManagedBuffer, PinnedHostBuffer, SharedSlice,
};
pub use module::{Function, Kernel, Library, LibraryRef, Module, Symbol};
pub use status::StatusRecord;
pub use stream::{Event, Finished, Partition, Stream};
