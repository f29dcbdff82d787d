//! The rows or the columns of a matrix, each worked on as a whole.

mod line;
mod segments;

use bytemuck::Pod;
pub use line::{Line, LineResult};
pub use segments::Segments;

use super::arrangement::Arrangement;
use super::call::Call;
use super::iter::Length;
use super::skeleton::Skeleton;
use super::skeleton::lines::Shape;
use super::trace::{Role, close, inputs, nest_since};
use super::{Arranged, DeviceIterator, Iter, Submit, Symbolic, Traceable, Val, val};
use crate::kernel::Strided;
use crate::kernel::raw::build;
use crate::{DeviceSlice, Result};

/// The rows or the columns of a matrix, whose elements are the items of a chain.
///
/// A matrix view has [`rows`](Strided::rows) and [`columns`](Strided::columns), and so does
/// [any chain](DeviceIterator::rows) whose items have positions.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let logits = DeviceBuffer::from_slice(&stream, &[7.0f32, 7.0, 90.0, f32::NEG_INFINITY])?;
/// let softmax = logits.as_matrix(2, 2)?.rows().map(|row| {
///     let weights = row.map(|x| (x - row.max()).exp());
///     weights.map(|weight| weight / weights.sum())
/// });
/// assert_eq!(softmax.collect(&stream)?.to_vec(&stream)?, [0.5, 0.5, 1.0, 0.0]);
///
/// let best = logits.as_matrix(2, 2)?.columns().map(|column| column.argmax());
/// assert_eq!(best.collect(&stream)?.to_vec(&stream)?, [1, 0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "lines do nothing until they are mapped or sorted, and then collected or written"]
pub struct Lines<I> {
    pub(super) items: I,
    matrix: Matrix,
    are_columns: bool,
}

#[derive(Clone, Copy, Debug)]
enum Matrix {
    /// All the items, in rows of this width.
    Dense(usize),
    /// Some of them, which the view has checked to be among the items.
    View { shape: [usize; 2], strides: [usize; 2] },
}

/// Chains over the lines of a matrix view.
impl<'a, T: Traceable + Pod> Strided<&'a DeviceSlice<T>, 2> {
    /// The rows.
    pub fn rows(self) -> Lines<Iter<'a, T>> {
        let matrix = Matrix::View { shape: self.shape(), strides: self.strides() };
        Lines { items: self.memory().iter(), matrix, are_columns: false }
    }

    /// The columns. A result that has an item for each element keeps the matrix's shape.
    pub fn columns(self) -> Lines<Iter<'a, T>> {
        self.rows().crosswise()
    }
}

impl<T: Traceable + Pod> DeviceSlice<T> {
    /// Replaces each row of `width` elements by the [`Line`] that `f` makes of it. If that fails, the
    /// elements have no useful values.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// let mut x = DeviceBuffer::from_slice(&stream, &[5, 7, 20, 10])?;
    /// x.update_rows(&stream, 2, |row| row.map(|x| x - row.min()))?;
    /// assert_eq!(x.to_vec(&stream)?, [0, 2, 10, 0]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    #[track_caller]
    pub fn update_rows<S: Submit>(
        &mut self,
        stream: S,
        width: usize,
        f: impl FnOnce(Line<T::Val>) -> Line<T::Val>,
    ) -> Result<S::Scalar<()>> {
        let mut call = Call::new("update_rows");
        let shape = self.iter().rows(width).measure(&mut call, usize::MAX);
        call.require_len(self.len());
        call.arrangement = Some(Arrangement::Lines { shape, gives_totals: false });
        close(f(Line::new(call.in_place(self), inputs())).item);
        Ok(S::scalar(&call.run(stream, Skeleton::Map)?))
    }
}

impl<I: DeviceIterator> Lines<I> {
    pub(super) fn rows_of(items: I, width: usize) -> Self {
        Self { items, matrix: Matrix::Dense(width), are_columns: false }
    }

    pub(super) fn crosswise(self) -> Self {
        Self { are_columns: !self.are_columns, ..self }
    }

    /// Applies `f` to each [`Line`]. If that gives a line, the chain has its items, in the order of
    /// the matrix. If it gives a value, the chain has one for each line.
    ///
    /// However often `f` reduces, scans and maps, a row that fits in a block's registers is read once.
    pub fn map<R: LineResult>(
        self,
        f: impl FnOnce(Line<I::Item>) -> R,
    ) -> impl DeviceIterator<Item = R::Item, Kind = Arranged> {
        LineMap { lines: self, f }
    }

    /// The [`sum`](Line::sum) of each line.
    pub fn sum(self) -> impl DeviceIterator<Item = I::Item, Kind = Arranged>
    where
        I::Item: Symbolic,
    {
        self.map(Line::sum)
    }

    /// Measures the chain, and traces the `Settings` that give the kernel this shape, and `wanted`.
    pub(super) fn measure(&self, call: &mut Call<'_>, wanted: usize) -> Shape {
        let start = build::position();
        let length = self.items.length(call).finite(call);
        let (mut sizes, mut from) = match self.matrix {
            Matrix::View { shape, strides } => (shape, strides),
            Matrix::Dense(width) => {
                if !length.most.is_multiple_of(width) {
                    call.fail(format!("{} items do not make rows of {width}", length.most));
                }
                ([length.most.checked_div(width).unwrap_or(0), width], [width, 1])
            }
        };
        if self.are_columns {
            sizes.reverse();
            from.reverse();
        }
        let [count, len] = sizes;
        let to = if self.are_columns { [1, count] } else { [len.min(wanted), 1] };
        let shape = Shape { count, len, from, to };
        // A length on the device must fill the matrix.
        let filled = length.agreeing(Length::known(length.most), call).on_device;
        let count = filled.map_or(val(count), |len| len.eq(0).select(Val::default(), count));
        nest_since(start, |_| Role::Settings, shape.settings(count, val(len), wanted));
        shape
    }
}

struct LineMap<I, F> {
    lines: Lines<I>,
    f: F,
}

impl<I: DeviceIterator, R: LineResult, F: FnOnce(Line<I::Item>) -> R> DeviceIterator
    for LineMap<I, F>
{
    type Item = R::Item;
    type Kind = Arranged;

    fn length(&self, _: &mut Call<'_>) -> Length {
        unreachable!("only an exact chain is measured")
    }

    fn trace<'a>(self, call: &mut Call<'a>) -> R::Item
    where
        Self: 'a,
    {
        let shape @ Shape { count, len, .. } = self.lines.measure(call, usize::MAX);
        if R::IS_TOTAL && len == 0 && count > 0 {
            call.fail("a row or a column must have an item to give a value");
        }
        call.require_len(if R::IS_TOTAL { count } else { count * len });
        call.arrangement = Some(Arrangement::Lines { shape, gives_totals: R::IS_TOTAL });
        let item = call.trace_measured(self.lines.items);
        (self.f)(Line::new(item, inputs())).into_item()
    }
}
