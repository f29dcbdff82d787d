//! Looking into a library.

use super::{Function, Kernel, Symbol, names, track_loan};
use crate::driver::{self, Handle, ask, call};
use crate::launch::Signature;
use crate::memory::SharedAllocation;
use crate::{Device, Result, sys};
use std::{ffi::c_void, fmt, sync::LazyLock};

/// A copyable reference to a [`Library`](super::Library). References to one library are equal.
#[derive(Clone, Copy)]
pub struct LibraryRef<'a> {
    raw: Handle<sys::CUlib_st>,
    code: &'a SharedAllocation,
}

/// The answer of the first device in use that gives one, or else the first device's error.
pub(super) fn on_any_device<T>(attempt: impl Fn(&Device) -> Result<T>) -> Result<T> {
    let devices = Device::in_use()?;
    attempt(&devices[0])
        .or_else(|error| devices[1..].iter().find_map(|device| attempt(device).ok()).ok_or(error))
}

impl<'a> LibraryRef<'a> {
    pub(super) fn new(raw: Handle<sys::CUlib_st>, code: &'a SharedAllocation) -> Self {
        Self { raw, code }
    }

    /// Refers to another owner's library.
    ///
    /// # Safety
    ///
    /// `library` is a `CUlibrary`. It stays loaded while the reference, anything looked up through
    /// it, or their queued work remains. The caller orders uses of its symbols that do not go
    /// through a borrowed reference.
    pub unsafe fn borrow_raw(library: *mut c_void) -> Self {
        // A reference has nowhere to keep state, so all borrowed libraries are ordered as one.
        static BORROWED: LazyLock<SharedAllocation> = LazyLock::new(|| track_loan(None));
        Self::new(Handle::new(library.cast()), &BORROWED)
    }

    /// The driver's handle.
    #[doc(alias = "get")]
    pub fn cu_library(self) -> sys::CUlibrary {
        self.raw.get()
    }

    fn find_kernel(self, name: &str) -> Result<Option<sys::CUkernel>> {
        on_any_device(|device| {
            let _entered = device.context().enter_relaxed()?;
            // SAFETY: the library is live, and the name is a C string.
            names::look_up(name, |name| unsafe {
                ask!(cuLibraryGetKernel(self.cu_library(), name))
            })
        })
    }

    /// Whether it has a kernel of this name.
    pub fn has_kernel(self, name: &str) -> Result<bool> {
        Ok(self.find_kernel(name)?.is_some())
    }

    /// A kernel whose signature is known only at run time.
    #[doc(alias = "cuLibraryGetKernel")]
    pub fn load_function(self, name: &str) -> Result<Function> {
        let raw = self
            .find_kernel(name)?
            .ok_or_else(|| names::no_such_kernel(name, self.kernel_names()))?;
        let function = Function::in_library(name.to_owned(), raw, self.code.clone());
        // Loading at the first launch would stall the device then.
        let mut outcomes: Vec<_> = Device::in_use()?
            .iter()
            .map(|device| function.loaded(device.context()).map(drop))
            .collect();
        outcomes.sort_by_key(Result::is_err);
        outcomes.swap_remove(0).map(|()| function)
    }

    /// A kernel, checked against the signature `S`: see [`Kernel`].
    ///
    /// # Errors
    ///
    /// [`NotFound`](crate::ErrorKind::NotFound), with the names that do exist, or
    /// [`SignatureMismatch`](crate::ErrorKind::SignatureMismatch), with the parameter that differs.
    pub fn kernel<S: Signature>(self, name: &str) -> Result<Kernel<S>> {
        self.load_function(name)?.typed()
    }

    /// The names of its kernels, sorted. It needs a driver for CUDA 12.4.
    #[doc(alias = "cuLibraryEnumerateKernels")]
    pub fn kernel_names(self) -> Result<Vec<String>> {
        let table = driver::table()?;
        let (count, enumerate) = (table.cuLibraryGetKernelCount, table.cuLibraryEnumerateKernels);
        on_any_device(|device| {
            let _entered = device.context().enter_relaxed()?;
            // SAFETY: the library is live, and these are the functions for libraries.
            unsafe { names::list(self.cu_library(), count, enumerate, table.cuKernelGetName) }
        })
    }

    fn find_global(self, name: &str, device: &Device) -> Result<Option<Symbol>> {
        let _entered = device.context().enter_relaxed()?;
        // SAFETY: the library is live, and the name is a C string.
        Symbol::find(name, self.code, Some(device.context()), |address, size, name| unsafe {
            call!(cuLibraryGetGlobal(address, size, self.cu_library(), name))
        })
    }

    /// Whether it has a `__device__` or `__constant__` variable of this name.
    pub fn has_global(self, name: &str, device: &Device) -> Result<bool> {
        Ok(self.find_global(name, device)?.is_some())
    }

    /// The copy of a `__device__` or `__constant__` variable that `device` has.
    #[doc(alias = "cuLibraryGetGlobal")]
    pub fn global(self, name: &str, device: &Device) -> Result<Symbol> {
        self.find_global(name, device)?.ok_or_else(|| names::no_such_symbol(name))
    }

    fn find_managed(self, name: &str) -> Result<Option<Symbol>> {
        on_any_device(|device| {
            let _entered = device.context().enter_relaxed()?;
            // SAFETY: the library is live, and the name is a C string.
            Symbol::find(name, self.code, None, |address, size, name| unsafe {
                call!(cuLibraryGetManaged(address, size, self.cu_library(), name))
            })
        })
    }

    /// Whether it has a `__managed__` variable of this name.
    pub fn has_managed(self, name: &str) -> Result<bool> {
        Ok(self.find_managed(name)?.is_some())
    }

    /// A `__managed__` variable, which all devices share.
    #[doc(alias = "cuLibraryGetManaged")]
    pub fn managed(self, name: &str) -> Result<Symbol> {
        self.find_managed(name)?.ok_or_else(|| names::no_such_symbol(name))
    }
}

impl PartialEq for LibraryRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cu_library() == other.cu_library()
    }
}

impl Eq for LibraryRef<'_> {}

impl fmt::Debug for LibraryRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LibraryRef").field(&self.cu_library()).finish()
    }
}
