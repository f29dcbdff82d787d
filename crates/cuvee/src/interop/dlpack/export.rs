//! From a buffer to tensors for other libraries.

use super::ffi::{self, DLDevice, DLManagedTensor, DLManagedTensorVersioned, DLTensor};
use super::import::element_count;
use super::release::Loan;
use super::{Abi, LEGACY_STREAM, ManagedTensor, PER_THREAD_STREAM, VERSION, stream_argument};
use crate::interop::{DataType, Numeric, invalid};
use crate::{DeviceBuffer, Error, Result, Stream, Uses};
use std::ffi::c_void;
use std::{fmt, ptr, sync::Arc};

const EXPORTING: &str = "exporting a tensor";

/// A buffer that has been given up to other libraries: what a Python object with `__dlpack__` holds.
///
/// It makes any number of tensors of the same memory, which lives until it and all of them are gone.
#[derive(Clone)]
pub struct Export(Arc<Exported>);

pub(super) struct Exported {
    bytes: DeviceBuffer<u8>,
    data_type: DataType,
    shape: Vec<i64>,
    strides: Vec<i64>,
    pub stream: Arc<Stream>,
}

impl Export {
    /// Gives up `buffer`, as a row-major tensor of this shape on the GPU of `stream`. That should be
    /// the stream that consumers are likely to name. On an error the buffer comes back.
    #[allow(clippy::result_large_err)]
    pub fn new<T: Numeric>(
        stream: &Arc<Stream>,
        buffer: DeviceBuffer<T>,
        shape: &[usize],
    ) -> Result<Self, (Error, DeviceBuffer<T>)> {
        let (len, ordinal) = (buffer.len(), stream.device().ordinal());
        let lengths: Vec<_> = shape.iter().map(|&length| length as i64).collect();
        if element_count(&lengths) != Some(len) {
            let message = format!("the shape {shape:?} does not have the buffer's {len} elements");
            return Err((invalid(EXPORTING, message), buffer));
        }
        if len > 0 && buffer.device_ordinal() != Some(ordinal) {
            let message =
                format!("the buffer is not in the memory of the stream's device {ordinal}");
            return Err((invalid(EXPORTING, message), buffer));
        }
        let mut strides = vec![1_i64; shape.len()];
        for dimension in (1..shape.len()).rev() {
            strides[dimension - 1] = strides[dimension].saturating_mul(lengths[dimension].max(1));
        }
        let (bytes, data_type) = (buffer.into_cast()?, DataType::of::<T>());
        let stream = stream.clone();
        Ok(Self(Arc::new(Exported { bytes, data_type, shape: lengths, strides, stream })))
    }

    /// The answer to `__dlpack_device__`.
    pub fn device(&self) -> DLDevice {
        let device_id = self.0.stream.device().ordinal() as i32;
        DLDevice { device_type: ffi::DEVICE_CUDA, device_id }
    }

    /// A tensor that is ready for work queued later on `consumer`. The host does not wait.
    ///
    /// The memory is not used again before the work that is on `consumer` when the deleter is called
    /// has finished. A consumer that uses other streams too makes this one wait for them first.
    pub fn tensor_on(&self, consumer: &Arc<Stream>, abi: Abi) -> Result<ManagedTensor> {
        self.0.join(consumer)?;
        // On the deleter's thread, that handle would name another stream.
        let kept = (stream_argument(consumer) != PER_THREAD_STREAM).then(|| consumer.clone());
        self.tensor(kept, abi)
    }

    /// The answer to `__dlpack__(stream=stream)`: see [`tensor_on`](Self::tensor_on).
    ///
    /// Any stream but this export's own and the legacy default one may be gone when the deleter is
    /// called, and -1 names none. For those the deleter waits for the device, as `cudaFree` does.
    ///
    /// # Safety
    ///
    /// A number above 2 is a live stream in the same context as this export's.
    pub unsafe fn tensor_for(&self, stream: Option<isize>, abi: Abi) -> Result<ManagedTensor> {
        let own = &self.0.stream;
        let handle = match stream {
            None => LEGACY_STREAM,
            Some(-1) => return self.tensor(None, abi),
            Some(handle @ 1..) => handle as usize,
            Some(other) => {
                let message = format!("stream {other} is not allowed; the default stream is 1");
                return Err(invalid(EXPORTING, message));
            }
        };
        if handle == stream_argument(own) {
            self.tensor_on(own, abi)
        } else if handle == LEGACY_STREAM {
            self.tensor_on(&own.device().default_stream(), abi)
        } else {
            let raw = ptr::with_exposed_provenance_mut(handle);
            // SAFETY: the caller vouches for the stream during this call.
            self.0.join(&*unsafe { Stream::borrow_raw(raw, own.device()) })?;
            self.tensor(None, abi)
        }
    }

    fn tensor(&self, consumer: Option<Arc<Stream>>, abi: Abi) -> Result<ManagedTensor> {
        let Exported { bytes, data_type, shape, strides, .. } = &*self.0;
        let address = if bytes.is_empty() { 0 } else { bytes.address() as usize };
        let dl_tensor = DLTensor {
            data: ptr::with_exposed_provenance_mut(address),
            device: self.device(),
            ndim: shape.len() as i32,
            dtype: *data_type,
            shape: shape.as_ptr().cast_mut(),
            strides: strides.as_ptr().cast_mut(),
            byte_offset: 0,
        };
        let manager_ctx = boxed(Loan { exported: self.0.clone(), consumer }).as_ptr();
        let raw = match abi {
            Abi::Legacy => {
                boxed(DLManagedTensor { dl_tensor, manager_ctx, deleter: Some(delete_legacy) })
            }
            Abi::Versioned => boxed(DLManagedTensorVersioned {
                version: ffi::DLPackVersion { major: VERSION.0, minor: VERSION.1 },
                manager_ctx,
                deleter: Some(delete_versioned),
                flags: 0,
                dl_tensor,
            }),
        };
        // SAFETY: it is new, and its loan keeps the shape and the strides alive.
        unsafe { ManagedTensor::from_raw(raw, abi) }
    }
}

impl Exported {
    /// Orders `consumer` after cuvee's work on the memory, and the memory's next user after it.
    /// Consumers are not ordered against each other.
    pub fn join(&self, consumer: &Stream) -> Result<()> {
        // SAFETY: no work is queued, and the host cannot borrow a device buffer.
        consumer.claim(Uses::new().writes_shared(unsafe { self.bytes.shared_write() }))
    }
}

fn boxed<T>(value: T) -> ptr::NonNull<c_void> {
    ptr::NonNull::from(Box::leak(Box::new(value))).cast()
}

unsafe extern "C" fn delete_legacy(tensor: *mut DLManagedTensor) {
    // SAFETY: `Export::tensor` boxed both, and a deleter is called once.
    unsafe { Box::from_raw(Box::from_raw(tensor).manager_ctx.cast::<Loan>()) }.end();
}

unsafe extern "C" fn delete_versioned(tensor: *mut DLManagedTensorVersioned) {
    // SAFETY: `Export::tensor` boxed both, and a deleter is called once.
    unsafe { Box::from_raw(Box::from_raw(tensor).manager_ctx.cast::<Loan>()) }.end();
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Export({}, {:?}, {:?})", self.0.data_type, self.0.shape, self.device())
    }
}
