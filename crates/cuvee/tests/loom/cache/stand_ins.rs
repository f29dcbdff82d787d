//! What the cache needs of the runtime.

use crate::stream::Timeline;
use crate::sync::atomic::AtomicUsize;
use cuvee::{Error, ErrorKind, Result};
use memory::Block;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Stream(pub Arc<Timeline>);

impl Stream {
    pub fn timeline_id(&self) -> crate::Result<u64> {
        self.timeline().map(|timeline| timeline.id())
    }

    pub fn timeline(&self) -> Result<&Timeline> {
        Ok(&self.0)
    }
}

pub mod debug {
    pub fn is_on() -> bool {
        false
    }
}

pub mod memory {
    use crate::ordering::{Kind, WHOLE};

    pub struct Block {
        pub memory: crate::mock::Memory,
        pub bytes: usize,
        pub home: u64,
    }

    impl Block {
        pub fn bytes(&self) -> usize {
            self.bytes
        }

        pub fn home(&mut self) -> &mut u64 {
            &mut self.home
        }

        pub fn is_ready_for(&mut self, timeline: u64) -> bool {
            self.memory.tracker.is_confined_to(timeline)
        }

        pub fn unfinished_uses(&self) -> Vec<crate::stream::Point> {
            self.memory.tracker.conflicts(&WHOLE, Kind::Write)
        }
    }
}

/// # Safety
///
/// As for the runtime's trait.
pub unsafe trait MemoryResource {
    type Access;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block>;
    unsafe fn deallocate(&self, block: Block);
    fn trim(&self) -> Result<()>;

    fn capacity(&self) -> usize {
        usize::MAX
    }
}

/// Counts its blocks, and has only so many.
#[derive(Clone)]
pub struct Upstream {
    out: Arc<AtomicUsize>,
    most: usize,
}

impl Upstream {
    pub fn new(most: usize) -> Self {
        Self { out: Arc::default(), most }
    }

    pub fn blocks_out(&self) -> usize {
        self.out.load(Relaxed)
    }
}

// SAFETY: its blocks are no real memory.
unsafe impl MemoryResource for Upstream {
    type Access = ();

    fn allocate(&self, bytes: usize, _: Option<&Stream>) -> Result<Block> {
        if self.out.fetch_add(1, Relaxed) >= self.most {
            self.out.fetch_sub(1, Relaxed);
            return Err(Error::new(ErrorKind::OutOfMemory, "allocating", "no block is left"));
        }
        Ok(Block { memory: crate::mock::Memory::new(1), bytes, home: 0 })
    }

    unsafe fn deallocate(&self, _: Block) {
        self.out.fetch_sub(1, Relaxed);
    }

    fn trim(&self) -> Result<()> {
        Ok(())
    }
}
