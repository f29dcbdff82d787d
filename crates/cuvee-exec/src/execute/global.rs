//! The check for races in global memory.

use super::cells::Located;
use super::grid::coordinates;
use super::machine::Machine;
use super::{first_lane, lanes, lanes_where};
use crate::FaultKind;
use crate::check::{LINE_BYTES, Ordering, PAGE_BYTES, Record};
use crate::decode::{Access, Order};
use crate::fault::{Checked, Problem, problem};
use crate::number::low_bits;

/// Splits the lanes into runs that touch consecutive bytes of one line.
#[inline(always)]
fn runs(at: &Located<'_>, mut mask: u32) -> impl Iterator<Item = u32> + use<> {
    let (addresses, bytes) = (at.addresses, at.bytes as u64);
    let follows = lanes_where(|lane| {
        (addresses[lane] == addresses[lane.max(1) - 1].wrapping_add(bytes))
            & !addresses[lane].is_multiple_of(LINE_BYTES)
    });
    let follows = follows & mask & mask << 1;
    std::iter::from_fn(move || {
        let first = (mask != 0).then(|| first_lane(mask))?;
        let run = (low_bits((follows >> first >> 1).trailing_ones() + 1) << first) as u32;
        mask &= !run;
        Some(run)
    })
}

/// The bytes of its line that `count` lanes touch, from `lane` on.
#[inline(always)]
fn line_bytes(at: &Located<'_>, lane: usize, count: u32) -> u128 {
    u128::MAX >> (128 - count * at.bytes as u32) << (at.addresses[lane] % LINE_BYTES)
}

impl Machine<'_, '_> {
    /// Makes what the warp has done visible to the threads of its cluster that poll, and perhaps to
    /// those of the whole grid.
    pub fn publish(&mut self, to_grid: bool) {
        self.shared.clocks.publish(self.cluster_warp());
        if to_grid {
            self.grid.races.publish(self.place.cluster, self.shared.clocks.now);
        }
    }

    /// Checks an access that is `watched`. `store` makes an ordinary store for some of the lanes, and
    /// returns those that changed nothing. It runs under the check's lock, so that of two threads that
    /// store one value, the second to be checked is the one that changed nothing.
    #[inline(never)]
    pub fn check_global(
        &self,
        access: &Access,
        at: &Located<'_>,
        writes: bool,
        store: &mut dyn FnMut(&Located<'_>) -> u32,
    ) -> Checked {
        let (races, clocks) = (&self.grid.races, &self.shared.clocks);
        let ordering = Ordering {
            clocks,
            horizon: clocks.horizon(self.place.rank),
            is_published: &|access| races.is_published(access),
        };
        let mask = if writes { at.mask } else { at.without_repeats() };
        let (shift, mut locked) = (at.bytes.ilog2(), None);
        for run in runs(at, mask) {
            let lane = first_lane(run);
            let address = at.addresses[lane];
            locked.take_if(|(page, _)| *page != address / PAGE_BYTES);
            let (_, set) =
                locked.get_or_insert_with(|| (address / PAGE_BYTES, races.lock(address)));
            let thread = (self.cluster_warp() * 32 + lane) as u16;
            let record = Record {
                bytes: line_bytes(at, lane, run.count_ones()),
                cluster: self.place.cluster as u32,
                time: clocks.now,
                origin: thread.wrapping_sub(((address % LINE_BYTES) >> shift) as u16),
                shift: shift as u8,
                site: access.site,
                writes,
                strong: access.order != Order::Weak,
                harmless: access.order == Order::Swap,
            };
            let unchanged = run & store(&Located { mask: run, solid: true, ..*at });
            let unchanged = || lanes(unchanged).fold(0, |all, lane| all | line_bytes(at, lane, 1));
            if let Some(earlier) = set.add(address, record, unchanged, &ordering) {
                return Err(self.global_race(at, &record, &earlier));
            }
        }
        Ok(())
    }

    #[cold]
    fn global_race(&self, at: &Located<'_>, own: &Record, other: &Record) -> Box<Problem> {
        let (grid, byte) = (self.grid, other.bytes.trailing_zeros());
        let lane = own.thread(byte) % 32;
        let verb = |access: &Record| if access.writes { "write" } else { "read" };
        let place = self.host.regions.describe(at.addresses[lane]);
        let threads = grid.warps_per_block * 32;
        let (rank, thread) = (other.thread(byte) / threads, other.thread(byte) % threads);
        let [x, y, z] = coordinates(thread as u64, grid.launch.block);
        let [bx, by, bz] = grid.block_index(other.cluster.into(), rank);
        let why = format!(
            "nothing orders a {}-byte {} {place} and a {} by block ({bx}, {by}, {bz}), \
             thread ({x}, {y}, {z}){}",
            at.bytes,
            verb(own),
            verb(other),
            grid.site(other.site),
        );
        problem(FaultKind::GlobalRace, lane, why)
    }
}
