use std::marker::PhantomData;

use super::ordering::{By, ByKey, Descending, Natural, Ordering, order_methods};
use crate::algorithm::arrangement::Arrangement;
use crate::algorithm::call::Call;
use crate::algorithm::iter::Length;
use crate::algorithm::skeleton::lines::Shape;
use crate::algorithm::trace::{Role, close, nest_since, open, routine};
use crate::algorithm::{Arranged, DeviceIterator, Lines, Number, Symbolic, Val};
use crate::kernel::raw::build;

/// The items of a chain, or of each of its [`Lines`], in order. The sort is stable.
///
/// Unless it is told otherwise, numbers go from least to greatest, floats compare as in `total_cmp`, and
/// tuples, arrays and structs compare field by field.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let x = DeviceBuffer::from_slice(&stream, &[3i32, -7, 1, -2, 9, 4])?;
/// let by_size = x.iter().sorted().by_key(|x| x.abs()).collect(&stream)?;
/// assert_eq!(by_size.to_vec(&stream)?, [1, -2, 3, 4, -7, 9]);
///
/// let (least, places) = x.iter().rows(3).sorted().take(2).with_indices().unzip(&stream)?;
/// assert_eq!(least.to_vec(&stream)?, [-7, 1, -2, 4]);
/// assert_eq!(places.to_vec(&stream)?, [1, 2, 0, 2]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a chain does nothing until it is collected or written"]
pub struct Sorted<I, X = Bare, O = Natural> {
    source: Source<I>,
    wanted: usize,
    form: PhantomData<X>,
    order: O,
}

#[derive(Clone, Copy, Debug)]
enum Source<I> {
    Whole(I),
    Lines(Lines<I>),
}

/// What a sorted chain gives for an item of type `V`.
pub trait Form<V> {
    type Item;
    const HAS_INDICES: bool;

    fn item(sorted: V, index: Val<usize>) -> Self::Item;
}

#[derive(Clone, Copy, Debug)]
pub enum Bare {}

#[derive(Clone, Copy, Debug)]
pub enum Indexed {}

impl<V> Form<V> for Bare {
    type Item = V;
    const HAS_INDICES: bool = false;

    fn item(sorted: V, _: Val<usize>) -> V {
        sorted
    }
}

impl<V> Form<V> for Indexed {
    type Item = (V, Val<usize>);
    const HAS_INDICES: bool = true;

    fn item(sorted: V, index: Val<usize>) -> Self::Item {
        (sorted, index)
    }
}

impl<I> Sorted<I> {
    fn new(source: Source<I>) -> Self {
        Self { source, wanted: usize::MAX, form: PhantomData, order: Natural }
    }

    pub(super) fn whole(items: I) -> Self {
        Self::new(Source::Whole(items))
    }
}

impl<I: DeviceIterator<Item: Symbolic>> Lines<I> {
    /// The matrix with the items of each line in order.
    pub fn sorted(self) -> Sorted<I> {
        Sorted::new(Source::Lines(self))
    }

    /// The `k` greatest items of each line, from the greatest down, each with its index in the line.
    /// Of equal items the earlier come first. Lines that have fewer give them all.
    pub fn top_k<T: Number>(self, k: usize) -> Sorted<I, Indexed, Descending<Natural>>
    where
        I: DeviceIterator<Item = Val<T>>,
    {
        self.sorted().descending().take(k).with_indices()
    }
}

impl<I: DeviceIterator, X, O> Sorted<I, X, O> {
    order_methods!(Sorted<I, X> of I::Item { source, wanted, form });

    /// Keeps the first `count` items, of each line if there are lines. A few cost far less than all.
    pub fn take(self, count: usize) -> Self {
        Self { wanted: self.wanted.min(count), ..self }
    }

    /// Pairs each item with the index that it had, in its line if there are lines. There must be fewer
    /// than 2^32.
    #[doc(alias = "argsort")]
    pub fn with_indices(self) -> Sorted<I, Indexed, O> {
        Sorted { source: self.source, wanted: self.wanted, form: PhantomData, order: self.order }
    }
}

impl<I, X, O> DeviceIterator for Sorted<I, X, O>
where
    I: DeviceIterator<Item: Symbolic>,
    X: Form<I::Item>,
    O: Ordering<I::Item>,
{
    type Item = X::Item;
    type Kind = Arranged;

    fn length(&self, _: &mut Call<'_>) -> Length {
        unreachable!("only an exact chain is measured")
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> X::Item
    where
        Self: 'a,
    {
        let wanted = self.wanted;
        let (shape, items) = match self.source {
            Source::Lines(lines) => {
                let shape = lines.measure(call, wanted);
                call.require_len(shape.count * shape.len.min(wanted));
                (shape, lines.items)
            }
            Source::Whole(items) => (measure(&items, call, wanted), items),
        };
        if X::HAS_INDICES && u32::try_from(shape.len).is_err() {
            call.fail(format!("indices need fewer than 2^32 items, and there are {}", shape.len));
        }
        call.arrangement = Some(Arrangement::Sort { shape, wanted, has_indices: X::HAS_INDICES });
        close(O::encode(call.trace_measured(items)));
        routine(Role::Less, |(a, b)| self.order.precedes(a, b));
        let (code, index): (I::Item, Val<u32>) = open(Role::Finish);
        X::item(O::decode(code), index.cast())
    }
}

/// Measures a chain that is sorted as one line, and traces the `Settings` of that.
pub(super) fn measure(items: &impl DeviceIterator, call: &mut Call<'_>, wanted: usize) -> Shape {
    call.require(|call| {
        let Length { most, on_device, .. } = items.length(call).finite(call);
        Length::new(most.min(wanted), on_device.map(|len| len.min(wanted)))
    });
    let start = build::position();
    let length = items.length(call).finite(call);
    let shape = Shape::single(length.most);
    nest_since(start, |_| Role::Settings, shape.settings(Val::constant(1), length.val(), wanted));
    shape
}
