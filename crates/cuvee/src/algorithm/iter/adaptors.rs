use std::marker::PhantomData;

use cuvee_ptx::Type;

use super::{DeviceIterator, Exact, Kind};
use crate::algorithm::call::Call;
use crate::algorithm::trace::{Leaf, Lower, Op, record};
use crate::algorithm::val::{Leaves, leaves};
use crate::algorithm::{Symbolic, Val};

/// The chain that [`DeviceIterator::map`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a chain does nothing until it is reduced, collected or written"]
pub struct Map<I, F, K> {
    items: I,
    f: F,
    kind: PhantomData<K>,
}

impl<I: DeviceIterator, U, F: FnOnce(I::Item) -> U, K> Map<I, F, K> {
    pub(crate) fn new(items: I, f: F) -> Self {
        Self { items, f, kind: PhantomData }
    }
}

impl<I: DeviceIterator, U, F: FnOnce(I::Item) -> U, K: Kind> DeviceIterator for Map<I, F, K> {
    type Item = U;
    type Kind = K;

    fn trace<'a>(self, call: &mut Call<'a>) -> U
    where
        Self: 'a,
    {
        (self.f)(self.items.trace(call))
    }
}

pub(super) struct Zip<A, B>(pub A, pub B);

impl<A: DeviceIterator<Kind = Exact>, B: DeviceIterator<Kind = Exact>> DeviceIterator
    for Zip<A, B>
{
    type Item = (A::Item, B::Item);
    type Kind = Exact;

    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a,
    {
        (self.0.trace(call), self.1.trace(call))
    }
}

pub(super) struct Rev<I>(pub I);

impl<I: DeviceIterator<Kind = Exact>> DeviceIterator for Rev<I> {
    type Item = I::Item;
    type Kind = Exact;

    fn trace<'a>(self, call: &mut Call<'a>) -> I::Item
    where
        Self: 'a,
    {
        let turn = || record(|trace| trace.reversed = !trace.reversed);
        turn();
        let item = self.0.trace(call);
        turn();
        item
    }
}

/// Drops the item unless `condition` holds.
pub(super) fn keep_if<T>(condition: Val<bool>, item: T) -> T {
    let earlier = record(|trace| trace.keep).map(Val::<bool>::from_leaf);
    let keep = earlier.map_or(condition, |earlier| earlier & condition);
    record(|trace| trace.keep = Some(keep.leaf));
    item
}

/// Whether the item is the first, or its key differs from that of the item before it.
pub(crate) fn starts_run(key: impl Symbolic) -> Val<bool> {
    let key = leaves(key);
    let differences: Leaves = record(|trace| {
        let differs = |&leaf: &Leaf| {
            let previous = trace.derive(Op::Previous, leaf.ty, leaf);
            trace.apply(Type::Bool, [leaf, previous, leaf], Lower::Binary(|a, b| a.ne(b)))
        };
        key.iter().map(differs).collect()
    });
    let is_first = Val::from_leaf(record(|trace| trace.push(Op::IsFirst, Type::Bool, [0; 3])));
    differences.into_iter().fold(is_first, |any, differs| any | Val::<bool>::from_leaf(differs))
}
