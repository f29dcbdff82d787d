//! What can be sorted: a whole chain, its lines or its segments.

use crate::algorithm::call::Call;
use crate::algorithm::iter::Length;
use crate::algorithm::skeleton::lines::Shape;
use crate::algorithm::trace::{Role, nest_since};
use crate::algorithm::{DeviceIterator, Integer, Lines, Segments, Symbolic, Val};
use crate::kernel::raw::build;

pub trait Source {
    type Item: Symbolic;

    /// Traces the chain, and the `Settings` of a sort that stores `wanted` items of each line or
    /// segment. It gives the lines, the most segments if there are any, and the item.
    fn trace<'a>(self, call: &mut Call<'a>, wanted: usize) -> (Shape, Option<usize>, Self::Item)
    where
        Self: 'a;
}

#[derive(Clone, Copy, Debug)]
pub struct Whole<I>(pub(super) I);

impl<I: DeviceIterator<Item: Symbolic>> Source for Whole<I> {
    type Item = I::Item;

    fn trace<'a>(self, call: &mut Call<'a>, wanted: usize) -> (Shape, Option<usize>, I::Item)
    where
        Self: 'a,
    {
        (measure(&self.0, call, wanted), None, call.trace_measured(self.0))
    }
}

impl<I: DeviceIterator<Item: Symbolic>> Source for Lines<I> {
    type Item = I::Item;

    fn trace<'a>(self, call: &mut Call<'a>, wanted: usize) -> (Shape, Option<usize>, I::Item)
    where
        Self: 'a,
    {
        let shape = self.measure(call, wanted);
        call.require_len(shape.count * shape.len.min(wanted));
        (shape, None, call.trace_measured(self.items))
    }
}

impl<I, O, N> Source for Segments<I, O>
where
    I: DeviceIterator<Item: Symbolic>,
    O: DeviceIterator<Item = Val<N>>,
    N: Integer,
{
    type Item = I::Item;

    fn trace<'a>(self, call: &mut Call<'a>, wanted: usize) -> (Shape, Option<usize>, I::Item)
    where
        Self: 'a,
    {
        call.require(|call| match wanted {
            usize::MAX => self.items.length(call),
            _ => {
                let Length { most, on_device, .. } = self.count(call);
                Length::new(most.saturating_mul(wanted), on_device.map(|count| count * wanted))
            }
        });
        let shape = as_one_line(&self.items, call, wanted);
        let ([count, _], item) = self.trace_items(call);
        if u32::try_from(count).is_err() {
            call.fail(format!("fewer than 2^32 segments can be sorted, and there are {count}"));
        }
        (shape, Some(count), item)
    }
}

/// Measures a chain that is sorted as a whole, and traces the `Settings` of that.
pub(super) fn measure(items: &impl DeviceIterator, call: &mut Call<'_>, wanted: usize) -> Shape {
    call.require(|call| {
        let Length { most, on_device, .. } = items.length(call).finite(call);
        Length::new(most.min(wanted), on_device.map(|len| len.min(wanted)))
    });
    as_one_line(items, call, wanted)
}

fn as_one_line(items: &impl DeviceIterator, call: &mut Call<'_>, wanted: usize) -> Shape {
    let start = build::position();
    let length = items.length(call).finite(call);
    let shape = Shape::single(length.most);
    nest_since(start, |_| Role::Settings, shape.settings(Val::constant(1), length.val(), wanted));
    shape
}
