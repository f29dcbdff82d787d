//! The producer's side of the protocol.

use crate::cupy::CuPy;
use crate::exchange::Table;
use crate::{capsule, detached};
use cuvee::interop::Numeric;
use cuvee::interop::dlpack::{Abi, Export, ManagedTensor};
use cuvee::{DeviceBuffer, Stream};
use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyType};
use std::sync::Arc;

/// A result, for `torch.from_dlpack`, `cupy.from_dlpack` or its own `to`.
#[pyclass(frozen)]
pub struct Tensor(Export);

impl Tensor {
    pub fn new<T: Numeric>(
        stream: &Arc<Stream>,
        buffer: DeviceBuffer<T>,
        shape: &[usize],
    ) -> cuvee::Result<Self> {
        Export::new(stream, buffer, shape).map(Self).map_err(|(error, _)| error)
    }

    fn ready_on(&self, py: Python<'_>, current_stream: usize) -> PyResult<ManagedTensor> {
        // SAFETY: a library's current stream for a device is live, and on that device.
        detached(py, || unsafe { self.0.tensor_for(Some(current_stream as isize), Abi::Versioned) })
    }
}

#[pymethods]
impl Tensor {
    /// The same memory as a `cupy.ndarray`, a `torch.Tensor`, or another class with DLPack's table
    /// of C functions. It does what `from_dlpack` does, in far less time.
    fn to<'py>(&self, class: &Bound<'py, PyType>) -> PyResult<Bound<'py, PyAny>> {
        let py = class.py();
        if let Some(cupy) = CuPy::of(class)? {
            let stream = cupy.current_stream(py, self.0.device())?;
            return cupy.wrap(py, self.ready_on(py, stream)?);
        }
        let Some(table) = Table::of(class)? else {
            let message = format!("{class} has no DLPack exchange table; use `from_dlpack`");
            return Err(PyTypeError::new_err(message));
        };
        table.wrap(py, self.ready_on(py, table.current_stream(py, self.0.device())?)?)
    }

    fn __dlpack_device__(&self) -> (i32, i32) {
        let device = self.0.device();
        (device.device_type, device.device_id)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<isize>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        if copy == Some(true) || dl_device.is_some_and(|device| device != self.__dlpack_device__())
        {
            return Err(PyBufferError::new_err(
                "this tensor is only shared where it is, not copied",
            ));
        }
        // SAFETY: by the protocol, the number is a live stream on the tensor's device.
        let tensor = || unsafe { self.0.tensor_for(stream, Abi::for_consumer(max_version)) };
        capsule::pack(py, detached(py, tensor)?)
    }
}
