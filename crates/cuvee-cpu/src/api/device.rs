//! Start-up, statuses in words, and devices.

use super::*;
use crate::config::{SETTINGS, driver_version, physical_number};

pub fn cuInit(driver: &mut Locked, flags: c_uint) -> Result {
    valid(flags == 0)?;
    let settings = SETTINGS.as_ref().map_err(|mistake| {
        warn(mistake);
        INVALID_VALUE.because(mistake)
    })?;
    let repeated = || INVALID_DEVICE.because("CUDA_VISIBLE_DEVICES names a device twice");
    let devices = settings.visible.as_ref().ok_or_else(repeated)?.len() as i32;
    require(devices > 0, NO_DEVICE)?;
    if !std::mem::replace(&mut driver.initialised, true) {
        fork::watch();
        (0..devices).for_each(|ordinal| driver.add_device(ordinal, settings.device.clone()));
    }
    Ok(())
}

pub fn cuDriverGetVersion(_: &mut Locked, version: Out<c_int>) -> Result {
    version.set(driver_version())
}

fn set_words(text: Out<*const c_char>, words: Option<&std::ffi::CStr>) -> Result {
    text.set(words.map_or(std::ptr::null(), |words| words.as_ptr()))?;
    valid(words.is_some())
}

pub fn cuGetErrorName(_: &mut Locked, status: CUresult, text: Out<*const c_char>) -> Result {
    set_words(text, describe(status).map(|(name, _)| name))
}

pub fn cuGetErrorString(_: &mut Locked, status: CUresult, text: Out<*const c_char>) -> Result {
    set_words(text, describe(status).map(|(_, meaning)| meaning))
}

/// The first private table that NVIDIA's runtime asks for, without which it does not start.
const RUNTIME_TABLE: u128 = 0x6bd5fb6c_5bf4_e74a_8987_d93912fd9df9;

/// The CPU device has none of NVIDIA's private tables. NVRTC asks for some, and copes without.
pub fn cuGetExportTable(driver: &mut Locked, table: Out<*const c_void>, id: In<CUuuid>) -> Result {
    table.set(std::ptr::null())?;
    if id.cast().get().map(u128::from_be_bytes)? == RUNTIME_TABLE {
        driver.report_unsupported(
            "NVIDIA's own CUDA runtime cannot run on the CPU device: relink with `nvcc -cudart shared` \
             from CUDA 13 (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), and start it with `cuvee run`. \
             Closed libraries such as cuBLAS have that runtime built in, and do not run",
        );
    }
    Err(NOT_SUPPORTED)
}

pub fn cuDeviceGet(driver: &mut Locked, device: Out<CUdevice>, ordinal: c_int) -> Result {
    driver.device(ordinal)?;
    device.set(ordinal)
}

pub fn cuDeviceGetCount(driver: &mut Locked, count: Out<c_int>) -> Result {
    count.set(driver.device_count() as c_int)
}

pub fn cuDeviceGetName(
    driver: &mut Locked,
    name: Out<c_char>,
    len: c_int,
    device: CUdevice,
) -> Result {
    driver.device(device)?;
    name.set_text("Cuvee CPU device", len.try_into().unwrap_or(0))
}

pub fn cuDeviceGetPCIBusId(
    driver: &mut Locked,
    id: Out<c_char>,
    len: c_int,
    device: CUdevice,
) -> Result {
    driver.device(device)?;
    id.set_text(&format!("{:04X}:00:00.0", physical_number(device)), len.try_into().unwrap_or(0))
}

pub fn cuDeviceGetByPCIBusId(driver: &mut Locked, device: Out<CUdevice>, id: In<c_char>) -> Result {
    let (domain, _) = id.text()?.split_once(':').ok_or(INVALID_VALUE)?;
    cuDeviceGet(driver, device, c_int::from_str_radix(domain, 16).map_err(|_| INVALID_VALUE)?)
}

pub fn cuDeviceGetUuid(driver: &mut Locked, uuid: Out<CUuuid>, device: CUdevice) -> Result {
    driver.device(device)?;
    let bytes = crate::config::uuid(physical_number(device)).to_be_bytes();
    uuid.set(CUuuid { bytes: bytes.map(|byte| byte as c_char) })
}

pub fn cuDeviceTotalMem(driver: &mut Locked, bytes: Out<usize>, device: CUdevice) -> Result {
    bytes.set(driver.device(device)?.config.memory)
}

pub fn cuDeviceComputeCapability(
    driver: &mut Locked,
    major: Out<c_int>,
    minor: Out<c_int>,
    device: CUdevice,
) -> Result {
    let capability = driver.device(device)?.config.compute_capability;
    major.set(capability.0 as c_int).and(minor.set(capability.1 as c_int))
}

pub fn cuDeviceCanAccessPeer(
    driver: &mut Locked,
    can: Out<c_int>,
    device: CUdevice,
    peer: CUdevice,
) -> Result {
    driver.device(device)?;
    driver.device(peer)?;
    can.set((device != peer).into())
}

pub fn cuDeviceGetP2PAttribute(
    driver: &mut Locked,
    value: Out<c_int>,
    attribute: CUdevice_P2PAttribute,
    device: CUdevice,
    peer: CUdevice,
) -> Result {
    driver.device(device)?;
    driver.device(peer)?;
    require(device != peer, INVALID_DEVICE)?;
    value.set(match attribute {
        CUdevice_P2PAttribute_enum_CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED
        | CUdevice_P2PAttribute_enum_CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED => 1,
        1..=CUdevice_P2PAttribute_enum_CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED => 0,
        _ => return Err(INVALID_VALUE),
    })
}

/// The device that a location names.
pub(super) fn device_at(driver: &mut Locked, location: CUmemLocation) -> Result<CUdevice> {
    valid(location.type_ == CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE)?;
    driver.device(location.id).map(|_| location.id).map_err(|_| INVALID_VALUE)
}
