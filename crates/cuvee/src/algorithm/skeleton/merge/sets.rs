//! Which of the merged items a set operation keeps.
//!
//! Equal items of the two chains pair up in their order, so item `k` of a run of equals is *matched* if
//! the other chain has more than `k` of them. A stable merge takes the first chain's run and then the
//! second's. So the partner lies `k` after the second chain's cursor, or `k` back from the first's.

use std::iter::once;

use super::Sources;
use super::path::{Cursor, Stretch};
use crate::algorithm::parts::{choose, partition_point, word};
use crate::kernel::raw::build::{constant, forget_variables_from, if_else, while_loop};
use crate::kernel::raw::{Type, Unary, Value, Variable};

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

    /// A `U32` with a bit for each of a thread's items that is kept. `stretch` ends with an item more
    /// than the thread's own, and the tile has `live` items from its first on. The tile starts at
    /// `starts` in the two chains.
    pub(super) fn decide(
        self,
        sources: &Sources<'_>,
        (starts, cursor): ([Value; 2], &Cursor<'_>),
        live: Value,
        &Stretch { ref items, seconds }: &Stretch,
    ) -> Value {
        let (own, (previous, follows_second, has_previous)) =
            (items.len() as u32 - 1, cursor.previous());
        let mut repeats = word(0);
        for (i, (before, item)) in (0..).zip(once(&previous).chain(items).zip(items)) {
            let are_real = if i == 0 { has_previous & live.gt(0) } else { live.gt(i) };
            let is_greater = sources.frame.is_less(before, item, are_real);
            repeats = is_greater.select(repeats, repeats | 1 << i);
        }
        let exist = live.gt(own).select(word(u32::MAX), (word(1) << live.min(own)) - 1);
        let repeats = repeats & exist & !(!has_previous).cast(Type::U32);
        let changes = seconds ^ (seconds << 1 | follows_second.cast(Type::U32));
        let (meets, continues) = (repeats & changes, repeats & !changes);
        // An item with no equal in its own chain has its partner, if any, right beside it.
        let matched = Variable::new(meets & seconds | meets >> 1 & !seconds);

        // The others, and those at the tile's two ends, are looked up in the chains.
        let by_chain = |[first, second]: [bool; 2]| {
            let all = |holds| if holds { u32::MAX } else { 0 };
            (!seconds & all(first) | seconds & all(second)) & ((word(1) << live.min(own)) - 1)
        };
        let ends = (!has_previous).cast(Type::U32) | live.eq(own).cast(Type::U32) << (own - 1);
        let matters = by_chain(self.verdicts().map(|[unmatched, matched]| unmatched != matched));
        let doubtful = Variable::new((continues | continues >> 1 | ends) & matters);
        let rank = Variable::new(constant(Type::U64, 0));
        let look_up = || {
            let number = doubtful.get().trailing_zeros();
            let bit = word(1) << number;
            let (is_second, passed) =
                ((seconds & bit).ne(0), (seconds & (bit - 1)).unary(Unary::CountOnes));
            let steps = [number - passed, passed];
            let cursors = [0, 1].map(|i| starts[i] + (cursor.taken[i] + steps[i]).cast(Type::U64));
            let index = is_second.select(cursors[1], cursors[0]);
            let (item, exists) = sources.either(is_second, index, constant(Type::Bool, true));
            if_else(
                number.eq(0),
                || rank.set(sources.equals_before(&item, is_second, index, exists)),
                || rank.set((continues & bit).ne(0).select(rank.get() + 1, 0)),
            );
            let has_partner = sources.has_partner(&item, is_second, cursors, rank.get());
            matched.set(has_partner.select(matched.get() | bit, matched.get() & !bit));
            doubtful.set(doubtful.get() & !bit);
        };
        while_loop(|| doubtful.get().ne(0), look_up);
        let found = matched.get();
        forget_variables_from(matched);
        let kept_if = |is_matched: usize| by_chain(self.verdicts().map(|it| it[is_matched]));
        !found & kept_if(0) | found & kept_if(1)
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
    fn equals_before(&self, item: &[Value], is_second: Value, index: Value, guard: Value) -> Value {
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
