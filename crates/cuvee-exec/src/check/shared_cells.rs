//! The full check for races in shared memory, from the last write and two of the reads of each word.
//!
//! Two plain writes that race are reported only when the result is read: libraries send the values
//! that they discard to one spare slot.

use std::collections::HashMap;
use std::ops::Range;

use super::{Accessor, Clocks, WarpAccess};
use crate::lanes::{any_lane, lanes};

/// What an access races with.
pub(crate) enum Conflict {
    Read(Accessor),
    Write(Accessor),
    /// It reads a word that these two raced to write.
    Writes([Accessor; 2]),
}

/// The records are in cells of `1 << granule` bytes: no more than the kernel's narrowest access.
pub(super) struct Cells {
    granule: u32,
    writes: Vec<Accessor>,
    /// The latest read, and one by another thread.
    reads: [Vec<Accessor>; 2],
    /// The write that each contested cell's latest one raced with.
    rivals: HashMap<usize, Accessor>,
    /// When a cell last became contested.
    pub contested_at: u32,
}

/// The two reads to remember once `reader` has read.
#[inline(always)]
fn after_read([latest, other]: [Accessor; 2], reader: Accessor, horizon: u32) -> [Accessor; 2] {
    // A reader in another warp is the better witness: fewer things order it.
    let differs = latest.thread() ^ reader.thread();
    let keeps = (differs >= 32) | (differs != 0) & (other.time() < horizon);
    [reader, if keeps { latest } else { other }]
}

impl Cells {
    pub fn new(bytes: usize, granule: u32) -> Self {
        let cells = || vec![Accessor::default(); bytes >> granule];
        Self {
            granule,
            writes: cells(),
            reads: [cells(), cells()],
            rivals: HashMap::new(),
            contested_at: 0,
        }
    }

    #[inline(always)]
    fn cells(&self, access: &WarpAccess<'_>, lane: usize) -> Range<usize> {
        let first = (access.offset(lane) >> self.granule) as usize;
        first..first + (access.bytes >> self.granule).max(1) as usize
    }

    /// The cells of a whole warp that has one each, in order: that case is vectorised.
    #[inline(always)]
    fn row(&mut self, access: &WarpAccess<'_>) -> Option<[&mut [Accessor; 32]; 3]> {
        let (cells, [latest, other]) = (self.cells(access, 0), &mut self.reads);
        if access.scattered.is_some() || access.mask != u32::MAX || cells.len() != 1 {
            return None;
        }
        let from = cells.start;
        Some([
            self.writes[from..].first_chunk_mut()?,
            latest[from..].first_chunk_mut()?,
            other[from..].first_chunk_mut()?,
        ])
    }

    pub fn is_written(&self, access: &WarpAccess<'_>, lane: usize, clocks: &Clocks) -> bool {
        self.writes[self.cells(access, lane)].iter().all(|write| write.time() >= clocks.born)
    }

    /// Returns a lane that races, if any does.
    #[inline(always)]
    pub fn read(&mut self, access: &WarpAccess<'_>, clocks: &Clocks) -> Option<(usize, Conflict)> {
        let (first, horizon) = (access.first, access.horizon);
        let suspect = |write: Accessor, reader| {
            write.is_recent(reader, horizon) | write.is(Accessor::CONTESTED)
        };
        if let Some([writes, latest, other]) = self.row(access)
            && !any_lane(
                #[inline(always)]
                |lane| suspect(writes[lane], first.plus_lanes(lane)),
            )
        {
            for lane in 0..32 {
                [latest[lane], other[lane]] =
                    after_read([latest[lane], other[lane]], first.plus_lanes(lane), horizon);
            }
            return None;
        }
        for lane in lanes(access.mask) {
            let reader = first.plus_lanes(lane);
            for cell in self.cells(access, lane) {
                let write = self.writes[cell];
                if suspect(write, reader) {
                    if write.is(Accessor::CONTESTED) && write.time() >= clocks.born {
                        return Some((lane, Conflict::Writes([self.rivals[&cell], write])));
                    }
                    if write.races(reader, horizon, clocks) && !write.is(Accessor::HARMLESS) {
                        return Some((lane, Conflict::Write(write)));
                    }
                }
                let [latest, other] = &mut self.reads;
                [latest[cell], other[cell]] =
                    after_read([latest[cell], other[cell]], reader, horizon);
            }
        }
        None
    }

    /// Many threads may set one flag, so the lanes that left memory `unchanged` race with nothing earlier.
    #[inline(always)]
    pub fn write(
        &mut self,
        access: &WarpAccess<'_>,
        unchanged: u32,
        clocks: &Clocks,
    ) -> Option<(usize, Conflict)> {
        let (first, horizon) = (access.first, access.horizon);
        let suspect = |[a, b, c]: [Accessor; 3], writer| {
            a.is_recent(writer, horizon)
                | b.is_recent(writer, horizon)
                | c.is_recent(writer, horizon)
        };
        let atomic = first.is(Accessor::ATOMIC);
        if !atomic
            && let Some([writes, latest, other]) = self.row(access)
            && !any_lane(
                #[inline(always)]
                |lane| suspect([writes[lane], latest[lane], other[lane]], first.plus_lanes(lane)),
            )
        {
            (0..32).for_each(|lane| writes[lane] = first.plus_lanes(lane));
            return None;
        }
        let mut found = None;
        for lane in lanes(access.mask) {
            let writer = first.plus_lanes(lane);
            for cell in self.cells(access, lane) {
                let earlier = [
                    std::mem::replace(&mut self.writes[cell], writer),
                    self.reads[0][cell],
                    self.reads[1][cell],
                ];
                if suspect(earlier, writer) {
                    let conflict = self.judge_write(
                        cell,
                        earlier,
                        unchanged >> lane & 1 != 0,
                        horizon,
                        clocks,
                    );
                    found = found.or(conflict.map(|conflict| (lane, conflict)));
                }
                // Later atomics are in no race with this one, but may be with the write that it hides.
                if atomic && !earlier[0].is(Accessor::ATOMIC) && earlier[0].time() >= horizon {
                    self.reads[1][cell] = Accessor(earlier[0].0 | Accessor::HIDDEN_WRITE);
                }
            }
        }
        found
    }

    /// Records a write that races with nothing.
    pub fn overwrite(&mut self, access: &WarpAccess<'_>) {
        for lane in lanes(access.mask) {
            let cells = self.cells(access, lane);
            self.writes[cells].fill(access.first.plus_lanes(lane));
        }
    }

    fn judge_write(
        &mut self,
        cell: usize,
        [earlier, reads @ ..]: [Accessor; 3],
        unchanged: bool,
        horizon: u32,
        clocks: &Clocks,
    ) -> Option<Conflict> {
        let writer = self.writes[cell];
        if earlier.races(writer, horizon, clocks) {
            if unchanged {
                self.writes[cell].0 |= Accessor::HARMLESS | earlier.0 & Accessor::CONTESTED;
            } else if earlier.is(Accessor::ATOMIC) || writer.is(Accessor::ATOMIC) {
                return Some(Conflict::Write(earlier));
            } else {
                self.writes[cell].0 |= Accessor::CONTESTED;
                self.rivals.insert(cell, earlier);
                self.contested_at = clocks.now;
            }
        }
        let matters = !unchanged && !writer.is(Accessor::HARMLESS);
        reads.into_iter().find(|read| matters && read.races(writer, horizon, clocks)).map(|read| {
            if read.is(Accessor::HIDDEN_WRITE) {
                Conflict::Write(read)
            } else {
                Conflict::Read(read)
            }
        })
    }
}
