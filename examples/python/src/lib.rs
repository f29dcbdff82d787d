//! A Python extension that runs cuvee's algorithms on PyTorch and CuPy tensors, without copying them
//! and without waiting for the GPU.
//!
//! ```python
//! x = torch.rand(1000, device="cuda")
//! sums = cuvee_example.cumsum(x, torch.cuda.current_stream()).to(torch.Tensor)
//! ```

mod capsule;
mod cupy;
mod exchange;
mod input;
mod output;
mod stream;

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, ErrorKind};
use input::Input;
use output::Tensor;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The running sums of a float32 tensor's elements, as a new tensor of its shape.
#[pyfunction]
fn cumsum(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Tensor> {
    let input = Input::new(tensor, stream)?;
    detached(stream.py(), || {
        input.read(|on, values, shape| {
            Tensor::new(on, values.iter().inclusive_sum().collect(on)?, shape)
        })
    })
}

/// A float32 tensor's elements in rising order, as a new tensor of its shape.
#[pyfunction]
fn sort(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Tensor> {
    let input = Input::new(tensor, stream)?;
    detached(stream.py(), || {
        input.read(|on, values, shape| {
            let mut sorted = values.iter().collect(on)?;
            sorted.sort(on)?;
            Tensor::new(on, sorted, shape)
        })
    })
}

/// Sorts a float32 tensor's elements in place, and returns a tensor of the same memory.
#[pyfunction]
fn sort_(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Tensor> {
    let Input { tensor, shape, stream: on, .. } = Input::new(tensor, stream)?;
    detached(stream.py(), || {
        // SAFETY: its producer has made it ready on this stream, which orders later uses too.
        let mut values = unsafe { tensor.into_buffer::<f32>(&on) }?;
        values.sort(&on)?;
        Tensor::new(&on, values, &shape)
    })
}

/// A float32 tensor on device 0 with these elements.
#[pyfunction]
fn from_list(py: Python<'_>, values: Vec<f32>) -> PyResult<Tensor> {
    detached(py, || {
        let stream = Device::new(0)?.default_stream();
        Tensor::new(&stream, DeviceBuffer::from_slice(&stream, &values)?, &[values.len()])
    })
}

/// The elements of a float32 tensor.
#[pyfunction]
fn to_list(tensor: &Bound<'_, PyAny>, stream: &Bound<'_, PyAny>) -> PyResult<Vec<f32>> {
    let input = Input::new(tensor, stream)?;
    detached(stream.py(), || input.read(|on, values, _| values.to_vec(on)))
}

/// Blocks until every tensor that cuvee has finished with is back with its producer.
#[pyfunction]
fn finish_drops(py: Python<'_>) {
    py.detach(cuvee::finish_drops);
}

/// No producer's deleter may run while the interpreter shuts down.
#[pyfunction]
fn at_exit(py: Python<'_>) {
    py.detach(cuvee::interop::dlpack::stop_calling_deleters);
}

/// Runs cuvee without the GIL. A producer's deleter takes the GIL on cuvee's helper thread, and cuvee
/// waits for that thread when memory runs short.
fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> cuvee::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(exception)
}

fn exception(error: cuvee::Error) -> PyErr {
    match error.kind() {
        ErrorKind::InvalidArgument => PyValueError::new_err(error.to_string()),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

#[pymodule]
mod cuvee_example {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{Tensor, cumsum, finish_drops, from_list, sort, sort_, to_list};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let at_exit = wrap_pyfunction!(super::at_exit, module)?;
        module.py().import("atexit")?.call_method1("register", (at_exit,)).map(drop)
    }
}
