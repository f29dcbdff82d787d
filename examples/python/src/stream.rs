//! The caller's streams.

use crate::detached;
use cuvee::{Device, Error, ErrorKind, Stream, driver};
use pyo3::{intern, prelude::*};
use std::collections::VecDeque;
use std::ptr;
use std::sync::{Arc, Mutex};

/// The streams that were borrowed last. A handle keeps the algorithms' scratch between calls, and
/// its Python object, so that no other stream can get its address.
static KEPT: Mutex<VecDeque<Arc<Stream>>> = Mutex::new(VecDeque::new());
const MOST_KEPT: usize = 8;

/// Takes PyTorch's or CuPy's stream, or `None` for the default one.
pub fn borrow(object: &Bound<'_, PyAny>, ordinal: usize) -> PyResult<Arc<Stream>> {
    let py = object.py();
    let handle: usize = match object.is_none() {
        true => 0,
        false => {
            let handle = object.getattr(intern!(py, "cuda_stream"));
            handle.or_else(|_| object.getattr(intern!(py, "ptr")))?.extract()?
        }
    };
    let is_same = |kept: &&Arc<Stream>| {
        kept.cu_stream().addr() == handle && kept.device().ordinal() == ordinal
    };
    if let Some(stream) = KEPT.lock().unwrap().iter().find(is_same) {
        return Ok(stream.clone());
    }
    let owner = object.clone().unbind();
    detached(py, || {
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
