//! Adds the operations that [`Track`] the results of `wgmma`.

use std::collections::HashMap;

use crate::code::{Action, Kind, Op, Slot, Task, Track, Vector};
use crate::decode::lowering::Lowering;

/// Whether it only rearranges registers. The result then stands for its first source.
fn is_move(op: &Op) -> bool {
    use Vector::{High, Join, Low, Move32, Move64, Select32};
    matches!(op.kind, Kind::Vector(Move32 | Move64 | Join | Low | High | Select32))
}

fn as_async_product(op: &mut Op) -> Option<(&mut Vec<u32>, &[Slot], &[Slot])> {
    let Kind::Task(task) = &mut op.kind else { return None };
    match &mut **task {
        Task { action: Action::Multiply { tracked: Some(tracked), .. }, dst, src } => {
            Some((tracked, dst, &src[..src.len() - dst.len()]))
        }
        _ => None,
    }
}

impl Lowering<'_, '_, '_> {
    /// Numbers the slots that hold a product's results, or that those are moved to.
    fn number_results(&mut self) -> HashMap<usize, u32> {
        let (mut pending, mut moved_to) = (Vec::new(), HashMap::<usize, Vec<Slot>>::new());
        for op in &mut self.ops {
            if is_move(op) {
                moved_to.entry(op.src[0].index()).or_default().push(op.dst[0]);
            }
            pending.extend_from_slice(as_async_product(op).map_or(&[], |(_, results, _)| results));
        }
        let (mut numbers, count) = (HashMap::new(), &mut self.unit.code.tracked_registers);
        while let Some(slot) = pending.pop() {
            numbers.entry(slot.index()).or_insert_with(|| std::mem::replace(count, *count + 1));
            pending.extend(moved_to.remove(&slot.index()).unwrap_or_default());
        }
        numbers
    }

    pub fn track_products(&mut self) {
        if !self.unit.code.is_asynchronous {
            return;
        }
        let numbers = self.number_results();
        let number = |slot: &Slot| numbers.get(&slot.index()).copied();
        self.rewrite(|this, _, mut op| {
            let mut tracks = Vec::new();
            if let Some((tracked, results, factors)) = as_async_product(&mut op) {
                tracked.extend(results.iter().filter_map(number));
                tracks.extend(factors.iter().filter_map(number).map(Track::Use));
            } else if is_move(&op) {
                tracks.extend(number(&op.dst[0]).map(|to| {
                    number(&op.src[0]).map_or(Track::Overwrite(to), |from| Track::Move { to, from })
                }));
            } else {
                let (read, written) = op.slots();
                tracks.extend(read.filter_map(|slot| number(slot)).map(Track::Use));
                tracks.extend(written.filter_map(|slot| number(slot)).map(Track::Overwrite));
            }
            let tracks =
                tracks.into_iter().map(|track| Op::new(Kind::Track(track), op.guard, &[], &[]));
            this.ops.extend(tracks.collect::<Vec<_>>());
            this.ops.push(op);
        });
    }
}
