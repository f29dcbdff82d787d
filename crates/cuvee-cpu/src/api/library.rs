//! Libraries, which become a module in each context that uses them.

use super::*;

type KernelId = Id<(Id<Library>, usize)>;

pub fn cuLibraryLoadData(
    driver: &mut Locked,
    library: Out<CUlibrary>,
    image: ImagePointer,
    options: In<CUjit_option>,
    values: Out<*mut c_void>,
    count: c_uint,
    _: In<CUlibraryOption>,
    _: In<*mut c_void>,
    _: c_uint,
) -> Result {
    load(driver, library, image.bytes()?, Logs { count, options, values })
}

pub fn cuLibraryLoadFromFile(
    driver: &mut Locked,
    library: Out<CUlibrary>,
    path: In<c_char>,
    options: In<CUjit_option>,
    values: Out<*mut c_void>,
    count: c_uint,
    _: In<CUlibraryOption>,
    _: In<*mut c_void>,
    _: c_uint,
) -> Result {
    load(driver, library, Ok(&read_image(&path)?), Logs { count, options, values })
}

fn load(driver: &mut Locked, library: Out<CUlibrary>, image: ImageBytes, logs: Logs) -> Result {
    let device = driver.bound_context().map_or(0, |context| driver.contexts[context].device);
    let config = driver.device(device)?.config.clone();
    let code = Locked::unlocked(driver, || Code::new(image, &config));
    logs.write(code.as_ref().err())?;
    let id = Id::fresh();
    library.set(id.raw())?;
    let kernels = 0..code.as_ref().map_or(0, |code| code.names.len());
    let kernels = kernels.map(|index| driver.kernels.add((id, index))).collect();
    driver.libraries.insert(id, Library { code, kernels, managed: Default::default() });
    Ok(())
}

pub fn cuLibraryUnload(driver: &mut Locked, id: Id<Library>) -> Result {
    driver.libraries.get(id)?;
    driver.forbid_strict_captures()?;
    while let Some(module) = driver.modules.find_all(|module| module.library == Some(id)).pop() {
        let context = driver.modules[module].context;
        drain(driver, context, "cuLibraryUnload");
        driver.unload_module(module);
    }
    let library = driver.libraries.remove(id).ok_or(INVALID_HANDLE)?;
    library.managed.into_values().for_each(|start| driver.free(start));
    driver.kernels.retain(|(library, _)| *library != id);
    Ok(())
}

fn code_of(driver: &Driver, id: Id<Library>) -> Result<&Code> {
    driver.libraries.get(id)?.code.as_ref().map_err(Failure::clone)
}

/// The library's module in a context. Loading it waits for the whole device.
fn module_in(driver: &mut Locked, id: Id<Library>, context: Id<Context>) -> Result<Id<Module>> {
    let loaded = |driver: &Driver| {
        driver.modules.find_all(|it| it.library == Some(id) && it.context == context).pop()
    };
    code_of(driver, id)?;
    if loaded(driver).is_none() {
        drain(driver, context, "loading a library");
    }
    driver.check_health(context)?;
    let code = code_of(driver, id)?.clone();
    loaded(driver).map_or_else(|| driver.load_module(context, code, Some(id)), Ok)
}

fn current_module(driver: &mut Locked, id: Id<Library>) -> Result<&'_ Module> {
    let context = driver.current()?;
    module_in(driver, id, context).map(|module| &driver.modules[module])
}

pub(super) fn function_in(
    driver: &mut Locked,
    kernel: KernelId,
    context: Id<Context>,
) -> Result<Id<Function>> {
    let &(library, index) = driver.kernels.get(kernel)?;
    module_in(driver, library, context).map(|module| driver.modules[module].functions[index])
}

pub fn cuLibraryGetKernel(
    driver: &mut Locked,
    kernel: Out<CUkernel>,
    id: Id<Library>,
    name: In<c_char>,
) -> Result {
    let index = code_of(driver, id)?.kernel_index(name.text()?)?;
    kernel.set(driver.libraries[id].kernels[index].raw())
}

pub fn cuLibraryGetModule(driver: &mut Locked, module: Out<CUmodule>, id: Id<Library>) -> Result {
    let context = driver.current()?;
    module.set(module_in(driver, id, context)?.raw())
}

pub fn cuLibraryGetGlobal(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: Out<usize>,
    id: Id<Library>,
    name: In<c_char>,
) -> Result {
    find_variable(current_module(driver, id)?, name.text()?, false, address, bytes)
}

pub fn cuLibraryGetManaged(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: Out<usize>,
    id: Id<Library>,
    name: In<c_char>,
) -> Result {
    find_variable(current_module(driver, id)?, name.text()?, true, address, bytes)
}

pub fn cuLibraryGetKernelCount(driver: &mut Locked, count: Out<c_uint>, id: Id<Library>) -> Result {
    count.set(code_of(driver, id)?.names.len() as c_uint)
}

pub fn cuLibraryEnumerateKernels(
    driver: &mut Locked,
    list: Out<CUkernel>,
    room: c_uint,
    id: Id<Library>,
) -> Result {
    code_of(driver, id)?;
    list_handles(list, room as usize, &driver.libraries[id].kernels)
}

pub fn cuKernelGetFunction(
    driver: &mut Locked,
    function: Out<CUfunction>,
    kernel: KernelId,
) -> Result {
    let context = driver.current()?;
    function.set(function_in(driver, kernel, context)?.raw())
}

pub fn cuKernelGetName(driver: &mut Locked, name: Out<*const c_char>, kernel: KernelId) -> Result {
    let &(library, index) = driver.kernels.get(kernel)?;
    name.set(code_of(driver, library)?.names[index].as_ptr())
}

pub fn cuKernelGetParamInfo(
    driver: &mut Locked,
    kernel: KernelId,
    parameter: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    let &(library, index) = driver.kernels.get(kernel)?;
    describe_parameter(&code_of(driver, library)?.ptx.kernels()[index], parameter, offset, size)
}

/// A kernel's function on a device: in the current context if that is the device's, or else in
/// its primary one.
fn function_on(driver: &mut Locked, kernel: KernelId, device: CUdevice) -> Result<Id<Function>> {
    let current = driver.current().ok().filter(|&id| driver.contexts[id].device == device);
    let context = current.unwrap_or(driver.device(device)?.primary);
    function_in(driver, kernel, context)
}

pub fn cuKernelGetAttribute(
    driver: &mut Locked,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    kernel: KernelId,
    device: CUdevice,
) -> Result {
    let function = function_on(driver, kernel, device)?;
    cuFuncGetAttribute(driver, value, attribute, function)
}

pub fn cuKernelSetAttribute(
    driver: &mut Locked,
    attribute: CUfunction_attribute,
    value: c_int,
    kernel: KernelId,
    device: CUdevice,
) -> Result {
    let function = function_on(driver, kernel, device)?;
    cuFuncSetAttribute(driver, function, attribute, value)
}

pub fn cuKernelSetCacheConfig(
    driver: &mut Locked,
    kernel: KernelId,
    config: CUfunc_cache,
    device: CUdevice,
) -> Result {
    let function = function_on(driver, kernel, device)?;
    cuFuncSetCacheConfig(driver, function, config)
}

pub fn cuKernelGetLibrary(
    driver: &mut Locked,
    library: Out<CUlibrary>,
    kernel: KernelId,
) -> Result {
    library.set(driver.kernels.get(kernel)?.0.raw())
}
