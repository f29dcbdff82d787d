//! A cluster's shared memory, and the checks on accesses to it.

use super::asynchronous::AsyncOps;
use super::cells::Located;
use super::grid::{Grid, coordinates};
use super::machine::Machine;
use crate::FaultKind;
use crate::check::{Accessor, Clocks, Conflict, SharedRaces, WarpAccess};
use crate::code::{Access, Order, Row, Space, window};
use crate::fault::{Checked, Problem, problem};
use crate::lanes::{each_lane, lanes};
use crate::simd::vectorized;

pub(super) struct SharedMemory {
    /// Each block's bytes, `stride` apart, and room to read a whole row from the last of them.
    words: Vec<u64>,
    pub stride: u64,
    races: Option<SharedRaces>,
    pub clocks: Clocks,
    pub async_ops: Option<Box<AsyncOps>>,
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
            words: vec![0; (bytes + size_of::<Row>()) / 8],
            stride,
            races: checked
                .then(|| SharedRaces::new(bytes, grid.code.granule, launch.check_unwritten)),
            async_ops: grid.code.is_asynchronous.then(|| Box::new(AsyncOps::new(grid, bytes))),
            clocks: Clocks::new(grid.blocks_per_cluster, grid.warps_per_block),
        }
    }

    #[inline(always)]
    pub fn words(&mut self) -> &mut [u32] {
        bytemuck::must_cast_slice_mut(&mut self.words)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        bytemuck::must_cast_slice_mut(&mut self.words)
    }

    /// The state of the `mbarrier` at an offset.
    pub fn barrier(&self, offset: u32) -> u64 {
        self.words[offset as usize / 8]
    }

    /// See [`SharedRaces::overwrite`].
    pub fn overwrite(&mut self, access: &WarpAccess<'_>) {
        if let Some(races) = &mut self.races {
            races.overwrite(access, &self.clocks);
        }
    }

    /// See [`SharedRaces::passes_quickly`].
    #[inline(always)]
    pub fn passes_quickly(&mut self, access: &WarpAccess<'_>, writes: bool) -> bool {
        let Some(races) = &mut self.races else { return true };
        races.passes_quickly(access, writes, &self.clocks)
    }

    pub fn host_address(&mut self) -> u64 {
        self.words.as_mut_ptr().expose_provenance() as u64
    }
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn warp_access<'a>(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        offsets: &'a mut [u32; 32],
    ) -> WarpAccess<'a> {
        let shift = at.shift.wrapping_sub(self.shared.host_address());
        *offsets = each_lane(|lane| at.addresses[lane].wrapping_add(shift) as u32);
        WarpAccess {
            start: at.hull.0.wrapping_add(shift) as u32,
            end: at.hull.1.wrapping_add(shift) as u32,
            scattered: (!at.solid).then_some(offsets),
            mask: at.mask,
            bytes: at.bytes as u32,
            first: self.accessor(access),
            horizon: self.shared.clocks.horizon(self.place.rank),
        }
    }

    /// The record of an access by lane 0.
    #[inline(always)]
    pub fn accessor(&self, access: &Access) -> Accessor {
        let (time, thread) = (self.shared.clocks.now, self.cluster_warp() * 32);
        let first = Accessor::new(time, thread, access.order >= Order::Strong, access.site);
        if access.order == Order::Swap { first.harmless() } else { first }
    }

    #[inline(always)]
    pub fn check_shared_read(&mut self, access: &Access, at: &Located<'_>) -> Checked {
        self.check_shared(access, at, None)
    }

    /// `unchanged` is given for a write.
    #[inline(never)]
    fn check_shared(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        unchanged: Option<u32>,
    ) -> Checked {
        if self.shared.async_ops.is_some() {
            self.check_async_shared(access, at, unchanged.is_some())?;
        }
        vectorized(
            #[inline(always)]
            || match unchanged {
                None => self.find_read_race(access, at),
                Some(unchanged) => self.find_write_race(access, at, unchanged),
            },
        )
    }

    #[inline(always)]
    fn find_read_race(&mut self, access: &Access, at: &Located<'_>) -> Checked {
        let (mut offsets, launch) = ([0; 32], self.grid.launch);
        let mut read = self.warp_access(access, at, &mut offsets);
        let SharedMemory { races: Some(races), clocks, .. } = &mut *self.shared else {
            return Ok(());
        };
        if launch.check_unwritten
            && let Some(lane) = lanes(at.mask).find(|&lane| !races.is_written(&read, lane, clocks))
        {
            let why =
                format!("{}, which no thread has written", self.shared_access(at, lane, "read"));
            return self.tolerate(problem(FaultKind::UnwrittenRead, lane, why));
        }
        if !at.solid {
            read.mask = at.without_repeats();
        }
        match races.read(&read, clocks) {
            Some((lane, conflict)) if launch.check_races => {
                self.tolerate(self.race(at, lane, "read", &conflict))
            }
            _ => Ok(()),
        }
    }

    /// Checks a write, if it was to shared memory. The lanes in `unchanged` wrote what was there.
    #[inline(always)]
    pub fn check_shared_write(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        unchanged: u32,
    ) -> Checked {
        if at.space == Space::Shared {
            self.check_shared(access, at, Some(unchanged))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn find_write_race(&mut self, access: &Access, at: &Located<'_>, unchanged: u32) -> Checked {
        let mut offsets = [0; 32];
        let write = self.warp_access(access, at, &mut offsets);
        let SharedMemory { races: Some(races), clocks, .. } = &mut *self.shared else {
            return Ok(());
        };
        match races.write(&write, unchanged, clocks) {
            Some((lane, conflict)) if self.grid.launch.check_races => {
                self.tolerate(self.race(at, lane, "write", &conflict))
            }
            _ => Ok(()),
        }
    }

    pub fn shared_access(&self, at: &Located<'_>, lane: usize, verb: &str) -> String {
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
        text + &grid.site(access.site())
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
