//! Exchanging tensors with PyTorch, CuPy and others, without copying them.
//!
//! A [`ManagedTensor`] is what a DLPack capsule holds. One from another library becomes a buffer
//! with [`into_buffer`](ManagedTensor::into_buffer), and an [`Export`] makes them from a buffer. The
//! repository's `examples/python` adds the capsules, with PyO3.
//!
//! ```
//! use cuvee::interop::dlpack::{Abi, Export};
//! use cuvee::{Device, DeviceBuffer};
//!
//! let device = Device::new(0)?;
//! let (producer, consumer) = (device.new_stream()?, device.new_stream()?);
//! let matrix = DeviceBuffer::from_slice(&producer, &[1, 2, 3, 4, 5, 6])?;
//! let address = matrix.address();
//!
//! let export = Export::new(&producer, matrix, &[2, 3]).map_err(|(error, _buffer)| error)?;
//! let tensor = export.tensor_on(&consumer, Abi::Versioned)?;
//! assert_eq!(tensor.shape(), [2, 3]);
//!
//! // SAFETY: the tensor was made ready on this stream, and nothing else uses its memory.
//! let same = unsafe { tensor.into_buffer::<i32>(&consumer) }?;
//! assert_eq!((same.address(), same.to_vec(&consumer)?), (address, vec![1, 2, 3, 4, 5, 6]));
//! # Ok::<(), cuvee::Error>(())
//! ```

mod export;
pub mod ffi;
mod import;
mod managed_tensor;
mod release;
mod returns;

pub use export::Export;
pub use managed_tensor::{Abi, ManagedTensor};
pub use returns::{call_due_deleters, stop_calling_deleters};

use crate::Stream;

/// The DLPack version that cuvee writes and asks for. It reads every 1.x, and the legacy layout.
pub const VERSION: (u32, u32) = (1, 1);

/// How `__dlpack__` names the legacy and the per-thread default stream, as the driver does.
const LEGACY_STREAM: usize = 1;
const PER_THREAD_STREAM: usize = 2;

/// What to pass as `stream` to a producer's `__dlpack__`, to use its tensor on `stream`.
pub fn stream_argument(stream: &Stream) -> usize {
    // The protocol forbids 0, which to cuvee is the legacy stream.
    stream.cu_stream().expose_provenance().max(LEGACY_STREAM)
}
