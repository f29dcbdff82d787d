//! The driver's virtual memory: ranges of addresses, pages, and the mappings between the two.
//!
//! Unlike `cuMemFree`, none of these calls waits for the device. So whoever drops a [`Mapping`]
//! must know that no work uses it.

use super::allocation::Peers;
use crate::device::Context;
use crate::driver::{self, ask, call};
use crate::sync::Mutex;
use crate::{Result, attributes, sys};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The smallest page that the allocator maps.
pub(crate) const PAGE_BYTES: usize = 2 << 20;

/// The mappings that one context has made, and the peers that may use them.
pub(crate) struct VirtualMemory {
    pub context: Arc<Context>,
    /// Every size and address is a multiple of this.
    pub granularity: usize,
    pub(super) peers: Peers,
    /// The size of each live mapping by its address, so that a new peer can be given them all.
    mappings: Mutex<BTreeMap<sys::CUdeviceptr, usize>>,
}

/// A range of addresses.
pub(crate) struct Reservation {
    pub memory: Arc<VirtualMemory>,
    pub address: sys::CUdeviceptr,
    pub bytes: usize,
}

/// Physical memory, which can be mapped at several addresses.
pub(crate) struct Page {
    pub memory: Arc<VirtualMemory>,
    handle: sys::CUmemGenericAllocationHandle,
    bytes: usize,
}

/// A page at an address.
pub(crate) struct Mapping {
    pub address: sys::CUdeviceptr,
    pub page: Arc<Page>,
    /// None once it has been unmapped.
    reservation: Option<Arc<Reservation>>,
}

pub(super) fn location(device: sys::CUdevice) -> sys::CUmemLocation {
    let type_ = sys::CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE;
    sys::CUmemLocation { type_, id: device }
}

pub(super) fn full_access(device: sys::CUdevice) -> sys::CUmemAccessDesc {
    let flags = sys::CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    sys::CUmemAccessDesc { location: location(device), flags }
}

fn properties(context: &Context) -> sys::CUmemAllocationProp {
    sys::CUmemAllocationProp {
        type_: sys::CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED,
        location: location(context.device),
        ..Default::default()
    }
}

impl VirtualMemory {
    /// None on a device that has no virtual memory management.
    pub fn new(context: &Arc<Context>) -> Result<Option<Arc<Self>>> {
        if !attributes::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED.of(context)? {
            return Ok(None);
        }
        let _entered = context.enter_relaxed()?;
        let least = sys::CUmemAllocationGranularity_flags_enum_CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        // SAFETY: the call only writes its answer.
        let granularity =
            unsafe { ask!(cuMemGetAllocationGranularity(&properties(context), least)) }?;
        let (context, (peers, mappings)) = (context.clone(), Default::default());
        Ok(Some(Arc::new(Self { context, granularity, peers, mappings })))
    }

    /// Reserves addresses. An `alignment` of 0 means the granularity.
    pub fn reserve(self: &Arc<Self>, bytes: usize, alignment: usize) -> Result<Arc<Reservation>> {
        let _entered = self.context.enter_relaxed()?;
        // Giving memory back would free no addresses.
        let _as_it_is = driver::NoReclaim::begin();
        // SAFETY: the call only writes its answer.
        let address =
            unsafe { ask!(cuMemAddressReserve(bytes, alignment, 0, 0)) }.map_err(|error| {
                error.explain(format!("There is no free range of {bytes} addresses."))
            })?;
        Ok(Arc::new(Reservation { memory: self.clone(), address, bytes }))
    }

    pub fn new_page(self: &Arc<Self>, bytes: usize) -> Result<Arc<Page>> {
        let _entered = self.context.enter_relaxed()?;
        // SAFETY: the call only writes its answer.
        let handle = unsafe { ask!(cuMemCreate(bytes, &properties(&self.context), 0)) }?;
        Ok(Arc::new(Page { memory: self.clone(), handle, bytes }))
    }

    /// Lets the kernels of `peer` use all that is mapped, now or later.
    pub fn share_with(&self, peer: sys::CUdevice) -> Result<()> {
        let _entered = self.context.enter_relaxed()?;
        // Reclaiming would unmap, which takes the lock below.
        let _as_it_is = driver::NoReclaim::begin();
        let mappings = self.mappings.lock();
        for (&address, &bytes) in mappings.iter() {
            // SAFETY: the range is a live mapping, and the list has one entry.
            unsafe { call!(cuMemSetAccess(address, bytes, &full_access(peer), 1)) }?;
        }
        self.peers.lock().push(peer);
        Ok(())
    }

    /// Runs a call that frees something, which is worth trying even if the context is lost.
    fn clean_up(&self, free: impl FnOnce() -> Result<()>) -> bool {
        let _entered = self.context.enter_relaxed();
        free().is_ok()
    }
}

impl Reservation {
    /// Maps `pages` side by side from `start` on. The driver refuses addresses that are in use.
    pub fn map(
        self: &Arc<Self>,
        start: sys::CUdeviceptr,
        pages: impl IntoIterator<Item = Arc<Page>>,
    ) -> Result<Vec<Mapping>> {
        let memory = &self.memory;
        let _entered = memory.context.enter_relaxed()?;
        let (mut mapped, mut end) = (Vec::new(), start);
        for page in pages {
            let (address, bytes) = (end, page.bytes);
            end += bytes as u64;
            assert!(self.address <= address && end <= self.address + self.bytes as u64);
            // SAFETY: the addresses are reserved, and the page is live.
            unsafe { call!(cuMemMap(address, bytes, 0, page.handle, 0)) }?;
            mapped.push(Mapping { address, page, reservation: Some(self.clone()) });
            memory.mappings.lock().insert(address, bytes);
        }
        let mut access = vec![full_access(memory.context.device)];
        // With the mappings locked, a peer has either joined or will find the new ones.
        let listed = memory.mappings.lock();
        access.extend(memory.peers.lock().iter().copied().map(full_access));
        drop(listed);
        // SAFETY: the range has just been mapped, and the count is the list's.
        unsafe {
            call!(cuMemSetAccess(start, (end - start) as usize, access.as_ptr(), access.len()))
        }?;
        Ok(mapped)
    }
}

impl Mapping {
    /// Does what a drop does, and says whether the addresses are free again.
    pub fn unmap(&mut self) -> bool {
        let Some(reservation) = self.reservation.take() else { return true };
        let memory = &reservation.memory;
        memory.mappings.lock().remove(&self.address);
        // SAFETY: the range is this mapping, whose owner knows that no work uses it.
        memory.clean_up(|| unsafe { call!(cuMemUnmap(self.address, self.page.bytes)) })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.unmap();
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // SAFETY: this was the handle's only owner.
        self.memory.clean_up(|| unsafe { call!(cuMemRelease(self.handle)) });
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: each mapping holds its reservation, so none is left.
        self.memory.clean_up(|| unsafe { call!(cuMemAddressFree(self.address, self.bytes)) });
    }
}
