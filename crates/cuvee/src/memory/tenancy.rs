//! Which buffer an allocation serves, and whether it holds what that buffer expects.
//!
//! Only graphs make those differ: their buffers take turns in one block, and are written by replays.

use super::{Lease, SharedAllocation};
use crate::ordering::Kind;
use crate::{Error, ErrorKind, Result};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

/// The generation of a buffer from outside a capture, whose first write is a captured one. Each
/// tenant of a scratch block has a higher one, and so has a buffer that a capture wrote whole.
const FIRST_WRITE: u64 = 1;

#[derive(Default)]
pub(crate) struct Tenancy {
    /// The contents that the allocation's buffer expects.
    generation: AtomicU64,
    /// The contents that the memory holds, once queued work has run.
    written: AtomicU64,
    /// Whether its buffer's elements are `MaybeUninit`.
    is_uninit: AtomicBool,
    /// Whether no buffer holds it.
    is_vacant: AtomicBool,
    /// The graphs that use it without having allocated it.
    reuse_guards: AtomicU32,
    /// Whether a replay may leave some of its buffer unwritten.
    is_partly_written: AtomicBool,
}

impl Tenancy {
    #[inline]
    pub fn new(is_uninit: bool) -> Self {
        Self { is_uninit: AtomicBool::new(is_uninit), ..Self::default() }
    }

    #[inline]
    pub fn assume_init(&self) {
        self.is_uninit.store(false, Relaxed);
    }

    pub fn is_uninit(&self) -> bool {
        self.is_uninit.load(Relaxed)
    }

    pub fn assume_partly_init(&self) {
        self.is_partly_written.store(true, Relaxed);
    }

    pub fn is_partly_written(&self) -> bool {
        self.is_partly_written.load(Relaxed)
    }

    /// Whether the buffer of `generation` lives, and another graph has written its memory since.
    pub fn needs_clearing_for(&self, generation: u64) -> bool {
        !self.is_vacant.load(Relaxed)
            && self.generation() == generation
            && self.written.load(Relaxed) != generation
    }

    /// Whether some graph's replay may use it.
    #[inline]
    pub fn is_in_a_graph(&self) -> bool {
        !self.is_ordinary() || self.reuse_guards.load(Relaxed) > 0
    }

    #[inline]
    pub fn vacate(&self) {
        self.is_vacant.store(true, Release);
    }

    /// Whether no buffer or graph needs what it holds. Once true, only `lease` changes that.
    pub fn is_free(&self) -> bool {
        // A guard is made through the buffer, and so before the buffer leaves.
        self.is_vacant.load(Acquire) && self.reuse_guards.load(Acquire) == 0
    }

    /// Gives a scratch block a new tenant, and returns the generation that a replay will write.
    pub fn lease(allocation: &SharedAllocation) -> (Lease, u64) {
        let this = &allocation.tenancy;
        this.is_vacant.store(false, Relaxed);
        this.is_uninit.store(true, Relaxed);
        this.is_partly_written.store(false, Relaxed);
        (Lease(allocation.clone()), this.renew())
    }

    /// Makes the buffer expect contents that nothing has written yet, and returns their generation.
    pub fn renew(&self) -> u64 {
        let generation = self.generation().max(FIRST_WRITE) + 1;
        self.generation.store(generation, Relaxed);
        generation
    }

    /// Makes the buffer of `generation` unusable for good, and says whether it still had the memory.
    pub fn revoke(&self, generation: u64) -> bool {
        self.generation.compare_exchange(generation, generation + 1, Relaxed, Relaxed).is_ok()
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Relaxed)
    }

    /// Notes a captured write. If the buffer is uninitialised, it may be taken for written from here
    /// on although nothing has run: this is then the generation that a replay will write.
    ///
    /// The write may be of a part, so it cannot stand for a later generation.
    pub fn expect_write(&self) -> Option<u64> {
        let is_first = self.is_uninit.load(Relaxed)
            && self.generation.fetch_max(FIRST_WRITE, Relaxed) <= FIRST_WRITE;
        is_first.then_some(FIRST_WRITE)
    }

    pub fn set_written(&self, generation: u64) {
        match generation {
            // It went to the same buffer as any later generation, so it spoils none.
            FIRST_WRITE => _ = self.written.fetch_max(generation, Relaxed),
            _ => self.written.store(generation, Relaxed),
        }
    }

    /// Notes that another graph has written over it.
    pub fn spoil(&self) {
        self.written.store(0, Relaxed);
    }

    /// Whether no capture has made it or written it first, so that `admit` has nothing to check.
    #[inline]
    pub fn is_ordinary(&self) -> bool {
        self.generation.load(Relaxed) == 0
    }

    /// Lets work that really runs use the memory, if it holds what its buffer expects.
    #[inline]
    pub fn admit(&self, kind: Kind) -> Result<()> {
        if self.written.load(Relaxed) == self.generation.load(Relaxed) {
            return Ok(());
        }
        self.admit_unwritten(kind)
    }

    #[cold]
    fn admit_unwritten(&self, kind: Kind) -> Result<()> {
        // A workspace, say, which promises no contents.
        if self.is_uninit.load(Relaxed) && self.generation.load(Relaxed) == FIRST_WRITE {
            if kind != Kind::Read {
                self.set_written(FIRST_WRITE);
            }
            return Ok(());
        }
        let message = "a capture made it, so it holds nothing until that graph is replayed, nor \
                       after a replay of another graph that shares its scratch, nor outside the \
                       branch or loop that it was made in; or it was borrowed, and has gone back";
        Err(Error::new(ErrorKind::Capture, "using a buffer", message))
    }
}

/// A graph's hold on memory that it did not allocate. A scratch does not reuse it meanwhile.
pub(crate) struct ReuseGuard(pub SharedAllocation);

impl ReuseGuard {
    pub fn new(allocation: SharedAllocation) -> Self {
        allocation.tenancy.reuse_guards.fetch_add(1, Relaxed);
        Self(allocation)
    }
}

impl Drop for ReuseGuard {
    fn drop(&mut self) {
        self.0.tenancy.reuse_guards.fetch_sub(1, Release);
    }
}
