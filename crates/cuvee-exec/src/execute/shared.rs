//! A cluster's shared memory, and the checks on accesses to it.

use super::grid::{Grid, coordinates};
use super::locate::Located;
use super::machine::Machine;
use super::{lanes, window};
use crate::FaultKind;
use crate::check::{Accessor, Clocks, Conflict, Races};
use crate::decode::{Access, Order};
use crate::fault::{Checked, Problem, problem};

pub(super) struct SharedMemory {
    /// Each block's bytes, `stride` apart.
    words: Vec<u64>,
    pub stride: u64,
    races: Option<Races>,
    pub clocks: Clocks,
}

impl SharedMemory {
    pub fn new(grid: &Grid<'_>) -> Self {
        let launch = grid.launch;
        let end = grid.code.dynamic_shared_start + u64::from(launch.dynamic_shared_bytes);
        let is_used = !grid.code.shared.is_empty() || launch.dynamic_shared_bytes > 0;
        let stride = if is_used { end.next_multiple_of(16) } else { 0 };
        let bytes = stride as usize * grid.blocks_per_cluster;
        let checked = launch.check_races || launch.check_unwritten;
        Self {
            words: vec![0; bytes / 8],
            stride,
            races: checked.then(|| Races::new(bytes, grid.code.granule)),
            clocks: Clocks::new(grid.blocks_per_cluster, grid.warps_per_block),
        }
    }

    pub fn host_address(&mut self) -> u64 {
        self.words.as_mut_ptr().expose_provenance() as u64
    }
}

impl Machine<'_, '_> {
    fn accessor(&self, access: &Access, lane: usize) -> Accessor {
        let thread = self.cluster_warp() * 32 + lane;
        Accessor::new(self.shared.clocks.now, thread, access.order >= Order::Strong, access.site)
    }

    /// Checks a load from shared memory.
    pub fn check_shared_read(&mut self, access: &Access, at: &Located<'_>) -> Checked {
        let (first, origin) = (self.accessor(access, 0), self.shared.host_address());
        let SharedMemory { races: Some(races), clocks, .. } = &mut *self.shared else {
            return Ok(());
        };
        let (horizon, launch) = (clocks.horizon(self.place.rank), self.grid.launch);
        for lane in lanes(at.mask) {
            let start = (at.host_address(lane) - origin) as usize;
            let bytes = start..start + at.bytes;
            if launch.check_unwritten && !races.is_written(bytes.clone(), clocks) {
                let why = format!(
                    "{}, which no thread has written",
                    self.shared_access(at, lane, "read")
                );
                return Err(problem(FaultKind::UnwrittenRead, lane, why));
            }
            if let Some(conflict) = races.read(bytes, first.plus_lanes(lane), horizon, clocks)
                && launch.check_races
            {
                return Err(self.race(at, lane, "read", &conflict));
            }
        }
        Ok(())
    }

    /// Checks and makes a store to shared memory. `write` makes one lane's, and says whether that
    /// left the bytes as they were.
    #[inline]
    pub fn write_shared(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        mut write: impl FnMut(usize) -> bool,
    ) -> Checked {
        let (first, origin) = (self.accessor(access, 0), self.shared.host_address());
        let first = if access.order == Order::Swap { first.harmless() } else { first };
        let SharedMemory { races, clocks, .. } = &mut *self.shared;
        let horizon = clocks.horizon(self.place.rank);
        for lane in lanes(at.mask) {
            let (start, unchanged) = ((at.host_address(lane) - origin) as usize, write(lane));

            if let Some(races) = races
                && let Some(conflict) = races.write(
                    (start..start + at.bytes, unchanged),
                    first.plus_lanes(lane),
                    horizon,
                    clocks,
                )
                && self.grid.launch.check_races
            {
                return Err(self.race(at, lane, "write", &conflict));
            }
        }
        Ok(())
    }

    fn shared_access(&self, at: &Located<'_>, lane: usize, verb: &str) -> String {
        let address = window::shared_offset(at.addresses[lane]);
        let (range, name) = self.grid.shared_variable(address);
        format!("a {}-byte {verb} at offset {} in {name}", at.bytes, address - range.start)
    }

    fn author(&self, access: Accessor) -> String {
        let (grid, threads) = (self.grid, self.grid.warps_per_block * 32);
        let [x, y, z] = coordinates((access.thread() % threads) as u64, grid.launch.block);
        let mut text = format!("thread ({x}, {y}, {z})");
        if access.thread() / threads != self.place.rank {
            text += &format!(" of the cluster's block {}", access.thread() / threads);
        }
        if let Some(&position) = grid.code.sites.get(usize::from(access.site())) {
            text += &format!(" at PTX line {}", position.line);
            text.extend(
                grid.program.source(position).map(|(file, line)| format!(" ({file}:{line})")),
            );
        }
        text
    }

    #[cold]
    fn race(&self, at: &Located<'_>, lane: usize, verb: &str, conflict: &Conflict) -> Box<Problem> {
        let own = self.shared_access(at, lane, verb);
        let why = match *conflict {
            Conflict::Read(other) => format!("{own} from a read by {}", self.author(other)),
            Conflict::Write(other) => format!("{own} from a write by {}", self.author(other)),
            Conflict::Writes(writes) => {
                let [first, second] = writes.map(|write| self.author(write));
                format!("the writes by {first} and by {second}, one of which {own} gets")
            }
        };
        problem(FaultKind::SharedRace, lane, format!("no barrier separates {why}"))
    }
}
