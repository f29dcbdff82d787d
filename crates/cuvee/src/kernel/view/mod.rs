//! The memory of a kernel: views of buffers, and cells for their elements.

mod access;
mod atomic;
mod cell;
mod iter;
mod neighbours;
mod path;
mod pieces;
mod segments;
mod subscript;

use std::fmt;
use std::marker::PhantomData;

pub use access::{Access, Atomic, ReadOnly, ReadWrite, Readable};
pub use cell::{Cell, local};
use cuvee_ir::build;
pub use iter::{Indexed, Iter, Places};
pub(super) use path::{Path, scalars_of, size};
pub use segments::SegmentsMut;
pub use subscript::{IntoIndex, Subscript};

use super::{Carrier, Carry, Traceable, Val, at_caller};

/// Elements of type `T` along `D` axes, as a kernel sees them. It is usually written as one of its
/// aliases, such as [`Slice`] or [`MatrixMut`].
///
/// A view is `Copy`, and any thread may index it anywhere. What keeps that safe is the checks of the
/// whole kernel: it is refused unless its index arithmetic shows that no two threads race.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// #[kernel(threads = (32, 8))]
/// fn blur_rows(grid: Grid, image: Matrix<f32>, blurred: MatrixMut<f32>) {
///     for ((r, c), cell) in blurred.cells(grid) {
///         let row = image[r].masked();
///         *cell = (row[c - 1] + row[c] + row[c + 1]) / 3.0;
///     }
/// }
///
/// let image = DeviceBuffer::from_slice(&stream, &[3.0, 6.0, 9.0])?;
/// let mut blurred = DeviceBuffer::<f32>::zeroed(&stream, 3)?;
/// blur_rows(&stream, image.as_matrix(1, 3)?, blurred.as_matrix_mut(1, 3)?)?;
/// assert_eq!(blurred.to_vec(&stream)?, [3.0, 6.0, 5.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct View<T, const D: usize, A> {
    pub(super) path: Path,
    ty: PhantomData<(T, A)>,
}

/// A list that a kernel reads. The host gives `&buffer`.
pub type Slice<T> = View<T, 1, ReadOnly>;
/// A list that a kernel writes, and may read. The host gives `&mut buffer`.
pub type SliceMut<T> = View<T, 1, ReadWrite>;
/// A list that any thread may update anywhere. The host gives `&mut buffer`.
pub type AtomicSlice<T> = View<T, 1, Atomic>;
/// Rows and columns that a kernel reads. The host gives [`as_matrix`](crate::DeviceSlice::as_matrix).
pub type Matrix<T> = View<T, 2, ReadOnly>;
/// Rows and columns that a kernel writes, and may read.
pub type MatrixMut<T> = View<T, 2, ReadWrite>;
/// Up to four axes that a kernel reads. The host gives [`as_tensor`](crate::DeviceSlice::as_tensor).
pub type Tensor<T, const D: usize> = View<T, D, ReadOnly>;
/// Up to four axes that a kernel writes, and may read.
pub type TensorMut<T, const D: usize> = View<T, D, ReadWrite>;

impl<T, const D: usize, A> View<T, D, A> {
    pub(super) fn new(path: Path) -> Self {
        const { assert!(D >= 1 && D <= 4, "a view has from one to four axes") };
        Self { path, ty: PhantomData }
    }
}

impl<T: Traceable, const D: usize, A: Access> View<T, D, A> {
    /// The length of each axis.
    #[track_caller]
    pub fn shape(self) -> [Val<usize>; D] {
        std::array::from_fn(|axis| Val::from_value(self.path.len(axis)))
    }

    /// Where a tile or another part starts in the whole view.
    #[track_caller]
    pub fn origin(self) -> [Val<usize>; D] {
        std::array::from_fn(|axis| Val::from_value(self.path.start(axis)))
    }

