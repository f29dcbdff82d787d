//! Where memory comes from.

mod allocator;
mod cache;
mod defaults;
mod erased;
mod limit;
mod managed;
mod pinned;
mod plain;
mod pool;
mod quick_pinned;
mod reclaim;
mod shelves;
mod statistics;

pub(crate) use allocator::{Allocator, Source};
pub use cache::{Cache, CacheUsage};
pub(crate) use erased::AnyResource;
pub use erased::Resource;
pub use limit::Limit;
pub use managed::ManagedMemory;
pub use pinned::PinnedMemory;
pub use plain::PlainMemory;
pub use pool::DriverPool;
pub(crate) use quick_pinned::QuickPinned;
pub use statistics::{Counts, Statistics};

use super::{Access, Block};
use crate::{Result, Stream};

/// A stream-ordered source of memory. Wrap one in a [`Resource`] to make buffers from it.
///
/// ```
/// use cuvee::memory::{Block, Buffer, MemoryResource, OnDevice, Resource};
///
/// struct Logged(Resource<OnDevice>);
///
/// // SAFETY: every block comes from a resource with the same access.
/// unsafe impl MemoryResource for Logged {
///     type Access = OnDevice;
///
///     fn allocate(&self, bytes: usize, stream: Option<&cuvee::Stream>) -> cuvee::Result<Block> {
///         println!("{bytes} bytes");
///         self.0.allocate(bytes, stream)
///     }
///
///     unsafe fn deallocate(&self, block: Block) {
///         // SAFETY: the block is one of ours, and so of the inner resource.
///         unsafe { self.0.deallocate(block) };
///     }
/// }
///
/// let logged = Resource::new(Logged(cuvee::Device::new(0)?.memory()?.clone()));
/// let buffer = Buffer::<u8, _>::uninit_in(&logged, 100)?;
/// # Ok::<(), cuvee::Error>(())
/// ```
///
/// # Safety
///
/// Each block has at least the bytes asked for, and is memory that `Access` describes.
pub unsafe trait MemoryResource: Send + Sync + 'static {
    /// Who can reach its memory.
    type Access: Access;

    /// A block of at least `bytes`, aligned to 256. Buffers never ask for 0.
    ///
    /// `stream` is where it will first be used, if that is known; buffers never name a capture.
    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block>;

    /// Takes back one of its blocks, which queued work may still use. It runs inside `Drop`, so it
    /// should neither block nor panic.
    ///
    /// # Safety
    ///
    /// The block came from this resource's `allocate`.
    unsafe fn deallocate(&self, block: Block) {
        drop(block);
    }

    /// May take back the end of one of its blocks, and leave it at least `bytes` long. Most cannot.
    ///
    /// # Safety
    ///
    /// The block came from this resource's `allocate`.
    unsafe fn shrink(&self, block: &mut Block, bytes: usize) {
        let _ = (block, bytes);
    }

    /// Gives back the memory that it keeps unused, waiting for the work that still uses that.
    fn trim(&self) -> Result<()> {
        crate::finish_drops();
        Ok(())
    }

    /// A size above which no request can succeed, however much is freed. A cache passes such a
    /// request on without emptying itself.
    fn capacity(&self) -> usize {
        usize::MAX
    }
}
