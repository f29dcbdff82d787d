//! A context's limits and preferences. Only the heap's size changes what the CPU device does.

use super::*;

/// A limit's place among a context's.
pub(super) fn kept_limit(limit: CUlimit) -> Result<usize> {
    valid(limit < CUlimit_enum_CU_LIMIT_MAX)?;
    let is_kept = limit <= CUlimit_enum_CU_LIMIT_PERSISTING_L2_CACHE_SIZE;
    require(is_kept && limit != CUlimit_enum_CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, UNSUPPORTED_LIMIT)?;
    Ok(limit as usize)
}

/// The value that a request becomes, as an H100 rounds and clamps it.
fn granted(limit: CUlimit, value: usize) -> Option<usize> {
    let at_most = |most| (value <= most).then_some(value);
    match limit {
        CUlimit_enum_CU_LIMIT_STACK_SIZE => at_most(512 << 10).map(|it| it.next_multiple_of(16)),
        CUlimit_enum_CU_LIMIT_PRINTF_FIFO_SIZE => Some(value.clamp(512 << 10, 2 << 30)),
        CUlimit_enum_CU_LIMIT_MALLOC_HEAP_SIZE => {
            Some((value as u64).clamp(4 << 20, 17_681_179_680) as usize)
        }
        CUlimit_enum_CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT => Some(value.clamp(32, 599_186)),
        CUlimit_enum_CU_LIMIT_MAX_L2_FETCH_GRANULARITY => at_most(128),
        _ => at_most(MAX_PERSISTING_BYTES).map(|it| it.next_multiple_of(MAX_PERSISTING_BYTES / 10)),
    }
}

pub fn cuCtxGetLimit(driver: &mut Locked, value: Out<usize>, limit: CUlimit) -> Result {
    value.set(driver.current_mut()?.limits[kept_limit(limit)?])
}

pub fn cuCtxSetLimit(driver: &mut Locked, limit: CUlimit, value: usize) -> Result {
    let (context, place) = (driver.current()?, kept_limit(limit)?);
    let value = granted(limit, value).ok_or(INVALID_VALUE)?;
    if limit == CUlimit_enum_CU_LIMIT_STACK_SIZE {
        drain(driver, context, "cuCtxSetLimit");
    }
    let context = driver.current_mut()?;
    context.limits[place] = value;
    Ok(())
}

pub fn cuCtxGetCacheConfig(driver: &mut Locked, config: Out<CUfunc_cache>) -> Result {
    config.set(driver.current_mut()?.cache_config)
}

pub fn cuCtxSetCacheConfig(driver: &mut Locked, config: CUfunc_cache) -> Result {
    valid(config <= CUfunc_cache_enum_CU_FUNC_CACHE_PREFER_EQUAL)?;
    driver.current_mut().map(|context| context.cache_config = config)
}

pub fn cuCtxGetSharedMemConfig(driver: &mut Locked, config: Out<CUsharedconfig>) -> Result {
    driver.current()?;
    config.set(CUsharedconfig_enum_CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

/// GPUs since Maxwell have one size of bank, and ignore the choice.
pub fn cuCtxSetSharedMemConfig(driver: &mut Locked, config: CUsharedconfig) -> Result {
    driver.current()?;
    valid(config <= CUsharedconfig_enum_CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
}

/// These calls steer a cache or a profiler, and have nothing to do where there is none.
pub fn cuCtxResetPersistingL2Cache(driver: &mut Locked) -> Result {
    driver.current().map(drop)
}

pub use {
    cuCtxResetPersistingL2Cache as cuProfilerStart, cuCtxResetPersistingL2Cache as cuProfilerStop,
};
