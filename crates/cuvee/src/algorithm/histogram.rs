//! Counts the items of a chain into bins.

use std::ops::Range;

use super::call::Call;
use super::launch::{ChainGrid, most_shared_bytes};
use super::results::{Results, invalid};
use super::skeleton::Skeleton;
use super::skeleton::histogram::BinLayout;
use super::submit::allocate;
use super::trace::{Role, close, record, routine};
use super::{DeviceIterator, Integer, Number, Submit, Unscanned, Val, even_bins, val};
use crate::Result;

/// Ends a chain in a count for each bin.
pub trait Histogram<T: Number>: DeviceIterator<Item = Val<T>, Kind: Unscanned> {
    /// How often each of the numbers `0..bins` occurs. Any other item is an error: `filter` it out,
    /// or `clamp` it. For bins with edges of your own, put [`searchsorted`] before this.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let pixels = DeviceBuffer::from_slice(&stream, &[0u8, 70, 90, 255])?;
    /// let counts = pixels.iter().map(|pixel| pixel / 64).histogram(&stream, 4)?;
    /// assert_eq!(counts.to_vec(&stream)?, [1, 2, 0, 1]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    ///
    /// [`searchsorted`]: super::Search::searchsorted
    #[doc(alias = "bincount")]
    #[track_caller]
    fn histogram<S: Submit>(self, stream: S, bins: usize) -> Result<S::Buffer<usize>>
    where
        T: Integer,
    {
        let always_fits = !T::TYPE.is_signed() && bins as u128 >> T::TYPE.bits() != 0;
        count(self, stream, bins, |item| {
            record(|recording| recording.trace.fallible |= !always_fits);
            (item.cast::<usize>(), Val::constant(true))
        })
    }

    /// How many items fall into each of `bins` equal parts of `range`. Items outside it, and NaN,
    /// are not counted. The bin is `(item - start) * bins / (end - start)`, rounded down. That is exact
    /// for integers, and worked out in `f64` for floats.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let x = DeviceBuffer::from_slice(&stream, &[0.1f32, 0.5, 0.9, 1.0, -3.0])?;
    /// assert_eq!(x.iter().histogram_even(&stream, 2, 0.0..1.0)?.to_vec(&stream)?, [1, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    fn histogram_even<S: Submit>(
        self,
        stream: S,
        bins: usize,
        range: Range<f64>,
    ) -> Result<S::Buffer<usize>> {
        let Range { start, end } = range;
        let width = end - start;
        if bins == 0 || !(width > 0.0 && (width * bins as f64).is_finite()) {
            let message = format!(
                "cannot cut {start:?}..{end:?} into {bins} bins: it must rise, be finite, and have one at least"
            );
            return Err(invalid("histogram", message));
        }
        count(self, stream, bins, |item| {
            if !T::TYPE.is_float() {
                return even_bins::bin_of_integer(item, bins, start..end);
            }
            let x = item.cast::<f64>();
            // Scaling by a power of two changes no quotient, and brings the divisor near 1.
            let scale = 2f64.powi(-width.log2().clamp(-900.0, 900.0) as i32);
            let bin = divide((x - start) * (bins as f64 * scale), width * scale).cast::<usize>();
            (bin.min(bins - 1), x.ge(start) & x.lt(end))
        })
    }
}

impl<T: Number, I: DeviceIterator<Item = Val<T>, Kind: Unscanned>> Histogram<T> for I {}

/// The correctly rounded quotient, in a third of the work of `/`, if no step overflows or underflows.
fn divide(dividend: Val<f64>, divisor: f64) -> Val<f64> {
    let (reciprocal, negated) = (val(1.0 / divisor), val(-divisor));
    // The first correction comes within one unit of the last place, and the second rounds right.
    (0..2).fold(dividend * reciprocal, |quotient, _| {
        quotient.mul_add(negated, dividend).mul_add(reciprocal, quotient)
    })
}

/// `bin_of` gives an item's bin, and whether to count it. In a chain that can fail, counting one
/// past the last bin is an error.
#[track_caller]
fn count<S: Submit, I: DeviceIterator>(
    items: I,
    stream: S,
    bins: usize,
    bin_of: impl FnOnce(I::Item) -> (Val<usize>, Val<bool>),
) -> Result<S::Buffer<usize>> {
    let mut counts = allocate::<S, usize>(stream, bins)?;
    counts.fill_zero::<usize>(stream.stream())?;
    let mut call = Call::new("histogram");
    close(bin_of(items.trace(&mut call)));
    let device = stream.stream().device();
    let room = most_shared_bytes(device)?;
    let room = room - record(|recording| recording.trace.sample_bytes(room));
    let layout =
        BinLayout::new(call.most_items()?, bins, stream.stream().multiprocessor_count()?, room);
    routine(Role::Settings, |()| val(layout.settings));
    call.sink::<usize>(&mut counts);
    let grid = ChainGrid::Given { blocks: layout.blocks, shared_bytes: layout.shared_bytes };
    let results = match call.run_on(stream.stream(), S::MODE, Skeleton::Histogram, grid)? {
        Results::Known(_) => Results::known(bins),
        on_device => on_device,
    };
    // SAFETY: the counts started as zeros.
    unsafe { stream.buffer(counts, &results, 0) }
}
