//! DLPack's structures in Python's capsules.

use crate::exception;
use cuvee::interop::dlpack::{Abi, ManagedTensor};
use pyo3::exceptions::PyBufferError;
use pyo3::types::PyCapsule;
use pyo3::{ffi, prelude::*};
use std::ptr::NonNull;

const ABIS: [Abi; 2] = [Abi::Versioned, Abi::Legacy];

/// Takes the tensor out of a capsule, and renames that so that it does not delete the tensor too.
pub fn unpack(capsule: &Bound<'_, PyCapsule>) -> PyResult<ManagedTensor> {
    let abi = ABIS.into_iter().find(|abi| capsule.is_valid_checked(Some(abi.capsule_name())));
    let abi =
        abi.ok_or_else(|| PyBufferError::new_err("the capsule holds no unused DLPack tensor"))?;
    let raw = capsule.pointer_checked(Some(abi.capsule_name()))?;
    // SAFETY: the capsule is valid, and the new name is static.
    if unsafe { ffi::PyCapsule_SetName(capsule.as_ptr(), abi.used_capsule_name().as_ptr()) } != 0 {
        return Err(PyErr::fetch(capsule.py()));
    }
    // SAFETY: the name said what it held, and the renaming made that ours.
    unsafe { ManagedTensor::from_raw(raw, abi) }.map_err(exception)
}

pub fn pack(py: Python<'_>, tensor: ManagedTensor) -> PyResult<Bound<'_, PyCapsule>> {
    let (abi, raw) = (tensor.abi(), tensor.into_raw());
    // SAFETY: the capsule owns the structure, or else this function still does.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(py, raw, abi.capsule_name(), Some(delete_unused))
            .inspect_err(|_| drop(ManagedTensor::from_raw(raw, abi)))
    }
}

unsafe extern "C" fn delete_unused(capsule: *mut ffi::PyObject) {
    for abi in ABIS {
        let name = abi.capsule_name().as_ptr();
        // SAFETY: a capsule that still has this name owns such a structure.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule, name) != 0 {
                let raw = NonNull::new(ffi::PyCapsule_GetPointer(capsule, name));
                drop(raw.map(|raw| ManagedTensor::from_raw(raw, abi)));
            }
        }
    }
}
