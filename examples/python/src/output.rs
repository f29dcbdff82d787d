//! The producer's side of the protocol.

use crate::{capsule, detached};
use cuvee::interop::Numeric;
use cuvee::interop::dlpack::{Abi, Export};
use cuvee::{DeviceBuffer, Stream};
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::sync::Arc;

/// A result, for `torch.from_dlpack` or `cupy.from_dlpack`.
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
}

#[pymethods]
impl Tensor {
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
