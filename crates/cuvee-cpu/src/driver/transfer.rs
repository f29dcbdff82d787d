//! Copies and fills.

use super::memory::Span;
use super::{Allocation, Context, Driver, Id, Kind, Locked};
use crate::check::{Access, Bounds, Stamp};
use crate::status::{Failure, ILLEGAL_ADDRESS, INVALID_VALUE, Result, valid};
use cuvee_exec::ByteSet;
use std::ops::Range;
use std::sync::Arc;

/// One side of a transfer.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: u64,
    pub pitch: usize,
    /// How many pitches apart its slices are.
    pub rows_per_slice: usize,
    /// Ordinary host memory, which only the caller can vouch for.
    pub pageable: bool,
}

pub enum Source {
    Memory(Rows),
    /// The rows of pageable memory, copied before the call returned.
    Staged(Vec<u8>),
    /// One element, to repeat.
    Pattern(Vec<u8>),
}

pub struct Transfer {
    pub to: Rows,
    pub from: Source,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl Transfer {
    pub fn name(&self) -> &'static str {
        if matches!(self.from, Source::Pattern(_)) { "a fill" } else { "a copy" }
    }

    pub fn len(&self) -> Result<usize> {
        let area = self.width.checked_mul(self.height);
        area.and_then(|area| area.checked_mul(self.depth)).ok_or(INVALID_VALUE)
    }

    fn rows(&self, side: Rows) -> impl Iterator<Item = Range<u64>> + '_ {
        let firsts = (0..self.depth).map(move |slice| slice * side.rows_per_slice);
        let rows = firsts.flat_map(|first| first..first + self.height);
        let starts = rows.map(move |row| side.address + (row * side.pitch) as u64);
        starts.map(|start| start..start + self.width as u64)
    }

    /// From a side's first byte to its last, unless that overflows.
    fn hull(&self, side: Rows) -> Option<Range<u64>> {
        let last_row =
            (self.depth - 1).checked_mul(side.rows_per_slice)?.checked_add(self.height - 1)?;
        let len = last_row.checked_mul(side.pitch)?.checked_add(self.width)?;
        Some(side.address..side.address.checked_add(len as u64)?)
    }

    fn sides(&self) -> impl Iterator<Item = (Access, Rows)> + use<> {
        let from = if let Source::Memory(rows) = self.from { Some(rows) } else { None };
        from.map(|rows| (Access::Read, rows)).into_iter().chain([(Access::Write, self.to)])
    }

    fn bytes(&self, side: Rows) -> ByteSet {
        let mut bytes = ByteSet::default();
        self.rows(side).for_each(|row| bytes.insert(row));
        bytes
    }

    pub fn footprint(&self) -> Vec<(Access, ByteSet)> {
        self.sides().map(|(access, side)| (access, self.bytes(side))).collect()
    }

    fn spans(&self, driver: &Driver, side: Rows, bounds: &Bounds) -> Result<Vec<Span>> {
        let hull = self.hull(side).filter(|hull| hull.start != 0).ok_or(INVALID_VALUE)?;
        if side.pageable {
            return Ok(Vec::new());
        }
        let spans = driver.memory.spans(hull, bounds);
        spans.map_err(|reason| INVALID_VALUE.because(format!("in {}, {reason}", self.name())))
    }

    /// Checks the sides of a transfer that is not empty against the buffers that exist now.
    pub fn validate(&self, driver: &Driver) -> Result {
        let check = |(_, side)| self.spans(driver, side, &driver.memory.bounds).map(drop);
        self.sides().try_for_each(check)
    }

    /// The same for a node, which may name memory that a graph allocates only when it is launched.
    pub fn validate_for_node(&self, driver: &Driver) -> Result {
        self.sides().try_for_each(|(_, side)| match driver.memory.find(side.address) {
            Some(allocation) if allocation.kind == Kind::Graph => {
                valid(self.hull(side).is_some_and(|hull| hull.end <= allocation.range().end))
            }
            _ => self.spans(driver, side, &driver.memory.bounds).map(drop),
        })
    }

    /// Takes a copy of a pageable source, which the caller may reuse when its call returns.
    pub fn stage(&mut self) {
        let Source::Memory(side) = self.from else { return };
        let mut staged = Vec::with_capacity(self.len().unwrap_or(0));
        for row in self.rows(side) {
            // SAFETY: the entry point's caller vouches for its pageable memory.
            let row = unsafe { std::slice::from_raw_parts(row.start as *const u8, self.width) };
            staged.extend_from_slice(row);
        }
        self.from = Source::Staged(staged);
    }

    pub fn perform(
        &self,
        driver: &mut Locked,
        context: Id<Context>,
        stamp: &Arc<Stamp>,
        bounds: &Bounds,
    ) -> Result {
        let mut kept = Vec::new();
        for (access, side) in self.sides() {
            let spans = self.spans(driver, side, bounds);
            let illegal = |refusal| Failure { status: ILLEGAL_ADDRESS.status, ..refusal };
            for span in spans.map_err(illegal)? {
                driver.note(context, stamp, span.allocation, access, self.bytes(side))?;
                if access == Access::Write {
                    self.rows(side).for_each(|row| span.mark_written(row));
                } else if let Some(at) = self.rows(side).find_map(|row| span.first_unwritten(row)) {
                    let (name, place) = (&stamp.name, driver.memory.describe(at));
                    let report = format!("{name} reads unwritten memory at {place}");
                    driver.tolerate(context, name.clone(), ILLEGAL_ADDRESS.because(report))?;
                }
                kept.push(span);
            }
        }
        // SAFETY: the spans keep the driver's memory mapped, and callers vouch for their own.
        Locked::unlocked(driver, || unsafe { self.move_bytes() });
        Ok(())
    }

    /// # Safety
    ///
    /// Every row of both sides is valid memory.
    unsafe fn move_bytes(&self) {
        let width = self.width;
        let mut sources = self.sides().next().into_iter().flat_map(|(_, side)| self.rows(side));
        for (index, row) in self.rows(self.to).enumerate() {
            let to = row.start as *mut u8;
            // SAFETY: the caller vouches for the rows, and a fill's width is whole elements.
            unsafe {
                match &self.from {
                    Source::Memory(_) => {
                        sources.next().inspect(|from| to.copy_from(from.start as _, width));
                    }
                    Source::Staged(bytes) => to.copy_from(bytes[index * width..].as_ptr(), width),
                    Source::Pattern(element) => {
                        to.copy_from(element.as_ptr(), element.len());
                        let mut filled = element.len();
                        while filled < width {
                            let more = filled.min(width - filled);
                            to.add(filled).copy_from_nonoverlapping(to, more);
                            filled += more;
                        }
                    }
                }
            }
        }
    }
}

impl Driver {
    pub fn is_on_host(&self, side: &Rows) -> bool {
        side.pageable || self.memory.find(side.address).is_some_and(Allocation::is_page_locked)
    }
}
