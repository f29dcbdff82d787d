//! One of NVIDIA's compiler libraries, some of whose functions are wrapped.

use crate::patch::{Functions, redirect};
use parking_lot::Mutex;
use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

/// A program of NVRTC's, or a link of nvJitLink's.
pub type Handle = *mut c_void;

/// Both libraries' status for success is zero.
pub type Status = c_int;

pub struct Compiler {
    /// The wrapper's address for each function that has one.
    wrapper: fn(&str) -> Option<usize>,
    /// The loader's cookie for the library, and its real functions, while it is loaded.
    loaded: Mutex<Option<(usize, Functions)>>,
}

impl Compiler {
    pub const fn new(wrapper: fn(&str) -> Option<usize>) -> Self {
        Self { wrapper, loaded: Mutex::new(None) }
    }

    /// Wraps a library, unless another copy or version of it is wrapped already.
    ///
    /// # Safety
    ///
    /// As for [`redirect`].
    pub unsafe fn wrap(&self, path: &Path, base: usize, cookie: usize) {
        let mut loaded = self.loaded.lock();
        if loaded.is_none() {
            // SAFETY: the caller's promise.
            *loaded = unsafe { redirect(path, base, self.wrapper) }.map(|real| (cookie, real));
        }
    }

    pub fn forget(&self, cookie: usize) {
        self.loaded.lock().take_if(|loaded| loaded.0 == cookie);
    }

    /// One of the library's own functions.
    ///
    /// # Safety
    ///
    /// `F` is the type of a pointer to that function.
    pub unsafe fn real<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller names the function's type.
        self.loaded.lock().as_ref()?.1.get(name).map(|it| unsafe { std::mem::transmute_copy(it) })
    }

    /// A result, from the pair of functions `getter` + `Size` and `getter`.
    ///
    /// # Safety
    ///
    /// The pair takes a handle and an output, and the handle is null or one of the library's.
    pub unsafe fn output(&self, getter: &str, handle: Handle) -> Result<Vec<u8>, Status> {
        type Get<T> = unsafe extern "C" fn(Handle, *mut T) -> Status;
        let mut size = 0;
        // SAFETY: the caller vouches for the functions, and the buffer has the size that was given.
        unsafe {
            check(
                self.real::<Get<usize>>(&format!("{getter}Size")).map(|get| get(handle, &mut size)),
            )?;
            let mut bytes = vec![0_u8; size];
            if size > 0 {
                check(
                    self.real::<Get<c_char>>(getter)
                        .map(|get| get(handle, bytes.as_mut_ptr().cast())),
                )?;
            }
            Ok(bytes)
        }
    }
}

/// The status, in both libraries, for an input that is not valid.
const INVALID_INPUT: Status = 3;

/// The status of a call, which failed also if the library lacks the function.
pub fn check(status: Option<Status>) -> Result<(), Status> {
    match status.unwrap_or(INVALID_INPUT) {
        0 => Ok(()),
        status => Err(status),
    }
}

/// A cubin with this PTX attached, or else as it is.
pub fn with_ptx(cubin: Vec<u8>, ptx: Option<&str>) -> Vec<u8> {
    ptx.and_then(|ptx| cuvee_image::attach_ptx(&cubin, ptx).ok()).unwrap_or(cubin)
}

/// Answers a call for a result's size.
///
/// # Safety
///
/// `size` is null or live.
pub unsafe fn give_size(result: Result<Vec<u8>, Status>, size: *mut usize) -> Status {
    // SAFETY: the caller's promise.
    let size = unsafe { size.as_mut() }.ok_or(INVALID_INPUT);
    result.and_then(|bytes| size.map(|size| *size = bytes.len())).err().unwrap_or(0)
}

/// Answers a call for a result.
///
/// # Safety
///
/// `buffer` is null, or has the size that [`give_size`] gave.
pub unsafe fn give_bytes(result: Result<Vec<u8>, Status>, buffer: *mut u8) -> Status {
    match result {
        Err(status) => status,
        Ok(_) if buffer.is_null() => INVALID_INPUT,
        Ok(bytes) => {
            // SAFETY: the caller's promise.
            unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            0
        }
    }
}
