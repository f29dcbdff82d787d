//! The host's half of a large copy: moving bytes between ordinary memory and a pinned ring.
//!
//! The device copies the ring a chunk at a time. Any thread may take the next piece of a chunk, once
//! the thread that owns the copy has allowed it. Only that thread calls the driver.

use super::workers;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
    /// Down, into pages that have not been touched yet.
    DownToNewPages,
}

/// The sizes of one copy, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    direction: Direction,
    bytes: usize,
    piece: usize,
    chunk: usize,
    pub ring: usize,
    threads: usize,
}

impl Plan {
    pub fn new(direction: Direction, bytes: usize) -> Self {
        let (mut piece, chunk, mut threads) = match bytes / MIB {
            0 => (128 * KIB, 256 * KIB, 2),
            1..4 => (128 * KIB, 512 * KIB, 4),
            4..64 => (256 * KIB, MIB, 6),
            _ => (256 * KIB, 2 * MIB, 8),
        };
        // The kernel clears each huge page on the thread that first touches it.
        if direction == Direction::DownToNewPages && chunk == 2 * MIB {
            (piece, threads) = (chunk, 14);
        }
        // The device writes at half speed to lines that are still in a core's cache, so a download
        // needs a ring that is larger than those caches together.
        let largest_ring = if direction == Direction::Up { 16 * MIB } else { 64 * MIB };
        let ring = bytes.next_power_of_two().min(largest_ring);
        Self { direction, bytes, piece, chunk, ring, threads }
    }

    /// For a ring that already holds all the bytes.
    pub fn in_place(self) -> Self {
        Self { ring: self.bytes.next_multiple_of(self.chunk), ..self }
    }

    pub fn chunks(&self) -> usize {
        self.bytes.div_ceil(self.chunk)
    }

    /// How many chunks the ring holds.
    pub fn slots(&self) -> usize {
        self.ring / self.chunk
    }

    /// Where a chunk is in the data.
    pub fn chunk(&self, index: usize) -> Range<usize> {
        index * self.chunk..self.bytes.min((index + 1) * self.chunk)
    }

    fn pieces_before(&self, chunk: usize) -> usize {
        self.bytes.min(chunk * self.chunk).div_ceil(self.piece)
    }
}

/// What the threads of one copy share.
pub(super) struct Job {
    plan: Plan,
    host: *mut u8,
    ring: *mut u8,
    /// The first piece that nobody has taken, or `usize::MAX` once the copy is over.
    next: AtomicUsize,
    /// Pieces before this one may be taken.
    allowed: AtomicUsize,
    /// For each chunk, how many of its pieces have been copied.
    copied: Box<[AtomicUsize]>,
    /// Workers that have been invited and have not left.
    pub helpers: AtomicUsize,
}

// SAFETY: a thread touches only the pieces that it has taken, and `Relay` outwaits those.
unsafe impl Send for Job {}
// SAFETY: as above.
unsafe impl Sync for Job {}

impl Job {
    pub fn is_all_taken(&self) -> bool {
        self.next.load(Relaxed) >= self.plan.pieces_before(self.plan.chunks())
    }

    /// Copies one piece, if any is allowed.
    pub fn step(&self) -> bool {
        let take = |next| (next < self.allowed.load(Acquire)).then(|| next + 1);
        let Ok(piece) = self.next.fetch_update(Relaxed, Relaxed, take) else { return false };
        let Plan { direction, bytes, ring, chunk, .. } = self.plan;
        let start = piece * self.plan.piece;
        let len = self.plan.piece.min(bytes - start);
        // SAFETY: the piece is in bounds of both, this thread alone has it, and it was allowed only
        // once the device had done with its slot.
        unsafe {
            let (host, slot) = (self.host.add(start), self.ring.add(start % ring));
            match direction {
                Direction::Up => copy_past_cache(host, slot, len),
                _ => slot.copy_to_nonoverlapping(host, len),
            }
        }
        self.copied[start / chunk].fetch_add(1, Release);
        true
    }
}

/// The owner's handle on a job. Once it is dropped, no thread touches either memory.
pub(super) struct Relay(Arc<Job>);

impl Relay {
    /// # Safety
    ///
    /// `host` has the plan's bytes, and `ring` those of its ring or of the data if that is less.
    /// Both are valid until this is dropped, and it is not leaked. For an upload `ring` is aligned
    /// to 16 bytes.
    pub unsafe fn new(plan: Plan, host: *mut u8, ring: *mut u8) -> Self {
        let copied = (0..plan.chunks()).map(|_| AtomicUsize::new(0)).collect();
        let (next, allowed, helpers) = Default::default();
        Self(Arc::new(Job { plan, host, ring, next, allowed, copied, helpers }))
    }

    /// Lets threads copy every chunk before this one, and calls back any workers that have left.
    pub fn allow(&self, chunks: usize) {
        self.0.allowed.store(self.0.plan.pieces_before(chunks), Release);
        workers::invite(&self.0, self.0.plan.threads - 1);
    }

    pub fn step(&self) -> bool {
        self.0.step()
    }

    pub fn is_copied(&self, chunk: usize) -> bool {
        let plan = &self.0.plan;
        self.0.copied[chunk].load(Acquire)
            == plan.pieces_before(chunk + 1) - plan.pieces_before(chunk)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let taken = self.0.next.swap(usize::MAX, Relaxed);
        while self.0.copied.iter().map(|pieces| pieces.load(Acquire)).sum::<usize>() < taken {
            std::thread::yield_now();
        }
    }
}

/// Copies without leaving the bytes in this core's cache, from where the device reads them slowly.
///
/// # Safety
///
/// As for `copy_nonoverlapping`, and `to` is aligned to 16 bytes.
unsafe fn copy_past_cache(from: *const u8, to: *mut u8, len: usize) {
    let streamed =
        if cfg!(all(target_arch = "x86_64", not(debug_assertions))) { len & !63 } else { 0 };
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64, the offsets are in bounds, and the fence ends the stores.
    unsafe {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};
        for line in (0..streamed).step_by(64) {
            for at in [line, line + 16, line + 32, line + 48] {
                _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
            }
        }
        _mm_sfence();
    }
    // SAFETY: this is the rest of the caller's range.
    unsafe { from.add(streamed).copy_to_nonoverlapping(to.add(streamed), len - streamed) };
}
