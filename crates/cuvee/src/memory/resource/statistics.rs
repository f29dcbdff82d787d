//! Counting what a resource hands out.

use super::MemoryResource;
use crate::memory::Block;
use crate::sync::Mutex;
use crate::{Result, Stream};

/// Counts the blocks that pass through it.
///
/// ```
/// use cuvee::memory::{Buffer, Resource, Statistics};
/// use std::sync::Arc;
///
/// let statistics = Arc::new(Statistics::new(cuvee::Device::new(0)?.memory()?.clone()));
/// drop(Buffer::<u8, _>::uninit_in(&Resource::from_arc(statistics.clone()), 4096)?);
/// assert_eq!((statistics.counts().bytes, statistics.counts().total_blocks), (0, 1));
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Statistics<R> {
    upstream: R,
    counts: Mutex<Counts>,
}

/// What a [`Statistics`] has seen. Bytes are those of whole blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Blocks in use now.
    pub blocks: usize,
    /// Bytes in use now.
    pub bytes: usize,
    /// The most bytes in use at once.
    pub peak_bytes: usize,
    /// Blocks ever handed out.
    pub total_blocks: usize,
}

impl<R: MemoryResource> Statistics<R> {
    /// Counts from zero.
    pub fn new(upstream: R) -> Self {
        Self { upstream, counts: Mutex::default() }
    }

    /// The counts at this moment.
    pub fn counts(&self) -> Counts {
        *self.counts.lock()
    }
}

// SAFETY: the blocks are the upstream's.
unsafe impl<R: MemoryResource> MemoryResource for Statistics<R> {
    type Access = R::Access;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        let block = self.upstream.allocate(bytes, stream)?;
        let mut counts = self.counts.lock();
        counts.blocks += 1;
        counts.total_blocks += 1;
        counts.bytes += block.bytes();
        counts.peak_bytes = counts.peak_bytes.max(counts.bytes);
        Ok(block)
    }

    unsafe fn deallocate(&self, block: Block) {
        let mut counts = self.counts.lock();
        counts.blocks = counts.blocks.saturating_sub(1);
        counts.bytes = counts.bytes.saturating_sub(block.bytes());
        drop(counts);
        // SAFETY: each of its blocks is the upstream's.
        unsafe { self.upstream.deallocate(block) };
    }

    fn trim(&self) -> Result<()> {
        self.upstream.trim()
    }

    fn capacity(&self) -> usize {
        self.upstream.capacity()
    }
}
