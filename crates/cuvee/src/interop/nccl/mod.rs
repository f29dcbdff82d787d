//! Collectives over several GPUs and machines, through NVIDIA's NCCL, which is loaded on first use.
//!
//! Each GPU is a rank, with a process or a thread of its own. One rank makes a [`UniqueId`] and gets
//! it to the others by any means. Each then joins with it, and has a [`Communicator`].
//!
//! ```no_run
//! use cuvee::interop::nccl::{Communicator, Reduction, UniqueId};
//! use cuvee::{Device, DeviceBuffer};
//! use std::time::Duration;
//!
//! # let (rank, ranks, id_from_rank_0) = (0, 1, UniqueId::new()?.to_bytes());
//! let device = Device::new(rank)?;
//! let stream = device.new_stream()?;
//! let id = UniqueId::from_bytes(&id_from_rank_0)?;
//! // SAFETY: every rank runs this code.
//! let mut world = unsafe { Communicator::join(&device, &id, rank, ranks, Duration::from_secs(60)) }?;
//!
//! let mut gradient = DeviceBuffer::from_slice(&stream, &[1.0_f32; 1024])?;
//! world.all_reduce(&stream, &mut gradient, Reduction::Sum)?;
//! assert_eq!(gradient.to_vec(&stream)?, [ranks as f32; 1024]);
//! # Ok::<(), cuvee::Error>(())
//! ```

mod api;
mod blocking;
mod collectives;
mod communicator;
mod exit;
mod group;
mod library;
mod operation;
#[cfg(test)]
mod tests;
mod unique_id;
mod watchdog;

pub use communicator::{AbortHandle, Communicator};
pub use group::Group;
pub use library::{Library, library};
pub use operation::Reduction;
pub use unique_id::UniqueId;
