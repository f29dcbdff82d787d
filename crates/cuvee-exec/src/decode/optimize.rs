//! Passes that leave the interpreter fewer operations to run.

use super::lowering::{Lowering, Role};
use super::{Kind, Op, Slot, Special, Vector};

/// Whether it gives a warp the same result in every block of a launch, if its sources are the same.
fn is_repeatable(op: &Op) -> bool {
    use Special::{BlockSize, GridSize, Lane, Thread};
    op.guard.is_none()
        && matches!(
            op.kind,
            Kind::Vector(_)
                | Kind::Scalar(_)
                | Kind::Param(_)
                | Kind::Special(Thread(_) | Lane | BlockSize(_) | GridSize(_))
        )
}

impl Lowering<'_, '_, '_> {
    pub fn optimize(&mut self) {
        self.hoist();
        let (reads, _) = self.count_uses();
        self.fuse(&reads);
        // Compilers write `atom` where `red` would do. A thread learns nothing from such an atomic.
        for op in self.ops.iter_mut().filter(|op| matches!(op.kind, Kind::Atomic(..))) {
            if reads[op.dst[0].index()] == 0 {
                op.dst[0] = Slot::NONE;
            }
        }
    }

    /// How many operations read each slot, and how many write it.
    fn count_uses(&mut self) -> (Vec<u32>, Vec<u32>) {
        let (mut reads, mut writes) = (vec![0; self.roles.len()], vec![0; self.roles.len()]);
        for (read, written) in self.ops.iter_mut().map(Op::slots) {
            read.for_each(|slot| reads[slot.index()] += 1);
            written.for_each(|slot| writes[slot.index()] += 1);
        }
        (reads, writes)
    }

    /// Calls `emit` for each operation, to put any number of others in its place.
    pub fn rewrite(&mut self, mut emit: impl FnMut(&mut Self, usize, Op)) {
        let (ops, positions) = (std::mem::take(&mut self.ops), std::mem::take(&mut self.positions));
        let mut new_index = Vec::with_capacity(ops.len());
        for (index, (op, position)) in ops.into_iter().zip(positions).enumerate() {
            new_index.push(self.ops.len() as u32);
            emit(self, index, op);
            self.positions.resize(self.ops.len(), position);
        }
        for target in self.ops.iter_mut().flat_map(Op::targets) {
            *target = new_index[*target as usize];
        }
    }

    /// Moves to the prologue each register that is written once, from invariant ones: the parameters,
    /// the thread's index, and all that follows from them.
    fn hoist(&mut self) {
        let (_, writes) = self.count_uses();
        let mut aliases: Vec<Option<Slot>> = vec![None; writes.len()];
        let resolve = |op: &mut Op, aliases: &[Option<Slot>]| {
            op.slots().0.for_each(|slot| *slot = aliases[slot.index()].unwrap_or(*slot));
        };
        self.rewrite(|this, _, mut op| {
            resolve(&mut op, &aliases);
            let d = op.dst[0].index();
            let has_invariant_sources =
                op.src.iter().all(|slot| this.roles[slot.index()] == Role::Invariant);
            if !is_repeatable(&op) || writes[d] != 1 || !has_invariant_sources {
                this.ops.push(op);
            } else if matches!(op.kind, Kind::Vector(Vector::Move32 | Vector::Move64)) {
                aliases[d] = Some(op.src[0]);
            } else {
                this.roles[d] = Role::Invariant;
                this.prologue.push(op);
            }
        });
        self.ops.iter_mut().for_each(|op| resolve(op, &aliases));
    }

    /// Joins pairs of operations, where only the second needs the result of the first.
    fn fuse(&mut self, reads: &[u32]) {
        let (is_target, one) = (super::layout::targets(&mut self.ops), self.constant(1, false));
        self.rewrite(|this, index, op| {
            let last = this.ops.last_mut().filter(|last| reads[last.dst[0].index()] == 1);
            match last
                .filter(|_| !is_target[index])
                .and_then(|last| Some((fused(last, &op, one)?, last)))
            {
                Some((both, last)) => *last = both,
                None => this.ops.push(op),
            }
        });
    }
}

/// A comparison and the branch on it, or an offset and the sum that makes an address of it.
fn fused(first: &Op, second: &Op, one: Slot) -> Option<Op> {
    use Vector::*;
    let (&Kind::Vector(vector), [a, b, c, ..]) = (&first.kind, first.src) else { return None };
    let result = first.dst[0];
    let addend = || Some(second.src[1 - second.src[..2].iter().position(|&slot| slot == result)?]);
    match (vector, &second.kind, second.guard) {
        (Compare32(test, flip), &Kind::Branch(target), Some((guard, negated)))
            if guard == result =>
        {
            let flip = flip.negated(negated);
            Some(Op::new(Kind::BranchIf { test, flip, target }, None, &[], &[a, b]))
        }
        (MultiplyAddWideU32 | MultiplyAddWideS32, Kind::Vector(Add64), _) if c == Slot::NONE => {
            Some(Op::new(Kind::Vector(vector), None, &second.dst, &[a, b, addend()?]))
        }
        (ScaledAdd64 { .. }, Kind::Vector(Add64), _) if b == Slot::NONE => {
            Some(Op::new(Kind::Vector(vector), None, &second.dst, &[a, addend()?]))
        }
        (ZeroExtend, Kind::Vector(Add64), _) => {
            Some(Op::new(Kind::Vector(MultiplyAddWideU32), None, &second.dst, &[a, one, addend()?]))
        }
        _ => None,
    }
}
