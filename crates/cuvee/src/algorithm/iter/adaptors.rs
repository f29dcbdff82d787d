use std::marker::PhantomData;

use super::{DeviceIterator, Exact, Kind, Length};
use crate::algorithm::call::Call;
use crate::algorithm::trace::{Hole, position, record};
use crate::algorithm::{Symbolic, Val, leaves};
use crate::kernel::raw::{Type, Value};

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

    fn length(&self, call: &mut Call<'_>) -> Length {
        self.items.length(call)
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> U
    where
        Self: 'a,
    {
        (self.f)(self.items.trace(call))
    }
}

pub(super) struct Zip<A, B>(pub A, pub B);

impl<A: DeviceIterator, B: DeviceIterator> DeviceIterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    type Kind = Exact;

    fn length(&self, call: &mut Call<'_>) -> Length {
        self.0.length(call).agreeing(self.1.length(call), call)
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a,
    {
        (self.0.trace(call), self.1.trace(call))
    }
}

pub(super) struct Rev<I>(pub I);

impl<I: DeviceIterator> DeviceIterator for Rev<I> {
    type Item = I::Item;
    type Kind = Exact;

    fn length(&self, call: &mut Call<'_>) -> Length {
        self.0.length(call)
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> I::Item
    where
        Self: 'a,
    {
        // Columns run backwards from the end of the whole kernel's items, which these may not be.
        if call.is_measured() {
            let last = self.length(call).val() - Val::constant(1);
            return call.trace_at(self.0, last - position());
        }
        let turn = || record(|recording| recording.is_reversed ^= true);
        turn();
        let item = self.0.trace(call);
        turn();
        item
    }
}

/// Drops the item unless `condition` holds.
pub(super) fn keep_if<T>(condition: Val<bool>, item: T) -> T {
    Hole::Keep.leave(Type::Bool, &[condition.value()]);
    item
}

/// Whether the item is the first, or its key differs from that of the item before it.
pub(crate) fn starts_run(key: impl Symbolic) -> Val<bool> {
    let differs = |leaf: Value| leaf.ne(Hole::Previous.leave(leaf.ty(), &[leaf]));
    let is_first = Hole::IsFirst.leave(Type::Bool, &[]);
    Val::from_value(
        leaves(key).into_iter().map(differs).fold(is_first, |any, differs| any | differs),
    )
}
