//! A scan closes the chain's routine and opens `Finish`, in which later adaptors go on.

use super::{DeviceIterator, Exact, Scanned};
use crate::algorithm::call::Call;
use crate::algorithm::trace::{Role, close, open, record, routine};
use crate::algorithm::val::{Leaves, from_each, leaves};
use crate::algorithm::{Symbolic, sum, val};

/// An inclusive scan, or an exclusive one from `initial`.
pub(super) fn with_operation<V: Symbolic>(
    item: V,
    initial: Option<V::Host>,
    op: impl FnOnce(V, V) -> V,
) -> V {
    close(item);
    routine(Role::Combine, |(a, b)| op(a, b));
    if let Some(initial) = initial {
        routine(Role::Seed, |()| val(initial));
    }
    let (before, with_item): (V, V) = open(Role::Finish);
    if initial.is_some() { before } else { with_item }
}

pub(super) struct Sum<I> {
    pub items: I,
    pub is_inclusive: bool,
}

impl<I: DeviceIterator<Item: Symbolic, Kind = Exact>> DeviceIterator for Sum<I> {
    type Item = I::Item;
    type Kind = Scanned;

    fn trace<'a>(self, call: &mut Call<'a>) -> I::Item
    where
        Self: 'a,
    {
        let item = leaves(self.items.trace(call));
        let totals = sum::trace_addition(call, &item);
        if !self.is_inclusive {
            sum::trace_zeros(Role::Seed, &totals, 0.0);
        }
        let chosen: Leaves = record(|trace| {
            trace.open(Role::Finish);
            let [before, with_item] =
                [(); 2].map(|()| totals.iter().map(|&ty| trace.input(ty)).collect());
            if self.is_inclusive { with_item } else { before }
        });
        from_each(sum::narrow(&chosen, &item))
    }
}
