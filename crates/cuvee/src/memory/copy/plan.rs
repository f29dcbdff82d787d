//! How a large copy is cut up.

use std::ops::Range;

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
    pub direction: Direction,
    pub bytes: usize,
    pub piece: usize,
    pub chunk: usize,
    pub ring: usize,
    pub threads: usize,
    pub bypasses_cache: bool,
}

impl Plan {
    pub fn new(direction: Direction, bytes: usize) -> Self {
        let (mut piece, chunk, mut threads) = match bytes / MIB {
            0 => (128 * KIB, 256 * KIB, 2),
            1..4 => (128 * KIB, 512 * KIB, 4),
            4..16 => (256 * KIB, MIB, 6),
            16..64 => (128 * KIB, MIB, 12),
            _ => (256 * KIB, 4 * MIB, 12),
        };
        let is_huge = bytes >= 64 * MIB;
        // The kernel clears each huge page on the thread that first touches it. Below this size
        // glibc reuses the pages of earlier vectors.
        if direction == Direction::DownToNewPages && bytes >= 32 * MIB {
            (piece, threads) = (chunk.min(2 * MIB), 15);
        }
        let bypasses_cache = match direction {
            // The device reads slowly from a core's cache.
            Direction::Up => true,
            // A result that fits the cache is best left there, as is a page that was just cleared.
            Direction::Down => is_huge,
            Direction::DownToNewPages => false,
        };
        // The device writes at half speed to lines that are still in a core's cache, so a download
        // needs a ring that is larger than those caches together.

        let ring = bytes.next_power_of_two().min(64 * MIB);
        Self { direction, bytes, piece, chunk, ring, threads, bypasses_cache }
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

    pub fn pieces_before(&self, chunk: usize) -> usize {
        self.bytes.min(chunk * self.chunk).div_ceil(self.piece)
    }
}
