//! The only code that touches a kernel's memory.
//!
//! Other host threads run other blocks on the same global memory, so accesses are atomic, except for
//! a warp's plain access to consecutive addresses, on which only a racy kernel can conflict.

use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::registers::Values;
use crate::code::{Access, Order, Slot, Space};
use crate::lanes::{first_lane, for_lanes, lanes_where};

/// Proof that each lane in `mask` may access `bytes` at its host address, which is aligned to that
/// size or to 8, until the warp's next operation.
pub(super) struct Located<'a> {
    pub addresses: &'a Values,
    pub mask: u32,
    pub bytes: usize,
    pub space: Space,
    /// The lowest address, and the end of the highest.
    pub hull: (u64, u64),
    /// Whether the lanes are consecutive, and so are their bytes in host memory.
    pub solid: bool,
    /// Whether it is to global memory, and is to be checked for races.
    pub watched: bool,
    /// A lane's host address is its address, plus `shift`, plus its number times `lane_stride`.
    pub shift: u64,
    pub lane_stride: u64,
}

/// Runs `$body` for each lane, with `$cell` as the atomic integer behind word `$word` of its access.
macro_rules! for_cells {
    ($at:expr, $word:expr, |$lane:ident, $cell:ident| $body:expr) => {{
        let (addresses, shift, stride) =
            ($at.addresses, $at.shift.wrapping_add($word as u64 * 8), $at.lane_stride);
        macro_rules! as_atomic {
            ($atomic:ty) => {
                for_lanes($at.mask, |$lane| {
                    let address =
                        addresses[$lane].wrapping_add(shift).wrapping_add($lane as u64 * stride);
                    // SAFETY: `Located` vouches that the lane's bytes are valid and aligned.
                    let $cell = unsafe {
                        <$atomic>::from_ptr(with_exposed_provenance_mut(address as usize))
                    };
                    $body
                })
            };
        }
        match $at.bytes {
            1 => as_atomic!(AtomicU8),
            2 => as_atomic!(AtomicU16),
            4 => as_atomic!(AtomicU32),
            _ => as_atomic!(AtomicU64),
        }
    }};
}

#[allow(clippy::useless_conversion, reason = "it is useless for only one of the four sizes")]
impl Located<'_> {
    /// How many 64-bit words each lane's access takes.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(8)
    }

    #[inline(always)]
    pub fn only(&self, lane: usize) -> Self {
        Self { mask: self.mask & 1 << lane, ..*self }
    }

    /// The lanes, less most of those that share an address. The checks remember only two readers.
    #[inline(always)]
    pub fn without_repeats(&self) -> u32 {
        let repeats = lanes_where(|lane| self.addresses[lane] == self.addresses[lane.max(1) - 1]);
        let repeats = repeats & self.mask << 1;
        self.mask & !(repeats & repeats << 1)
    }

    #[inline(never)]
    pub fn read(&self, words: &mut [Values]) {
        for (word, values) in words[..self.words()].iter_mut().enumerate() {
            for_cells!(self, word, |lane, cell| values[lane] = cell.load(Relaxed).into());
        }
        fence(Acquire);
    }

    /// Returns the lanes that changed nothing, if this is shared memory.
    #[inline(never)]
    pub fn write(&self, words: &[Values]) -> u32 {
        fence(Release);
        let mut changed = 0;
        for (word, values) in words[..self.words()].iter().enumerate() {
            if self.space == Space::Shared {
                for_cells!(self, word, |lane, cell| {
                    changed |= u32::from(u64::from(cell.load(Relaxed)) != values[lane]) << lane;
                    cell.store(values[lane] as _, Relaxed);
                });
            } else {
                for_cells!(self, word, |lane, cell| cell.store(values[lane] as _, Relaxed));
            }
        }
        !changed
    }

    /// Replaces each lane's word in one step, by `f` of the lane and the old value.
    #[inline(never)]
    pub fn update(&self, f: &mut dyn FnMut(usize, u64) -> u64) {
        if self.space == Space::Global {
            for_cells!(self, 0, |lane, cell| _ =
                cell.update(AcqRel, Acquire, |old| f(lane, old.into()) as _));
        } else {
            for_cells!(self, 0, |lane, cell| cell
                .store(f(lane, cell.load(Relaxed).into()) as _, Relaxed));
        }
    }

    /// A GPU moves 16 bytes in one piece, and flags packed beside values rely on it. Hosts may not.
    #[inline(always)]
    pub fn indivisible(&self, access: &Access) -> Option<MutexGuard<'static, ()>> {
        static WIDE_ACCESS: Mutex<()> = Mutex::new(());
        let needed = self.bytes > 8 && access.order != Order::Weak && self.space == Space::Global;
        needed.then(|| WIDE_ACCESS.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether the memory has the same bytes as the active lanes of `slot`.
    #[inline(always)]
    pub fn mirrors(&self, access: &Access, slot: Slot) -> bool {
        let whole_lanes = access.count == 1 && self.bytes == if slot.is_wide() { 8 } else { 4 };
        self.solid && whole_lanes && access.order == Order::Weak
    }

    /// Calls `copy` with the memory of a solid access, and the matching offset and length in a row.
    #[inline(always)]
    fn span(&self, mut copy: impl FnMut(*mut u8, usize, usize)) {
        assert!(self.solid && self.bytes <= 8);
        let first = first_lane(self.mask);
        let memory =
            with_exposed_provenance_mut(self.addresses[first].wrapping_add(self.shift) as usize);
        // Constant lengths become a few vector moves.
        match (self.mask, self.bytes) {
            (u32::MAX, 4) => copy(memory, 0, 128),
            (u32::MAX, 8) => copy(memory, 0, 256),
            _ => copy(memory, first * self.bytes, self.mask.count_ones() as usize * self.bytes),
        }
    }

    #[inline(always)]
    pub fn read_row(&self, row: &mut [u8]) {
        self.span(
            #[inline(always)]
            |memory, offset, length| {
                let target = row[offset..][..length].as_mut_ptr();
                // SAFETY: `Located` vouches for the memory, and a row is no part of that.
                unsafe { memory.copy_to_nonoverlapping(target, length) };
            },
        );
    }

    #[inline(always)]
    pub fn write_row(&self, row: &[u8]) {
        self.span(
            #[inline(always)]
            |memory, offset, length| {
                let source = row[offset..][..length].as_ptr();
                // SAFETY: `Located` vouches for the memory, and a row is no part of that.
                unsafe { memory.copy_from_nonoverlapping(source, length) };
            },
        );
    }
}
