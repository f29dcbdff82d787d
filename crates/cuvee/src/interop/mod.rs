//! Working with other libraries, other processes and other machines.
//!
//! | For | Start at | Feature |
//! |---|---|---|
//! | Tensors of PyTorch and CuPy | [`dlpack`] | |
//! | Memory and events that processes share | [`ipc`] | |
//! | Memory and semaphores of Vulkan and other graphics APIs | [`external`] | |
//! | Another library's memory, for the length of a call | [`BorrowedSlice`] | |
//! | A buffer that grows in place | [`GrowableBuffer`] | |
//! | Collectives over GPUs and machines | `nccl` | `nccl` |
//! | Ranges in a profiler's timeline | `nvtx` | `nvtx` |
//!
//! To use another library's context, stream or memory directly, see
//! [`Stream::borrow_raw`](crate::Stream::borrow_raw) and [`Stream::lend`](crate::Stream::lend).

mod borrowed_slice;
mod data_type;
pub mod dlpack;
pub mod external;
mod growable;
pub mod ipc;
#[cfg(feature = "nccl")]
pub mod nccl;
#[cfg(feature = "nvtx")]
pub mod nvtx;

pub use borrowed_slice::BorrowedSlice;
pub use data_type::{DataType, Numeric};
pub use growable::GrowableBuffer;

use crate::{Device, DeviceSlice, Error, ErrorKind, Result, Stream, Uses};
use std::sync::{Mutex, MutexGuard, PoisonError};

fn invalid(operation: &'static str, message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, operation, message)
}

/// Makes `stream` wait for all work on `memory`, and later work on `memory` wait for what is now
/// queued on `stream`. This is how foreign work on that stream gets into the order.
fn join<T>(stream: &Stream, memory: &mut DeviceSlice<T>) -> Result<()> {
    stream.claim(Uses::new().writes(memory))
}

/// Runs calls that give something back. A context that cannot be made current is no reason to leak.
fn clean_up(device: &Device, calls: impl Fn()) {
    device.with_context(&calls).unwrap_or_else(|_| calls());
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
