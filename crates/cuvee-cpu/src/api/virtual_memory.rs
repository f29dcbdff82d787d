//! Reserving addresses, and mapping physical memory into them.

use super::*;
use cuvee_exec::Shadow;
use shared_pages::SharedPages;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub(super) const GRANULE: usize = 2 << 20;

#[derive(Default)]
pub struct VirtualMemory {
    reservations: BTreeMap<u64, (Range<u64>, Arc<Storage>)>,
    pub(super) physical: Registry<Physical>,
    /// One file serves all that cannot be exported, as a process may have few descriptors.
    pub(super) pages: Option<Arc<SharedPages>>,
    /// What is mapped at each address.
    mappings: BTreeMap<u64, Id<Physical>>,
}

impl VirtualMemory {
    pub fn objects(&self) -> usize {
        self.reservations.len() + self.physical.iter().count()
    }
}

pub(super) fn granules(start: u64, bytes: usize) -> Result<Range<u64>> {
    valid(bytes > 0 && bytes.is_multiple_of(GRANULE) && start.is_multiple_of(GRANULE as u64))?;
    Ok(start..start.checked_add(bytes as u64).ok_or(INVALID_VALUE)?)
}

pub fn cuMemAddressReserve(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    bytes: usize,
    alignment: usize,
    _: CUdeviceptr,
    flags: u64,
) -> Result {
    granules(0, bytes)?;
    valid(flags == 0 && (alignment == 0 || alignment.is_power_of_two()))?;
    let alignment = alignment.max(GRANULE);
    let storage = Storage::new(bytes.saturating_add(alignment))?;
    let start = storage.address().next_multiple_of(alignment as u64);
    address.set(start)?;
    driver.virtual_memory.reservations.insert(start, (granules(start, bytes)?, Arc::new(storage)));
    Ok(())
}

pub fn cuMemAddressFree(driver: &mut Locked, start: CUdeviceptr, bytes: usize) -> Result {
    let (range, VirtualMemory { reservations, mappings, .. }) =
        (granules(start, bytes)?, &mut driver.virtual_memory);
    valid(reservations.get(&start).is_some_and(|(reserved, _)| *reserved == range))?;
    valid(mappings.range(range).next().is_none())?;
    reservations.remove(&start);
    Ok(())
}

pub fn cuMemMap(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    offset: usize,
    handle: CUmemGenericAllocationHandle,
    flags: u64,
) -> Result {
    let (range, id) = (granules(start, bytes)?, Id::new(handle));
    require(offset == 0 && bytes == unreleased(driver, handle)?.bytes, NOT_SUPPORTED)?;
    let reservation = driver.virtual_memory.reservations.range(..=start).next_back();
    let (_, (reserved, storage)) = reservation.ok_or(INVALID_VALUE)?;
    valid(
        flags == 0
            && range.end <= reserved.end
            && driver.memory.overlapping(range.clone()).is_none(),
    )?;
    let physical = &driver.virtual_memory.physical[id];
    // SAFETY: the range is whole granules of a reservation's storage.
    unsafe { SharedPages::place(Some((&physical.pages, physical.offset)), start, bytes) }?;
    let Device { primary, ref config, .. } = driver.devices[&physical.device()];
    // Another process's writes go unseen.
    let is_checked = config.check_unwritten && !physical.is_shareable();
    let written = is_checked.then(|| Arc::new(Shadow::new(range.clone())));
    let (kind, owner) = (Kind::Mapped(BTreeMap::new()), (primary, physical.device()));
    let mapping = Allocation::new(kind, range, Some(storage.clone()), owner);
    driver.memory.insert(Allocation { written, ..mapping });
    driver.virtual_memory.physical[id].mappings += 1;
    driver.virtual_memory.mappings.insert(start, id);
    Ok(())
}

/// The mappings in a range, which must not cut one.
fn mappings_in(driver: &Driver, range: Range<u64>) -> Result<Vec<Range<u64>>> {
    let is_edge = |address| driver.memory.find(address).is_none_or(|it| it.start == address);
    valid(is_edge(range.start) && is_edge(range.end))?;
    let starts = driver.virtual_memory.mappings.range(range);
    Ok(starts.filter_map(|(&start, _)| driver.memory.find(start)).map(Allocation::range).collect())
}

pub fn cuMemUnmap(driver: &mut Locked, start: CUdeviceptr, bytes: usize) -> Result {
    for mapping in mappings_in(driver, granules(start, bytes)?)? {
        // SAFETY: a mapping is whole granules of a reservation's storage.
        unsafe { SharedPages::place(None, mapping.start, (mapping.end - mapping.start) as usize) }?;
        driver.memory.remove(mapping.start);
        if let Some(id) = driver.virtual_memory.mappings.remove(&mapping.start) {
            driver.virtual_memory.physical[id].mappings -= 1;
            free_if_unused(driver, id);
        }
    }
    Ok(())
}

pub fn cuMemSetAccess(
    driver: &mut Locked,
    start: CUdeviceptr,
    bytes: usize,
    grants: In<CUmemAccessDesc>,
    count: usize,
) -> Result {
    let mappings = mappings_in(driver, granules(start, bytes)?)?;
    valid(mappings.iter().map(|mapping| mapping.end - mapping.start).sum::<u64>() == bytes as u64)?;
    for grant in grants.list(count)? {
        let device = device_at(driver, grant.location)?;
        for mapping in &mappings {
            let kind = driver.memory.get_mut(mapping.start).map(|allocation| &mut allocation.kind);
            let Some(Kind::Mapped(devices)) = kind else { continue };
            match grant.flags {
                CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_NONE => devices.remove(&device),
                CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READ => {
                    devices.insert(device, false)
                }
                CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE => {
                    devices.insert(device, true)
                }
                _ => return Err(INVALID_VALUE),
            };
        }
    }
    Ok(())
}

fn mapping_at(driver: &Driver, address: u64) -> Result<(Id<Physical>, &BTreeMap<i32, bool>)> {
    match driver.memory.find(address) {
        Some(Allocation { start, kind: Kind::Mapped(devices), .. }) => {
            Ok((driver.virtual_memory.mappings[start], devices))
        }
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuMemGetAccess(
    driver: &mut Locked,
    flags: Out<u64>,
    location: In<CUmemLocation>,
    address: CUdeviceptr,
) -> Result {
    let device = device_at(driver, location.get()?)?;
    flags.set(u64::from(match mapping_at(driver, address)?.1.get(&device) {
        None => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_NONE,
        Some(false) => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READ,
        Some(true) => CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
    }))
}

pub fn cuMemRetainAllocationHandle(
    driver: &mut Locked,
    handle: Out<CUmemGenericAllocationHandle>,
    address: *mut c_void,
) -> Result {
    let (id, _) = mapping_at(driver, address as u64)?;
    handle.set(id.0).map(|()| driver.virtual_memory.physical[id].handles += 1)
}
