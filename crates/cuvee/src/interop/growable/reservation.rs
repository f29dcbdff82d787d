//! A range of addresses, with memory mapped at its start.

use crate::driver::{ask, call};
use crate::interop::{clean_up, lock};
use crate::{Device, Error, ErrorKind, Result, attributes, sys};
use std::sync::{Arc, Mutex};

pub(super) struct Reservation {
    pub address: sys::CUdeviceptr,
    /// A whole number of pages.
    pub bytes: usize,
    pub page_bytes: usize,
    pub device: Arc<Device>,
    /// The size of each mapping, in the order of their addresses.
    mappings: Mutex<Vec<usize>>,
}

impl Reservation {
    pub fn new(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        if !device.attribute(attributes::VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)? {
            let message = "this device has no virtual memory management";
            return Err(Error::new(ErrorKind::Unsupported, "GrowableBuffer::new", message));
        }
        let least = sys::CUmemAllocationGranularity_flags_enum_CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        device.with_context(|| {
            // SAFETY: the call only writes its answer.
            let page_bytes =
                unsafe { ask!(cuMemGetAllocationGranularity(&properties(device), least)) }?;
            let bytes = bytes.max(1).next_multiple_of(page_bytes);
            // SAFETY: the call only writes its answer.
            let address =
                unsafe { ask!(cuMemAddressReserve(bytes, 0, 0, 0)) }.map_err(|error| {
                    error.explain(format!("There is no free range of {bytes} addresses."))
                })?;
            Ok(Self {
                address,
                bytes,
                page_bytes,
                device: device.clone(),
                mappings: <_>::default(),
            })
        })?
    }

    /// Maps new memory up to `end`, a whole number of pages past what is mapped and within the range.
    pub fn map_up_to(&self, end: usize) -> Result<()> {
        let mut mappings = lock(&self.mappings);
        let offset: usize = mappings.iter().sum();
        let (start, bytes) = (self.address + offset as u64, end - offset);
        let properties = properties(&self.device);
        let flags = sys::CUmemAccess_flags_enum_CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        let access = sys::CUmemAccessDesc { location: properties.location, flags };
        // SAFETY: these addresses are reserved and unmapped, so nothing uses them.
        self.device.with_context(|| unsafe {
            let memory = ask!(cuMemCreate(bytes, &properties, 0))?;
            let mapped = call!(cuMemMap(start, bytes, 0, memory, 0));
            // From here on the mapping alone keeps the memory.
            let released = call!(cuMemRelease(memory));
            mapped?;
            let usable = released.and_then(|()| call!(cuMemSetAccess(start, bytes, &access, 1)));
            usable.inspect_err(|_| drop(call!(cuMemUnmap(start, bytes))))
        })??;
        mappings.push(bytes);
        Ok(())
    }
}

fn properties(device: &Device) -> sys::CUmemAllocationProp {
    let type_ = sys::CUmemLocationType_enum_CU_MEM_LOCATION_TYPE_DEVICE;
    sys::CUmemAllocationProp {
        type_: sys::CUmemAllocationType_enum_CU_MEM_ALLOCATION_TYPE_PINNED,
        location: sys::CUmemLocation { type_, id: device.cu_device() },
        ..Default::default()
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mappings = lock(&self.mappings);
        // SAFETY: the block over these addresses keeps the reservation until no work uses them.
        clean_up(&self.device, || unsafe {
            let mut start = self.address;
            for &bytes in mappings.iter() {
                drop(call!(cuMemUnmap(start, bytes)));
                start += bytes as u64;
            }
            drop(call!(cuMemAddressFree(self.address, self.bytes)));
        });
    }
}
