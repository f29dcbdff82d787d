//! The memory that graphs reserve.

use crate::Result;
use crate::memory::{Allocation, AnyResource, HostUser, Lease, SharedAllocation};
use crate::sync::Mutex;
use std::{collections::BTreeMap, fmt, sync::Arc};

/// How many of each size's newest blocks are looked at, so that a search takes constant time.
const WINDOW: usize = 256;

/// The memory that captures allocate. A buffer that is dropped in a capture is reused later in it.
///
/// Graphs that are captured in one `Scratch` share that memory, so their replays run one at a time.
/// A buffer that one of them returned is valid until another is replayed; using it later may be an
/// error, but never gives the other's data.
#[derive(Clone, Default)]
pub struct Scratch(Arc<Mutex<BTreeMap<usize, Vec<SharedAllocation>>>>);

impl Scratch {
    /// Reserves nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that it has reserved.
    pub fn bytes(&self) -> usize {
        self.0.lock().iter().map(|(size, blocks)| size * blocks.len()).sum()
    }

    pub(super) fn lease(&self, resource: &AnyResource, bytes: usize) -> Result<Lease> {
        let reserved = self.0.lock();
        let reused = reserved
            .range(bytes..=bytes.saturating_mul(2).max(512))
            .flat_map(|(_, blocks)| blocks.iter().rev().take(WINDOW))
            .filter(|block| block.source().is_some_and(|source| Arc::ptr_eq(source, resource)))
            .find_map(Allocation::try_lease);
        drop(reserved);
        if let Some(lease) = reused {
            return Ok(lease);
        }
        let allocation = Allocation::new(resource, bytes, None, HostUser::NOBODY)?;
        let size = allocation.block().bytes();
        allocation.set_live_bytes(size);
        self.0.lock().entry(size).or_default().push(allocation.clone());
        Ok(Lease(allocation))
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("bytes", &self.bytes()).finish()
    }
}
