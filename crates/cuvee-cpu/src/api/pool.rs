//! Pools, and allocation in stream order.

use super::*;

fn usable_pool(driver: &mut Driver, id: Id<Pool>) -> Result<&mut Pool> {
    driver.pools.get_mut(id).ok().filter(|pool| !pool.destroyed).ok_or(INVALID_VALUE)
}

pub fn cuDeviceGetDefaultMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    device: CUdevice,
) -> Result {
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    pool.set(driver.device(device)?.default_pool.raw())
}

pub fn cuDeviceGetMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    device: CUdevice,
) -> Result {
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    pool.set(driver.device(device)?.current_pool.raw())
}

pub fn cuDeviceSetMemPool(driver: &mut Locked, device: CUdevice, pool: Id<Pool>) -> Result {
    valid(usable_pool(driver, pool)?.device == device)?;
    driver.device(device).map(|device| device.current_pool = pool)
}

pub fn cuMemPoolCreate(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    properties: In<CUmemPoolProps>,
) -> Result {
    let properties = properties.get()?;
    valid(properties.allocType == CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED)?;
    let device = device_at(driver, properties.location)?;
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    driver.forbid_strict_captures()?;
    pool.set_with(|| Ok(driver.pools.add(Pool::new(device, properties.maxSize)).raw()))
}

pub fn cuMemPoolDestroy(driver: &mut Locked, id: Id<Pool>) -> Result {
    let device = usable_pool(driver, id)?.device;
    let device = driver.device(device)?;
    valid(id != device.default_pool)?;
    if device.current_pool == id {
        device.current_pool = device.default_pool;
    }
    driver.pools[id].destroyed = true;
    driver.return_to_pool(id, 0);
    Ok(())
}

const FIRST_REUSE: CUmemPool_attribute =
    CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
const RELEASE_THRESHOLD: CUmemPool_attribute =
    CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;

pub fn cuMemPoolGetAttribute(
    driver: &mut Locked,
    id: Id<Pool>,
    attribute: CUmemPool_attribute,
    value: Out<c_void>,
) -> Result {
    let pool = usable_pool(driver, id)?;
    let bytes = match attribute {
        FIRST_REUSE..RELEASE_THRESHOLD => {
            return value.cast().set(pool.reuse[(attribute - FIRST_REUSE) as usize]);
        }
        RELEASE_THRESHOLD => return value.cast().set(pool.release_threshold),
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT => pool.reserved,
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => pool.reserved_peak,
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_USED_MEM_CURRENT => pool.used,
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_USED_MEM_HIGH => pool.used_peak,
        _ => return Err(INVALID_VALUE),
    };
    value.cast().set(bytes as u64)
}

pub fn cuMemPoolSetAttribute(
    driver: &mut Locked,
    id: Id<Pool>,
    attribute: CUmemPool_attribute,
    value: Out<c_void>,
) -> Result {
    let (pool, wide) = (usable_pool(driver, id)?, value.cast::<u64>().as_input());
    match attribute {
        FIRST_REUSE..RELEASE_THRESHOLD => {
            pool.reuse[(attribute - FIRST_REUSE) as usize] = value.cast().as_input().get()?
        }
        RELEASE_THRESHOLD => pool.release_threshold = wide.get()?,
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if wide.get()? == 0 => {
            pool.reserved_peak = pool.reserved
        }
        CUmemPool_attribute_enum_CU_MEMPOOL_ATTR_USED_MEM_HIGH if wide.get()? == 0 => {
            pool.used_peak = pool.used
        }
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

pub fn cuMemPoolSetAccess(
    driver: &mut Locked,
    id: Id<Pool>,
    grants: In<CUmemAccessDesc>,
    count: usize,
) -> Result {
    for grant in grants.list(count)? {
        let (device, pool) = (device_at(driver, grant.location)?, usable_pool(driver, id)?);
        match grant.flags {
            CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE => pool.peers.insert(device),
            CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_NONE => pool.peers.remove(&device),
            _ => return Err(INVALID_VALUE),
        };
    }
    Ok(())
}

pub fn cuMemPoolTrimTo(driver: &mut Locked, id: Id<Pool>, keep: usize) -> Result {
    usable_pool(driver, id)?;
    driver.forbid_strict_captures().map(|()| driver.trim_pool(id, keep))
}

pub fn cuMemAllocAsync(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: usize,
    handle: Id<Stream>,
) -> Result {
    let stream = driver.stream(handle)?;
    let device = driver.contexts[driver.streams[stream].context].device;
    let pool = driver.device(device)?.current_pool;
    cuMemAllocFromPoolAsync(driver, address, bytes, pool, handle)
}

pub fn cuMemAllocFromPoolAsync(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: usize,
    pool: Id<Pool>,
    stream: Id<Stream>,
) -> Result {
    let (stream, device) = (driver.stream(stream)?, usable_pool(driver, pool)?.device);
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    let kind = match driver.capture_of(stream)? {
        Some(_) => {
            require(bytes <= driver.device(device)?.free(), OUT_OF_MEMORY).map(|()| Kind::Graph)
        }
        None => driver.forbid_strict_captures().map(|()| Kind::Pooled(pool)),
    }?;
    address.set_with(|| {
        if bytes == 0 {
            return Ok(0);
        }
        let context = driver.streams[stream].context;
        let allocation = driver.allocate(context, kind, bytes)?;
        let start = allocation.start;
        driver.submit(stream, Work::Allocate(allocation)).inspect_err(|_| driver.free(start))?;
        Ok(start)
    })
}

pub fn cuMemFreeAsync(driver: &mut Locked, start: CUdeviceptr, stream: Id<Stream>) -> Result {
    let stream = driver.stream(stream)?;
    if start == 0 {
        return Ok(());
    }
    if let Some(capture) = driver.capture_of(stream)? {
        let work = free_work(driver, driver.captures[capture].graph, start)?;
        return driver.submit(stream, work).map(drop);
    }
    driver.forbid_strict_captures()?;
    freeable(driver, start, |kind| matches!(kind, Kind::Device | Kind::Pooled(_) | Kind::Graph))?;
    driver.submit(stream, Work::Free(start))?;
    driver.begin_free(start);
    Ok(())
}

pub fn cuMemPoolGetAccess(
    driver: &mut Locked,
    flags: Out<CUmemAccess_flags>,
    id: Id<Pool>,
    location: In<CUmemLocation>,
) -> Result {
    let (device, pool) = (device_at(driver, location.get()?)?, usable_pool(driver, id)?);
    flags.set(match device == pool.device || pool.peers.contains(&device) {
        true => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        false => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_NONE,
    })
}

/// The device of a location and a type of memory. Only device memory has pools here.
fn pooled_device(
    driver: &mut Locked,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result<CUdevice> {
    let location = location.get()?;
    let is_device = location.type_ == CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE
        && kind == CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED;
    require(
        is_device,
        NOT_SUPPORTED.because("the CPU device has no pools of host or managed memory"),
    )?;
    device_at(driver, location)
}

pub fn cuMemGetDefaultMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pooled_device(driver, location, kind).and_then(|it| cuDeviceGetDefaultMemPool(driver, pool, it))
}

pub fn cuMemGetMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pooled_device(driver, location, kind).and_then(|it| cuDeviceGetMemPool(driver, pool, it))
}
