//! The memory that graphs reserve.

use crate::Result;
use crate::memory::{Allocation, AnyResource, HostUser, Lease, SharedAllocation, Tenancy};
use crate::sync::Mutex;
use std::collections::{BTreeMap, VecDeque};
use std::{fmt, sync::Arc};

/// How many blocks of each size one search looks at, so that it takes constant time.
const WINDOW: usize = 256;

/// With this many free blocks that would make a stream wait for another, it waits instead of
/// growing the scratch.
const MOST_PASSED_OVER: usize = 8;

/// The memory that captures allocate. A buffer that is dropped in a capture is reused later in it.
///
/// Graphs that are captured in one `Scratch` share that memory, so their replays run one at a time.
/// A buffer that one of them returned is valid until another is replayed; using it later may be an
/// error, but never gives the other's data. Memory that no graph uses any more is given back.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Graph, graph::Scratch};
///
/// let (device, scratch) = (Device::new(0)?, Scratch::new());
/// let step = |stream: &cuvee::Stream| DeviceBuffer::<u8>::zeroed(stream, 1 << 20).map(drop);
/// let first = Graph::capture_in(&device, &scratch, |capture| step(capture))?;
/// let second = Graph::capture_in(&device, &scratch, |capture| step(capture))?;
/// assert_eq!(scratch.bytes(), 1 << 20);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Scratch(Arc<Mutex<BTreeMap<usize, VecDeque<Reserved>>>>);

struct Reserved {
    block: SharedAllocation,
    /// The most that any tenant has asked for.
    live_bytes: usize,
}

impl Scratch {
    /// Reserves nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that it has reserved.
    pub fn bytes(&self) -> usize {
        self.release_unused();
        self.0.lock().iter().map(|(size, shelf)| size * shelf.len()).sum()
    }

    /// A free block and its new generation. Blocks that are not `preferred` are a last resort.
    pub(super) fn reuse(
        &self,
        resource: &AnyResource,
        bytes: usize,
        preferred: impl Fn(&Allocation) -> bool,
    ) -> Option<(Lease, u64)> {
        let mut shelves = self.0.lock();
        let mut passed_over = 0;
        for (_, shelf) in shelves.range_mut(bytes..=bytes.saturating_mul(2).max(512)) {
            // Each search goes on where the last one stopped.
            for _ in 0..shelf.len().min(WINDOW) {
                let Reserved { block, live_bytes } = &mut shelf[0];
                let is_suitable = block.source().is_some_and(|from| Arc::ptr_eq(from, resource));
                if is_suitable && block.tenancy.is_free() {
                    passed_over += 1;
                    if passed_over > MOST_PASSED_OVER || preferred(block) {
                        *live_bytes = bytes.max(*live_bytes);
                        block.set_live_bytes(*live_bytes);
                        return Some(Tenancy::lease(block));
                    }
                }
                shelf.rotate_left(1);
            }
        }
        None
    }

    /// A new block and its generation.
    pub(super) fn grow(&self, resource: &AnyResource, bytes: usize) -> Result<(Lease, u64)> {
        let block = SharedAllocation::new(resource, bytes, None, HostUser::NOBODY)?;
        let (leased, size) = (Tenancy::lease(&block), block.bytes());
        self.0.lock().entry(size).or_default().push_front(Reserved { block, live_bytes: bytes });
        Ok(leased)
    }

    /// Gives back the blocks that no graph or buffer holds.
    pub(super) fn release_unused(&self) {
        // They drop after the lock does, as their resource is the user's code.
        let mut unused = Vec::new();
        self.0.lock().retain(|_, shelf| {
            let (released, kept) = shelf.drain(..).partition(|reserved| reserved.block.is_unique());
            *shelf = kept;
            unused.push(released);
            !shelf.is_empty()
        });
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("bytes", &self.bytes()).finish()
    }
}
