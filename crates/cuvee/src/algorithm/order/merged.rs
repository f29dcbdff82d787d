use super::ordering::{By, ByKey, Descending, Natural, Ordering, order_methods};
use crate::algorithm::arrangement::Arrangement;
use crate::algorithm::call::Call;
use crate::algorithm::iter::Length;
use crate::algorithm::skeleton::merge::Keeps;
use crate::algorithm::trace::{Role, close, nest_since, open, routine};
use crate::algorithm::{Arranged, DeviceIterator, Symbolic, Val, val};
use crate::kernel::raw::build;

/// Two sorted chains as one: their [`merge`](super::Order::merge), or a set operation.
///
/// Both must be in the order that this is given, which by default is that of a
/// [`Sorted`](super::Sorted). If they are not, some items may be lost and others doubled.
#[derive(Clone, Copy, Debug)]
#[must_use = "a chain does nothing until it is collected or written"]
pub struct Merged<A, B, O = Natural> {
    pub(super) first: A,
    pub(super) second: B,
    pub(super) keeps: Keeps,
    pub(super) order: O,
}

impl<A: DeviceIterator, B, O> Merged<A, B, O> {
    order_methods!(Merged<A, B> of A::Item { first, second, keeps });
}

impl<A, B, O> DeviceIterator for Merged<A, B, O>
where
    A: DeviceIterator<Item: Symbolic>,
    B: DeviceIterator<Item = A::Item>,
    O: Ordering<A::Item>,
{
    type Item = A::Item;
    type Kind = Arranged;

    fn length(&self, _: &mut Call<'_>) -> Length {
        unreachable!("only an exact chain is measured")
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> A::Item
    where
        Self: 'a,
    {
        let keeps = self.keeps;
        let measure = |call: &mut Call<'a>| {
            [self.first.length(call).finite(call), self.second.length(call).finite(call)]
        };
        call.require(|call| match measure(call) {
            [first, second] if keeps.drops_items() => {
                Length::known(keeps.most(first.most, second.most))
            }
            [first, second] => first.plus(second),
        });
        let start = build::position();
        let [first, second] = measure(call);
        let items = first.most.saturating_add(second.most);
        nest_since(start, |_| Role::Settings, (first.val(), second.val(), val(items)));
        call.arrangement = Some(Arrangement::Merge { keeps, items });

        close(O::encode(call.trace_measured(self.first)));
        routine(Role::Second, |()| O::encode(call.trace_measured(self.second)));
        routine(Role::Less, |(a, b)| self.order.precedes(a, b));
        O::decode(open(Role::Finish))
    }
}
