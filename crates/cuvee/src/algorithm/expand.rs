//! Chains with any number of items for each item of another.

use super::call::{Call, MOST_ITEMS};
use super::iter::Length;
use super::lookup::fail_if;
use super::results::invalid;
use super::trace::position;
use super::{Collect, DeviceIterator, DeviceVec, Exact, Integer, Positioned, Side, Val, val};
use crate::graph::Step;
use crate::{Result, Stream};

/// Takes the items of a chain as counts, and starts a chain that has that many items for each: its
/// index, and a rank from zero. Map those to get what `flat_map` would give.
pub trait Expand<I: Integer>: DeviceIterator<Item = Val<I>, Kind: Positioned> {
    /// The host waits for the total. A negative count is an error.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let letters = DeviceBuffer::from_slice(&stream, b"abc")?;
    /// let runs = DeviceBuffer::from_slice(&stream, &[3u32, 0, 2])?;
    /// let text = runs.iter().expand(&stream)?.map(|(run, _)| run).gather(&letters);
    /// assert_eq!(text.collect(&stream)?.to_vec(&stream)?, b"aaacc");
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "flat_map", alias = "repeat_interleave")]
    #[track_caller]
    fn expand(self, stream: &Stream) -> Result<Expanded> {
        let _step = Step::begin();
        let ends = ends(self, stream)?;
        let known = ends.as_slice(stream)?;
        let most = known[known.len().saturating_sub(1)..].to_vec(stream)?.pop().unwrap_or(0);
        if most > MOST_ITEMS {
            return Err(invalid("expand", "a count is negative, or they add up to more than 2^38"));
        }
        Ok(Expanded { ends, most, is_full: true })
    }

    /// The same with the total left on the device, so that it can be captured. If that is more than
    /// `most`, ending the chain is an error.
    #[track_caller]
    fn expand_up_to(self, stream: &Stream, most: usize) -> Result<Expanded> {
        Ok(Expanded { ends: ends(self, stream)?, most, is_full: false })
    }
}

impl<I: Integer, C: DeviceIterator<Item = Val<I>, Kind: Positioned>> Expand<I> for C {}

/// A sum that stops at the greatest number cannot wrap round to one that looks right.
#[track_caller]
fn ends<I: Integer>(counts: impl Expand<I>, stream: &Stream) -> Result<DeviceVec<usize>> {
    let counts = counts.map(|count| count.cast::<usize>());
    counts.inclusive_scan(|a, b| a.saturating_add(b)).collect(stream.deferred())
}

/// The chain that [`Expand`] starts.
#[derive(Debug)]
#[must_use = "a chain does nothing until it is reduced, collected or written"]
pub struct Expanded {
    /// Where the items of each count end.
    ends: DeviceVec<usize>,
    most: usize,
    /// Whether it is known to have `most` items.
    is_full: bool,
}

impl DeviceIterator for Expanded {
    type Item = (Val<usize>, Val<usize>);
    type Kind = Exact;

    fn length(&self, _: &mut Call<'_>) -> Length {
        let on_device = || {
            let (ends, most) = (self.ends.lookup(), val(self.most));
            let total = ends.get_or_zero(ends.len() - Val::constant(1));
            fail_if(total.gt(most), total - Val::constant(1), most);
            total.gt(most).select(Val::default(), total)
        };
        Length::new(self.most, (!self.is_full).then(on_device))
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> Self::Item
    where
        Self: 'a,
    {
        call.require(|call| self.length(call));
        let (ends, place) = (self.ends.lookup(), position());
        let index = ends.searchsorted(place, Side::Right);
        (index, place - ends.get_or_zero(index - Val::constant(1)))
    }
}
