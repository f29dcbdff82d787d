//! The commonest accesses: an ordinary load or store of one 32-bit word in shared memory.
//!
//! These work on 32-bit addresses throughout. Whatever is unusual or wrong is left to the general
//! path, which reports it.

use super::machine::Machine;
use crate::check::WarpAccess;
use crate::code::{Access, Op};
use crate::lanes::{blend, each_lane, first_lane, for_lanes, last_lane, or_lanes, spread};

/// The offsets of an access that is not solid.
type Scattered = Option<[u32; 32]>;

impl Machine<'_, '_> {
    /// Checks and records an access, and gives where its lane 0 would be if it is solid. Gives `None`
    /// unless all lanes are aligned, within one variable, and plainly free of races.
    #[inline(always)]
    fn check_words(
        &mut self,
        (op, access): (&Op, &Access),
        (mask, writes): (u32, bool),
        scattered: &mut Scattered,
    ) -> Option<usize> {
        let (bases, offset) = (self.warp.registers.get::<u32>(op.src[0]), access.offset as u32);
        let (first, active) = (bases[first_lane(mask)], spread(mask));
        let origin = first.wrapping_sub(4 * first_lane(mask) as u32);
        let stray = |lane: usize| bases[lane].wrapping_sub(4 * lane as u32) ^ origin;
        let (mut low, mut high) =
            (first.wrapping_add(offset), bases[last_lane(mask)].wrapping_add(offset));
        let mut all = low;
        if or_lanes(|lane| stray(lane) & active[lane] as u32) != 0 {
            // An inactive lane follows the first active one, and so has no effect on what is found.
            let base = |lane: usize| first ^ (first ^ bases[lane]) & active[lane] as u32;
            for &offset in &*scattered.insert(each_lane(|lane| base(lane).wrapping_add(offset))) {
                (low, high, all) = (low.min(offset), high.max(offset), all | offset);
            }
        }
        let (variable, _) = self.grid.shared_variable(low.into());
        let fits = variable.start <= low.into() && u64::from(high) + 4 <= variable.end;
        let is_simple = self.grid.blocks_per_cluster == 1 && self.shared.async_ops.is_none();
        if !fits || low > high || all % 4 != 0 || !is_simple {
            return None;
        }
        let at = WarpAccess {
            start: low,
            end: high + 4,
            scattered: scattered.as_ref(),
            mask,
            bytes: 4,
            first: self.accessor(access),
            horizon: self.shared.clocks.horizon(0),
        };
        // The reserved bytes start so low that lane 0 could lie before the memory.
        (at.origin() <= low && self.shared.passes_quickly(&at, writes))
            .then_some(at.origin() as usize)
    }

    /// Returns false, having done nothing, if the general path is needed.
    #[inline(always)]
    pub fn load_shared_word(&mut self, op: &Op, access: &Access, mask: u32) -> bool {
        let mut scattered = None;
        let Some(origin) = self.check_words((op, access), (mask, false), &mut scattered) else {
            return false;
        };
        let (words, mask) = (self.shared.words(), mask | op.spare_lanes);
        match &scattered {
            None => {
                let row = words[origin / 4..].first_chunk().expect("a row is spare");
                self.warp.registers.set(op.dst[0], mask, row);
            }
            Some(offsets) => {
                // Clamping never changes an index, but spares each a test.
                let last = words.len().checked_sub(1).expect("a row is spare");
                let values = each_lane(|lane| words[(offsets[lane] as usize / 4).min(last)]);
                self.warp.registers.set(op.dst[0], mask, &values);
            }
        }
        true
    }

    #[inline(always)]
    pub fn store_shared_word(&mut self, op: &Op, access: &Access, mask: u32) -> bool {
        let mut scattered = None;
        let Some(origin) = self.check_words((op, access), (mask, true), &mut scattered) else {
            return false;
        };
        let (words, values) = (self.shared.words(), self.warp.registers.get::<u32>(op.src[1]));
        match &scattered {
            None => {
                blend(words[origin / 4..].first_chunk_mut().expect("a row is spare"), values, mask)
            }
            Some(offsets) => {
                for_lanes(mask, |lane| words[offsets[lane] as usize / 4] = values[lane])
            }
        }
        self.warp.last_store = (self.warp.pc, mask);
        true
    }
}
