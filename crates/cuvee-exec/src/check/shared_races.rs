//! The check for races in shared memory: a quick one in front of a full one.

use super::journal::Journal;
use super::shared_cells::Cells;
use super::{Accessor, Clocks, Conflict, WarpAccess};

pub(crate) struct SharedRaces {
    journal: Journal,
    /// Made when the full check is first needed.
    cells: Option<Cells>,
    bytes: usize,
    granule: u32,
    /// Whether the cells must hold every write, to tell which bytes are written.
    keeps_writes: bool,
}

impl SharedRaces {
    /// `1 << granule` bytes is no more than the kernel's narrowest access.
    pub fn new(bytes: usize, granule: u32, keeps_writes: bool) -> Self {
        Self { journal: Journal::default(), cells: None, bytes, granule, keeps_writes }
    }

    /// Records an access and returns true, if it is plain to see that it races with nothing.
    #[inline(always)]
    pub fn passes_quickly(
        &mut self,
        access: &WarpAccess<'_>,
        writes: bool,
        clocks: &Clocks,
    ) -> bool {
        // Only the cells know which words are contested, which lasts across barriers.
        let contested = self.cells.as_ref().is_some_and(|cells| cells.contested_at >= clocks.born);
        !(self.keeps_writes || contested || access.first.is(Accessor::ATOMIC))
            && self.journal.add(access, writes)
    }

    /// The cells, with all accesses since the last barrier in them.
    #[inline(never)]
    fn cells(&mut self, horizon: u32, clocks: &Clocks) -> &mut Cells {
        let cells = self.cells.get_or_insert_with(|| Cells::new(self.bytes, self.granule));
        self.journal.close(horizon, |access, writes| {
            _ = if writes { cells.write(access, 0, clocks) } else { cells.read(access, clocks) };
        });
        cells
    }

    /// Records the end of an asynchronous write, which was checked when it began.
    pub fn overwrite(&mut self, access: &WarpAccess<'_>, clocks: &Clocks) {
        self.cells(access.horizon, clocks).overwrite(access);
    }

    pub fn is_written(&mut self, access: &WarpAccess<'_>, lane: usize, clocks: &Clocks) -> bool {
        self.cells(access.horizon, clocks).is_written(access, lane, clocks)
    }

    /// Returns a lane that races, if any does.
    #[inline(always)]
    pub fn read(&mut self, access: &WarpAccess<'_>, clocks: &Clocks) -> Option<(usize, Conflict)> {
        if self.passes_quickly(access, false, clocks) {
            return None;
        }
        self.cells(access.horizon, clocks).read(access, clocks)
    }

    /// The lanes in `unchanged` wrote what was there.
    #[inline(always)]
    pub fn write(
        &mut self,
        access: &WarpAccess<'_>,
        unchanged: u32,
        clocks: &Clocks,
    ) -> Option<(usize, Conflict)> {
        if self.passes_quickly(access, true, clocks) {
            return None;
        }
        self.cells(access.horizon, clocks).write(access, unchanged, clocks)
    }
}
