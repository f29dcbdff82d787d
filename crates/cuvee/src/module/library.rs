//! Code loaded for every device.

use super::library_ref::on_any_device;
use super::{Function, Kernel, LibraryRef, Symbol, exempt_unless_it_has_symbols, load, track_code};
use crate::driver::{Handle, ask, call};
use crate::launch::{Repeats, Signature};
use crate::memory::SharedAllocation;
use crate::{Device, Error, Result, sys};
use cuvee_image::Image;
use std::ptr::null_mut;
use std::{ffi::c_void, fmt, path::Path};

/// PTX, a cubin or a fatbin, whose kernels launch on any device. Clones share the code.
///
/// The code stays loaded until the library, its kernels and symbols, and their queued work are
/// gone. Loading waits for the work that is running on the device, so load ahead of a pipeline.
///
/// ```
/// let ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry idle() { ret; }";
/// let library = cuvee::Library::from_bytes(ptx.as_bytes())?;
/// assert!(library.has_kernel("idle")?);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone)]
pub struct Library {
    raw: Handle<sys::CUlib_st>,
    code: SharedAllocation,
}

impl Library {
    /// Loads PTX, a cubin or a fatbin, at any alignment.
    ///
    /// It is an error unless one of the devices in use can run it. If none is in use yet, that is
    /// device 0.
    #[doc(alias = "cuLibraryLoadData")]
    pub fn from_bytes(image: &[u8]) -> Result<Self> {
        let image = load::image_from_bytes(image)?;
        let _span = load::loading(&image);
        let raw = Handle::new(on_any_device(|device| {
            let _entered = device.context().enter_relaxed()?;
            // SAFETY: the image's headers agree with its length, and the driver keeps its own copy.
            let raw = unsafe {
                ask!(cuLibraryLoadData(
                    image.as_ptr(),
                    null_mut(),
                    null_mut(),
                    0,
                    null_mut(),
                    null_mut(),
                    0
                ))
            };
            raw.map_err(|error| diagnose(error, device, &image))
        })?);
        // SAFETY: it runs once nothing holds the code and no launch of it is unfinished.
        let code = track_code(None, move || drop(unsafe { call!(cuLibraryUnload(raw.get())) }));
        exempt_unless_it_has_symbols(&code, &image);
        let library = Self { raw, code };
        // The driver accepts any image here, and looks at it only when it is first used.
        on_any_device(|device| {
            let _entered = device.context().enter_relaxed()?;
            // SAFETY: the library is live, and the call writes its answer.
            let module: Result<sys::CUmodule> = unsafe { ask!(cuLibraryGetModule(raw.get())) };
            module.map_err(|error| diagnose(error, device, &image))?;
            Repeats::prepare(device.context())
        })?;
        Ok(library)
    }

    /// Loads a file of PTX, a cubin or a fatbin.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if it cannot be read, [`InvalidImage`](crate::ErrorKind::InvalidImage)
    /// if it is damaged or has no code for the device, and [`DriverTooOld`](crate::ErrorKind::DriverTooOld)
    /// if its PTX is too new.
    #[doc(alias = "cuLibraryLoadFromFile")]
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        load::from_file(path.as_ref(), Self::from_bytes)
    }

    /// Uses another owner's library, and keeps `owner` for as long as it is needed.
    ///
    /// # Safety
    ///
    /// `library` is a `CUlibrary` that stays loaded while `owner` lives. The caller orders uses of
    /// its symbols that do not go through this handle.
    pub unsafe fn borrow_raw_with_owner(
        library: *mut c_void,
        owner: impl Send + Sync + 'static,
    ) -> Self {
        Self { raw: Handle::new(library.cast()), code: track_code(None, move || drop(owner)) }
    }

    /// A copyable reference to it.
    pub fn as_ref(&self) -> LibraryRef<'_> {
        LibraryRef::new(self.raw, &self.code)
    }

    /// The driver's handle.
    pub fn cu_library(&self) -> sys::CUlibrary {
        self.raw.get()
    }
}

/// A library gives no compiler log, so this loads the image again as a module to get one.
fn diagnose(error: Error, device: &Device, image: &Image) -> Error {
    match load::module(device.context(), image) {
        Err(explained) => explained,
        Ok(module) => {
            let _entered = device.context().enter_relaxed();
            // SAFETY: nothing else knows the module.
            drop(unsafe { call!(cuModuleUnload(module)) });
            error
        }
    }
}

macro_rules! forward {
    ($($name:ident $(<$generic:ident>)? ($($argument:ident: $ty:ty),*) -> $output:ty;)*) => {
        impl Library {$(
            #[doc = concat!("See [`LibraryRef::", stringify!($name), "`].")]
            pub fn $name $(<$generic: Signature>)? (&self, $($argument: $ty),*) -> Result<$output> {
                self.as_ref().$name($($argument),*)
            }
        )*}
    };
}

forward! {
    kernel<S>(name: &str) -> Kernel<S>;
    load_function(name: &str) -> Function;
    has_kernel(name: &str) -> bool;
    kernel_names() -> Vec<String>;
    global(name: &str, device: &Device) -> Symbol;
    has_global(name: &str, device: &Device) -> bool;
    managed(name: &str) -> Symbol;
    has_managed(name: &str) -> bool;
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.cu_library()).finish()
    }
}
