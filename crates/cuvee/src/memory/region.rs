//! Untyped ranges of allocations, and their uses.

use super::Allocation;
use crate::ordering::{Claim, Kind};
use crate::stream::{DriverStream, Tracker};
use crate::{Result, driver, sys};
use std::ops::Range;
use triomphe::ArcBorrow;

#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    pub allocation: ArcBorrow<'a, Allocation>,
    pub offset: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub region: Region<'a>,
    pub kind: Kind,
    /// Whether it writes the region with no regard to what that held.
    pub overwrites: bool,
    /// Whether it is the replay that gives a capture's buffer its contents.
    pub initialises: bool,
}

impl<'a> Region<'a> {
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.allocation.address() + self.offset as u64
    }

    /// Meaningful only for host-visible memory.
    #[inline]
    pub fn host_pointer(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.allocation.host_address() + self.offset)
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }

    pub fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= self.bytes);
        Self { offset: self.offset + offset, bytes, ..self }
    }

    #[inline]
    pub fn used_as(self, kind: Kind) -> Use<'a> {
        Use { region: self, kind, overwrites: false, initialises: false }
    }

    #[inline]
    pub fn overwritten(self) -> Use<'a> {
        Use { overwrites: true, ..self.used_as(Kind::Write) }
    }

    /// Blocks until the host may use host-visible memory. If work that wrote it failed, this is the error.
    #[inline]
    pub fn settle(self, kind: Kind) -> Result<()> {
        // A child has none of the pages, and could not wait for them.
        crate::background::fork::refuse_in_child()?;
        if self.bytes == 0 {
            return Ok(());
        }
        let tracker = self.allocation.get().tracker();
        if !tracker.is_settled_for(kind) {
            tracker.settle(&self.range(), kind)?;
        }
        if self.allocation.provenance.is_suspect() {
            self.allocation.provenance.admit_host(self.range(), kind)?;
        }
        match driver::checker() {
            // SAFETY: the argument is live during the call.
            Some(table) => driver::check("host access", unsafe {
                (table.cuveeHostAccess)(&self.used_as(kind).declared())
            }),
            None => Ok(()),
        }
    }
}

impl<'a> Use<'a> {
    #[inline]
    pub fn allocation(&self) -> &'a Allocation {
        self.region.allocation.get()
    }

    #[inline]
    pub fn claim<'t>(&self, tracker: &'t Tracker) -> Claim<'t, DriverStream> {
        Claim { tracker, range: self.region.range(), kind: self.kind }
    }

    pub fn declared(&self) -> sys::DeclaredUse {
        let (address, bytes) = (self.region.address(), self.region.bytes);
        sys::DeclaredUse { address, bytes, writes: self.kind != Kind::Read }
    }
}
