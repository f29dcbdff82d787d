//! Device memory and events that processes on one machine share.
//!
//! One process creates them and sends their handles, as bytes, by any means. The others open the
//! handles. Cuvee cannot see another process's work, so a [`SharedEvent`] orders it:
//! [`publish`](SharedEvent::publish) on one side, then a message that says so, then
//! [`acquire`](SharedEvent::acquire) on the other.
//!
//! ```
//! use cuvee::interop::ipc::{self, SharedEvent};
//!
//! let device = cuvee::Device::new(0)?;
//! let stream = device.new_stream()?;
//! // SAFETY: the other process reads after `acquire`, and drops its buffer before this one does.
//! let (mut frame, memory_handle) = unsafe { ipc::shared_buffer::<u8>(&device, 3) }?;
//! let ready = SharedEvent::new(&device)?;
//!
//! frame.copy_from_slice(&stream, &[1, 2, 3])?;
//! ready.publish(&stream, &mut frame)?;
//! let message = [memory_handle.to_bytes(), ready.handle().to_bytes()];
//! # assert_eq!(ipc::MemoryHandle::from_bytes(&message[0])?, memory_handle);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! The other process:
//!
//! ```no_run
//! use cuvee::interop::ipc::{EventHandle, MemoryHandle};
//!
//! # let message = [[0; cuvee::interop::ipc::HANDLE_BYTES]; 2];
//! let device = cuvee::Device::new(0)?;
//! let stream = device.new_stream()?;
//! // SAFETY: the sender keeps both alive, and writes no more.
//! let mut frame = unsafe { MemoryHandle::from_bytes(&message[0])?.open::<u8>(&device) }?;
//! let ready = unsafe { EventHandle::from_bytes(&message[1])?.open(&device) }?;
//!
//! ready.acquire(&stream, &mut frame)?;
//! assert_eq!(frame.to_vec(&stream)?, [1, 2, 3]);
//! # Ok::<(), cuvee::Error>(())
//! ```

mod event;
mod memory;
mod wire;

pub use event::{EventHandle, SharedEvent};
pub use memory::{MemoryHandle, shared_buffer};
pub use wire::HANDLE_BYTES;
