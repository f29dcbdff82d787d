//! Moves what is the same for a whole launch, such as a parameter and sums of it, out of the threads.

use super::lowering::Lowering;
use super::{Kind, Op, Slot, Special};
use crate::execute::Row;

fn depends_only_on_sources(op: &Op) -> bool {
    op.guard.is_none()
        && matches!(
            op.kind,
            Kind::Move
                | Kind::Rows(_)
                | Kind::Lanes(_)
                | Kind::Param(_)
                | Kind::Special(Special::BlockSize(_) | Special::GridSize(_))
        )
}

impl Lowering<'_, '_, '_> {
    /// Turns each register that is written once, from constants, into a constant that the code's
    /// prologue computes.
    pub fn hoist(&mut self) {
        let mut writes = vec![0u32; self.temporary.len()];
        for slot in self.ops.iter().flat_map(|op| op.dst).filter(|slot| !slot.is_constant()) {
            writes[slot.index()] += 1;
        }
        self.drop_unread_atomic_results();
        let mut hoisted: Vec<Option<Slot>> = vec![None; writes.len()];
        let (code, mut new_index) = (&mut self.unit.code, Vec::new());
        let ops =
            std::mem::take(&mut self.ops).into_iter().zip(std::mem::take(&mut self.positions));
        for (mut op, position) in ops {
            new_index.push(self.ops.len() as u32);
            replace_sources(&mut op, &hoisted);
            let d = op.dst[0];
            if depends_only_on_sources(&op)
                && writes[d.index()] == 1
                && op.src.iter().all(|slot| slot.is_constant())
            {
                if matches!(op.kind, Kind::Move) {
                    hoisted[d.index()] = Some(op.src[0]);
                    continue;
                }
                op.dst[0] = Slot::constant(code.constants.len(), d.is_wide());
                hoisted[d.index()] = Some(op.dst[0]);
                code.constants.push(Row::ZERO);
                code.prologue.push(op);
            } else {
                self.ops.push(op);
                self.positions.push(position);
            }
        }
        for op in &mut self.ops {
            replace_sources(op, &hoisted);
            op.targets().iter_mut().for_each(|target| *target = new_index[*target as usize]);
        }
    }

    /// Compilers write `atom` where `red` would do. A thread learns nothing from such an atomic.
    fn drop_unread_atomic_results(&mut self) {
        let mut is_read = vec![false; self.temporary.len()];
        for slot in self.ops.iter().flat_map(|op| op.src).filter(|slot| !slot.is_constant()) {
            is_read[slot.index()] = true;
        }
        for op in self.ops.iter_mut().filter(|op| matches!(op.kind, Kind::Atomic(..))) {
            if !op.dst[0].is_constant() && !is_read[op.dst[0].index()] {
                op.dst[0] = Slot::NONE;
            }
        }
    }
}

fn replace_sources(op: &mut Op, hoisted: &[Option<Slot>]) {
    let sources = op.src.iter_mut().chain(op.guard.as_mut().map(|guard| &mut guard.0));
    for slot in sources.filter(|slot| !slot.is_constant()) {
        *slot = hoisted[slot.index()].unwrap_or(*slot);
    }
}
