//! The consumer's side of the protocol.

use crate::capsule;
use crate::exchange::Table;
use crate::stream::{Named, not_on_cuda};
use cuvee::interop::dlpack::{self, ManagedTensor, ffi};
use cuvee::{DeviceSlice, Stream};
use pyo3::exceptions::PyTypeError;
use pyo3::types::PyDict;
use pyo3::{intern, prelude::*};
use std::sync::Arc;

/// A caller's tensor, which is ready on the caller's stream.
pub struct Input {
    pub tensor: ManagedTensor,
    pub shape: Vec<usize>,
    pub stream: Arc<Stream>,
    is_producers_stream: bool,
}

impl Input {
    pub fn new(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Self> {
        // Earlier inputs go back here, so that the helper thread need not take the GIL for them.
        dlpack::call_due_deleters();
        let stream = Named::new(stream)?;
        let (tensor, is_producers_stream) = match through_table(tensor, &stream)? {
            Some(tensor) => (tensor, true),
            None => (through_capsule(tensor, &stream)?, false),
        };
        let stream = stream.borrow_for(&tensor)?;
        let shape = tensor.shape().iter().map(|&length| length as usize).collect();
        Ok(Self { tensor, shape, stream, is_producers_stream })
    }

    /// Gives the elements and the shape to `work`, which must use them only on the stream it gets.
    pub fn read<R>(
        self,
        work: impl FnOnce(&Arc<Stream>, &DeviceSlice<f32>, &[usize]) -> cuvee::Result<R>,
    ) -> cuvee::Result<R> {
        let Self { tensor, shape, stream, is_producers_stream } = self;
        // SAFETY: its producer has made it ready on this stream, which orders later writes too. On
        // the producer's own stream it may be freed once the work is queued, as after its own kernels.
        let values = unsafe {
            match is_producers_stream {
                true => tensor.borrow_shared(&stream),
                false => tensor.into_shared(&stream),
            }
        }?;
        work(&stream, &values, &shape)
    }
}

/// The quick way, for work on the stream that the producer itself is using.
fn through_table(object: &Bound<'_, PyAny>, stream: &Named) -> PyResult<Option<ManagedTensor>> {
    let py = object.py();
    let Some((table, tensor)) = Table::unwrap(object)? else { return Ok(None) };
    // Only PyTorch's `__dlpack__` refuses a tensor whose gradient would be lost.
    let has_gradient = object.getattr_opt(intern!(py, "requires_grad"))?;
    if has_gradient.map_or(Ok(false), |it| it.is_truthy())? {
        return Ok(None);
    }
    let device = tensor.device();
    let is_current = device.device_type == ffi::DEVICE_CUDA
        && table.current_stream(py, device)? == stream.argument();
    Ok(is_current.then_some(tensor))
}

fn through_capsule(object: &Bound<'_, PyAny>, stream: &Named) -> PyResult<ManagedTensor> {
    let py = object.py();
    // A producer on the host would refuse the stream, in words that do not name the cause.
    let (kind, _): (i32, i32) = object.call_method0(intern!(py, "__dlpack_device__"))?.extract()?;
    if ![ffi::DEVICE_CUDA, ffi::DEVICE_CUDA_MANAGED].contains(&kind) {
        return Err(not_on_cuda(kind));
    }

    let options = PyDict::new(py);
    options.set_item(intern!(py, "stream"), stream.argument())?;
    options.set_item(intern!(py, "max_version"), dlpack::VERSION)?;
    let ask = || object.call_method(intern!(py, "__dlpack__"), (), Some(&options));
    let capsule = match ask() {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            options.del_item("max_version")?;
            ask()
        }
        answer => answer,
    }?;
    capsule::unpack(capsule.cast()?)
}
