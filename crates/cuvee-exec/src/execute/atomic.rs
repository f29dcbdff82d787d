//! Atomic updates.

use super::cells::Located;
use super::global::Write;
use super::machine::Machine;
use super::registers::Values;
use super::scalar;
use crate::code::{Access, Op, Scalar, Slot, Space};
use crate::fault::Checked;
use crate::lanes::lanes;
use crate::number::low_bits;

impl Machine<'_, '_> {
    /// `update` stages the old values, and returns the lanes that changed nothing.
    fn read_modify_write(
        &mut self,
        access: &Access,
        lanes: (&Values, u32),
        dst: &[Slot],
        update: &dyn Fn(&mut Self, &Located<'_>) -> u32,
    ) -> Checked {
        self.with_lanes(access, lanes, access.usage(true, true), &mut |machine, at| {
            machine.before_write(access, at);
            // Whoever sees the update may act on it, so it is recorded first.
            if at.watched {
                machine.check_global(access, at, Write::Atomic)?;
            }
            let unchanged = update(machine, at);
            machine.check_shared_write(access, at, unchanged)?;
            if dst.first().is_some_and(|&d| d != Slot::NONE) {
                machine.after_poll(at);
                for (&d, old) in dst.iter().zip(&machine.host.staging[..at.words()]) {
                    machine.warp.registers.store(d, at.mask, old);
                }
            }
            Ok(())
        })
    }

    pub fn atomic(&mut self, op: &Op, access: &Access, update: &Scalar, mask: u32) -> Checked {
        let [b, c] = [1, 2].map(|index| self.warp.registers.values(op.src[index]));
        self.update(access, (&self.addresses(access, op.src[0]), mask), update, [&b, &c], &op.dst)
    }

    /// Replaces each lane's word by `update` of it, `b` and `c`.
    pub fn update(
        &mut self,
        access: &Access,
        lanes: (&Values, u32),
        update: &Scalar,
        [b, c]: [&Values; 2],
        dst: &[Slot],
    ) -> Checked {
        self.read_modify_write(access, lanes, dst, &|machine, at| {
            let (in_shared, mut unchanged) = (u64::from(at.space == Space::Shared), 0);
            at.update(&mut |lane, old| {
                let new = scalar::compute(update, [old, b[lane], c[lane], in_shared])
                    & low_bits(at.bytes as u32 * 8);
                machine.host.staging[0][lane] = old;
                unchanged |= u32::from(new == old) << lane;
                new
            });
            unchanged
        })
    }

    pub fn exchange(&mut self, op: &Op, access: &Access, compares: bool, mask: u32) -> Checked {
        let given = [1, 2, 3, 4].map(|index| self.warp.registers.values(op.src[index]));
        let addresses = self.addresses(access, op.src[0]);
        self.read_modify_write(access, (&addresses, mask), &op.dst, &|machine, at| {
            let (_guard, old) = (at.indivisible(access), &mut machine.host.staging);
            lanes(at.mask).fold(u32::MAX, |unchanged, lane| {
                at.only(lane).read(old);
                let swaps =
                    !compares || (0..2).all(|word| old[word][lane] == given[2 + word][lane]);
                if swaps { unchanged & at.only(lane).write(&given) } else { unchanged }
            })
        })
    }
}
