//! The consumer's side of the protocol.

use crate::{capsule, detached};
use cuvee::interop::dlpack::{self, ManagedTensor, ffi};
use cuvee::{Device, Error, ErrorKind, Stream, driver};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::{ptr, sync::Arc};

/// A caller's tensor, which is ready on the caller's stream.
pub struct Input {
    pub tensor: ManagedTensor,
    pub shape: Vec<usize>,
    pub stream: Arc<Stream>,
}

impl Input {
    pub fn new(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = tensor.py();
        let (device_type, ordinal) = tensor.call_method0("__dlpack_device__")?.extract()?;
        // A producer on the host would refuse the stream, in words that do not name the cause.
        if ![ffi::DEVICE_CUDA, ffi::DEVICE_CUDA_MANAGED].contains(&device_type) {
            let message = format!("the tensor is not on a CUDA device, but on type {device_type}");
            return Err(PyValueError::new_err(message));
        }
        let stream = borrow_stream(stream, ordinal)?;

        let options = PyDict::new(py);
        options.set_item("stream", dlpack::stream_argument(&stream))?;
        let legacy_options = options.copy()?;
        options.set_item("max_version", dlpack::VERSION)?;
        let ask = |options| tensor.call_method("__dlpack__", (), Some(options));
        let capsule = match ask(&options) {
            Err(error) if error.is_instance_of::<PyTypeError>(py) => ask(&legacy_options),
            answer => answer,
        }?;
        let tensor = capsule::unpack(capsule.cast()?)?;
        let shape = tensor.shape().iter().map(|&length| length as usize).collect();
        Ok(Self { tensor, shape, stream })
    }
}

/// Takes PyTorch's or CuPy's stream, or `None` for the default one.
fn borrow_stream(object: &Bound<'_, PyAny>, ordinal: usize) -> PyResult<Arc<Stream>> {
    let handle: usize = match object.is_none() {
        true => 0,
        false => object.getattr("cuda_stream").or_else(|_| object.getattr("ptr"))?.extract()?,
    };
    let owner = object.clone().unbind();
    detached(object.py(), || {
        let (device, raw) = (Device::new(ordinal)?, ptr::with_exposed_provenance_mut(handle));
        let (get_context, mut context) = (driver::table()?.cuStreamGetCtx, ptr::null_mut());
        // SAFETY: the stream lives as long as its Python object.
        let status = device.with_context(|| unsafe { get_context(raw, &mut context) })?;
        driver::check("cuStreamGetCtx", status)?;
        if context != device.cu_ctx() {
            let message = format!("the tensor is on CUDA device {ordinal}, and the stream is not");
            return Err(Error::new(ErrorKind::InvalidArgument, "borrowing a stream", message));
        }
        // SAFETY: it is a stream of this context, and lives as long as its Python object.
        Ok(unsafe { Stream::borrow_raw_with_owner(raw.cast(), &device, owner) })
    })
}
