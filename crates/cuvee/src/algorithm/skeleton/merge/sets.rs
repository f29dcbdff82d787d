//! Which of the merged items a set operation keeps.
//!
//! Equal items of the two chains pair up in their order, so item `k` of a run of equals is *matched* if
//! the other chain has more than `k` of them. A stable merge takes the first chain's run and then the
//! second's. So the partner lies `k` after the second chain's cursor, or `k` back from the first's.

use super::Sources;
use super::path::Taken;
use crate::algorithm::parts::{branch, choose, partition_point};
use crate::kernel::raw::build::{constant, forget_variables_from, while_loop};
use crate::kernel::raw::{Type, Value, Variable};

/// The items that a merge keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Keeps {
    All,
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

impl Keeps {
    pub fn drops_items(self) -> bool {
        self != Self::All
    }

    /// For each chain: whether an item is kept if it is not matched, and if it is.
    fn verdicts(self) -> [[bool; 2]; 2] {
        match self {
            Self::All => [[true, true], [true, true]],
            Self::Union => [[true, true], [true, false]],
            Self::Intersection => [[false, true], [false, false]],
            Self::Difference => [[true, false], [false, false]],
            Self::SymmetricDifference => [[true, false], [true, false]],
        }
    }

    /// The most items that are kept of chains of these lengths.
    pub fn most(self, first: usize, second: usize) -> usize {
        match self {
            Self::Intersection => first.min(second),
            Self::Difference => first,
            _ => first.saturating_add(second),
        }
    }

    /// Whether each of a thread's steps is kept. `cursors` are where they start in the two chains, and
    /// the first `live` of them took an item.
    pub(super) fn decide(
        self,
        sources: &Sources<'_>,
        cursors: [Value; 2],
        live: Value,
        steps: &[Taken],
    ) -> Vec<Value> {
        let (frame, verdicts) = (sources.frame, self.verdicts());
        let [mut seconds, mut rank] = [constant(Type::U32, 0), constant(Type::U64, 0)];
        let decide = |(i, step): (usize, &Taken)| {
            let (Taken { item, is_second, second_head }, is_live) = (step, live.gt(i));
            let cursors = || {
                [cursors[0] + (-seconds + i).cast(Type::U64), cursors[1] + seconds.cast(Type::U64)]
            };
            // Most items have no equal before them, and their partner, if any, is in a register.
            let (mut is_matched, mut is_far) = (constant(Type::Bool, false), is_live);
            if let Some(last) = i.checked_sub(1).map(|last| &steps[last]) {
                let repeats = !frame.is_less(&last.item, item, is_live);
                let continues = repeats & last.is_second.eq(*is_second);
                rank = continues.select(rank + 1, 0);
                let meets = !frame.is_less(item, &second_head.0, is_live & second_head.1);
                is_matched = is_second.select(repeats, meets);
                is_far = is_live & (continues | !*is_second & !second_head.1);
            } else {
                rank = sources.equals_before(item, *is_second, cursors(), is_live);
            }
            let matters =
                verdicts.map(|[unmatched, matched]| constant(Type::Bool, unmatched != matched));
            let look_up = || vec![sources.has_partner(item, *is_second, cursors(), rank)];
            let is_far = is_far & is_second.select(matters[1], matters[0]);
            let is_matched = branch(is_far, &[Type::Bool], look_up, || vec![is_matched])[0];
            seconds = seconds + is_second.cast(Type::U32);
            let [first, second] =
                verdicts.map(|[unmatched, matched]| is_matched & matched | !is_matched & unmatched);
            is_live & is_second.select(second, first)
        };
        steps.iter().enumerate().map(decide).collect()
    }
}

impl Sources<'_> {
    /// An item of the second chain if `is_second`, and else of the first, and whether it exists.
    fn either(&self, is_second: Value, index: Value, guard: Value) -> (Vec<Value>, Value) {
        let [a, b] = [(0, !is_second), (1, is_second)]
            .map(|(side, is_meant)| self.get(side, index, guard & is_meant));
        (choose(is_second, &b.0, &a.0), a.1 | b.1)
    }

    /// How many equal items stand before this one in its own chain. The search starts next to it, and
    /// doubles its reach.
    fn equals_before(
        &self,
        item: &[Value],
        is_second: Value,
        cursors: [Value; 2],
        guard: Value,
    ) -> Value {
        let index = is_second.select(cursors[1], cursors[0]);
        let is_equal = |back: Value| {
            let (other, exists) = self.either(is_second, index - back, guard);
            exists & !self.frame.is_less(&other, item, exists)
        };
        let reach = Variable::new(constant(Type::U64, 1));
        while_loop(|| is_equal(reach.get()), || reach.set(reach.get() << 1));
        let far = reach.get();
        forget_variables_from(reach);
        partition_point((far >> 1) + 1, far, is_equal) - 1
    }

    /// Whether the other chain has an equal for the item that is number `rank` of its run.
    fn has_partner(
        &self,
        item: &[Value],
        is_second: Value,
        cursors: [Value; 2],
        rank: Value,
    ) -> Value {
        let index = is_second.select(cursors[0] - 1 - rank, cursors[1] + rank);
        let (partner, exists) = self.either(!is_second, index, constant(Type::Bool, true));
        let [earlier, later] =
            [choose(is_second, &partner, item), choose(is_second, item, &partner)];
        exists & !self.frame.is_less(&earlier, &later, exists)
    }
}
