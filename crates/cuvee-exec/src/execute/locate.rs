//! Checks a warp's addresses, and finds the host memory behind them.

use std::ops::Range;

use super::cells::Located;
use super::machine::Machine;
use super::registers::Values;
use super::survey::survey;
use crate::FaultKind::{Misaligned, OutOfBounds, ReadOnlyStore, UnwrittenRead};
use crate::check::{Miss, Use, relative_place};
use crate::code::{Access, Slot, Space, window};
use crate::fault::{Checked, Problem, problem};
use crate::lanes::{each_lane, first_lane, lanes};
use crate::simd::prefetch;

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn addresses(&self, access: &Access, base: Slot) -> Values {
        let frame = if access.space == Space::Frame { self.warp.frame().base } else { 0 };
        let offset = access.offset.wrapping_add(frame.into());
        let kept = if matches!(access.space, Space::Shared | Space::Local) {
            u32::MAX.into()
        } else {
            u64::MAX
        };
        let bases = self.warp.registers.values(base);
        each_lane(|lane| bases[lane].wrapping_add(offset) & kept)
    }

    /// Calls `perform` for all lanes at once, or else lane by lane, which also finds the faulty one.
    #[inline(always)]
    pub fn access(
        &mut self,
        access: &Access,
        (addresses, mask): (&Values, u32),
        mut usage: Use,
        mut perform: impl FnMut(&mut Self, &Located<'_>) -> Checked,
    ) -> Checked {
        let (mut rest, mut group) = (mask, mask);
        while rest != 0 {
            let (bytes, space) = (access.bytes(), access.space);
            let mut located = Located {
                addresses,
                mask: group,
                bytes,
                space,
                hull: (0, 0),
                solid: false,
                watched: false,
                shift: 0,
                lane_stride: 0,
            };
            match self.locate(access, &mut located, usage) {
                Ok(()) => {
                    perform(self, &located)?;
                    rest &= !group;
                }
                Err(miss) if group.is_power_of_two() => {
                    let lane = first_lane(group);
                    let problem = self.report(access, (addresses[lane], lane), usage, miss);
                    if problem.kind != UnwrittenRead || !usage.reads {
                        return Err(problem);
                    }
                    // The lane is tried again, with no check of what it reads.
                    self.tolerate(problem)?;
                    usage.reads = false;
                }
                Err(_) => {}
            }
            group = rest & rest.wrapping_neg();
        }
        Ok(())
    }

    #[inline(always)]
    fn locate(
        &mut self,
        access: &Access,
        located: &mut Located<'_>,
        usage: Use,
    ) -> Result<(), Miss> {
        let (addresses, mask, bytes) = (located.addresses, located.mask, located.bytes as u64);
        let (low, high, all, solid) = survey(addresses, mask, bytes);
        if all & (bytes - 1) != 0 {
            return Err(Miss(Misaligned, low));
        }
        let (space, origin) = space_of(access.space, low);
        let range = low - origin..(high - origin).saturating_add(bytes);
        (located.space, located.solid, located.hull) =
            (space, solid, (low, high.wrapping_add(bytes)));
        if space == Space::Global {
            if solid && mask == u32::MAX {
                self.warp.spin.streamed = true;
                prefetch(low.wrapping_add(bytes * 32 * 8));
            }
            let watched = if solid || low == high {
                self.host.regions.touch(access.site, range, usage)?
            } else {
                self.host.regions.touch_scattered(
                    access.site,
                    range,
                    (addresses, mask, bytes),
                    usage,
                )?
            };
            located.watched = self.grid.launch.check_races && self.host.regions.settle(watched);
            return Ok(());
        }
        let host = match space {
            Space::Shared => self.locate_shared(range)?,
            Space::Param if usage.writes => return Err(Miss(ReadOnlyStore, range.start)),
            Space::Param
                if range.end <= self.grid.kernel.param_bytes.next_multiple_of(16) as u64 =>
            {
                self.grid.params.as_ptr().expose_provenance() as u64
            }
            Space::Local if range.end <= self.warp.frame().top.into() => {
                if self.warp.stack.written.is_some() {
                    self.check_local(access, located, origin, usage)?;
                }
                (located.solid, located.lane_stride) = (false, self.warp.stack.stride as u64);
                self.warp.stack.host_address()
            }
            _ => return Err(Miss(OutOfBounds, range.start)),
        };
        located.shift = host.wrapping_sub(origin);
        Ok(())
    }

    /// The host address that shared address 0 stands for, if `range` lies within one variable.
    #[inline]
    fn locate_shared(&mut self, range: Range<u64>) -> Result<u64, Miss> {
        let rank = window::rank(range.start).unwrap_or(self.place.rank as u64);
        let start = window::shared_offset(range.start);
        let (variable, _) = self.grid.shared_variable(start);
        let fits = start >= variable.start
            && range.end - range.start <= variable.end.saturating_sub(start);
        if !fits || rank >= self.grid.blocks_per_cluster as u64 || range.start > u32::MAX.into() {
            return Err(Miss(OutOfBounds, range.start));
        }
        Ok((self.shared.host_address() + rank * self.shared.stride)
            .wrapping_sub(range.start - start))
    }

    fn check_local(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        origin: u64,
        usage: Use,
    ) -> Result<(), Miss> {
        for lane in lanes(at.mask) {
            let start = (at.addresses[lane] - origin) as u32;
            let part = start..start + at.bytes as u32;
            // Arguments and results are copied whole, with their padding.
            if usage.reads
                && access.space != Space::Frame
                && !self.warp.stack.is_written(lane, part.clone())
            {
                return Err(Miss(UnwrittenRead, start.into()));
            }
            if usage.writes {
                self.warp.stack.set_written(lane, part, true);
            }
        }
        Ok(())
    }

    #[cold]
    fn report(
        &mut self,
        access: &Access,
        (address, lane): (u64, usize),
        usage: Use,
        miss: Miss,
    ) -> Box<Problem> {
        let (space, origin) = space_of(access.space, address);
        let (mut kind, offset) = (miss.0, address - origin);
        let place = match space {
            Space::Global => {
                let place;
                (kind, place) = self.host.regions.explain(miss);
                place
            }
            Space::Shared
                if window::rank(offset)
                    .is_some_and(|rank| rank >= self.grid.blocks_per_cluster as u64) =>
            {
                "outside the shared memory of every block in the cluster".to_owned()
            }
            Space::Shared => {
                let offset = window::shared_offset(offset);
                // An address just before a variable is more likely meant for that one.
                let (range, name) = self.grid.shared_variable(offset + 64);
                relative_place(offset, range, name)
            }
            Space::Param => {
                relative_place(offset, 0..self.grid.kernel.param_bytes as u64, "the parameters")
            }
            _ => {
                relative_place(offset, 0..self.warp.frame().top.into(), "the thread's local memory")
            }
        };
        let verb = match (usage.reads, usage.writes) {
            (true, true) => "atomic update",
            (true, false) => "read",
            _ => "write",
        };
        problem(kind, lane, format!("a {}-byte {verb} at {address:#x}, {place}", access.bytes()))
    }
}

/// The space that an address really is in, and the address at which that space starts.
#[inline(always)]
fn space_of(declared: Space, address: u64) -> (Space, u64) {
    match declared {
        Space::Generic => window::classify(address),
        Space::Param if address >= window::PARAM => (Space::Param, window::PARAM),
        Space::Param | Space::Frame => (Space::Local, 0),
        space => (space, 0),
    }
}
