//! Versions, devices, and the streams and events that take default flags.

use super::*;
use crate::driver::{LOOK_UP, variant_flag};
use std::sync::atomic::Ordering::Relaxed;

fn nothing() -> Result {
    Ok(())
}

fn set_flags(device: c_int, flags: c_uint) -> Result {
    // Host memory is always mapped.
    driver!(cuDevicePrimaryCtxSetFlags(device, flags & !CUctx_flags_enum_CU_CTX_MAP_HOST))
}

fn look_up(
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_uint,
    flags: u64,
    found: *mut c_uint,
) -> Result {
    let look_up = LOOK_UP.ok_or(cudaErrorInsufficientDriver)?;
    let flags = if flags == 0 { variant_flag() } else { flags };
    // SAFETY: the program vouches for its pointers, which mean the same to the driver.
    crate::status::check(unsafe { look_up(name, function, version as c_int, flags, found) })
}

calls! {
    nothing;

    fn cudaRuntimeGetVersion(version: Out<c_uint>) {
        version.set(CUDA_VERSION)
    }

    fn cudaDriverGetVersion(version: *mut c_int) {
        driver!(cuDriverGetVersion(version))
    }

    fn cudaGetDeviceCount(count: Out<c_int>) {
        count.set(0)?;
        start()?;
        count.set(driver!(cuDeviceGetCount(_))?)
    }
}

calls! {
    start;

    fn cudaGetDriverEntryPoint(
        name: *const c_char, function: *mut *mut c_void, flags: u64, found: *mut c_uint,
    ) {
        look_up(name, function, CUDA_VERSION, flags, found)
    }

    fn cudaGetDriverEntryPointByVersion(
        name: *const c_char, function: *mut *mut c_void, version: c_uint, flags: u64, found: *mut c_uint,
    ) {
        look_up(name, function, version, flags, found)
    }

    fn cudaGetDevice(device: Out<c_int>) {
        device.set(context::device()?)
    }

    fn cudaSetDevice(device: c_int) {
        driver!(cuCtxSetCurrent(context::primary(device)?))
    }

    /// Every CPU device of a process is alike, so the first is as good as any.
    fn cudaChooseDevice(device: Out<c_int>, wanted: In<cudaDeviceProp>) {
        wanted.get().and_then(|_| device.set(0))
    }

    /// No CPU device is ever busy, so the first of the list is the one that is used.
    fn cudaSetValidDevices(devices: *const c_int, count: c_int) {
        let known = 0..driver!(cuDeviceGetCount(_))?;
        let device = |index| In(devices.wrapping_offset(index as isize)).get();
        valid(count >= 0)?;
        (0..count).try_for_each(|index| require(known.contains(&device(index)?), cudaErrorInvalidDevice))?;
        context::FIRST_CHOICE.store(if count == 0 { 0 } else { device(0)? }, Relaxed);
        Ok(())
    }

    fn cudaInitDevice(device: c_int, device_flags: c_uint, has_flags: c_uint) {
        valid(has_flags <= 1)?;
        context::primary(device)?;
        if has_flags == 1 { set_flags(device, device_flags) } else { Ok(()) }
    }

    fn cudaSetDeviceFlags(flags: c_uint) {
        set_flags(context::device()?, flags)
    }

    fn cudaDeviceReset() {
        driver!(cuDevicePrimaryCtxReset(context::device()?))
    }

    fn cudaDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: c_int) {
        driver!(cuDeviceGetAttribute(value, attribute, device))
    }

    fn cudaDeviceGetPCIBusId(id: *mut c_char, len: c_int, device: c_int) {
        driver!(cuDeviceGetPCIBusId(id, len, device))
    }

    fn cudaDeviceGetByPCIBusId(device: *mut c_int, id: *const c_char) {
        driver!(cuDeviceGetByPCIBusId(device, id))
    }

    fn cudaDeviceCanAccessPeer(can: *mut c_int, device: c_int, peer: c_int) {
        driver!(cuDeviceCanAccessPeer(can, device, peer))
    }

    fn cudaDeviceGetP2PAttribute(value: *mut c_int, attribute: c_uint, device: c_int, peer: c_int) {
        driver!(cuDeviceGetP2PAttribute(value, attribute, device, peer))
    }
}

calls! {
    bind;

    fn cudaGetDeviceFlags(flags: *mut c_uint) {
        driver!(cuCtxGetFlags(flags))
    }

    fn cudaDeviceEnablePeerAccess(peer: c_int, flags: c_uint) {
        driver!(cuCtxEnablePeerAccess(context::primary(peer)?, flags))
    }

    fn cudaDeviceDisablePeerAccess(peer: c_int) {
        driver!(cuCtxDisablePeerAccess(context::primary(peer)?))
    }

    fn cudaStreamCreate(stream: *mut CUstream) {
        driver!(cuStreamCreate(stream, 0))
    }

    fn cudaEventCreate(event: *mut CUevent) {
        driver!(cuEventCreate(event, 0))
    }
}
