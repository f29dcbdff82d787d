//! Modules.

use super::*;
use cuvee_exec::VariableSpace;

/// The buffers that a load's options offer for its logs.
pub(super) struct Logs {
    pub count: c_uint,
    pub options: In<CUjit_option>,
    pub values: Out<*mut c_void>,
}

impl Logs {
    /// Writes the report of a failed load as the error log, and empties the other log.
    pub fn write(&self, failure: Option<&Failure>) -> Result {
        let report = failure.and_then(|failure| failure.report.as_deref()).unwrap_or("");
        let options = self.options.list(self.count as usize)?;
        let position = |wanted| options.iter().position(|&option| option == wanted);
        for (buffer, size, text) in [
            (
                CUjit_option_enum_CU_JIT_INFO_LOG_BUFFER,
                CUjit_option_enum_CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
                "",
            ),
            (
                CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER,
                CUjit_option_enum_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                report,
            ),
        ] {
            let (Some(buffer), Some(size)) = (position(buffer), position(size)) else { continue };
            let values = self.values.as_input();
            let (buffer, capacity) =
                (values.at(buffer)?, values.at(size)? as usize as u32 as usize);
            if capacity > 0 && !buffer.is_null() {
                self.values.follow(buffer.cast()).set_text(text, capacity)?;
                self.values.set_at(size, text.len().min(capacity - 1) as *mut c_void)?;
            }
        }
        Ok(())
    }
}

fn load(driver: &mut Locked, image: ImageBytes) -> Result<CUmodule> {
    let context = driver.current()?;
    let config = driver.config_of(context).clone();
    let code = Locked::unlocked(driver, || Code::new(image, &config))?;
    drain(driver, context, "loading a module");
    driver.check_health(context)?;
    driver.load_module(context, code, None).map(Id::raw)
}

pub fn cuModuleLoadData(driver: &mut Locked, module: Out<CUmodule>, image: ImagePointer) -> Result {
    module.set_with(|| load(driver, image.bytes()?))
}

pub use cuModuleLoadData as cuModuleLoadFatBinary;

pub fn cuModuleLoadDataEx(
    driver: &mut Locked,
    module: Out<CUmodule>,
    image: ImagePointer,
    count: c_uint,
    options: In<CUjit_option>,
    values: Out<*mut c_void>,
) -> Result {
    let loaded = cuModuleLoadData(driver, module, image);
    Logs { count, options, values }.write(loaded.as_ref().err()).and(loaded)
}

pub(super) fn read_image(path: &In<c_char>) -> Result<Vec<u8>> {
    std::fs::read(path.text()?).map_err(|error| FILE_NOT_FOUND.because(error))
}

pub fn cuModuleGetLoadingMode(_: &mut Locked, mode: Out<CUmoduleLoadingMode>) -> Result {
    mode.set(CUmoduleLoadingMode_enum_CU_MODULE_LAZY_LOADING)
}

pub fn cuModuleLoad(driver: &mut Locked, module: Out<CUmodule>, path: In<c_char>) -> Result {
    let image = read_image(&path)?;
    module.set_with(|| load(driver, Ok(&image)))
}

pub fn cuModuleUnload(driver: &mut Locked, id: Id<Module>) -> Result {
    let &Module { context, library, .. } = driver.module(id)?;
    require(library.is_none(), NOT_PERMITTED)?;
    driver.forbid_strict_captures()?;
    drain(driver, context, "cuModuleUnload");
    driver.module(id)?;
    driver.unload_module(id);
    Ok(())
}

pub fn cuModuleGetFunction(
    driver: &mut Locked,
    function: Out<CUfunction>,
    id: Id<Module>,
    name: In<c_char>,
) -> Result {
    let module = driver.module(id)?;
    function.set(module.functions[module.code.kernel_index(name.text()?)?].raw())
}

/// Gives a variable's address and size.
pub(super) fn find_variable(
    module: &Module,
    name: &str,
    only_managed: bool,
    address: Out<CUdeviceptr>,
    bytes: Out<usize>,
) -> Result {
    valid(!address.is_null() || !bytes.is_null())?;
    let mut variables = module.code.ptx.variables().iter().zip(&module.variables);
    let (variable, &start) =
        variables.find(|(variable, _)| variable.name == name).ok_or(NOT_FOUND)?;
    require(!only_managed || matches!(variable.space, VariableSpace::Managed), NOT_FOUND)?;
    address.offer(start).and(bytes.offer(variable.size))
}

pub fn cuModuleGetGlobal(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: Out<usize>,
    id: Id<Module>,
    name: In<c_char>,
) -> Result {
    find_variable(driver.module(id)?, name.text()?, false, address, bytes)
}

pub fn cuModuleGetFunctionCount(driver: &mut Locked, count: Out<c_uint>, id: Id<Module>) -> Result {
    count.set(driver.module(id)?.functions.len() as c_uint)
}

/// Writes as many handles as there is room for.
pub(super) fn list_handles<T, Opaque>(
    list: Out<*mut Opaque>,
    room: usize,
    handles: &[Id<T>],
) -> Result {
    handles.iter().take(room).enumerate().try_for_each(|(index, id)| list.set_at(index, id.raw()))
}

pub fn cuModuleEnumerateFunctions(
    driver: &mut Locked,
    list: Out<CUfunction>,
    room: c_uint,
    id: Id<Module>,
) -> Result {
    list_handles(list, room as usize, &driver.module(id)?.functions)
}
