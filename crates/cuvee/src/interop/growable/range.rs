//! A range of addresses, with memory mapped at its start.

use crate::interop::lock;
use crate::memory::virtual_memory::{Mapping, Reservation, VirtualMemory};
use crate::{Device, Error, ErrorKind, Result};
use std::sync::{Arc, Mutex};

/// The block over these addresses keeps this until no work uses them.
pub(super) struct GrowableRange {
    pub reservation: Arc<Reservation>,
    mappings: Mutex<Vec<Mapping>>,
}

impl GrowableRange {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        let memory = VirtualMemory::new(device.context())?.ok_or_else(|| {
            let message = "this device has no virtual memory management";
            Error::new(ErrorKind::Unsupported, "GrowableBuffer::new", message)
        })?;
        let reservation = memory.reserve(bytes.max(1).next_multiple_of(memory.granularity), 0)?;
        Ok(Self { reservation, mappings: Mutex::default() })
    }

    /// Maps new memory from `start`, where the mapped memory ends, to at least `end` or the end of
    /// the range. Returns where it ends now.
    pub fn map(&self, start: usize, end: usize) -> Result<usize> {
        let Reservation { ref memory, address, bytes } = *self.reservation;
        let end = end.next_multiple_of(memory.granularity).min(bytes);
        let page = memory.new_page(end - start)?;
        let mapped = self.reservation.map(address + start as u64, [page])?;
        lock(&self.mappings).extend(mapped);
        Ok(end)
    }
}
