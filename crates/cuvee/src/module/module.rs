//! Code loaded for one device.

use super::{
    Function, Kernel, Symbol, exempt_unless_it_has_symbols, load, names, track_code, track_loan,
};
use crate::device::Context;
use crate::driver::{self, Handle, ask, call};
use crate::launch::{Repeats, Signature};
use crate::memory::SharedAllocation;
use crate::{Device, Result, sys};
use std::{ffi::c_void, fmt, path::Path, sync::Arc};

/// PTX, a cubin or a fatbin, loaded for one device. A [`Library`](super::Library) serves them all.
///
/// The code stays loaded until the module, its kernels and symbols, and their queued work are gone.
/// Loading waits for the work that is running on the device, so load ahead of a pipeline.
pub struct Module {
    raw: Handle<sys::CUmod_st>,
    pub(super) context: Arc<Context>,
    pub(super) code: SharedAllocation,
}

impl Device {
    /// Compiles PTX text for this device.
    pub fn load_module_from_ptx_src(&self, ptx: &str) -> Result<Arc<Module>> {
        Module::from_bytes(self, ptx.as_bytes())
    }
}

impl Module {
    /// Loads PTX, a cubin or a fatbin, at any alignment.
    #[doc(alias = "cuModuleLoadData")]
    pub fn from_bytes(device: &Device, image: &[u8]) -> Result<Arc<Self>> {
        let image = load::image_from_bytes(image)?;
        let raw = Handle::new(load::module(device.context(), &image)?);
        // SAFETY: it runs once nothing holds the code and no launch of it is unfinished.
        let module =
            Self::new(raw, device, move || drop(unsafe { call!(cuModuleUnload(raw.get())) }));
        exempt_unless_it_has_symbols(&module.code, &image);
        Repeats::prepare(device.context()).map(|()| module)
    }

    /// Loads a file of PTX, a cubin or a fatbin.
    #[doc(alias = "cuModuleLoad")]
    pub fn from_file(device: &Device, path: impl AsRef<Path>) -> Result<Arc<Self>> {
        load::from_file(path.as_ref(), |image| Self::from_bytes(device, image))
    }

    /// Uses another library's module. Dropping the handle does not unload it.
    ///
    /// # Safety
    ///
    /// `module` is a `CUmodule` of the context of `device`. It stays loaded while the handle,
    /// anything looked up through it, or their queued work remains. The caller orders uses of its
    /// symbols that do not go through this handle.
    pub unsafe fn borrow_raw(module: *mut c_void, device: &Device) -> Arc<Self> {
        let context = device.context().clone();
        Arc::new(Self {
            raw: Handle::new(module.cast()),
            code: track_loan(Some(&context)),
            context,
        })
    }

    /// Like [`borrow_raw`](Self::borrow_raw), and keeps `owner` for as long as it is needed.
    ///
    /// # Safety
    ///
    /// `module` is a `CUmodule` of the context of `device`, and stays loaded while `owner` lives.
    /// The caller orders uses of its symbols that do not go through this handle.
    pub unsafe fn borrow_raw_with_owner(
        module: *mut c_void,
        device: &Device,
        owner: impl Send + Sync + 'static,
    ) -> Arc<Self> {
        Self::new(Handle::new(module.cast()), device, move || drop(owner))
    }

    fn new(
        raw: Handle<sys::CUmod_st>,
        device: &Device,
        unload: impl FnOnce() + Send + Sync + 'static,
    ) -> Arc<Self> {
        let context = device.context().clone();
        Arc::new(Self { raw, code: track_code(Some(&context), unload), context })
    }

    /// The driver's handle.
    pub fn cu_module(&self) -> sys::CUmodule {
        self.raw.get()
    }

    fn find_function(&self, name: &str) -> Result<Option<sys::CUfunction>> {
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: the module is live, and the name is a C string.
        names::look_up(name, |name| unsafe { ask!(cuModuleGetFunction(self.cu_module(), name)) })
    }

    /// Whether it has a kernel of this name.
    pub fn has_kernel(&self, name: &str) -> Result<bool> {
        Ok(self.find_function(name)?.is_some())
    }

    /// A kernel whose signature is known only at run time.
    #[doc(alias = "cuModuleGetFunction")]
    pub fn load_function(&self, name: &str) -> Result<Function> {
        let raw = self
            .find_function(name)?
            .ok_or_else(|| names::no_such_kernel(name, self.kernel_names()))?;
        let function = Function::in_module(name.to_owned(), raw, self);
        function.loaded(&self.context)?;
        Ok(function)
    }

    /// A kernel, checked against the signature `S`: see [`Kernel`].
    pub fn kernel<S: Signature>(&self, name: &str) -> Result<Kernel<S>> {
        self.load_function(name)?.typed()
    }

    /// The names of its kernels, sorted. It needs a driver for CUDA 12.4.
    #[doc(alias = "cuModuleEnumerateFunctions")]
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let (_entered, table) = (self.context.enter_relaxed()?, driver::table()?);
        let (count, enumerate) = (table.cuModuleGetFunctionCount, table.cuModuleEnumerateFunctions);
        // SAFETY: the module is live, and these are the functions for modules.
        unsafe { names::list(self.cu_module(), count, enumerate, table.cuFuncGetName) }
    }

    fn find_global(&self, name: &str) -> Result<Option<Symbol>> {
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: the module is live, and the name is a C string.
        Symbol::find(name, &self.code, Some(&self.context), |address, size, name| unsafe {
            call!(cuModuleGetGlobal(address, size, self.cu_module(), name))
        })
    }

    /// Whether it has a `__device__`, `__constant__` or `__managed__` variable of this name.
    pub fn has_global(&self, name: &str) -> Result<bool> {
        Ok(self.find_global(name)?.is_some())
    }

    /// A `__device__`, `__constant__` or `__managed__` variable.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn global(&self, name: &str) -> Result<Symbol> {
        self.find_global(name)?.ok_or_else(|| names::no_such_symbol(name))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.cu_module()).finish()
    }
}
