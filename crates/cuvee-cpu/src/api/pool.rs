//! Pools, and allocation in stream order.

use super::*;

pub(super) fn usable_pool(driver: &mut Driver, id: Id<Pool>) -> Result<&mut Pool> {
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
    let it = usable_pool(driver, pool)?;
    valid(it.device == device && it.residence == Residence::Device)?;
    driver.device(device).map(|device| device.current_pool = pool)
}

pub fn cuMemPoolCreate(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    properties: In<CUmemPoolProps>,
) -> Result {
    let properties = properties.get()?;
    let (new, _) = pool_at(driver, properties.location, properties.allocType)?;
    let sharing =
        if is_shareable(properties.handleTypes)? { Sharing::Exportable } else { Sharing::Private };
    valid(sharing == Sharing::Private || new.residence != Residence::Managed)?;
    driver.forbid_strict_captures()?;
    pool.set_with(|| Ok(driver.pools.add(Pool { limit: properties.maxSize, sharing, ..new }).raw()))
}

pub fn cuMemPoolDestroy(driver: &mut Locked, id: Id<Pool>) -> Result {
    let &mut Pool { device, is_default, .. } = usable_pool(driver, id)?;
    valid(!is_default)?;
    for [default, current] in driver.host_pools.values_mut().filter(|it| it[1] == id) {
        *current = *default;
    }
    let device = driver.device(device)?;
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
    let stream = driver.stream(stream)?;
    let &mut Pool { device, residence, sharing, .. } = usable_pool(driver, pool)?;
    valid(sharing != Sharing::Imported)?;
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    let kind = match driver.capture_of(stream)? {
        Some(_) if residence != Residence::Device => {
            Err(NOT_SUPPORTED.because("a graph on the CPU device allocates only device memory"))
        }
        Some(_) => {
            require(bytes <= driver.device(device)?.free(), OUT_OF_MEMORY).map(|()| Kind::Graph)
        }
        None => driver.forbid_strict_captures().map(|()| Kind::Pooled(pool, residence)),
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

pub(super) fn is_freed_in_order(kind: &Kind) -> bool {
    matches!(kind, Kind::Device | Kind::Pooled(..) | Kind::Graph | Kind::Imported { pooled: true })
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
    freeable(driver, start, is_freed_in_order)?;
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
    flags.set(
        match pool.residence == Residence::Device && device == pool.device
            || pool.peers.contains(&device)
        {
            true => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            false => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_NONE,
        },
    )
}

/// A place for a new pool, which has no default one.
const THIS_NODE: CUmemLocationType = CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT;

/// A new pool for a type of memory at a place, and that place. The host is one NUMA node.
fn pool_at(
    driver: &mut Locked,
    place: CUmemLocation,
    kind: CUmemAllocationType,
) -> Result<(Pool, Location)> {
    let on_device = place.type_ == CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE;
    let residence = match kind {
        CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_MANAGED => Residence::Managed,
        CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED if on_device => Residence::Device,
        CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED => Residence::Pinned,
        _ => return Err(INVALID_VALUE),
    };
    valid(match place.type_ {
        CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_NONE | THIS_NODE => {
            residence == Residence::Managed
        }
        CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST_NUMA => place.id == 0,
        other => on_device || other == CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST,
    })?;
    let device = if on_device { device_at(driver, place)? } else { 0 };
    require(driver.device(device)?.config.memory_pools, NOT_SUPPORTED)?;
    Ok((Pool { residence, ..Pool::new(device) }, (place.type_, device)))
}

/// The default pool of a type of memory at a place, and the current one.
fn pools_at(
    driver: &mut Locked,
    place: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result<(Id<Pool>, &mut Id<Pool>)> {
    let (new, place) = pool_at(driver, place.get()?, kind)?;
    valid(place.0 != THIS_NODE)?;
    if new.residence == Residence::Device {
        return driver.device(new.device).map(|it| (it.default_pool, &mut it.current_pool));
    }
    let Driver { host_pools, pools, .. } = &mut **driver;
    let entry = host_pools.entry((new.residence, place));
    let [default, current] =
        entry.or_insert_with(|| [pools.add(Pool { is_default: true, ..new }); 2]);
    Ok((*default, current))
}

pub fn cuMemGetDefaultMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    place: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(pools_at(driver, place, kind)?.0.raw())
}

pub fn cuMemGetMemPool(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    place: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(pools_at(driver, place, kind)?.1.raw())
}

pub fn cuMemSetMemPool(
    driver: &mut Locked,
    place: In<CUmemLocation>,
    kind: CUmemAllocationType,
    pool: Id<Pool>,
) -> Result {
    let (wanted, _) = pool_at(driver, place.get()?, kind)?;
    let it = usable_pool(driver, pool)?;
    valid(it.device == wanted.device && it.residence == wanted.residence)?;
    pools_at(driver, place, kind).map(|(_, current)| *current = pool)
}