    /// The same view, in which an index that is out of range is no error: a read there gives zeros,
    /// and a write does nothing. It suits halos, and the last few elements of a vector access.
    #[track_caller]
    pub fn masked(self) -> Self {
        at_caller(|| Self::new((0..D).fold(self.path, Path::mask)))
    }
}

impl<T: Traceable, const D: usize> View<T, D, ReadWrite> {
    /// The same elements, for atomic accesses at any index.
    ///
    /// Plain and atomic accesses to one element still race, unless a barrier lies between them.
    ///
    /// ```
    /// # use cuvee::{Device, DeviceBuffer, kernel::prelude::*};
    /// # let stream = Device::new(0)?.new_stream()?;
    /// #[kernel]
    /// fn count(grid: Grid, digits: Slice<u8>, counts: SliceMut<u32>) {
    ///     for i in grid.share(0..digits.len()) {
    ///         counts.atomic()[digits[i]].fetch_add(1);
    ///     }
    /// }
    ///
    /// let digits = DeviceBuffer::from_slice(&stream, &[2_u8, 0, 2])?;
    /// let mut counts = DeviceBuffer::<u32>::zeroed(&stream, 3)?;
    /// count(&stream, &digits, &mut counts)?;
    /// assert_eq!(counts.to_vec(&stream)?, [1, 0, 2]);
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn atomic(self) -> View<T, D, Atomic> {
        View::new(self.path)
    }

    /// The same elements, for a function that only reads them.
    pub fn read_only(self) -> View<T, D, ReadOnly> {
        View::new(self.path)
    }
}

impl<T: Traceable, A: Access> View<T, 1, A> {
    /// The number of elements.
    #[track_caller]
    pub fn len(self) -> Val<usize> {
        self.shape()[0]
    }

    /// Whether there are none.
    #[track_caller]
    pub fn is_empty(self) -> Val<bool> {
        self.len().eq(0)
    }

    /// The elements from `start` up to `end`. The launch fails unless they lie within the view.
    #[track_caller]
    pub fn slice(self, start: impl IntoIndex, end: impl IntoIndex) -> Self {
        at_caller(|| {
            let (start, end) = (start.into_index(), end.into_index());
            let is_within = start.le(end) & end.le(self.len());
            build::assert(is_within.value(), "a slice must lie within its view");
            // A loop over a refused slice must still end.
            let len = is_within.select(end - start, 0);
            Self::new(self.path.narrow(0, start.value(), len.value()))
        })
    }
}

impl<T: Traceable, A: Access> View<T, 2, A> {
    /// The number of rows.
    #[track_caller]
    pub fn rows(self) -> Val<usize> {
        self.shape()[0]
    }

    /// The number of columns.
    #[track_caller]
    pub fn columns(self) -> Val<usize> {
        self.shape()[1]
    }

    /// One row. In a `#[kernel]` this is also `matrix[row]`.
    #[track_caller]
    pub fn row(self, row: impl IntoIndex) -> View<T, 1, A> {
        self.at(row)
    }

    /// One column.
    #[track_caller]
    pub fn column(self, column: impl IntoIndex) -> View<T, 1, A> {
        View::new(self.path.index(1, column.into_index().value()))
    }

    /// The `H` by `W` elements from row `top` and column `left` on, indexed from that corner.
    ///
    /// It may hang over any edge of the matrix, where it is [`masked`](Self::masked).
    #[track_caller]
    pub fn tile<const H: usize, const W: usize>(
        self,
        top: impl IntoIndex,
        left: impl IntoIndex,
    ) -> Self {
        at_caller(|| {
            let rows = self.masked().path.narrow(0, top.into_index().value(), size(H));
            Self::new(rows.narrow(1, left.into_index().value(), size(W)))
        })
    }
}

/// Which part it is may change in a branch or a loop, and which buffer may not.
impl<T, const D: usize, A> Carry for View<T, D, A> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.path.carry(carrier);
    }
}

impl<T, const D: usize, A> Clone for View<T, D, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize, A> Copy for View<T, D, A> {}

impl<T, const D: usize, A> fmt::Debug for View<T, D, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
