use super::Line;
use crate::algorithm::arrangement::Arrangement;
use crate::algorithm::call::Call;
use crate::algorithm::iter::Length;
use crate::algorithm::trace::{Role, inputs, nest_since, record};
use crate::algorithm::{Arranged, DeviceIterator, Integer, Symbolic, Traceable, Val, val};
use crate::kernel::raw::build;

/// The items of a chain, cut at some offsets. [`DeviceIterator::segments`] makes it.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let votes = DeviceBuffer::from_slice(&stream, &[1.0f32, 3.0, 2.0, 5.0, 1.0])?;
/// let offsets = DeviceBuffer::from_slice(&stream, &[0u32, 2, 2, 5])?;
/// let districts = || votes.iter().segments(&offsets);
///
/// let shares = districts().map(|votes| votes.map(|x| x / votes.sum()));
/// assert_eq!(shares.collect(&stream)?.to_vec(&stream)?, [0.25, 0.75, 0.25, 0.625, 0.125]);
///
/// let winners = districts().map_or(-1, |votes| votes.argmax().cast::<i32>());
/// assert_eq!(winners.collect(&stream)?.to_vec(&stream)?, [1, -1, 1]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "segments do nothing until they are mapped or sorted, and then collected or written"]
pub struct Segments<I, O> {
    pub(in crate::algorithm) items: I,
    pub(in crate::algorithm) offsets: O,
}

impl<I: DeviceIterator, O: DeviceIterator<Item = Val<N>>, N: Integer> Segments<I, O> {
    /// The items of the [`Line`] that `f` makes of each segment. The offsets must start at zero, and
    /// end at the number of items.
    pub fn map<U>(
        self,
        f: impl FnOnce(Line<I::Item>) -> Line<U>,
    ) -> impl DeviceIterator<Item = U, Kind = Arranged> {
        SegmentMap { segments: self, default: None::<()>, f: |line| f(line).item }
    }

    /// A value for each segment: what `f` makes of its [`Line`], or `default` if it is empty.
    pub fn map_or<U: Symbolic>(
        self,
        default: U::Host,
        f: impl FnOnce(Line<I::Item>) -> U,
    ) -> impl DeviceIterator<Item = U, Kind = Arranged> {
        SegmentMap { segments: self, default: Some(default), f }
    }

    /// The [`sum`](Line::sum) of each segment, which is zero for an empty one.
    pub fn sum(self) -> impl DeviceIterator<Item = I::Item, Kind = Arranged>
    where
        I::Item: Symbolic,
    {
        self.map_or(<I::Item as Symbolic>::Host::from_fields(&mut |_| 0), Line::sum)
    }

    /// The number of segments.
    pub(in crate::algorithm) fn count(&self, call: &mut Call<'_>) -> Length {
        let Length { most, on_device, .. } = self.offsets.length(call).finite(call);
        if most == 0 && on_device.is_none() {
            call.fail("there must be one more offset than segments");
        }
        Length::new(most.saturating_sub(1), on_device.map(|len| len.max(1usize) - 1))
    }

    /// Traces the routines of the offsets, and the item. It also gives the most segments and items.
    pub(in crate::algorithm) fn trace_items<'a>(self, call: &mut Call<'a>) -> ([usize; 2], I::Item)
    where
        Self: 'a,
    {
        let start = build::position();
        let (count, len) = (self.count(call), self.items.length(call).finite(call));
        nest_since(start, |_| Role::Segments, (count.val(), len.val(), val(len.most)));
        let start = build::position();
        nest_since(start, |_| Role::Offset, call.trace_at(self.offsets, inputs()).cast::<usize>());
        record(|recording| recording.trace.fallible = true);
        ([count.most, len.most], call.trace_measured(self.items))
    }
}

struct SegmentMap<I, O, D, F> {
    segments: Segments<I, O>,
    /// The value of an empty segment, if each gives a value.
    default: Option<D>,
    f: F,
}

impl<I, O, N, D, U, F> DeviceIterator for SegmentMap<I, O, D, F>
where
    I: DeviceIterator,
    O: DeviceIterator<Item = Val<N>>,
    N: Integer,
    D: Traceable,
    F: FnOnce(Line<I::Item>) -> U,
{
    type Item = U;
    type Kind = Arranged;

    fn length(&self, _: &mut Call<'_>) -> Length {
        unreachable!("only an exact chain is measured")
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> U
    where
        Self: 'a,
    {
        let (segments, gives_totals) = (self.segments, self.default.is_some());
        call.require(|call| match gives_totals {
            true => segments.count(call),
            false => segments.items.length(call),
        });
        if let Some(default) = self.default {
            nest_since(build::position(), |_| Role::Settings, val(default));
        }
        let (sizes, item) = segments.trace_items(call);
        call.arrangement = Some(Arrangement::Segments { sizes, gives_totals });
        (self.f)(Line::new(item, inputs()))
    }
}
