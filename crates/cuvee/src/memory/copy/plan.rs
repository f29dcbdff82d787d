//! How a large copy is cut up.

use super::rows::Rows;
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
pub(super) struct CopyPlan {
    pub direction: Direction,
    pub bytes: usize,
    pub rows: Rows,
    pub piece: usize,
    pub chunk: usize,
    pub ring: usize,
    pub threads: usize,
    pub bypasses_cache: bool,
}

impl CopyPlan {
    pub fn new(direction: Direction, bytes: usize, rows: Rows) -> Self {
        let (mut piece, mut chunk, mut threads) = match bytes / MIB {
            0 => (128 * KIB, 256 * KIB, 2),
            1..4 => (128 * KIB, 512 * KIB, 4),
            4..8 => (256 * KIB, MIB, 6),
            8..64 => (128 * KIB, MIB, 12),
            _ => (256 * KIB, 4 * MIB, 12),
        };
        // An upload joins its chunks into batches.
        if direction == Direction::Up {
            chunk = 256 * KIB;
            if bytes >= 8 * MIB {
                (piece, threads) = (64 * KIB, 15);
            }
        }
        let is_huge = bytes >= 64 * MIB;
        // The kernel clears each huge page on the thread that first touches it. Below this size
        // glibc reuses the pages of earlier vectors.
        if direction == Direction::DownToNewPages && bytes >= 32 * MIB {
            (piece, threads) = (chunk.min(2 * MIB), 15);
        }
        let bypasses_cache = match direction {
            // Each row ends in a fence.
            _ if rows.width < 2 * KIB => false,
            // The device reads slowly from a core's cache.
            Direction::Up => true,
            // A result that fits the cache is best left there, as is a page that was just cleared.
            Direction::Down => is_huge,
            Direction::DownToNewPages => false,
        };
        // The device writes at half speed to lines that are still in a core's cache, so a download
        // needs a ring that is larger than those caches together.
        let ring = bytes.next_power_of_two().min(64 * MIB);
        Self { direction, bytes, rows, piece, chunk, ring, threads, bypasses_cache }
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

    /// The chunks that an upload sends in one transfer, from `first` on. Between transfers the link
    /// idles, so they are long, except where it would wait for the host: at the start and the end.
    pub fn batch(&self, first: usize) -> Range<usize> {
        let (slots, left) = (self.slots(), self.chunks() - first);
        let most = (8 * MIB / self.chunk).min(slots - first % slots);
        first..first + (first.min(left) / 2).min(most).max(1)
    }

    pub fn pieces_before(&self, chunk: usize) -> usize {
        self.bytes.min(chunk * self.chunk).div_ceil(self.piece)
    }
}
