//! From another library's tensor to a buffer.

use super::ManagedTensor;
use super::ffi::{self, DLDevice};
use super::managed_tensor::IMPORTING;
use super::returns::Imported;
use crate::driver::call;
use crate::interop::{DataType, Numeric, invalid, join};
use crate::{DeviceBuffer, Result, SharedSlice, Stream, sys};

impl ManagedTensor {
    /// The ordinal of the GPU that has its elements, or that its managed memory was allocated for.
    ///
    /// For managed memory the driver is asked, because DLPack numbers all of it as device 0.
    pub fn device_ordinal(&self) -> Option<usize> {
        let DLDevice { device_type, device_id } = self.device();
        let ordinal = match device_type {
            ffi::DEVICE_CUDA => device_id,
            // The driver does not know the address of an empty tensor.
            ffi::DEVICE_CUDA_MANAGED => home_of(self.tensor().data.addr()).unwrap_or(device_id),
            _ => return None,
        };
        ordinal.try_into().ok()
    }

    /// Its elements in row-major order, as a buffer that any stream can use.
    ///
    /// A helper thread, or [`call_due_deleters`](super::call_due_deleters), calls the producer's
    /// deleter once the buffer has been dropped and the work on it has finished. The tensor must be
    /// contiguous, writable, of type `T` and on the stream's GPU.
    ///
    /// # Safety
    ///
    /// The tensor is valid after the work now queued on `stream`, as it is when its producer was
    /// given [`stream_argument`](super::stream_argument). Cuvee orders only the work that goes
    /// through this buffer: the caller orders every other use of the memory against it.
    pub unsafe fn into_buffer<T: Numeric>(self, stream: &Stream) -> Result<DeviceBuffer<T>> {
        if self.is_read_only() {
            return Err(invalid(IMPORTING, "it is read-only; use `into_shared`, or copy it"));
        }
        // SAFETY: the caller makes the same promises.
        unsafe { self.import(stream) }
    }

    /// Like [`into_buffer`](Self::into_buffer), for reading alone, so it takes a read-only tensor too.
    ///
    /// # Safety
    ///
    /// The same, except that others may read the memory at any time.
    pub unsafe fn into_shared<T: Numeric>(self, stream: &Stream) -> Result<SharedSlice<T>> {
        // SAFETY: the caller makes the same promises, and nothing writes through the result.
        Ok(unsafe { self.import(stream) }?.into_shared())
    }

    /// Its elements for reading, while the caller keeps the tensor. This skips the event and the
    /// helper thread of [`into_shared`](Self::into_shared).
    ///
    /// # Safety
    ///
    /// The result is used only on `stream`, where the tensor is valid. The memory outlives that work,
    /// as it does if its producer frees in the order of that stream. Nothing writes it meanwhile.
    pub unsafe fn borrow_shared<T: Numeric>(&self, stream: &Stream) -> Result<SharedSlice<T>> {
        let (address, len) = self.elements(DataType::of::<T>(), stream.device().ordinal())?;
        // SAFETY: the caller keeps the elements alive, and orders other uses.
        Ok(unsafe { DeviceBuffer::borrow_raw(address, len, stream.device()) }?.into_shared())
    }

    unsafe fn import<T: Numeric>(self, stream: &Stream) -> Result<DeviceBuffer<T>> {
        let (address, len) = self.elements(DataType::of::<T>(), stream.device().ordinal())?;
        let owner = Imported::new(self, stream.device());
        // SAFETY: the elements live while the tensor does, and the caller orders other uses.
        let mut buffer =
            unsafe { DeviceBuffer::borrow_raw_with_owner(address, len, stream.device(), owner) }?;
        join(stream, &mut buffer)?;
        Ok(buffer)
    }

    /// The address and the number of its elements, if it is what the caller can use.
    fn elements(&self, wanted: DataType, ordinal: usize) -> Result<(u64, usize)> {
        check_device(self.device(), ordinal)?;
        if self.data_type() != wanted {
            let message = format!("its type is {}, where {wanted} is needed", self.data_type());
            return Err(invalid(IMPORTING, message));
        }
        let (tensor, shape) = (self.tensor(), self.shape());
        let len = element_count(shape)
            .ok_or_else(|| invalid(IMPORTING, format!("its shape {shape:?} is impossible")))?;
        if len == 0 {
            return Ok((0, 0));
        }
        if let Some(strides) = self.strides().filter(|strides| !is_contiguous(shape, strides)) {
            return Err(invalid(
                IMPORTING,
                format!(
                    "its layout is not contiguous and row-major: the shape is {shape:?} and the \
                     strides are {strides:?}; pass a contiguous copy"
                ),
            ));
        }
        let address = (tensor.data.addr() as u64).checked_add(tensor.byte_offset);
        let address = address.filter(|_| !tensor.data.is_null());
        Ok((address.ok_or_else(|| invalid(IMPORTING, "it has elements, and no address"))?, len))
    }
}

fn home_of(address: usize) -> Result<i32> {
    crate::device::refuse_in_host_closure()?;
    let (mut ordinal, wanted) =
        (0, sys::CUpointer_attribute_enum_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    // SAFETY: this attribute is an integer, and the address is only looked up.
    unsafe { call!(cuPointerGetAttribute((&raw mut ordinal).cast(), wanted, address as u64)) }?;
    Ok(ordinal)
}

fn check_device(DLDevice { device_type, device_id }: DLDevice, ordinal: usize) -> Result<()> {
    let place = match device_type {
        ffi::DEVICE_CUDA if usize::try_from(device_id) == Ok(ordinal) => return Ok(()),
        // Every GPU reaches managed memory.
        ffi::DEVICE_CUDA_MANAGED => return Ok(()),
        ffi::DEVICE_CUDA => format!("on CUDA device {device_id}"),
        ffi::DEVICE_CPU | ffi::DEVICE_CUDA_HOST => "in the host's memory".to_owned(),
        _ => format!("on a device of DLPack's type {device_type}"),
    };
    Err(invalid(IMPORTING, format!("it is {place}, and the stream is on CUDA device {ordinal}")))
}

pub(super) fn element_count(shape: &[i64]) -> Option<usize> {
    let mut lengths = shape.iter().map(|&length| usize::try_from(length).ok());
    let count = lengths.try_fold(1_usize, |count, length| Some(count.saturating_mul(length?)));
    count.filter(|&count| i64::try_from(count).is_ok())
}

/// The shape must have a possible number of elements other than 0.
fn is_contiguous(shape: &[i64], strides: &[i64]) -> bool {
    let mut step = 1;
    shape.iter().zip(strides).rev().all(|(&length, &stride)| {
        let expected = step;
        step *= length;
        // No step is ever taken along a dimension of 1, so producers give it any stride.
        length == 1 || stride == expected
    })
}
