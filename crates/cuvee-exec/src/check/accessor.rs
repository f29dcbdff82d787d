//! The record of one access to shared memory.

use super::Clocks;
use crate::lanes::{any_lane, first_lane};

/// An access: from the top, its time, thread, three flags and instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accessor(pub(super) u64);

impl Accessor {
    /// The number for an instruction that has none of its own.
    pub const NO_SITE: u16 = (1 << 15) - 1;
    pub(super) const ATOMIC: u64 = 1 << 17;
    /// A write that ordinary reads may race with.
    pub(super) const HARMLESS: u64 = 1 << 16;
    /// A write that raced with one of another value.
    pub(super) const CONTESTED: u64 = 1 << 15;
    /// The same bit, on a write that is kept among the reads.
    pub(super) const HIDDEN_WRITE: u64 = Self::CONTESTED;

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

    pub fn harmless(self) -> Self {
        Self(self.0 | Self::HARMLESS)
    }

    pub(super) fn is(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    pub(super) fn time(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn thread(self) -> usize {
        (self.0 as u32 >> 18) as usize
    }

    pub fn site(self) -> u16 {
        self.0 as u16 & Self::NO_SITE
    }

    /// Whether another thread made this access since the last barrier.
    #[inline(always)]
    pub(super) fn is_recent(self, later: Self, horizon: u32) -> bool {
        (self.time() >= horizon) & (self.thread() != later.thread())
    }

    /// Whether the earlier access `self` races with `later`.
    #[inline]
    pub(super) fn races(self, later: Self, horizon: u32, clocks: &Clocks) -> bool {
        self.is_recent(later, horizon)
            && self.0 & later.0 & Self::ATOMIC == 0
            && !clocks.orders(self.thread(), self.time(), later.thread())
    }
}

/// One instruction's accesses.
#[derive(Clone, Copy)]
pub(crate) struct WarpAccess<'a> {
    /// The least range of the cluster's shared memory that holds all its bytes.
    pub start: u32,
    pub end: u32,
    /// Each lane's offset, unless it is solid: each lane's bytes then lie where they would if those of
    /// all 32 were consecutive.
    pub scattered: Option<&'a [u32; 32]>,
    pub mask: u32,
    pub bytes: u32,
    /// Lane 0's access.
    pub first: Accessor,
    /// Accesses before this time race with nothing.
    pub horizon: u32,
}

impl WarpAccess<'_> {
    /// Where lane 0 of a solid access would be.
    #[inline(always)]
    pub fn origin(&self) -> u32 {
        self.start.wrapping_sub(first_lane(self.mask) as u32 * self.bytes)
    }

    #[inline(always)]
    pub fn offset(&self, lane: usize) -> u32 {
        let solid = self.origin().wrapping_add(lane as u32 * self.bytes);
        self.scattered.map_or(solid, |offsets| offsets[lane])
    }

    /// True only if no two lanes touch the same bytes. It sees that where their addresses rise.
    #[inline(always)]
    pub(super) fn is_distinct(&self) -> bool {
        let Some(offsets) = self.scattered else { return true };
        self.mask == u32::MAX
            && !any_lane(|lane| (lane > 0) & (offsets[lane] <= offsets[lane.max(1) - 1]))
    }
}
