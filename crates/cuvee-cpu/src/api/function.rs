//! A function's attributes and parameters.

use super::*;
use cuvee_exec::{Kernel, VariableSpace};

pub(super) const MAX_THREADS_PER_BLOCK: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
pub(super) const MAX_DYNAMIC_SHARED: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
pub(super) const LARGE_CLUSTERS: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
pub(super) const CLUSTER_WIDTH: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
const CLUSTER_DEPTH: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH;
const CARVE_OUT: CUfunction_attribute =
    CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;

/// PTX has no registers to count. This many never limits a launch.
const REGISTERS: u32 = 32;

pub(super) fn volume(extent: [u32; 3]) -> u64 {
    extent.into_iter().fold(1, |product, side| product.saturating_mul(side.into()))
}

/// The configuration of the device that a known function is on.
pub(super) fn device_of_function(
    driver: &Driver,
    id: Id<Function>,
) -> &crate::config::DeviceConfig {
    driver.config_of(driver.modules[driver.functions[id].module].context)
}

pub(super) fn attribute_of(
    driver: &Driver,
    id: Id<Function>,
    attribute: CUfunction_attribute,
) -> Result<c_int> {
    let kernel = driver.kernel_of(id)?;
    if let Some(&value) = driver.functions[id].attributes.get(&attribute) {
        return Ok(value);
    }
    let ptx = &driver.modules[driver.functions[id].module].code.ptx;
    Ok(match attribute {
        MAX_THREADS_PER_BLOCK => {
            let bound = kernel.required_threads.or(kernel.max_threads).map_or(u64::MAX, volume);
            bound.min(MAX_THREADS.into()) as c_int
        }
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => {
            kernel.static_shared_bytes as c_int
        }
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => {
            let constants =
                ptx.variables().iter().filter(|it| matches!(it.space, VariableSpace::Const));
            constants.map(|variable| variable.size).sum::<usize>() as c_int
        }
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => kernel.local_bytes as c_int,
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NUM_REGS => {
            kernel.max_registers.unwrap_or(REGISTERS).min(REGISTERS) as c_int
        }
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_PTX_VERSION => ptx.sm() as c_int,
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_BINARY_VERSION => {
            device_of_function(driver, id).architecture() as c_int
        }
        MAX_DYNAMIC_SHARED => {
            DEFAULT_SHARED_BYTES.saturating_sub(kernel.static_shared_bytes) as c_int
        }
        CARVE_OUT => -1,
        CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET => {
            kernel.required_cluster.is_some().into()
        }
        CLUSTER_WIDTH..=CLUSTER_DEPTH => kernel.required_cluster.unwrap_or_default()
            [(attribute - CLUSTER_WIDTH) as usize]
            as c_int,
        _ if attribute < CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX => 0,
        _ => return Err(INVALID_VALUE),
    })
}

pub fn cuFuncGetAttribute(
    driver: &mut Locked,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    id: Id<Function>,
) -> Result {
    value.set(attribute_of(driver, id, attribute)?)
}

pub fn cuFuncSetAttribute(
    driver: &mut Locked,
    id: Id<Function>,
    attribute: CUfunction_attribute,
    value: c_int,
) -> Result {
    let kernel = driver.kernel_of(id)?;
    let most_shared = Multiprocessor::of(device_of_function(driver, id)).shared_bytes_per_block();
    valid(match attribute {
        MAX_DYNAMIC_SHARED => {
            value >= 0 && value as usize + kernel.static_shared_bytes <= most_shared
        }
        CARVE_OUT => (-1..=100).contains(&value),
        CLUSTER_WIDTH..=CLUSTER_DEPTH => value >= 0 && kernel.required_cluster.is_none(),
        LARGE_CLUSTERS..CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_MAX => value >= 0,
        _ => false,
    })?;
    driver.functions[id].attributes.insert(attribute, value);
    Ok(())
}

pub fn cuFuncSetCacheConfig(driver: &mut Locked, id: Id<Function>, config: CUfunc_cache) -> Result {
    driver.kernel_of(id)?;
    valid(config <= CUfunc_cache_enum_CU_FUNC_CACHE_PREFER_EQUAL)
}

pub fn cuFuncSetSharedMemConfig(
    driver: &mut Locked,
    id: Id<Function>,
    config: CUsharedconfig,
) -> Result {
    driver.kernel_of(id)?;
    cuCtxSetSharedMemConfig(driver, config)
}

pub fn cuFuncIsLoaded(
    driver: &mut Locked,
    state: Out<CUfunctionLoadingState>,
    id: Id<Function>,
) -> Result {
    driver.kernel_of(id)?;
    state.set(CUfunctionLoadingState_enum_CU_FUNCTION_LOADING_STATE_LOADED)
}

pub fn cuFuncLoad(driver: &mut Locked, id: Id<Function>) -> Result {
    driver.kernel_of(id).map(drop)
}

pub fn cuFuncGetName(driver: &mut Locked, name: Out<*const c_char>, id: Id<Function>) -> Result {
    let function = driver.functions.get(id)?;
    name.set(driver.modules[function.module].code.names[function.index].as_ptr())
}

pub fn cuFuncGetModule(driver: &mut Locked, module: Out<CUmodule>, id: Id<Function>) -> Result {
    module.set(driver.functions.get(id)?.module.raw())
}

pub(super) fn describe_parameter(
    kernel: &Kernel,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    let parameter = kernel.params.get(index).ok_or(INVALID_VALUE)?;
    offset.set(parameter.offset).and(size.offer(parameter.size))
}

pub fn cuFuncGetParamInfo(
    driver: &mut Locked,
    id: Id<Function>,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    describe_parameter(driver.kernel_of(id)?, index, offset, size)
}
