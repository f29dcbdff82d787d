//! Moves data between registers and memory that has been located.

use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::locate::Located;
use super::machine::Machine;
use super::registers::Values;
use super::{first_lane, lanes};
use crate::check::Use;
use crate::decode::{Access, LaneFn, Op, Order, Slot, Space};
use crate::fault::Checked;
use crate::number::{extend, low_bits};

/// Up to 32 bytes for each lane, eight at a time.
type Words = [Values; 4];

/// Evaluates `$body` with `$cell` as the atomic integer behind word `$word` of a lane's access.
/// Other host threads run other blocks on the same memory, so even plain accesses are atomic.
macro_rules! with_cell {
    ($at:expr, $lane:expr, $word:expr, |$cell:ident| $body:expr) => {{
        let address = $at.host_address($lane) as usize + $word * 8;
        macro_rules! as_atomic {
            ($atomic:ty) => {{
                // SAFETY: `Located` vouches that the lane's bytes are valid and aligned.
                let $cell = unsafe { <$atomic>::from_ptr(with_exposed_provenance_mut(address)) };
                $body
            }};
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
    #[inline(always)]
    pub fn read(&self, lane: usize, word: usize) -> u64 {
        with_cell!(self, lane, word, |cell| cell.load(Acquire).into())
    }

    #[inline(always)]
    fn write(&self, lane: usize, word: usize, value: u64) {
        with_cell!(self, lane, word, |cell| cell.store(value as _, Release));
    }

    /// Replaces a lane's value in one step, and returns the old one.
    fn update(&self, lane: usize, f: &dyn Fn(u64) -> u64) -> u64 {
        with_cell!(self, lane, 0, |cell| cell
            .update(AcqRel, Acquire, |old| f(old.into()) as _)
            .into())
    }

    fn words(&self) -> usize {
        self.bytes.div_ceil(8)
    }

    /// A GPU moves 16 bytes in one piece, and flags packed beside values rely on it. Hosts may not.
    fn indivisible(&self, access: &Access) -> Option<MutexGuard<'static, ()>> {
        static WIDE_ACCESS: Mutex<()> = Mutex::new(());
        let needed = self.bytes > 8 && access.order != Order::Weak && self.space == Space::Global;
        needed.then(|| WIDE_ACCESS.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The bytes of a row that match this access, if it is one plain copy of them.
    #[inline(always)]
    fn as_copy(&self, access: &Access, slot: Slot) -> Option<(std::ops::Range<usize>, *mut u8)> {
        let whole_lanes = access.count == 1 && self.bytes == if slot.is_wide() { 8 } else { 4 };
        let (first, end) = (first_lane(self.mask), 32 - self.mask.leading_zeros() as usize);
        let memory = with_exposed_provenance_mut(self.host_address(first) as usize);
        (self.solid && whole_lanes && access.order == Order::Weak)
            .then_some((first * self.bytes..end * self.bytes, memory))
    }
}

fn usage(access: &Access, reads: bool, writes: bool) -> Use {
    Use { reads, writes, atomic: access.order >= Order::Strong }
}

impl Machine<'_, '_> {
    fn before_write(&mut self, access: &Access, at: &Located<'_>) {
        if matches!(at.space, Space::Global | Space::Shared) {
            self.warp.last_store = (self.warp.pc, at.mask);
        }
        if access.order == Order::Release {
            self.shared.clocks.publish(self.cluster_warp());
        }
    }

    /// Notes values that another thread may have been sending.
    fn after_poll(&mut self, at: &Located<'_>, values: &[Values]) {
        for lane in lanes(at.mask) {
            values.iter().for_each(|word| self.warp.spin.polled(at.addresses[lane], word[lane]));
        }
        self.shared.clocks.acquire_published(self.cluster_warp());
    }

    #[inline(never)]
    pub fn load(&mut self, op: &Op, access: &Access, mask: u32) -> Checked {
        let addresses = self.addresses(access, op.src[0]);
        self.access(access, (&addresses, mask), usage(access, true, false), |machine, at| {
            if at.space == Space::Shared {
                machine.check_shared_read(access, at)?;
            }
            match at.as_copy(access, op.dst[0]) {
                Some((part, memory)) => {
                    let row = &mut machine.warp.registers.rows[op.dst[0].index()];
                    let bytes = &mut bytemuck::bytes_of_mut(&mut row.0)[part];
                    // SAFETY: `Located` vouches for the source, and a row is not a kernel's memory.
                    unsafe { memory.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
                }
                None => machine.gather(op, access, at),
            }
            Ok(())
        })
    }

    fn gather(&mut self, op: &Op, access: &Access, at: &Located<'_>) {
        let mut staging = self.host.staging.take().unwrap_or_default();
        let guard = at.indivisible(access);
        for (word, values) in staging[..at.words()].iter_mut().enumerate() {
            lanes(at.mask).for_each(|lane| values[lane] = at.read(lane, word));
        }
        drop(guard);
        if access.order != Order::Weak {
            self.after_poll(at, &staging[..at.words()]);
        }
        let bits = u32::from(access.element) * 8;
        // Extends by flipping and subtracting the sign bit, which vectorises on any host.
        let sign = u64::from(access.signed) << (bits - 1);
        for (start, &d) in (0..).step_by(bits as usize).zip(&op.dst[..access.count.into()]) {
            let word = &staging[start / 64];
            let value = |lane: usize| {
                (word[lane] >> (start % 64) & low_bits(bits) ^ sign).wrapping_sub(sign)
            };
            self.warp.registers.write(d, at.mask, value);
        }
        self.host.staging = Some(staging);
    }

    #[inline(never)]
    pub fn store(&mut self, op: &Op, access: &Access, mask: u32) -> Checked {
        let addresses = self.addresses(access, op.src[0]);
        self.access(access, (&addresses, mask), usage(access, false, true), |machine, at| {
            machine.before_write(access, at);
            if at.space == Space::Global {
                machine.warp.spin.worked();
            }
            match at.as_copy(access, op.src[1]).filter(|_| at.space == Space::Global) {
                Some((part, memory)) => {
                    let bytes = &bytemuck::bytes_of(&machine.warp.registers.row(op.src[1]).0)[part];
                    // SAFETY: `Located` vouches for the target, and a row is not a kernel's memory.
                    unsafe { memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
                    Ok(())
                }
                None => machine.scatter(op, access, at),
            }
        })
    }

    fn scatter(&mut self, op: &Op, access: &Access, at: &Located<'_>) -> Checked {
        let mut staging = self.host.staging.take().unwrap_or_default();
        let bits = u32::from(access.element) * 8;
        for (start, &source) in (0..).step_by(bits as usize).zip(&op.src[1..=access.count.into()]) {
            let (shift, values) = (start % 64, self.warp.registers.values(source));
            let kept = low_bits(shift as u32);
            for (word, value) in staging[start / 64].iter_mut().zip(values) {
                *word = *word & kept | (value & low_bits(bits)) << shift;
            }
        }
        let written = self.write_words(access, at, &staging);
        self.host.staging = Some(staging);
        written
    }

    fn write_words(&mut self, access: &Access, at: &Located<'_>, words: &Words) -> Checked {
        let words = &words[..at.words()];
        if at.space == Space::Shared {
            return self.write_shared(access, at, |lane| {
                words.iter().enumerate().fold(true, |unchanged, (word, values)| {
                    let same = at.read(lane, word) == values[lane];
                    at.write(lane, word, values[lane]);
                    unchanged & same
                })
            });
        }
        let _guard = at.indivisible(access);
        for (word, values) in words.iter().enumerate() {
            lanes(at.mask).for_each(|lane| at.write(lane, word, values[lane]));
        }
        Ok(())
    }

    pub fn atomic(&mut self, op: &Op, access: &Access, update: &LaneFn, mask: u32) -> Checked {
        let addresses = self.addresses(access, op.src[0]);
        let [b, c] = [1, 2].map(|index| self.warp.registers.values(op.src[index]));
        self.access(access, (&addresses, mask), usage(access, true, true), |machine, at| {
            machine.before_write(access, at);
            let mut old = [0; 32];
            if at.space == Space::Shared {
                machine.write_shared(access, at, |lane| {
                    old[lane] = at.read(lane, 0);
                    let new = extend(
                        update([old[lane], b[lane], c[lane], 1]),
                        at.bytes as u32 * 8,
                        false,
                    );
                    at.write(lane, 0, new);
                    new == old[lane]
                })?;
            } else {
                lanes(at.mask).for_each(|lane| {
                    old[lane] = at.update(lane, &|old| update([old, b[lane], c[lane], 0]))
                });
            }
            if op.dst[0] != Slot::NONE {
                machine.after_poll(at, std::slice::from_ref(&old));
                machine.warp.registers.store(op.dst[0], at.mask, &old);
            }
            Ok(())
        })
    }

    pub fn exchange(&mut self, op: &Op, access: &Access, compares: bool, mask: u32) -> Checked {
        let addresses = self.addresses(access, op.src[0]);
        let given = [1, 2, 3, 4].map(|index| self.warp.registers.values(op.src[index]));
        self.access(access, (&addresses, mask), usage(access, true, true), |machine, at| {
            machine.before_write(access, at);
            let mut old = [[0; 32]; 2];
            let mut swap = |lane: usize| {
                let _guard = at.indivisible(access);
                (0..2).for_each(|word| old[word][lane] = at.read(lane, word));
                let swaps =
                    !compares || (0..2).all(|word| old[word][lane] == given[2 + word][lane]);
                (0..2).filter(|_| swaps).for_each(|word| at.write(lane, word, given[word][lane]));
                !swaps
            };
            match at.space {
                Space::Shared => machine.write_shared(access, at, swap)?,
                _ => lanes(at.mask).for_each(|lane| _ = swap(lane)),
            }
            machine.after_poll(at, &old);
            (0..2).for_each(|word| machine.warp.registers.store(op.dst[word], at.mask, &old[word]));
            Ok(())
        })
    }

    /// One lane's load of at most 16 bytes.
    pub fn peek(&mut self, access: &Access, lane: usize, address: u64) -> Checked<u128> {
        let mut value = 0;
        self.access(
            access,
            (&[address; 32], 1 << lane),
            usage(access, true, false),
            |machine, at| {
                if at.space == Space::Shared {
                    machine.check_shared_read(access, at)?;
                }
                value = (0..at.words())
                    .rfold(0, |high, word| high << 64 | u128::from(at.read(lane, word)));
                Ok(())
            },
        )?;
        Ok(value)
    }

    pub fn copy(&mut self, op: &Op, [to, from]: &[Access; 2], mask: u32) -> Checked {
        let (targets, sources) = (self.addresses(to, op.src[0]), self.addresses(from, op.src[1]));
        let (piece, byte) = (to.bytes() as u64, Access { element: 1, count: 1, ..*from });
        for lane in lanes(mask) {
            let [read, total] = [2, 3].map(|index| self.warp.registers.lane(op.src[index], lane));
            for done in (0..total).step_by(piece as usize) {
                let source = sources[lane].wrapping_add(done);
                let value = match read.saturating_sub(done) {
                    left if left >= piece => self.peek(from, lane, source)?,
                    left => (0..left).try_rfold(0, |high, at| {
                        self.peek(&byte, lane, source.wrapping_add(at)).map(|low| high << 8 | low)
                    })?,
                };
                let words = [value as u64, (value >> 64) as u64, 0, 0].map(|word| [word; 32]);
                let target = [targets[lane].wrapping_add(done); 32];
                let write =
                    |machine: &mut Self, at: &Located<'_>| machine.write_words(to, at, &words);
                self.access(to, (&target, 1 << lane), usage(to, false, true), write)?;
            }
        }
        Ok(())
    }
}
