//! Outputs that are cut into segments of different lengths.
//!
//! To the checks this has three axes: the segment's number, with a stride of zero, its start, and
//! the place within it. A segment may be reached only from its own start and up to its own length.
//! So each element has one index along each axis, and the rules for a matrix's rows hold here too.

use std::fmt;
use std::marker::PhantomData;

use cuvee_ir::build;

use super::path::{Path, size};
use super::{IntoIndex, Slice, SliceMut, Subscript};
use crate::kernel::{Carrier, Carry, Sequence, Steps, ThreadGroup, Traceable, Val, at_caller};

/// A list that a kernel writes in segments, such as the rows of a sparse matrix. The host gives
/// [`Offsets::cut`](crate::kernel::Offsets::cut).
///
/// An input needs nothing of the kind: any [`slice`](super::View::slice) of it may be read.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// use cuvee::kernel::{Offsets, SegmentsMut};
///
/// #[kernel]
/// fn label(warp: Warp, out: SegmentsMut<usize>) {
///     for (number, segment) in out.each_segment(warp) {
///         for (_, cell) in segment.cells(warp) {
///             *cell = number;
///         }
///     }
/// }
///
/// let offsets = Offsets::new(&stream, &[0, 2, 2, 5])?;
/// let mut out = DeviceBuffer::<usize>::zeroed(&stream, 5)?;
/// label(&stream, offsets.cut(&mut out)?)?;
/// assert_eq!(out.to_vec(&stream)?, [0, 0, 2, 2, 2]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct SegmentsMut<T> {
    rows: Path,
    offsets: Slice<u32>,
    ty: PhantomData<T>,
}

impl<T: Traceable> SegmentsMut<T> {
    /// Row `i` of `rows` is reached only at `offsets[i]`, and for the length up to `offsets[i + 1]`.
    pub(in crate::kernel) fn new(rows: Path, offsets: Slice<u32>) -> Self {
        Self { rows: rows.pinned(), offsets, ty: PhantomData }
    }

    /// The number of segments.
    #[track_caller]
    pub fn count(self) -> Val<usize> {
        Val::from_value(self.rows.len(0))
    }

    /// Where a segment starts in the whole list.
    #[track_caller]
    pub fn start(self, number: impl IntoIndex) -> Val<usize> {
        at_caller(|| self.offsets.at(number).get().cast())
    }

    /// One segment. In a `#[kernel]` this is also `segments[number]`.
    #[track_caller]
    pub fn segment(self, number: impl IntoIndex) -> SliceMut<T> {
        at_caller(|| {
            let number = number.into_index();
            let [start, end] = [number, number + 1].map(|at| self.start(at));
            // Past the last segment the end reads as zero.
            let len = end.max(start) - start;
            let row = self.rows.index(0, number.value()).index(0, start.value());
            SliceMut::new(row.narrow(0, size(0), len.value()))
        })
    }

    /// Hands each segment to one of the grid's blocks or warps, with its number.
    #[track_caller]
    pub fn each_segment(
        self,
        group: impl ThreadGroup,
    ) -> impl Sequence<Item = (Val<usize>, SliceMut<T>)> {
        let (line, numbers) = (build::here(), group.claim(Steps::new(0, self.count())));
        numbers.map(move |number| (number, build::at_line(line, || self.segment(number))))
    }
}

impl<T: Traceable, I: IntoIndex> Subscript<I> for SegmentsMut<T> {
    type Output = SliceMut<T>;

    fn at(&self, number: I) -> SliceMut<T> {
        self.segment(number)
    }
}

impl<T> Carry for SegmentsMut<T> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.rows.carry(carrier);
    }
}

impl<T> fmt::Debug for SegmentsMut<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
