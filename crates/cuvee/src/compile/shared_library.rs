//! What calling NVRTC and calling nvJitLink have in common.

use std::ffi::{CString, c_char};

use super::error;
use crate::external::SharedLibrary;
use crate::{ErrorKind, Result};

/// The pair of functions that hands out one result: its size, then its bytes.
pub(super) struct Getter<Handle> {
    size: unsafe extern "C" fn(Handle, *mut usize) -> i32,
    bytes: unsafe extern "C" fn(Handle, *mut u8) -> i32,
}

impl<Handle: Copy> Getter<Handle> {
    /// # Safety
    ///
    /// The two functions have the types of this structure's fields.
    pub(super) unsafe fn new(library: &SharedLibrary, size: &str, bytes: &str) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Self { size: library.function(size)?, bytes: library.function(bytes)? }) }
    }

    /// The result, or the library's status.
    ///
    /// # Safety
    ///
    /// `handle` is live, and no other thread uses it.
    pub(super) unsafe fn get(&self, handle: Handle) -> Result<Vec<u8>, i32> {
        let check = |status| if status == 0 { Ok(()) } else { Err(status) };
        let mut size = 0;
        // SAFETY: the caller's promise.
        check(unsafe { (self.size)(handle, &mut size) })?;
        // One spare byte, as not every size that nvJitLink reports counts a text's NUL.
        let mut bytes = vec![0; size + 1];
        if size > 0 {
            // SAFETY: as above, and `bytes` has room for the result.
            check(unsafe { (self.bytes)(handle, bytes.as_mut_ptr()) })?;
        }
        bytes.truncate(size);
        Ok(bytes)
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
}

pub(super) fn c_string(what: &str, bytes: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(bytes).map_err(|nul| {
        let message =
            format!("{what} has a NUL at byte {}; it must be UTF-8 text", nul.nul_position());
        error(ErrorKind::InvalidArgument, message)
    })
}

/// Strings as an array of C pointers.
pub(super) struct CStrings {
    pub(super) pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl CStrings {
    pub(super) fn new(what: &str, items: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self> {
        let owners = items.into_iter().map(|item| c_string(what, item.as_ref()));
        let owners = owners.collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|owner| owner.as_ptr()).collect(), _owners: owners })
    }
}
