//! Kernels whose signature is known only at run time.

use super::{FunctionAttributes, LoadedCode, Module, Parameter, names};
use crate::append_list::AppendList;
use crate::device::Context;
use crate::driver::{self, Handle, ask};
use crate::launch::Repeats;
use crate::memory::{SharedAllocation, Use};
use crate::observe::{self, Topic};
use crate::ordering::Kind;
use crate::{Device, Error, Result, sys};
use std::{ffi::c_void, fmt, sync::Arc};

/// A kernel that is launched with [`Arguments`](crate::Arguments). It keeps its code loaded, and is
/// cheap to clone. [`Kernel`](super::Kernel) is the typed form.
#[derive(Clone)]
pub struct Function(Arc<Inner>);

struct Inner {
    name: String,
    origin: Origin,
    code: SharedAllocation,
    loaded: AppendList<LoadedCode>,
}

enum Origin {
    Module(Handle<sys::CUfunc_st>, Arc<Context>),
    Library(Handle<sys::CUkern_st>),
}

impl Function {
    fn new(name: String, origin: Origin, code: SharedAllocation) -> Self {
        Self(Arc::new(Inner { name, origin, code, loaded: AppendList::default() }))
    }

    pub(super) fn in_module(name: String, raw: sys::CUfunction, module: &Module) -> Self {
        Self::new(
            name,
            Origin::Module(Handle::new(raw), module.context.clone()),
            module.code.clone(),
        )
    }

    pub(super) fn in_library(name: String, raw: sys::CUkernel, code: SharedAllocation) -> Self {
        Self::new(name, Origin::Library(Handle::new(raw)), code)
    }

    /// Uses a function that another library looked up. It keeps `module` loaded.
    ///
    /// # Safety
    ///
    /// `function` is a `CUfunction` of `module`.
    pub unsafe fn borrow_raw(function: *mut c_void, module: &Module) -> Self {
        let name = module.context.enter().and_then(|_entered| {
            // SAFETY: the caller vouches for the function.
            unsafe { names::name_of(function.cast(), driver::table()?.cuFuncGetName) }
        });
        Self::in_module(name.unwrap_or_else(|_| format!("{function:p}")), function.cast(), module)
    }

    /// Its name in the loaded code.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The driver's handle. A library's kernel has one on each device: this is the first device's,
    /// and [`cu_function_on`](Self::cu_function_on) gives the others.
    pub fn cu_function(&self) -> sys::CUfunction {
        match &self.0.origin {
            Origin::Module(raw, _) => raw.get(),
            Origin::Library(_) => {
                self.first_loaded().map_or(std::ptr::null_mut(), |loaded| loaded.raw.get())
            }
        }
    }

    /// The driver's handle for it on `device`.
    pub fn cu_function_on(&self, device: &Device) -> Result<sys::CUfunction> {
        Ok(self.loaded(device.context())?.raw.get())
    }

    /// The driver's handle for a library's kernel, which serves every device.
    pub fn cu_kernel(&self) -> Option<sys::CUkernel> {
        match self.0.origin {
            Origin::Module(..) => None,
            Origin::Library(raw) => Some(raw.get()),
        }
    }

    /// Its parameters, or none if the driver is older than CUDA 12.4.
    #[doc(alias = "cuFuncGetParamInfo")]
    pub fn parameters(&self) -> Result<Option<&[Parameter]>> {
        Ok(self.first_loaded()?.parameters.as_deref())
    }

    /// What it needs on `device`.
    #[doc(alias = "cuFuncGetAttribute")]
    pub fn attributes(&self, device: &Device) -> Result<FunctionAttributes> {
        Ok(self.loaded(device.context())?.attributes)
    }

    #[inline]
    pub(crate) fn code(&self) -> &SharedAllocation {
        &self.0.code
    }

    /// A launch's use of the code and its symbols.
    #[inline]
    pub(crate) fn code_use(&self) -> Use<'_> {
        self.0.code.first(usize::MAX).used_as(Kind::SharedWrite)
    }

    pub(super) fn first_loaded(&self) -> Result<&LoadedCode> {
        match &self.0.origin {
            Origin::Module(_, context) => self.loaded(context),
            Origin::Library(_) => Ok(self.0.loaded.iter().next().expect("the look-up loaded it")),
        }
    }

    #[inline]
    pub(crate) fn loaded(&self, context: &Arc<Context>) -> Result<&LoadedCode> {
        // Not by the driver's handle, which a new context can inherit from a destroyed one.
        let is_here = |loaded: &LoadedCode| Arc::ptr_eq(&loaded.context, context);
        match self.0.loaded.iter().find(|loaded| is_here(loaded)) {
            Some(loaded) => Ok(loaded),
            None => Ok(self.0.loaded.insert_unless(is_here, self.load(context)?)),
        }
    }

    #[cold]
    fn load(&self, context: &Arc<Context>) -> Result<LoadedCode> {
        let _span = observe::span(Topic::Load, || {
            format!("load kernel {} on device {}", self.name(), context.ordinal)
        });
        let _entered = context.enter_relaxed()?;
        let raw = match &self.0.origin {
            Origin::Module(raw, home) if home.raw() == context.raw() => raw.get(),
            Origin::Module(_, home) => {
                let (name, there, here) = (self.name(), home.ordinal, context.ordinal);
                let message = format!(
                    "{name:?} is in a module of a context on device {there}, not of this one on device {here}; \
                     a `Library` serves every device"
                );
                return Err(Error::invalid("using a kernel", message));
            }
            // SAFETY: the kernel is live, and the call writes its answer.
            Origin::Library(kernel) => unsafe { ask!(cuKernelGetFunction(kernel.get())) }?,
        };
        if self.cu_kernel().is_some() {
            Repeats::prepare_once(context)?;
        }
        LoadedCode::new(context, raw)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Function").field(&self.name()).finish()
    }
}
