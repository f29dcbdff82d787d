//! Finds races in shared memory, from the last write and two of the reads of each word.
//!
//! Two plain writes that race are reported only when the result is read: libraries send the values
//! that they discard to one spare slot.

use std::collections::HashMap;
use std::ops::Range;

use super::Clocks;

/// An access: from the top, its time, thread, three flags and instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accessor(u64);

impl Accessor {
    /// The number for an instruction that has none of its own.
    pub const NO_SITE: u16 = (1 << 15) - 1;
    const ATOMIC: u64 = 1 << 17;
    /// A write that ordinary reads may race with.
    const HARMLESS: u64 = 1 << 16;
    /// A write that raced with one of another value.
    const CONTESTED: u64 = 1 << 15;

    #[inline]
    pub fn new(time: u32, thread: usize, atomic: bool, site: u16) -> Self {
        let atomic = if atomic { Self::ATOMIC } else { 0 };
        Self(u64::from(time) << 32 | (thread as u64) << 18 | atomic | u64::from(site))
    }

    /// The same access by a later lane of the warp.
    #[inline]
    pub fn plus_lanes(self, lanes: usize) -> Self {
        Self(self.0 + ((lanes as u64) << 18))
    }

    pub fn harmless(self) -> Self {
        Self(self.0 | Self::HARMLESS)
    }

    fn is(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn thread(self) -> usize {
        (self.0 as u32 >> 18) as usize
    }

    pub fn site(self) -> u16 {
        self.0 as u16 & Self::NO_SITE
    }

    /// Whether the earlier access `self` races with `later`.
    #[inline]
    fn races(self, later: Self, horizon: u32, clocks: &Clocks) -> bool {
        self.time() >= horizon
            && self.thread() != later.thread()
            && self.0 & later.0 & Self::ATOMIC == 0
            && !clocks.orders(self.thread(), self.time(), later.thread())
    }
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Accessor,
    /// The latest read, and one by another thread.
    reads: [Accessor; 2],
}

/// What an access races with.
pub(crate) enum Conflict {
    Read(Accessor),
    Write(Accessor),
    /// It reads a word that these two raced to write.
    Writes([Accessor; 2]),
}

pub(crate) struct Races {
    cells: Vec<Cell>,
    /// A cell covers `1 << granule` bytes: no more than the kernel's narrowest access.
    granule: u32,
    /// The write that each contested cell's latest one raced with.
    rivals: HashMap<usize, Accessor>,
}

impl Races {
    pub fn new(bytes: usize, granule: u32) -> Self {
        Self { cells: vec![Cell::default(); bytes >> granule], granule, rivals: HashMap::new() }
    }

    #[inline]
    fn indices(&self, bytes: Range<usize>) -> Range<usize> {
        bytes.start >> self.granule..((bytes.end - 1) >> self.granule) + 1
    }

    pub fn is_written(&self, bytes: Range<usize>, clocks: &Clocks) -> bool {
        self.cells[self.indices(bytes)].iter().all(|cell| cell.write.time() >= clocks.born)
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        bytes: Range<usize>,
        reader: Accessor,
        horizon: u32,
        clocks: &Clocks,
    ) -> Option<Conflict> {
        for index in self.indices(bytes) {
            let cell = &mut self.cells[index];
            if cell.write.is(Accessor::CONTESTED) && cell.write.time() >= clocks.born {
                return Some(Conflict::Writes([self.rivals[&index], cell.write]));
            }
            if cell.write.races(reader, horizon, clocks) && !cell.write.is(Accessor::HARMLESS) {
                return Some(Conflict::Write(cell.write));
            }
            let [latest, other] = cell.reads;
            // A reader in another warp is the better witness: fewer things order it.
            let differs = latest.thread() ^ reader.thread();
            if differs >= 32 || differs != 0 && other.time() < horizon {
                cell.reads[1] = latest;
            }
            cell.reads[0] = reader;
        }
        None
    }

    /// Many threads may set one flag, so a write that leaves memory `unchanged` races with nothing earlier.
    #[inline(always)]
    pub fn write(
        &mut self,
        (bytes, unchanged): (Range<usize>, bool),
        writer: Accessor,
        horizon: u32,
        clocks: &Clocks,
    ) -> Option<Conflict> {
        for index in self.indices(bytes) {
            let cell = &mut self.cells[index];
            let earlier = std::mem::replace(&mut cell.write, writer);
            if earlier.races(writer, horizon, clocks) {
                if unchanged {
                    cell.write.0 |= Accessor::HARMLESS | earlier.0 & Accessor::CONTESTED;
                } else if earlier.is(Accessor::ATOMIC) || writer.is(Accessor::ATOMIC) {
                    return Some(Conflict::Write(earlier));
                } else {
                    cell.write.0 |= Accessor::CONTESTED;
                    self.rivals.insert(index, earlier);
                }
            }
            for reader in cell.reads {
                if reader.races(writer, horizon, clocks)
                    && !unchanged
                    && !writer.is(Accessor::HARMLESS)
                {
                    return Some(Conflict::Read(reader));
                }
            }
        }
        None
    }
}
