//! Adaptors whose items lie at other positions than those of their sources.

use super::{DeviceIterator, Exact, Length};
use crate::algorithm::call::Call;
use crate::algorithm::trace::position;
use crate::algorithm::{Symbolic, Val, leaves};
use crate::kernel::raw::build;

/// At most `count` items: number `first`, and every `step`th after it.
pub(super) struct Stride<I> {
    pub items: I,
    pub first: usize,
    pub step: usize,
    pub count: usize,
}

impl<I: DeviceIterator> DeviceIterator for Stride<I> {
    type Item = I::Item;
    type Kind = Exact;

    fn length(&self, call: &mut Call<'_>) -> Length {
        let (&Self { first, count, .. }, whole) = (self, self.items.length(call));
        if self.step == 0 {
            call.fail("the step must not be zero");
        }
        if whole.is_endless {
            return if count == usize::MAX { whole } else { Length::known(count) };
        }
        let step = self.step.max(1);
        let on_device =
            whole.on_device.map(|len| len.saturating_sub(first).div_ceil(step).min(count));
        Length::new(whole.most.saturating_sub(first).div_ceil(step).min(count), on_device)
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> I::Item
    where
        Self: 'a,
    {
        call.require(|call| self.length(call));
        let steps = if self.step == 1 { position() } else { position() * self.step };
        call.trace_at(self.items, steps + self.first)
    }
}

/// The items of one chain, and then those of another.
pub(super) struct Concatenated<A, B>(pub A, pub B);

impl<A: DeviceIterator<Item: Symbolic>, B: DeviceIterator<Item = A::Item>> DeviceIterator
    for Concatenated<A, B>
{
    type Item = A::Item;
    type Kind = Exact;

    fn length(&self, call: &mut Call<'_>) -> Length {
        let (first, second) = (self.0.length(call).finite(call), self.1.length(call));
        if second.is_endless { second } else { first.plus(second) }
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> A::Item
    where
        Self: 'a,
    {
        call.require(|call| self.length(call));
        let (index, split): (_, Val<usize>) = (position(), self.0.length(call).val());
        // Each chain runs only for its own items, so the other cannot fail for them.
        let after = build::begin_block();
        build::begin_if(index.lt(split).value());
        build::jump_with(after, &leaves(call.trace_at(self.0, index)));
        build::end();
        build::jump_with(after, &leaves(call.trace_at(self.1, index - split)));
        let mut results = build::end().into_iter();
        A::Item::from_leaves(&mut |ty| results.next().unwrap_or_else(|| build::from_bits(ty, 0)))
    }
}
