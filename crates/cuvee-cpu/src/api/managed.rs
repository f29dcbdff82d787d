//! Prefetches and advice for managed memory.

use super::*;
use std::ops::Range;

const DEVICE: CUmemLocationType = CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE;

/// The advice of the managed allocation that holds all of a range.
fn advice_of(driver: &mut Driver, start: u64, bytes: usize) -> Result<(&mut Advice, Range<u64>)> {
    let allocation =
        driver.memory.find_live(start).filter(|it| it.is_managed()).ok_or(INVALID_VALUE)?;
    valid(bytes > 0 && bytes as u64 <= allocation.range().end - start)?;
    let allocation = driver.memory.get_mut(allocation.start).ok_or(INVALID_VALUE)?;
    Ok((&mut allocation.advice, start..start + bytes as u64))
}

/// Checks that managed memory can be at a place. The host is one NUMA node.
fn checked(driver: &mut Driver, place: CUmemLocation) -> Result<Location> {
    Ok(match place.type_ {
        DEVICE => {
            require(driver.device(place.id)?.config.concurrent_managed_access, INVALID_DEVICE)?;
            (DEVICE, place.id)
        }
        CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST => (place.type_, HOST_ORDINAL),
        CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST_NUMA
        | CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => {
            (CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST_NUMA, 0)
        }
        _ => return Err(INVALID_VALUE),
    })
}

fn ordinal_of((kind, id): Location) -> CUdevice {
    if kind == DEVICE { id } else { HOST_ORDINAL }
}

pub(super) fn location_of(device: CUdevice) -> CUmemLocation {
    let host = CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_HOST;
    CUmemLocation { type_: if device == HOST_ORDINAL { host } else { DEVICE }, id: device }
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
    place: CUmemLocation,
    flags: c_uint,
    stream: Id<Stream>,
) -> Result {
    valid(flags == 0)?;
    driver.stream_outside_capture(stream)?;
    let place = checked(driver, place);
    let ((advice, range), place) = (advice_of(driver, start, bytes)?, place?);
    advice.change(range, |hints| hints.prefetched = Some(place));
    Ok(())
}

pub fn cuMemAdvise(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    hint: CUmem_advise,
    device: CUdevice,
) -> Result {
    cuMemAdvise_v2(driver, start, bytes, hint, location_of(device))
}

pub fn cuMemAdvise_v2(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    hint: CUmem_advise,
    place: CUmemLocation,
) -> Result {
    let place = checked(driver, place);
    let (advice, range) = advice_of(driver, start, bytes)?;
    match hint {
        CUmem_advise_enum_CU_MEM_ADVISE_SET_READ_MOSTLY => {
            advice.change(range, |it| it.read_mostly = true)
        }
        CUmem_advise_enum_CU_MEM_ADVISE_UNSET_READ_MOSTLY => {
            advice.change(range, |it| it.read_mostly = false)
        }
        CUmem_advise_enum_CU_MEM_ADVISE_SET_PREFERRED_LOCATION => {
            let place = place?;
            advice.change(range, |it| it.preferred = Some(place))
        }
        CUmem_advise_enum_CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => {
            advice.change(range, |it| it.preferred = None)
        }
        CUmem_advise_enum_CU_MEM_ADVISE_SET_ACCESSED_BY => {
            let device = ordinal_of(place?);
            advice.change(range, |it| _ = it.accessed_by.insert(device))
        }
        CUmem_advise_enum_CU_MEM_ADVISE_UNSET_ACCESSED_BY => {
            let device = ordinal_of(place?);
            advice.change(range, |it| _ = it.accessed_by.remove(&device))
        }
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

pub fn cuMemRangeGetAttribute(
    driver: &mut Locked,
    answer: Out<c_void>,
    size: usize,
    attribute: CUmem_range_attribute,
    start: CUdeviceptr,
    bytes: usize,
) -> Result {
    let (advice, range) = advice_of(driver, start, bytes)?;
    let Hints { read_mostly, preferred, prefetched, accessed_by } = advice.common(range);
    let ordinal = |place: Option<Location>| place.map_or(NO_ORDINAL, ordinal_of);
    let kind = |place: Option<Location>| place.map_or(0, |it| it.0.cast_signed());
    let id = |place: Option<Location>| place.map_or(NO_ORDINAL, |it| it.1);
    let value = match attribute {
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY => {
            valid(size > 0 && size.is_multiple_of(4))?;
            let devices = accessed_by.into_iter().chain(std::iter::repeat(NO_ORDINAL));
            return (0..size / 4)
                .zip(devices)
                .try_for_each(|(at, it)| answer.cast().set_at(at, it));
        }
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => read_mostly.into(),
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION => ordinal(preferred),
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => {
            kind(preferred)
        }
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => id(preferred),
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION => {
            ordinal(prefetched)
        }
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => {
            kind(prefetched)
        }
        CUmem_range_attribute_enum_CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => {
            id(prefetched)
        }
        _ => return Err(INVALID_VALUE),
    };
    valid(size == 4).and_then(|()| answer.cast().set(value))
}

pub fn cuMemRangeGetAttributes(
    driver: &mut Locked,
    answers: In<*mut c_void>,
    sizes: In<usize>,
    attributes: In<CUmem_range_attribute>,
    count: usize,
    start: CUdeviceptr,
    bytes: usize,
) -> Result {
    (0..count).try_for_each(|at| {
        let answer = answers.follow_to_output(answers.at(at)?);
        cuMemRangeGetAttribute(driver, answer, sizes.at(at)?, attributes.at(at)?, start, bytes)
    })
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
    advice_of(driver, start, bytes.max(1)).map(drop)
}
