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
    let (context, waits) = (
        *context,
        !matches!(kind, Kind::Pooled(..) | Kind::Graph | Kind::Imported { pooled: true }),
    );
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
        |kind: &_| matches!(kind, Kind::Managed | Kind::External) || is_freed_in_order(kind);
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
