//! Pinned and registered memory.

use super::*;

pub fn cuMemHostAlloc(
    driver: &mut Locked,
    pointer: Out<*mut c_void>,
    bytes: usize,
    flags: c_uint,
) -> Result {
    valid(flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED)?;
    pointer.set_with(|| match bytes {
        0 => driver.current().map(|_| std::ptr::null_mut()),
        _ => {
            let start = allocate_now(driver, Kind::Pinned, bytes)?;
            driver.memory.get_mut(start).into_iter().for_each(|it| it.host_flags = flags);
            Ok(start as _)
        }
    })
}

pub fn cuMemAllocHost(driver: &mut Locked, pointer: Out<*mut c_void>, bytes: usize) -> Result {
    cuMemHostAlloc(driver, pointer, bytes, 0)
}

pub fn cuMemFreeHost(driver: &mut Locked, pointer: *mut c_void) -> Result {
    free_now(driver, pointer as u64, |kind| *kind == Kind::Pinned, "cuMemFreeHost")
}

pub fn cuMemHostGetDevicePointer(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    pointer: *mut c_void,
    flags: c_uint,
) -> Result {
    driver.current()?;
    let allocation = driver.memory.find_live(pointer as u64);
    valid(flags == 0 && allocation.is_some_and(Allocation::is_page_locked))?;
    address.set(pointer as u64)
}

pub fn cuMemHostGetFlags(driver: &mut Locked, flags: Out<c_uint>, pointer: *mut c_void) -> Result {
    driver.current()?;
    let allocation = driver.memory.find_live(pointer as u64).filter(|it| it.is_page_locked());
    flags.set(allocation.ok_or(INVALID_VALUE)?.host_flags | CU_MEMHOSTALLOC_DEVICEMAP)
}

pub fn cuMemHostRegister(
    driver: &mut Locked,
    pointer: *mut c_void,
    bytes: usize,
    flags: c_uint,
) -> Result {
    let context = driver.current()?;
    driver.forbid_strict_captures()?;
    valid(!pointer.is_null() && bytes > 0 && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY)?;
    let lacking = NOT_SUPPORTED.because("the CPU device registers only ordinary, writable memory");
    require(flags < CU_MEMHOSTREGISTER_IOMEMORY, lacking)?;
    let range = pointer as u64..(pointer as u64).checked_add(bytes as u64).ok_or(INVALID_VALUE)?;
    match driver.memory.overlapping(range.clone()).map(|allocation| &allocation.kind) {
        Some(Kind::Registered) => return Err(HOST_MEMORY_ALREADY_REGISTERED),
        Some(_) => return Err(INVALID_VALUE),
        None => {}
    }
    let allocation = driver.describe_allocation(context, Kind::Registered, range, None);
    driver.memory.insert(allocation);
    Ok(())
}

pub fn cuMemHostUnregister(driver: &mut Locked, pointer: *mut c_void) -> Result {
    let start = pointer as u64;
    driver.memory.find(start).ok_or(HOST_MEMORY_NOT_REGISTERED)?;
    // The caller may free the memory next, so other contexts' kernels must have let go of it too.
    let has_reached =
        |stream: &Stream| stream.running.as_ref().is_some_and(|it| it.touched.contains(&start));
    free_now(driver, start, |kind| *kind == Kind::Registered, "cuMemHostUnregister")?;
    wait_until(driver, |driver| !driver.streams.iter().any(|(_, stream)| has_reached(stream)));
    Ok(())
}
