//! Reserving addresses, and mapping physical memory into them.

use super::*;
use cuvee_exec::Shadow;
use shared_pages::SharedPages;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const GRANULE: usize = 2 << 20;

/// What physical memory starts with. Filling all of it would make it resident.
static POISON: [u8; 128 << 10] = [Storage::POISON; _];

struct Physical {
    /// Where it is in the one file that holds all physical memory.
    offset: u64,
    mappings: usize,
    bytes: usize,
    device: CUdevice,
    /// Its handle is dead, and it goes with its last mapping.
    released: bool,
}

#[derive(Default)]
pub struct VirtualMemory {
    reservations: BTreeMap<u64, (Range<u64>, Arc<Storage>)>,
    physical: Registry<Physical>,
    /// One file serves all, as a process may have few descriptors.
    pages: Option<SharedPages>,
    /// What is mapped at each address.
    mappings: BTreeMap<u64, Id<Physical>>,
}

impl VirtualMemory {
    pub fn objects(&self) -> usize {
        self.reservations.len() + self.physical.iter().count()
    }

    fn append(&mut self, bytes: usize) -> Result<u64> {
        let pages = self.pages.take().map_or_else(|| SharedPages::new(0), Ok)?;
        self.pages.insert(pages).append(bytes, &POISON)
    }
}

fn device_for(driver: &mut Locked, properties: In<CUmemAllocationProp>) -> Result<CUdevice> {
    let properties = properties.get()?;
    valid(properties.type_ == CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED)?;
    device_at(driver, properties.location)
}

fn granules(start: u64, bytes: usize) -> Result<Range<u64>> {
    valid(bytes > 0 && bytes.is_multiple_of(GRANULE) && start.is_multiple_of(GRANULE as u64))?;
    Ok(start..start.checked_add(bytes as u64).ok_or(INVALID_VALUE)?)
}

pub fn cuMemGetAllocationGranularity(
    driver: &mut Locked,
    bytes: Out<usize>,
    properties: In<CUmemAllocationProp>,
    _: CUmemAllocationGranularity_flags,
) -> Result {
    device_for(driver, properties).and_then(|_| bytes.set(GRANULE))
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

pub fn cuMemCreate(
    driver: &mut Locked,
    handle: Out<CUmemGenericAllocationHandle>,
    bytes: usize,
    properties: In<CUmemAllocationProp>,
    flags: u64,
) -> Result {
    granules(0, bytes)?;
    valid(flags == 0)?;
    let device = device_for(driver, properties)?;
    handle.set_with(|| {
        driver.charge(device, bytes)?;
        let offset = driver.virtual_memory.append(bytes);
        let offset = offset.inspect_err(|_| driver.refund(device, bytes))?;
        let physical = Physical { offset, mappings: 0, bytes, device, released: false };
        Ok(driver.virtual_memory.physical.add(physical).0)
    })
}

fn unreleased(driver: &mut Driver, handle: CUmemGenericAllocationHandle) -> Result<&mut Physical> {
    let physical = driver.virtual_memory.physical.get_mut(Id::new(handle)).ok();
    physical.filter(|physical| !physical.released).ok_or(INVALID_VALUE)
}

fn free_if_unused(driver: &mut Driver, id: Id<Physical>) {
    let VirtualMemory { physical, pages, .. } = &mut driver.virtual_memory;
    if physical[id].released
        && physical[id].mappings == 0
        && let Some(unused) = physical.remove(id)
    {
        pages.iter().for_each(|pages| pages.discard(unused.offset, unused.bytes));
        driver.refund(unused.device, unused.bytes);
    }
}

pub fn cuMemRelease(driver: &mut Locked, handle: CUmemGenericAllocationHandle) -> Result {
    unreleased(driver, handle)?.released = true;
    free_if_unused(driver, Id::new(handle));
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
    let pages = driver.virtual_memory.pages.as_ref().map(|pages| (pages, physical.offset));
    // SAFETY: the range is whole granules of a reservation's storage.
    unsafe { SharedPages::place(pages, start, bytes) }?;
    let Device { primary, ref config, .. } = driver.devices[&physical.device];
    let mapping = Allocation {
        host_flags: 0,
        start,
        len: bytes,
        kind: Kind::Mapped(BTreeMap::new()),
        state: State::Live,
        context: primary,
        device: physical.device,
        storage: Some(storage.clone()),
        written: config.check_unwritten.then(|| Arc::new(Shadow::new(range))),
        history: Default::default(),
    };
    driver.memory.insert(mapping);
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
