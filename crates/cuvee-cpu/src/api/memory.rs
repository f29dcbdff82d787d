//! Device and managed memory.

use super::*;

pub fn cuMemGetInfo(driver: &mut Locked, free: Out<usize>, total: Out<usize>) -> Result {
    let device = driver.current_mut()?.device;
    let device = driver.device(device)?;
    free.offer(device.free()).and(total.offer(device.config.memory))
}

/// Allocates at once, in the current context.
pub(super) fn allocate_now(driver: &mut Driver, kind: Kind, bytes: usize) -> Result<CUdeviceptr> {
    let context = driver.current()?;
    driver.forbid_strict_captures()?;
    valid(bytes > 0)?;
    driver.allocate(context, kind, bytes).map(|allocation| allocation.start)
}

/// The live allocation that starts at an address, if it is of a kind that the caller frees.
pub(super) fn freeable(
    driver: &Driver,
    start: u64,
    wanted: fn(&Kind) -> bool,
) -> Result<&Allocation> {
    let allocation = driver.memory.find(start).filter(|it| it.start == start && wanted(&it.kind));
    let allocation = allocation.ok_or(INVALID_VALUE)?;
    if allocation.state != State::Live {
        return Err(INVALID_VALUE.because(format!("{} was freed twice", allocation.label())));
    }
    Ok(allocation)
}

/// Frees at once. Except for pools' memory, that first waits for the whole device.
pub(super) fn free_now(
    driver: &mut Locked,
    start: u64,
    wanted: fn(&Kind) -> bool,
    call: &str,
) -> Result {
    if start == 0 {
        return Ok(());
    }
    let Allocation { context, kind, .. } = freeable(driver, start, wanted)?;
    let (context, waits) = (*context, !matches!(kind, Kind::Pooled(_) | Kind::Graph));
    driver.forbid_strict_captures()?;
    if waits {
        driver.check_health(context)?;
        drain(driver, context, call);
        driver.check_health(context)?;
    }
    // Another thread may have freed it during the wait.
    freeable(driver, start, wanted)?;
    driver.free(start);
    Ok(())
}

pub fn cuMemAlloc(driver: &mut Locked, address: Out<CUdeviceptr>, bytes: usize) -> Result {
    address.set_with(|| allocate_now(driver, Kind::Device, bytes))
}

pub fn cuMemAllocPitch(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element_bytes: c_uint,
) -> Result {
    valid([4, 8, 16].contains(&element_bytes))?;
    let row = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(OUT_OF_MEMORY)?;
    pitch.set(row)?;
    cuMemAlloc(driver, address, row.saturating_mul(height))
}

pub fn cuMemAllocManaged(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: usize,
    flags: c_uint,
) -> Result {
    let global = CUmemAttach_flags_enum_CU_MEM_ATTACH_GLOBAL;
    valid([global, CUmemAttach_flags_enum_CU_MEM_ATTACH_HOST].contains(&flags))?;
    address.set_with(|| allocate_now(driver, Kind::Managed, bytes))
}

pub fn cuMemFree(driver: &mut Locked, start: CUdeviceptr) -> Result {
    let wanted =
        |kind: &_| matches!(kind, Kind::Device | Kind::Managed | Kind::Pooled(_) | Kind::Graph);
    free_now(driver, start, wanted, "cuMemFree")
}

pub fn cuMemGetAddressRange(
    driver: &mut Locked,
    start: Out<CUdeviceptr>,
    bytes: Out<usize>,
    address: CUdeviceptr,
) -> Result {
    driver.current()?;
    let allocation = driver.memory.find_live(address).ok_or(NOT_FOUND)?;
    start.offer(allocation.start).and(bytes.offer(allocation.len))
}

/// Checks a hint about where managed memory should be. There is only one place for it here.
fn check_hint(
    driver: &mut Driver,
    start: CUdeviceptr,
    bytes: usize,
    device: Option<CUdevice>,
) -> Result {
    let allocation =
        driver.memory.find_live(start).filter(|it| it.is_managed()).ok_or(INVALID_VALUE)?;
    valid(bytes > 0 && bytes as u64 <= allocation.range().end - start)?;
    let Some(device) = device else { return Ok(()) };
    require(driver.device(device)?.config.concurrent_managed_access, INVALID_DEVICE)
}

pub(super) fn location_of(device: CUdevice) -> CUmemLocation {
    let type_ = match device {
        -1 => CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST,
        _ => CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE,
    };
    CUmemLocation { type_, id: device }
}

fn device_in(location: CUmemLocation) -> Option<CUdevice> {
    (location.type_ == CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE).then_some(location.id)
}

pub fn cuMemPrefetchAsync(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    device: CUdevice,
    stream: Id<Stream>,
) -> Result {
    cuMemPrefetchAsync_v2(driver, start, bytes, location_of(device), 0, stream)
}

pub fn cuMemPrefetchAsync_v2(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    location: CUmemLocation,
    flags: c_uint,
    stream: Id<Stream>,
) -> Result {
    valid(flags == 0)?;
    driver.stream_outside_capture(stream)?;
    check_hint(driver, start, bytes, device_in(location))
}

pub fn cuMemAdvise(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    advice: CUmem_advise,
    device: CUdevice,
) -> Result {
    cuMemAdvise_v2(driver, start, bytes, advice, location_of(device))
}

pub fn cuMemAdvise_v2(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Result {
    valid((1..=CUmem_advise_enum_CU_MEM_ADVISE_UNSET_ACCESSED_BY).contains(&advice))?;
    let has_place = advice == CUmem_advise_enum_CU_MEM_ADVISE_SET_PREFERRED_LOCATION
        || advice >= CUmem_advise_enum_CU_MEM_ADVISE_SET_ACCESSED_BY;
    check_hint(driver, start, bytes, device_in(location).filter(|_| has_place))
}

pub fn cuStreamAttachMemAsync(
    driver: &mut Locked,
    stream: Id<Stream>,
    start: CUdeviceptr,
    bytes: usize,
    flags: c_uint,
) -> Result {
    valid(flags.is_power_of_two() && flags <= CUmemAttach_flags_enum_CU_MEM_ATTACH_SINGLE)?;
    driver.stream(stream)?;
    check_hint(driver, start, bytes.max(1), None)
}
