//! The caller's account of global memory. Device addresses are host addresses.

use std::ops::Range;
use std::sync::Arc;

use crate::Shadow;

/// Tells a launch which addresses exist.
///
/// # Safety
///
/// Every region that is not [`Permission::Freed`] must be host memory that is valid for what its
/// permission allows, until the launch returns.
pub unsafe trait Memory: Sync {
    /// The region that holds `address`.
    ///
    /// Answers are cached for the launch. Any two regions must be identical or disjoint.
    fn region(&self, address: u64) -> Option<Region>;
}

/// What a kernel may do to a [`Region`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    /// Anything.
    ReadWrite,
    /// Loads only.
    ReadOnly,
    /// Nothing: an access is a use after free.
    Freed,
}

/// A range of global memory.
#[derive(Clone, Debug)]
pub struct Region {
    /// The caller's name for it, echoed in footprints.
    pub id: u64,
    /// Its first address.
    pub start: u64,
    /// Its size in bytes.
    pub len: u64,
    /// What the kernel may do to it.
    pub permission: Permission,
    /// What reports call it.
    pub label: Arc<str>,
    /// Which of its bytes are written. With one, stores mark it and a load of other bytes faults.
    pub written: Option<Arc<Shadow>>,
}

impl Region {
    /// A region whose id is its address, with no record of written bytes.
    pub fn new(start: u64, len: u64, permission: Permission) -> Self {
        Self { id: start, start, len, permission, label: "buffer".into(), written: None }
    }

    pub(crate) fn range(&self) -> Range<u64> {
        self.start..self.start.saturating_add(self.len)
    }
}

/// The simplest [`Memory`]: a fixed list of regions.
#[derive(Debug)]
pub struct RegionList(Vec<Region>);

impl RegionList {
    /// Wraps disjoint regions.
    ///
    /// # Safety
    ///
    /// The regions must meet [`Memory`]'s contract in every launch that is given this list.
    pub unsafe fn new(regions: Vec<Region>) -> Self {
        Self(regions)
    }
}

// SAFETY: the caller of `new` promised it.
unsafe impl Memory for RegionList {
    fn region(&self, address: u64) -> Option<Region> {
        self.0.iter().find(|region| region.range().contains(&address)).cloned()
    }
}
