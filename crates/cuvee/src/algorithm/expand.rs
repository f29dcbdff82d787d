//! Chains with any number of items for each element of a slice.

use super::call::MOST_ITEMS;
use super::iter::Generated;
use super::trace::position;
use super::{Collect, DeviceIterator, Exact, Integer, Side, Val};
use crate::graph::Step;
use crate::{DeviceSlice, Result, Stream};

impl<I: Integer> DeviceSlice<I> {
    /// Takes the elements as counts, and starts a chain that has that many items for each: its index,
    /// and a rank from zero. Ending the chain is an error if a count is negative.
    ///
    /// Map those to get what `flat_map` would give. The host waits for the total, so this cannot be
    /// captured.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let letters = DeviceBuffer::from_slice(&stream, b"abc")?;
    /// let runs = DeviceBuffer::from_slice(&stream, &[3u32, 0, 2])?;
    /// let text = runs.expand(&stream)?.map(|(run, _)| run).gather(&letters).collect(&stream)?;
    /// assert_eq!(text.to_vec(&stream)?, b"aaacc");
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "flat_map", alias = "repeat_interleave")]
    #[track_caller]
    pub fn expand(
        &self,
        stream: &Stream,
    ) -> Result<impl DeviceIterator<Item = (Val<usize>, Val<usize>), Kind = Exact> + use<I>> {
        let _step = Step::begin();
        // A sum that stops at the greatest number cannot wrap round to one that looks right.
        let counts = self.iter().map(|count| count.cast::<usize>());
        let ends = counts.inclusive_scan(|a, b| a.saturating_add(b)).collect(stream)?;
        let total = ends[ends.len().saturating_sub(1)..].to_vec(stream)?.pop().unwrap_or(0);
        let problem =
            (total > MOST_ITEMS).then_some("a count is negative, or they add up to more than 2^38");
        let item = move || {
            let (ends, place) = (ends.lookup(), position());
            let index = ends.searchsorted(place, Side::Right);
            (index, place - ends.get_or(index - Val::constant(1), Val::default()))
        };
        Ok(Generated::new(Some(total), item).unless(problem))
    }
}
