//! Many scattered copies as one operation.
//!
//! A kernel makes them. The driver's own batches need CUDA 12.8 and cannot be captured, and its
//! copy engines take over a microsecond for each range.

mod kernel;

use crate::graph::Step;
use crate::{AsDeviceSlice, DeviceSlice, Error, Result, Stream};
use bytemuck::Pod;
use std::ops::Range;

/// One of many copies, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeCopy {
    /// The index in the source at which it starts.
    pub from: usize,
    /// The index in the destination at which it starts.
    pub to: usize,
    /// How many elements it copies.
    pub len: usize,
}

impl<T: Pod> DeviceSlice<T> {
    /// Queues copies of many ranges of any buffer or slice, such as pages of a key-value cache.
    ///
    /// It is an error, and nothing is copied, if a range is out of bounds or two destinations
    /// overlap. A device's first call loads a kernel, which waits for the device. A call with no
    /// ranges does only that.
    ///
    /// ```
    /// use cuvee::{Device, DeviceBuffer, PinnedHostBuffer, RangeCopy};
    ///
    /// let stream = Device::new(0)?.new_stream()?;
    /// let host = PinnedHostBuffer::from_slice(stream.device(), &[1, 2, 3, 4])?;
    /// let mut pages = DeviceBuffer::<i32>::zeroed(&stream, 6)?;
    /// let copies = [RangeCopy { from: 0, to: 4, len: 2 }, RangeCopy { from: 2, to: 0, len: 2 }];
    /// pages.copy_ranges_from(&stream, &host, &copies)?;
    /// assert_eq!(pages.to_vec(&stream)?, [3, 4, 0, 0, 1, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[doc(alias = "cuMemcpyBatchAsync")]
    pub fn copy_ranges_from(
        &mut self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
        copies: &[RangeCopy],
    ) -> Result<()> {
        let from = from.as_device_slice();
        let (read, written) = (sources(copies, from.len())?, destinations(copies, self.len())?);
        let context = stream.device().context();
        if [from, self].iter().all(|side| side.region().allocation.is_reached_by(context)) {
            let addresses = [from.address(), self.address()];
            let (from, to) = (&from[hull(&read)], &mut self[hull(&written)]);
            return kernel::queue(stream, (Some(from), to), addresses, copies);
        }
        // Without peer access only the driver reaches both sides.
        let _step = Step::begin();
        copies.iter().try_for_each(|copy| {
            self[copy.to..][..copy.len].copy_from(stream, &from[copy.from..][..copy.len])
        })
    }

    /// Like [`copy_ranges_from`](Self::copy_ranges_from), within this slice. No destination may
    /// overlap a source either.
    pub fn copy_ranges_within(&mut self, stream: &Stream, copies: &[RangeCopy]) -> Result<()> {
        let (read, written) = (sources(copies, self.len())?, destinations(copies, self.len())?);
        for source in &read {
            let next = written.get(written.partition_point(|it| it.end <= source.start));
            if let Some(destination) = next.filter(|it| it.start < source.end) {
                let message = format!("{source:?} is read, and {destination:?} is written");
                return Err(Error::invalid(OPERATION, message));
            }
        }
        let (addresses, all) = ([self.address(); 2], hull(&[read, written].concat()));
        kernel::queue(stream, (None, &mut self[all]), addresses, copies)
    }
}

const OPERATION: &str = "copying ranges";

fn sources(copies: &[RangeCopy], len: usize) -> Result<Vec<Range<usize>>> {
    ranges(copies.iter().map(|copy| (copy.from, copy.len)), "source", len)
}

/// In order.
fn destinations(copies: &[RangeCopy], len: usize) -> Result<Vec<Range<usize>>> {
    let mut all = ranges(copies.iter().map(|copy| (copy.to, copy.len)), "destination", len)?;
    all.sort_unstable_by_key(|range| range.start);
    match all.array_windows().find(|[first, second]| second.start < first.end) {
        Some([first, second]) => {
            let message = format!("the destinations {first:?} and {second:?} overlap");
            Err(Error::invalid(OPERATION, message))
        }
        None => Ok(all),
    }
}

/// The ranges with these starts and lengths that are not empty, if all fit a side of `len` elements.
fn ranges(
    spans: impl Iterator<Item = (usize, usize)>,
    side: &str,
    len: usize,
) -> Result<Vec<Range<usize>>> {
    let mut all = Vec::with_capacity(spans.size_hint().0);
    for (number, (start, count)) in spans.enumerate() {
        let Some(end) = start.checked_add(count).filter(|&end| end <= len) else {
            let message = format!(
                "copy {number} has {count} elements from index {start} of a {side} of {len}"
            );
            return Err(Error::invalid(OPERATION, message));
        };
        all.extend((count > 0).then_some(start..end));
    }
    Ok(all)
}

/// The shortest range that covers them all.
fn hull(ranges: &[Range<usize>]) -> Range<usize> {
    let cover = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    ranges.iter().cloned().reduce(cover).unwrap_or(0..0)
}
