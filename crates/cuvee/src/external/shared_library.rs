//! Opening a library, and looking up its functions.

use crate::{Error, ErrorKind, Result};
use std::error::Error as _;
use std::{mem::ManuallyDrop, path::Path};

/// One of NVIDIA's libraries. It is never unloaded, so its functions stay callable.
pub(crate) struct SharedLibrary<'a> {
    library: ManuallyDrop<libloading::Library>,
    path: &'a Path,
}

impl<'a> SharedLibrary<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        // SAFETY: the initialisers of NVIDIA's libraries have no preconditions.
        let library = unsafe { libloading::Library::new(path) }.map_err(|e| unusable(path, e))?;
        Ok(Self { library: ManuallyDrop::new(library), path })
    }

    /// # Safety
    ///
    /// `F` is the type of the function called `name`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        let symbol = unsafe { self.library.get::<F>(name) };
        symbol.map(|symbol| *symbol).map_err(|e| unusable(self.path, e))
    }
}

fn unusable(path: &Path, failure: libloading::Error) -> Error {
    let message =
        format!("{} does not load: {}", path.display(), failure.source().unwrap_or(&failure));
    Error::new(ErrorKind::MissingLibrary, "loading a library", message).caused_by(failure)
}
