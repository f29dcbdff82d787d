//! Loads and stores.

use super::cells::Located;
use super::global::Write;
use super::machine::Machine;
use super::registers::Values;
use crate::check::Use;
use crate::code::{Access, Op, Order, Space};
use crate::fault::Checked;
use crate::lanes::{each_lane, for_lanes};
use crate::number::low_bits;
use crate::simd::vectorized;

impl Access {
    #[inline(always)]
    pub(super) fn usage(&self, reads: bool, writes: bool) -> Use {
        Use { reads, writes, atomic: self.order >= Order::Strong }
    }
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn before_write(&mut self, access: &Access, at: &Located<'_>) {
        if matches!(at.space, Space::Global | Space::Shared) {
            self.warp.last_store = (self.warp.pc, at.mask);
        }
        if access.order == Order::Release {
            self.publish(at.space == Space::Global);
        }
    }

    /// Notes the staged values, which another thread may have been sending.
    pub fn after_poll(&mut self, at: &Located<'_>) {
        let mut sum = 0u64;
        for values in &self.host.staging[..at.words()] {
            for_lanes(at.mask, |lane| {
                sum = sum.rotate_left(7).wrapping_add(values[lane] ^ at.addresses[lane] << 20)
            });
        }
        self.warp.spin.polled(sum);
        self.shared.clocks.acquire_published(self.cluster_warp());
    }

    #[inline(always)]
    pub fn load(&mut self, op: &Op, access: &Access, mask: u32) -> Checked {
        vectorized(
            #[inline(always)]
            move || {
                let addresses = self.addresses(access, op.src[0]);
                self.access(
                    access,
                    (&addresses, mask),
                    access.usage(true, false),
                    #[inline(always)]
                    |machine, at| machine.load_located(op, access, at),
                )
            },
        )
    }

    #[inline(always)]
    fn load_located(&mut self, op: &Op, access: &Access, at: &Located<'_>) -> Checked {
        if at.mirrors(access, op.dst[0]) {
            at.read_row(self.warp.registers.bytes_mut(op.dst[0]));
        } else {
            self.gather(op, access, at);
        }
        self.check_read(access, at)
    }

    #[inline(always)]
    fn gather(&mut self, op: &Op, access: &Access, at: &Located<'_>) {
        let guard = at.indivisible(access);
        at.read(&mut self.host.staging);
        drop(guard);
        let bits = u32::from(access.element) * 8;
        // Extends by flipping and subtracting the sign bit, which vectorises on any host.
        let (kept, sign) = (low_bits(bits), u64::from(access.signed) << (bits - 1));
        for (index, &d) in op.dst[..access.count.into()].iter().enumerate() {
            let start = index * bits as usize;
            let word = &self.host.staging[start / 64];
            self.warp.registers.write(d, at.mask, |lane| {
                (word[lane] >> (start % 64) & kept ^ sign).wrapping_sub(sign)
            });
        }
    }

    #[inline(always)]
    fn check_read(&mut self, access: &Access, at: &Located<'_>) -> Checked {
        if at.space == Space::Shared {
            self.check_shared_read(access, at)?;
        }
        if access.order != Order::Weak {
            self.after_poll(at);
        }
        if at.watched {
            if self.shared.async_ops.is_some() {
                self.check_async_stores(access, at, false)?;
            }
            self.check_global(access, at, Write::Nothing)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store(&mut self, op: &Op, access: &Access, mask: u32) -> Checked {
        vectorized(
            #[inline(always)]
            move || {
                let addresses = self.addresses(access, op.src[0]);
                self.access(
                    access,
                    (&addresses, mask),
                    access.usage(false, true),
                    #[inline(always)]
                    |machine, at| machine.store_located(op, access, at),
                )
            },
        )
    }

    #[inline(always)]
    fn store_located(&mut self, op: &Op, access: &Access, at: &Located<'_>) -> Checked {
        self.before_write(access, at);
        if at.space == Space::Global {
            self.warp.spin.worked();
            if at.mirrors(access, op.src[1]) {
                if at.watched {
                    return self.check_global(access, at, Write::Row(op.src[1]));
                }
                at.write_row(self.warp.registers.bytes(op.src[1]));
                return Ok(());
            }
        }
        let bits = u32::from(access.element) * 8;
        for (index, &source) in op.src[1..=access.count.into()].iter().enumerate() {
            let (start, values) = (index as u32 * bits, self.warp.registers.values(source));
            let (kept, taken) = (low_bits(start % 64), low_bits(bits));
            let word = &mut self.host.staging[start as usize / 64];
            *word = each_lane(|lane| word[lane] & kept | (values[lane] & taken) << (start % 64));
        }
        self.write_staged(access, at)
    }

    #[inline(always)]
    fn write_staged(&mut self, access: &Access, at: &Located<'_>) -> Checked {
        let _guard = at.indivisible(access);
        if at.watched {
            if access.asynchronous {
                self.check_async_stores(access, at, true)?;
            }
            return self.check_global(access, at, Write::Staged);
        }
        // An asynchronous write to shared memory happens when its operation finishes.
        let is_deferred = access.asynchronous && at.space == Space::Shared;
        let unchanged = if is_deferred { 0 } else { at.write(&self.host.staging) };
        self.check_shared_write(access, at, unchanged)
    }

    /// [`access`](Self::access), for the callers that are not worth a copy of it each.
    #[inline(never)]
    pub fn with_lanes(
        &mut self,
        access: &Access,
        (addresses, mask): (&Values, u32),
        usage: Use,
        perform: &mut dyn FnMut(&mut Self, &Located<'_>) -> Checked,
    ) -> Checked {
        self.access(access, (addresses, mask), usage, perform)
    }

    /// Loads into the staging area.
    pub fn read_staged(&mut self, access: &Access, addresses: &Values, mask: u32) -> Checked {
        self.with_lanes(access, (addresses, mask), access.usage(true, false), &mut |machine, at| {
            at.read(&mut machine.host.staging);
            machine.check_read(access, at)
        })
    }

    pub fn store_staged(&mut self, access: &Access, addresses: &Values, mask: u32) -> Checked {
        self.with_lanes(access, (addresses, mask), access.usage(false, true), &mut |machine, at| {
            machine.write_staged(access, at)
        })
    }

    pub fn stage(&mut self, lane: usize, value: u128) {
        (self.host.staging[0][lane], self.host.staging[1][lane]) =
            (value as u64, (value >> 64) as u64);
    }

    pub fn staged(&self, lane: usize) -> u128 {
        u128::from(self.host.staging[1][lane]) << 64 | u128::from(self.host.staging[0][lane])
    }

    /// One lane's load of at most 16 bytes.
    pub fn peek(&mut self, access: &Access, lane: usize, address: u64) -> Checked<u128> {
        self.stage(lane, 0);
        self.read_staged(access, &[address; 32], 1 << lane)?;
        Ok(self.staged(lane))
    }
}
