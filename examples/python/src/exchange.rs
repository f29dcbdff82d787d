//! DLPack's table of C functions, which PyTorch has from 2.10. It passes tensors without running
//! Python code, and orders no streams.

use crate::exception;
use cuvee::interop::dlpack::ffi::{DLDevice, DLPackVersion};
use cuvee::interop::dlpack::{self, Abi, ManagedTensor};
use pyo3::exceptions::PyBufferError;
use pyo3::types::{PyCapsule, PyType};
use pyo3::{ffi::PyObject, intern, prelude::*};
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

/// `DLPackExchangeAPI` in `dlpack.h`. Its functions need the GIL, and return 0 or raise an error.
#[repr(C)]
pub struct Table {
    version: DLPackVersion,
    older: *const c_void,
    allocate: *const c_void,
    from_object: unsafe extern "C" fn(*mut PyObject, *mut *mut c_void) -> c_int,
    to_object: unsafe extern "C" fn(*mut c_void, *mut *mut PyObject) -> c_int,
    view_of_object: *const c_void,
    current_stream: unsafe extern "C" fn(i32, i32, *mut *mut c_void) -> c_int,
}

impl Table {
    /// The class's own table. An inherited one would go past a subclass's `__dlpack__`.
    pub fn of(class: &Bound<'_, PyType>) -> PyResult<Option<&'static Self>> {
        let (py, name) = (class.py(), intern!(class.py(), "__dlpack_c_exchange_api__"));
        let attributes = class.getattr(intern!(py, "__dict__"))?;
        if !attributes.contains(name)? {
            return Ok(None);
        }
        let capsule = attributes.get_item(name)?;
        let table = capsule.cast::<PyCapsule>()?.pointer_checked(Some(c"dlpack_exchange_api"))?;
        // SAFETY: every version starts with its number, and a table lasts as long as the process.
        unsafe {
            let is_known = table.cast::<DLPackVersion>().read().major == dlpack::VERSION.0;
            Ok(is_known.then(|| table.cast().as_ref()))
        }
    }

    /// The stream that the library now uses on `device`, numbered as for `__dlpack__`.
    pub fn current_stream(&self, py: Python<'_>, device: DLDevice) -> PyResult<usize> {
        let mut stream = ptr::null_mut();
        // SAFETY: it only writes its answer.
        check(py, unsafe {
            (self.current_stream)(device.device_type, device.device_id, &mut stream)
        })?;
        Ok(stream.expose_provenance().max(1))
    }

    /// The tensor of an object whose class has a table, ready on the library's current stream.
    pub fn unwrap(object: &Bound<'_, PyAny>) -> PyResult<Option<(&'static Self, ManagedTensor)>> {
        let Some(table) = Self::of(&object.get_type())? else { return Ok(None) };
        let mut raw = ptr::null_mut();
        // SAFETY: the object is of the table's class.
        check(object.py(), unsafe { (table.from_object)(object.as_ptr(), &mut raw) })?;
        let raw = NonNull::new(raw).ok_or_else(|| PyBufferError::new_err("it gave no tensor"))?;
        // SAFETY: the function gives its caller a versioned structure.
        let tensor = unsafe { ManagedTensor::from_raw(raw, Abi::Versioned) };
        Ok(Some((table, tensor.map_err(exception)?)))
    }

    /// An object of the table's class, for a tensor that is ready on the current stream.
    pub fn wrap<'py>(&self, py: Python<'py>, tensor: ManagedTensor) -> PyResult<Bound<'py, PyAny>> {
        assert_eq!(tensor.abi(), Abi::Versioned);
        let mut object = ptr::null_mut();
        // SAFETY: the function takes the structure over, and gives a new reference.
        unsafe {
            check(py, (self.to_object)(tensor.into_raw().as_ptr(), &mut object))?;
            Bound::from_owned_ptr_or_err(py, object)
        }
    }
}

fn check(py: Python<'_>, status: c_int) -> PyResult<()> {
    if status == 0 { Ok(()) } else { Err(PyErr::fetch(py)) }
}
