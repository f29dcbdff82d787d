//! The caller's streams.

use crate::{detached, exception};
use cuvee::interop::dlpack::{ManagedTensor, ffi};
use cuvee::{Device, Error, ErrorKind, Stream, driver};
use pyo3::exceptions::PyValueError;
use pyo3::{intern, prelude::*};
use std::collections::VecDeque;
use std::ptr;
use std::sync::{Arc, Mutex};

/// The streams that were borrowed last. A handle keeps the algorithms' scratch between calls, and
/// its Python object, so that no other stream can get its address.
static KEPT: Mutex<VecDeque<Arc<Stream>>> = Mutex::new(VecDeque::new());
const MOST_KEPT: usize = 8;

/// The handles up to this one name a default stream of whichever GPU is meant.
const LAST_DEFAULT: usize = 2;

/// PyTorch's or CuPy's stream, or `None` for the default one.
pub struct Named<'a, 'py> {
    object: &'a Bound<'py, PyAny>,
    handle: usize,
}

impl<'a, 'py> Named<'a, 'py> {
    pub fn new(object: &'a Bound<'py, PyAny>) -> PyResult<Self> {
        let py = object.py();
        let handle = match object.is_none() {
            true => 0,
            false => match object.getattr_opt(intern!(py, "cuda_stream"))? {
                Some(handle) => handle.extract()?,
                None => object.getattr(intern!(py, "ptr"))?.extract()?,
            },
        };
        Ok(Self { object, handle })
    }

    /// Its number for `__dlpack__`, to which 0 means nothing.
    pub fn argument(&self) -> usize {
        self.handle.max(1)
    }

    /// The stream, for work on a tensor that is on a GPU or in managed memory.
    pub fn borrow_for(&self, tensor: &ManagedTensor) -> PyResult<Arc<Stream>> {
        // Every GPU reaches managed memory, so there the stream has the say.
        let is_managed = tensor.device().device_type == ffi::DEVICE_CUDA_MANAGED;
        let ordinal = match is_managed && self.handle > LAST_DEFAULT {
            true => gpu_of(self.handle).map_err(exception)?,
            false => {
                tensor.device_ordinal().ok_or_else(|| not_on_cuda(tensor.device().device_type))?
            }
        };
        borrow(self, ordinal)
    }
}

pub fn not_on_cuda(device_type: i32) -> PyErr {
    PyValueError::new_err(format!("the tensor is not on a CUDA device, but on type {device_type}"))
}

fn borrow(&Named { object, handle }: &Named<'_, '_>, ordinal: usize) -> PyResult<Arc<Stream>> {
    let is_same = |kept: &&Arc<Stream>| {
        kept.cu_stream().addr() == handle && kept.device().ordinal() == ordinal
    };
    if let Some(stream) = KEPT.lock().unwrap().iter().find(is_same) {
        return Ok(stream.clone());
    }
    let owner = object.clone().unbind();
    detached(object.py(), || {
        let stream = borrow_anew(handle, ordinal, owner)?;
        let mut kept = KEPT.lock().unwrap();
        kept.push_front(stream.clone());
        let oldest = kept.remove(MOST_KEPT);
        // Its scratch and its Python object go once the lock is free.
        drop((kept, oldest));
        Ok(stream)
    })
}

fn borrow_anew(handle: usize, ordinal: usize, owner: Py<PyAny>) -> cuvee::Result<Arc<Stream>> {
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
}

fn gpu_of(handle: usize) -> cuvee::Result<usize> {
    let (table, raw) = (driver::table()?, ptr::with_exposed_provenance_mut(handle));
    let (mut context, mut device) = (ptr::null_mut(), 0);
    // SAFETY: the stream and its context live as long as its Python object. The push is undone.
    unsafe {
        driver::check("cuStreamGetCtx", (table.cuStreamGetCtx)(raw, &mut context))?;
        driver::check("cuCtxPushCurrent", (table.cuCtxPushCurrent)(context))?;
        let status = (table.cuCtxGetDevice)(&mut device);
        driver::check("cuCtxPopCurrent", (table.cuCtxPopCurrent)(&mut context))?;
        driver::check("cuCtxGetDevice", status).map(|()| device as usize)
    }
}
