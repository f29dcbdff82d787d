//! A hold on a slice's memory, for work that is queued after the borrow of the slice has ended.

use super::{DeviceSlice, Region, ReuseGuard, SharedAllocation};
use std::fmt;

/// Keeps the memory of a slice from being freed or reused, even if its buffer is dropped.
///
/// All that it allows is [`Uses::reads_retained`](crate::Uses::reads_retained). The buffer can still
/// be written meanwhile, and work that reads the memory sees what was queued before it.
pub struct Retained {
    allocation: ReuseGuard,
    offset: usize,
    bytes: usize,
}

impl<T> DeviceSlice<T> {
    /// Takes a hold on its memory.
    #[inline]
    pub fn retain(&self) -> Retained {
        let Region { allocation, offset, bytes } = self.region();
        Retained {
            allocation: ReuseGuard::new(SharedAllocation::from_borrow(allocation)),
            offset,
            bytes,
        }
    }
}

impl Retained {
    /// Whether it holds exactly the bytes of `slice`.
    #[inline]
    pub fn is_of<T>(&self, slice: &DeviceSlice<T>) -> bool {
        let (own, other) = (self.region(), slice.region());
        own.allocation.id() == other.allocation.id() && own.range() == other.range()
    }

    #[inline]
    pub(crate) fn region(&self) -> Region<'_> {
        Region {
            allocation: self.allocation.0.borrow_arc(),
            offset: self.offset,
            bytes: self.bytes,
        }
    }
}

impl fmt::Debug for Retained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Retained {{ bytes: {}, address: {:#x} }}", self.bytes, self.region().address())
    }
}
