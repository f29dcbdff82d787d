//! The check for races in global memory.

use super::cells::Located;
use super::grid::coordinates;
use super::machine::Machine;
use crate::FaultKind;
use crate::check::{LINE_BYTES, Ordering, PAGE_BYTES, Record};
use crate::code::{Access, Order, Slot};
use crate::fault::{Checked, Problem, problem};
use crate::lanes::{first_lane, lanes, lanes_where};
use crate::number::low_bits;

/// What a checked access does besides reading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    Nothing,
    /// An atomic update, which the caller makes afterwards.
    Atomic,
    /// A store of a register that the memory [mirrors](Located::mirrors).
    Row(Slot),
    /// A store of the staged values.
    Staged,
}

/// The lanes whose bytes follow those of the lane before.
#[inline(always)]
fn followers(at: &Located<'_>) -> u32 {
    let (addresses, bytes) = (at.addresses, at.bytes as u64);
    lanes_where(|lane| addresses[lane] == addresses[lane.max(1) - 1].wrapping_add(bytes))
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

    /// Checks an access that is `watched`, and makes it if it is a store. That happens under the check's
    /// lock, so that of two threads that store one value, the second to be checked changes nothing.
    #[inline(never)]
    pub fn check_global(&self, access: &Access, at: &Located<'_>, write: Write) -> Checked {
        let (races, clocks) = (&self.grid.races, &self.shared.clocks);
        if access.order != Order::Weak && matches!(write, Write::Row(_) | Write::Staged) {
            races.publish_reads(self.place.cluster, clocks.now);
        }
        let ordering = Ordering {
            clocks,
            horizon: clocks.horizon(self.place.rank),
            is_published: &|access| races.is_published(access),
        };
        let (mut rest, followers) = match write {
            _ if at.solid => (at.mask, u32::MAX),
            Write::Nothing => (at.without_repeats(), followers(at)),
            _ => (at.mask, followers(at)),
        };
        let (shift, mut locked) = (at.bytes.ilog2(), None);
        while rest != 0 {
            // The next run of lanes that touch consecutive bytes of one line.
            let lane = first_lane(rest);
            let address = at.addresses[lane];
            let skipped = (address % LINE_BYTES) as u32 >> shift;
            let count = ((followers & rest) >> lane >> 1).trailing_ones() + 1;
            let count = count.min((LINE_BYTES as u32 >> shift) - skipped);
            let run = Located { mask: (low_bits(count) << lane) as u32, solid: true, ..*at };
            rest &= !run.mask;

            locked.take_if(|(page, _)| *page != address / PAGE_BYTES);
            let (_, set) =
                locked.get_or_insert_with(|| (address / PAGE_BYTES, races.lock(address)));
            let record = Record {
                bytes: line_bytes(at, lane, count),
                cluster: self.place.cluster as u32,
                time: clocks.now,
                origin: ((self.cluster_warp() * 32 + lane) as u16).wrapping_sub(skipped as u16),
                shift: shift as u8,
                site: access.site,
                writes: write != Write::Nothing,
                strong: access.order != Order::Weak,
                harmless: access.order == Order::Swap,
            };
            let unchanged = || self.unchanged_bytes(&run, write);
            if let Some(earlier) = set.add(address, record, unchanged, &ordering) {
                self.tolerate(self.global_race(at, &record, &earlier))?;
            }
            match write {
                Write::Row(slot) => run.write_row(self.warp.registers.bytes(slot)),
                Write::Staged => _ = run.write(&self.host.staging),
                Write::Nothing | Write::Atomic => {}
            }
        }
        Ok(())
    }

    /// The bytes of their line at which a run of lanes would store what is there already.
    #[cold]
    fn unchanged_bytes(&self, run: &Located<'_>, write: Write) -> u128 {
        let new = match write {
            Write::Row(slot) => &[self.warp.registers.values(slot)],
            Write::Staged => &self.host.staging[..run.words()],
            Write::Nothing | Write::Atomic => return 0,
        };
        let mut old = [[0; 32]; 4];
        run.read(&mut old);
        let is_same = |&lane: &usize| new.iter().zip(&old).all(|(new, old)| new[lane] == old[lane]);
        lanes(run.mask).filter(is_same).fold(0, |bytes, lane| bytes | line_bytes(run, lane, 1))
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
