//! Cutting small blocks from large ones.

use super::MemoryResource;
use crate::memory::Block;
use crate::sync::Mutex;
use crate::{Result, Stream, debug};
use std::sync::Arc;

const SLAB_BYTES: usize = 2 << 20;
const LARGEST_PIECE: usize = SLAB_BYTES / 4;

/// Cuts small blocks from slabs, as pinning takes a millisecond however small the size.
///
/// A slab is released when all its pieces are. Pieces are not reused: that is the cache's job. The
/// upstream's blocks must be idle, and need nothing but dropping.
pub(crate) struct Slabs<R> {
    upstream: R,
    /// The slab being cut, and how much of it is gone.
    current: Mutex<Option<(Arc<Block>, usize)>>,
}

impl<R: MemoryResource> Slabs<R> {
    pub fn new(upstream: R) -> Self {
        Self { upstream, current: Mutex::default() }
    }
}

// SAFETY: the pieces are disjoint parts of the upstream's blocks.
unsafe impl<R: MemoryResource> MemoryResource for Slabs<R> {
    type Access = R::Access;

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        if bytes > LARGEST_PIECE || debug::is_on() {
            return self.upstream.allocate(bytes, None);
        }
        let bytes = bytes.next_multiple_of(256);
        loop {
            if let Some((slab, cut)) = &mut *self.current.lock()
                && *cut + bytes <= SLAB_BYTES
            {
                *cut += bytes;
                return Ok(Block::piece_of(slab, *cut - bytes, bytes));
            }
            let slab = Arc::new(self.upstream.allocate(SLAB_BYTES, None)?);
            *self.current.lock() = Some((slab, 0));
        }
    }

    fn trim(&self) -> Result<()> {
        self.current.lock().take();
        self.upstream.trim()
    }
}
