//! Finding NVIDIA's driver.

use crate::{CUresult, GetProcAddress, Table};
use std::{error::Error, ffi::c_int};

/// The file name of the driver's shared library.
pub const DRIVER_LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Why the driver could not be loaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    /// There is no such library.
    #[error("{DRIVER_LIBRARY} was not found")]
    NotInstalled,
    /// The library exists, and the system's loader refused it for this reason.
    #[error("{DRIVER_LIBRARY} is installed but does not load: {0}")]
    Broken(String),
    /// The library predates CUDA 12.0.
    #[error("{DRIVER_LIBRARY} is older than CUDA 12.0")]
    TooOld,
    /// The library is the toolkit's stub, which exists only to be linked against.
    #[error("{DRIVER_LIBRARY} is the CUDA toolkit's stub")]
    Stub,
}

/// Loads NVIDIA's driver, which then stays loaded for the life of the process.
pub fn load() -> Result<Table, LoadError> {
    // SAFETY: the driver's initialisers have no preconditions, and it is never unloaded.
    let library = unsafe { libloading::Library::new(DRIVER_LIBRARY) }.map_err(|error| {
        let cause = error.source().unwrap_or(&error).to_string();
        if means_absent(&cause) { LoadError::NotInstalled } else { LoadError::Broken(cause) }
    })?;
    let library = std::mem::ManuallyDrop::new(library);
    if is_stub(&library) {
        return Err(LoadError::Stub);
    }
    // SAFETY: this is the symbol's signature in cuda.h.
    let get_proc_address = unsafe { library.get::<GetProcAddress>("cuGetProcAddress_v2") }
        .map_err(|_| LoadError::TooOld)?;
    // SAFETY: it is the driver's own function, and the driver stays loaded.
    Ok(unsafe { Table::resolve(*get_proc_address) })
}

/// The stub gives the same status from every function.
fn is_stub(library: &libloading::Library) -> bool {
    type GetVersion = unsafe extern "C" fn(*mut c_int) -> CUresult;
    // SAFETY: this is the symbol's signature in cuda.h, and it may be called before `cuInit`.
    let status = unsafe { library.get::<GetVersion>("cuDriverGetVersion").map(|get| get(&mut 0)) };
    matches!(status, Ok(crate::cudaError_enum_CUDA_ERROR_STUB_LIBRARY))
}

/// Loaders tell an absent library from a broken one, or an absent dependency, only in words.
fn means_absent(cause: &str) -> bool {
    let glibc = format!("{DRIVER_LIBRARY}: cannot open shared object file: No such file");
    let musl = format!("library {DRIVER_LIBRARY}: No such file");
    cause.starts_with(&glibc)
        || cause.contains(&musl)
        || cause.contains("(no such file)")
        || cause.ends_with("(os error 126)")
}

#[cfg(all(test, unix))]
mod tests {
    use super::means_absent;

    #[test]
    fn an_absent_dependency_is_a_broken_driver_and_not_an_absent_one() {
        let absent = "cannot open shared object file: No such file or directory";
        assert!(means_absent(&format!("libcuda.so.1: {absent}")));
        assert!(!means_absent(&format!("libnvrm_gpu.so: {absent}")));
        assert!(!means_absent("/usr/lib/libcuda.so.1: file too short"));
    }
}
