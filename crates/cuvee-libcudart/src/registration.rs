//! The code, kernels and variables that nvcc's start-up code registers, as `crt/host_runtime.h`
//! declares it. Nothing is loaded until it is used.

use crate::context;
use crate::status::{Result, record};
use crate::symbols::*;
use cuvee_sys::*;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

/// `__fatBinC_Wrapper_t`.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    fatbin: *mut c_void,
    /// In a wrapper of separately compiled code, its objects' fatbins, up to a null.
    parts: *const *mut c_void,
}

const LINKED_VERSION: u32 = 2;

/// A kernel or variable. Its name lives as long as its wrapper is registered.
#[derive(Clone, Copy)]
struct Symbol {
    wrapper: usize,
    name: usize,
}

/// All by address. A wrapper's address is also its handle.
struct Registry {
    libraries: BTreeMap<usize, usize>,
    kernels: BTreeMap<usize, Symbol>,
    /// The host function of each kernel that has been looked up, by the kernel's handle.
    host_functions: BTreeMap<usize, usize>,
    variables: BTreeMap<usize, Symbol>,
    /// The pointers through which host code reaches managed variables.
    managed: BTreeMap<usize, Symbol>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    libraries: BTreeMap::new(),
    kernels: BTreeMap::new(),
    host_functions: BTreeMap::new(),
    variables: BTreeMap::new(),
    managed: BTreeMap::new(),
});

fn load_image(image: *const c_void) -> Result<CUlibrary> {
    driver!(cuLibraryLoadData(_, image, null_mut(), null_mut(), 0, null_mut(), null_mut(), 0))
}

/// nvcc's device link leaves only machine code, so the objects' PTX is linked again.
fn load_linked(link: CUlinkState, parts: *const *mut c_void) -> Result<CUlibrary> {
    // SAFETY: the list ends in a null.
    for part in (0..).map(|index| unsafe { *parts.add(index) }).take_while(|it| !it.is_null()) {
        let (kind, name) = (CUjitInputType_enum_CU_JIT_INPUT_FATBINARY, c"an object".as_ptr());
        driver!(cuLinkAddData(link, kind, part, 0, name, 0, null_mut(), null_mut()))?;
    }
    let mut image = null_mut();
    driver!(cuLinkComplete(link, &mut image, &mut 0))?;
    load_image(image)
}

fn library(wrapper: usize) -> Result<CUlibrary> {
    context::bind()?;
    let libraries = &mut REGISTRY.lock().libraries;
    if let Some(&library) = libraries.get(&wrapper) {
        return Ok(library as CUlibrary);
    }
    // SAFETY: the program registered this wrapper, which is one of its constants.
    let &Wrapper { version, fatbin, parts, .. } = unsafe { &*(wrapper as *const Wrapper) };
    let library = if version == LINKED_VERSION {
        let mut link = null_mut();
        driver!(cuLinkCreate(0, null_mut(), null_mut(), &mut link))?;
        let library = load_linked(link, parts);
        driver!(cuLinkDestroy(link)).and(library)
    } else {
        load_image(fatbin)
    }?;
    libraries.insert(wrapper, library as usize);
    Ok(library)
}

/// The kernel that a host function launches.
pub fn kernel(host_function: *const c_void) -> Result<CUkernel> {
    let symbol = REGISTRY.lock().kernels.get(&host_function.addr()).copied();
    let Symbol { wrapper, name } = symbol.ok_or(cudaErrorInvalidDeviceFunction)?;
    let kernel: CUkernel = driver!(cuLibraryGetKernel(_, library(wrapper)?, name as _))?;
    REGISTRY.lock().host_functions.insert(kernel as usize, host_function as usize);
    Ok(kernel)
}

/// The reverse of [`kernel`].
pub fn host_function(kernel: CUkernel) -> Option<*mut c_void> {
    REGISTRY.lock().host_functions.get(&kernel.addr()).map(|&address| address as _)
}

/// The current context's function for a host function, or for a kernel's or function's handle.
pub fn function(pointer: *const c_void) -> Result<CUfunction> {
    match kernel(pointer) {
        Err(cudaErrorInvalidDeviceFunction) if !pointer.is_null() => {
            if driver!(cuFuncGetModule(&mut null_mut(), pointer as _)).is_ok() {
                return Ok(pointer as CUfunction);
            }
            driver!(cuKernelGetFunction(_, pointer as _))
        }
        kernel => driver!(cuKernelGetFunction(_, kernel?)),
    }
}

/// The address and size, in the current context, of the variable that a host variable stands for.
pub fn variable(host_variable: *const c_void) -> Result<(CUdeviceptr, usize)> {
    let symbol = REGISTRY.lock().variables.get(&host_variable.addr()).copied();
    let Symbol { wrapper, name } = symbol.ok_or(cudaErrorInvalidSymbol)?;
    let (mut address, mut size) = (0, 0);
    match driver!(cuLibraryGetGlobal(&mut address, &mut size, library(wrapper)?, name as _)) {
        Err(cudaErrorSymbolNotFound) => Err(cudaErrorInvalidSymbol),
        found => found.map(|()| (address, size)),
    }
}

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterFatBinary(wrapper: usize) -> usize {
    wrapper
}

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterFatBinaryEnd(_: usize) {}

#[unsafe(no_mangle)]
extern "C" fn __cudaUnregisterFatBinary(wrapper: usize) {
    let mut registry = REGISTRY.lock();
    let Registry { libraries, kernels, variables, managed, .. } = &mut *registry;
    for symbols in [kernels, variables, managed] {
        symbols.retain(|_, symbol| symbol.wrapper != wrapper);
    }
    let library = libraries.remove(&wrapper);
    drop(registry);
    // Unloading waits for the device, however long that takes.
    let _ = library.filter(|_| context::settle()).map(|it| driver!(cuLibraryUnload(it as _)));
}

// These three have more parameters, which say nothing that the code itself does not.

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterFunction(wrapper: usize, host: usize, _: usize, name: usize) {
    REGISTRY.lock().kernels.entry(host).or_insert(Symbol { wrapper, name });
}

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterVar(wrapper: usize, host: usize, _: usize, name: usize) {
    REGISTRY.lock().variables.entry(host).or_insert(Symbol { wrapper, name });
}

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterManagedVar(wrapper: usize, pointer: usize, _: usize, name: usize) {
    REGISTRY.lock().managed.insert(pointer, Symbol { wrapper, name });
}

/// Host code is about to use a managed variable. The answer says whether it now can.
#[unsafe(no_mangle)]
extern "C" fn __cudaInitModule(wrapper: usize) -> c_char {
    let mut managed = REGISTRY.lock().managed.clone();
    managed.retain(|_, symbol| symbol.wrapper == wrapper);
    let outcome = managed.into_iter().try_for_each(|(pointer, symbol)| {
        let address =
            driver!(cuLibraryGetManaged(_, null_mut(), library(wrapper)?, symbol.name as _))?;
        // SAFETY: the program registered this pointer of its own to be set.
        unsafe { *(pointer as *mut CUdeviceptr) = address };
        REGISTRY.lock().variables.insert(address as usize, symbol);
        Ok(())
    });
    (record(outcome) == 0) as c_char
}
