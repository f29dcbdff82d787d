//! Looking things up by name, and saying what exists when that fails.

use crate::driver::check;
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::{CStr, CString, c_char, c_uint};

/// How many kernel names an error lists.
const LISTED: usize = 20;

/// Runs a driver look-up, and gives `None` if there is no such name.
pub(super) fn look_up<T>(
    name: &str,
    get: impl FnOnce(*const c_char) -> Result<T>,
) -> Result<Option<T>> {
    let Some(name) = CString::new(name).ok().filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    match get(name.as_ptr()) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

pub(super) fn no_such_symbol(name: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        "looking up a symbol",
        format!("there is no variable {name:?} of that kind"),
    )
}

pub(super) fn no_such_kernel(name: &str, names: Result<Vec<String>>) -> Error {
    let error = Error::new(
        ErrorKind::NotFound,
        "looking up a kernel",
        format!("there is no kernel {name:?}"),
    );
    let Ok(mut names) = names else { return error };
    // Likely matches, such as the mangled form of the name, come first.
    names.sort_by_key(|known| !known.contains(name));
    let is_mangled =
        names.first().is_some_and(|known| known.starts_with("_Z") && known.contains(name));
    let error = error.explain(format!(
        "There are {}: {}",
        names.len(),
        names[..names.len().min(LISTED)].join(", ")
    ));
    if is_mangled {
        error.explain("Declare the kernel `extern \"C\"` to keep its name.")
    } else {
        error
    }
}

type Count<Owner> = unsafe extern "C" fn(*mut c_uint, Owner) -> sys::CUresult;
type Enumerate<Owner, T> = unsafe extern "C" fn(*mut *mut T, c_uint, Owner) -> sys::CUresult;
type GetName<T> = unsafe extern "C" fn(*mut *const c_char, *mut T) -> sys::CUresult;

/// The sorted names of the kernels in a module or library.
///
/// # Safety
///
/// `owner` is live, and the functions are the driver's three for its type.
pub(super) unsafe fn list<Owner: Copy, T>(
    owner: Owner,
    count: Count<Owner>,
    enumerate: Enumerate<Owner, T>,
    get_name: GetName<T>,
) -> Result<Vec<String>> {
    const OPERATION: &str = "listing kernels";
    let mut len = 0;
    // SAFETY: the call only writes its answer.
    check(OPERATION, unsafe { count(&mut len, owner) })?;
    let mut kernels = vec![std::ptr::null_mut(); len as usize];
    if len > 0 {
        // SAFETY: the list has room for `len` handles.
        check(OPERATION, unsafe { enumerate(kernels.as_mut_ptr(), len, owner) })?;
    }
    // SAFETY: each handle is live.
    let names = kernels.into_iter().map(|kernel| unsafe { name_of(kernel, get_name) });
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// # Safety
///
/// `kernel` is live, and `get_name` is the driver's function for its type.
pub(super) unsafe fn name_of<T>(kernel: *mut T, get_name: GetName<T>) -> Result<String> {
    let mut name = std::ptr::null();
    // SAFETY: on success the driver gives a C string that lives as long as the kernel.
    unsafe {
        check("reading a kernel's name", get_name(&mut name, kernel))?;
        Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}
