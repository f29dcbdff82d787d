//! Making CuPy's arrays with its own constructors, in a third of the time of its `from_dlpack`.

use crate::capsule;
use cuvee::interop::dlpack::{ManagedTensor, ffi::DLDevice};
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};
use pyo3::{intern, prelude::*};

pub struct CuPy {
    array: Py<PyType>,
    memory: Py<PyAny>,
    pointer: Py<PyAny>,
    current_stream: Py<PyAny>,
}

impl CuPy {
    /// CuPy's functions, if `class` is its array. Any other class does not import it.
    pub fn of(class: &Bound<'_, PyType>) -> PyResult<Option<&'static Self>> {
        static CUPY: PyOnceLock<CuPy> = PyOnceLock::new();
        let py = class.py();
        let cupy = match CUPY.get(py) {
            Some(cupy) => cupy,
            None if class.module()? == "cupy" => CUPY.get_or_try_init(py, || Self::import(py))?,
            None => return Ok(None),
        };
        Ok(class.is(&cupy.array).then_some(cupy))
    }

    fn import(py: Python<'_>) -> PyResult<Self> {
        let (cupy, cuda) = (py.import("cupy")?, py.import("cupy.cuda")?);
        Ok(Self {
            array: cupy.getattr("ndarray")?.cast_into()?.unbind(),
            memory: cuda.getattr("UnownedMemory")?.unbind(),
            pointer: cuda.getattr("MemoryPointer")?.unbind(),
            current_stream: cuda.getattr("get_current_stream")?.unbind(),
        })
    }

    /// The stream that CuPy now uses on `device`, numbered as for `__dlpack__`.
    pub fn current_stream(&self, py: Python<'_>, device: DLDevice) -> PyResult<usize> {
        let stream = self.current_stream.bind(py).call1((device.device_id,))?;
        Ok(stream.getattr(intern!(py, "ptr"))?.extract::<usize>()?.max(1))
    }

    /// An array, for a contiguous tensor that is ready on the current stream.
    pub fn wrap<'py>(&self, py: Python<'py>, tensor: ManagedTensor) -> PyResult<Bound<'py, PyAny>> {
        let (address, ordinal, element) =
            (tensor.address(), tensor.device().device_id, tensor.data_type());
        let bytes = tensor.shape().iter().product::<i64>() * i64::from(element.bits / 8);
        let shape = PyTuple::new(py, tensor.shape())?;
        // The capsule calls the deleter when the last array of this memory has gone.
        let owner = capsule::pack(py, tensor)?;
        let memory = self.memory.bind(py).call1((address, bytes, owner, ordinal))?;
        let start = self.pointer.bind(py).call1((memory, 0))?;
        self.array.bind(py).call1((shape, element.to_string(), start))
    }
}
