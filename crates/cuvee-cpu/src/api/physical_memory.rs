//! Physical memory, which has no address until it is mapped, and which processes can share.

use super::*;
use shared_pages::SharedPages;
use std::sync::Arc;

/// What physical memory starts with. Filling all of it would make it resident.
static POISON: [u8; 128 << 10] = [Storage::POISON; _];

pub(super) struct Physical {
    pub pages: Arc<SharedPages>,
    /// Where it is in those pages.
    pub offset: u64,
    pub bytes: usize,
    /// It goes once it has neither handles nor mappings.
    pub handles: usize,
    pub mappings: usize,
    properties: CUmemAllocationProp,
    /// Imported memory counts against the exporter's device only.
    is_imported: bool,
}

// SAFETY: the properties' pointer is for Windows, and is never followed.
unsafe impl Send for Physical {}

impl Physical {
    fn new(pages: Arc<SharedPages>, bytes: usize, properties: CUmemAllocationProp) -> Self {
        Self { pages, offset: 0, bytes, handles: 1, mappings: 0, properties, is_imported: false }
    }

    pub fn device(&self) -> CUdevice {
        self.properties.location.id
    }

    pub fn is_shareable(&self) -> bool {
        self.properties.requestedHandleTypes == DESCRIPTOR
    }
}

fn device_for(driver: &mut Locked, properties: CUmemAllocationProp) -> Result<CUdevice> {
    valid(properties.type_ == CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED)?;
    device_at(driver, properties.location)
}

pub fn cuMemGetAllocationGranularity(
    driver: &mut Locked,
    bytes: Out<usize>,
    properties: In<CUmemAllocationProp>,
    _: CUmemAllocationGranularity_flags,
) -> Result {
    device_for(driver, properties.get()?).and_then(|_| bytes.set(GRANULE))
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
    // The flags ask for compression and the like, which a device need not grant.
    let properties = CUmemAllocationProp { allocFlags: Default::default(), ..properties.get()? };
    let device = device_for(driver, properties)?;
    let pages =
        match (is_shareable(properties.requestedHandleTypes)?, &mut driver.virtual_memory.pages) {
            (true, _) => Arc::new(SharedPages::new(0)?),
            (false, Some(common)) => common.clone(),
            (false, common) => common.insert(Arc::new(SharedPages::new(0)?)).clone(),
        };
    handle.set_with(|| {
        driver.charge(device, bytes)?;
        let offset = pages.append(bytes, &POISON).inspect_err(|_| driver.refund(device, bytes))?;
        let physical = Physical { offset, ..Physical::new(pages, bytes, properties) };
        Ok(driver.virtual_memory.physical.add(physical).0)
    })
}

pub(super) fn unreleased(
    driver: &mut Driver,
    handle: CUmemGenericAllocationHandle,
) -> Result<&mut Physical> {
    let physical = driver.virtual_memory.physical.get_mut(Id::new(handle)).ok();
    physical.filter(|physical| physical.handles > 0).ok_or(INVALID_VALUE)
}

pub(super) fn free_if_unused(driver: &mut Driver, id: Id<Physical>) {
    let physical = &mut driver.virtual_memory.physical;
    if physical[id].handles + physical[id].mappings == 0
        && let Some(unused) = physical.remove(id)
    {
        // Shareable pages go when the last process closes them.
        if !unused.is_shareable() {
            unused.pages.discard(unused.offset, unused.bytes);
        }
        if !unused.is_imported {
            driver.refund(unused.device(), unused.bytes);
        }
    }
}

pub fn cuMemRelease(driver: &mut Locked, handle: CUmemGenericAllocationHandle) -> Result {
    unreleased(driver, handle)?.handles -= 1;
    free_if_unused(driver, Id::new(handle));
    Ok(())
}

pub fn cuMemGetAllocationPropertiesFromHandle(
    driver: &mut Locked,
    properties: Out<CUmemAllocationProp>,
    handle: CUmemGenericAllocationHandle,
) -> Result {
    properties.set(unreleased(driver, handle)?.properties)
}

pub fn cuMemExportToShareableHandle(
    driver: &mut Locked,
    descriptor: Out<c_void>,
    handle: CUmemGenericAllocationHandle,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    let physical = unreleased(driver, handle)?;
    valid(physical.is_shareable() && kind == DESCRIPTOR && flags == 0)?;
    descriptor.cast().set_with(|| physical.pages.export())
}

pub fn cuMemImportFromShareableHandle(
    driver: &mut Locked,
    handle: Out<CUmemGenericAllocationHandle>,
    descriptor: *mut c_void,
    kind: CUmemAllocationHandleType,
) -> Result {
    valid(kind == DESCRIPTOR)?;
    let (pages, bytes) = SharedPages::import(descriptor.addr())?;
    granules(0, bytes)?;
    let properties = CUmemAllocationProp {
        type_: CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: kind,
        location: location_of(importing_device(driver)),
        ..Default::default()
    };
    let physical = Physical { is_imported: true, ..Physical::new(pages.into(), bytes, properties) };
    handle.set_with(|| Ok(driver.virtual_memory.physical.add(physical).0))
}
