//! Sharing a pool's memory with another process. Each allocation has pages of its own, so the pool's
//! descriptor carries nothing.

use super::*;
use shared_pages::SharedPages;

pub fn cuMemPoolExportToShareableHandle(
    driver: &mut Locked,
    descriptor: Out<c_void>,
    pool: Id<Pool>,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    let is_exportable = usable_pool(driver, pool)?.sharing == Sharing::Exportable;
    valid(is_exportable && kind == DESCRIPTOR && flags == 0)?;
    descriptor.cast().set_with(|| SharedPages::new(0)?.export())
}

pub fn cuMemPoolImportFromShareableHandle(
    driver: &mut Locked,
    pool: Out<CUmemoryPool>,
    descriptor: *mut c_void,
    kind: CUmemAllocationHandleType,
    flags: u64,
) -> Result {
    valid(kind == DESCRIPTOR && flags == 0)?;
    let (_, bytes) = SharedPages::import(descriptor.addr())?;
    valid(bytes == 0)?;
    let new = Pool { sharing: Sharing::Imported, ..Pool::new(importing_device(driver)) };
    pool.set_with(|| Ok(driver.pools.add(new).raw()))
}

/// The device that imported memory counts as being on.
pub(super) fn importing_device(driver: &Driver) -> CUdevice {
    driver.bound_context().map_or(0, |context| driver.contexts[context].device)
}

pub fn cuMemPoolExportPointer(
    driver: &mut Locked,
    exported: Out<CUmemPoolPtrExportData>,
    address: CUdeviceptr,
) -> Result {
    let wanted = |driver: &Driver, kind: &Kind| matches!(*kind, Kind::Pooled(pool, _) if driver.pools.get(pool).is_ok_and(|it| it.sharing == Sharing::Exportable));
    let reserved = share(driver, address, wanted)?.map(|byte| byte as u8);
    exported.set(CUmemPoolPtrExportData { reserved })
}

pub fn cuMemPoolImportPointer(
    driver: &mut Locked,
    address: Out<CUdeviceptr>,
    pool: Id<Pool>,
    exported: In<CUmemPoolPtrExportData>,
) -> Result {
    let &mut Pool { device, sharing, .. } = usable_pool(driver, pool)?;
    valid(sharing == Sharing::Imported)?;
    let owner = (driver.device(device)?.primary, device);
    let handle = exported.get()?.reserved.map(|byte| byte as c_char);
    address.set_with(|| open(driver, handle, Kind::Imported { pooled: true }, owner))
}
