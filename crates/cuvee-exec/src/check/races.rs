//! Finds races in shared memory, from the last write and two of the reads of each word.

use std::ops::Range;

use super::Clocks;

/// An access: from the top, its time, thread, two flags and instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accessor(u64);

impl Accessor {
    const ATOMIC: u64 = 1 << 17;
    const HARMLESS: u64 = 1 << 16;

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

    /// The same, for a write that ordinary reads may race with.
    pub fn harmless(self) -> Self {
        Self(self.0 | Self::HARMLESS)
    }

    fn is_harmless(self) -> bool {
        self.0 & Self::HARMLESS != 0
    }

    fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn thread(self) -> usize {
        (self.0 as u32 >> 18) as usize
    }

    pub fn site(self) -> u16 {
        self.0 as u16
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

/// The earlier access of a race.
pub(crate) struct Conflict {
    pub earlier: Accessor,
    pub wrote: bool,
}

pub(crate) struct Races {
    cells: Vec<Cell>,
    /// A cell covers `1 << granule` bytes: no more than the kernel's narrowest access.
    granule: u32,
}

impl Races {
    pub fn new(bytes: usize, granule: u32) -> Self {
        Self { cells: vec![Cell::default(); bytes >> granule], granule }
    }

    #[inline]
    fn cells(&mut self, bytes: Range<usize>) -> &mut [Cell] {
        &mut self.cells[bytes.start >> self.granule..((bytes.end - 1) >> self.granule) + 1]
    }

    pub fn is_written(&mut self, bytes: Range<usize>, clocks: &Clocks) -> bool {
        self.cells(bytes).iter().all(|cell| cell.write.time() >= clocks.born)
    }

    #[inline]
    pub fn read(
        &mut self,
        bytes: Range<usize>,
        reader: Accessor,
        horizon: u32,
        clocks: &Clocks,
    ) -> Option<Conflict> {
        for cell in self.cells(bytes) {
            if cell.write.races(reader, horizon, clocks) && !cell.write.is_harmless() {
                return Some(Conflict { earlier: cell.write, wrote: true });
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

    #[inline]
    pub fn write(
        &mut self,
        bytes: Range<usize>,
        writer: Accessor,
        horizon: u32,
        clocks: &Clocks,
    ) -> Option<Conflict> {
        let mut conflict = None;
        for cell in self.cells(bytes) {
            let earlier = std::mem::replace(&mut cell.write, writer);
            if earlier.races(writer, horizon, clocks) {
                cell.write = writer.harmless();
                conflict = Some(Conflict { earlier, wrote: true });
            }
            for earlier in cell.reads {
                if earlier.races(writer, horizon, clocks) && !writer.is_harmless() {
                    conflict = Some(Conflict { earlier, wrote: false });
                }
            }
        }
        conflict
    }
}
