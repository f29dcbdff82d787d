//! The memory that graphs reserve.

mod arena;
mod blocks;
mod layout;
mod pages;
mod share;

pub(super) use share::{Overwritten, Share};

use crate::memory::virtual_memory::PAGE_BYTES;
use crate::memory::{Allocation, AnyResource, HostUser, Lease, SharedAllocation};
use crate::stream::Point;
use crate::sync::Mutex;
use crate::{ErrorKind, Result};
use arena::Arena;
use blocks::Blocks;
use std::{fmt, sync::Arc};

/// A graph with a few small buffers takes no page of its own: buffers up to the first size are whole
/// blocks, until those add up to the second.
const SMALL_BYTES: usize = 1 << 20;
const MOST_SMALL_BYTES: usize = 4 << 20;

/// With this many free blocks that would make a stream wait for another, it waits instead of
/// growing the scratch.
const MOST_PASSED_OVER: usize = 8;

/// The memory that captures allocate. A buffer that is dropped in a capture is reused later in it.
///
/// Graphs that are captured in one `Scratch` share that memory, so their replays run one at a time.
/// A buffer that one of them returned is valid until another is replayed; using it later may be an
/// error, but never gives the other's data.
///
/// It holds little more than the most that is live at once, whatever the sizes and their order.
/// Memory that no graph uses any more is given back.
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
pub struct Scratch(Arc<ScratchState>);

#[derive(Default)]
struct ScratchState {
    blocks: Mutex<Blocks>,
    /// The arena of each resource, or none if its memory cannot be mapped again.
    arenas: Mutex<Vec<(AnyResource, Option<Arc<Arena>>)>>,
}

/// What a capture asks of a scratch.
pub(super) struct Request<'a> {
    pub resource: &'a AnyResource,
    /// The size and the alignment.
    pub layout: (usize, usize),
    /// The captured work that uses an earlier buffer.
    pub work_on: &'a dyn Fn(&Allocation) -> Vec<Point>,
    /// Whether the new buffer's stream comes after all that work already.
    pub adds_no_edge: &'a dyn Fn(&Allocation) -> bool,
}

/// A buffer that a capture has allocated.
pub(super) struct Granted {
    pub lease: Lease,
    /// The generation that a replay will write.
    pub generation: u64,
    /// For a buffer in an arena, the captured work on the earlier buffers that it overlaps.
    pub follows: Option<Vec<Point>>,
}

impl Scratch {
    /// Reserves nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that it has reserved.
    pub fn bytes(&self) -> usize {
        self.release_unused();
        let in_blocks = self.0.blocks.lock().bytes();
        let arenas = self.0.arenas.lock();
        in_blocks + arenas.iter().flat_map(|(_, arena)| arena).map(|it| it.bytes()).sum::<usize>()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Allocates for the capture that has these shares.
    pub(super) fn allocate(
        &self,
        request: &Request<'_>,
        shares: &mut Vec<Share>,
    ) -> Result<Granted> {
        let &Request { resource, layout: (bytes, align), adds_no_edge, .. } = request;
        let mut blocks = self.0.blocks.lock();
        if let Some((lease, generation)) = blocks.reuse(resource, request.layout, adds_no_edge) {
            return Ok(Granted { lease, generation, follows: None });
        }
        let (size, held) = (blocks.size_to_add(resource, bytes), blocks.bytes());
        let is_small = bytes <= SMALL_BYTES && held + bytes <= MOST_SMALL_BYTES;
        let size = if is_small { bytes } else { size };
        // A resource is the user's code, and may be slow, so it runs without the lock.
        drop(blocks);
        if !is_small && align <= PAGE_BYTES {
            match self.allocate_in_arena(request, shares) {
                Ok(Some(granted)) => return Ok(granted),
                // A limit may have room for the buffer, and none for whole pages.
                Err(error) if error.kind() != ErrorKind::OutOfMemory => return Err(error),
                _ => {}
            }
        }
        let block_of =
            |size| SharedAllocation::aligned(resource, size, align, None, HostUser::NOBODY);
        let block = block_of(size).or_else(|error| match error.kind() {
            ErrorKind::OutOfMemory if size > bytes => block_of(bytes),
            _ => Err(error),
        })?;
        let (lease, generation) = self.0.blocks.lock().add(block, bytes);
        Ok(Granted { lease, generation, follows: None })
    }

    fn allocate_in_arena(
        &self,
        request: &Request<'_>,
        shares: &mut Vec<Share>,
    ) -> Result<Option<Granted>> {
        if request.layout.0 > request.resource.capacity() {
            return Ok(None);
        }
        let Some(arena) = self.arena_of(request.resource)? else { return Ok(None) };
        let index = shares.iter().position(|share| Arc::ptr_eq(&share.arena, &arena));
        let index = index.unwrap_or_else(|| {
            shares.push(Share::new(arena));
            shares.len() - 1
        });
        let (lease, generation, follows) = shares[index].allocate(request)?;
        Ok(Some(Granted { lease, generation, follows: Some(follows) }))
    }

    fn arena_of(&self, resource: &AnyResource) -> Result<Option<Arc<Arena>>> {
        let find = |arenas: &[(AnyResource, Option<Arc<Arena>>)]| {
            arenas.iter().find(|(of, _)| Arc::ptr_eq(of, resource)).map(|(_, arena)| arena.clone())
        };
        if let Some(known) = find(&self.0.arenas.lock()) {
            return Ok(known);
        }
        let new = Arena::new(resource)?;
        let mut arenas = self.0.arenas.lock();
        Ok(find(&arenas).unwrap_or_else(|| {
            arenas.push((resource.clone(), new.clone()));
            new.clone()
        }))
    }

    /// Gives back the memory that no graph or buffer holds.
    pub(super) fn release_unused(&self) {
        // They drop after the locks do, as their resource is the user's code.
        let _blocks = self.0.blocks.lock().remove_unused();
        let is_unused = |(_, arena): &mut (AnyResource, Option<Arc<Arena>>)| {
            arena.as_ref().is_none_or(|arena| Arc::strong_count(arena) == 1 && arena.bytes() == 0)
        };
        let _arenas: Vec<_> = self.0.arenas.lock().extract_if(.., is_unused).collect();
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("bytes", &self.bytes()).finish()
    }
}
