//! Shapes and strides, which the host binds to memory before a launch.

use std::ops::RangeBounds;

use crate::memory::checked_range;
use crate::{DeviceSlice, Error, Result};

const OPERATION: &str = "shaping a view";

/// Memory with a shape: what the host gives for a kernel's matrix or tensor.
///
/// `M` is `&DeviceSlice<T>`, `&mut DeviceSlice<T>` or [`Unwritten<T>`](super::Unwritten). Every
/// element lies within it, and no two elements of a mutable view overlap. Pass `&mut view` to use a
/// mutable one again.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer};
/// # let stream = Device::new(0)?.new_stream()?;
/// let pixels = DeviceBuffer::<f32>::zeroed(&stream, 480 * 640)?;
/// let corner = pixels.as_matrix(480, 640)?.slice(0, ..100)?.slice(1, 600..)?.transposed();
/// assert_eq!((corner.shape(), corner.strides()), ([40, 100], [1, 640]));
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Strided<M, const D: usize> {
    pub(super) memory: M,
    pub(super) layout: Layout<D>,
}

/// Where the elements of a view are, counted in elements.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout<const D: usize> {
    pub offset: usize,
    pub shape: [usize; D],
    pub strides: [usize; D],
}

impl Layout<1> {
    #[inline(always)]
    pub fn list(len: usize) -> Self {
        Self { offset: 0, shape: [len], strides: [1] }
    }
}

impl<const D: usize> Layout<D> {
    /// The row-major layout of exactly `len` elements.
    #[inline]
    pub fn dense(shape: [usize; D], len: usize) -> Result<Self> {
        let (mut strides, mut count) = ([0; D], 1_usize);
        for axis in (0..D).rev() {
            strides[axis] = count;
            count = count.checked_mul(shape[axis]).ok_or_else(|| too_large(shape))?;
        }
        if count != len {
            let message = format!("the shape {shape:?} has {count} elements, and the memory {len}");
            return Err(Error::invalid(OPERATION, message));
        }
        Ok(Self { offset: 0, shape, strides })
    }

    fn within(shape: [usize; D], strides: [usize; D], len: usize) -> Result<Self> {
        shape.into_iter().try_fold(1, usize::checked_mul).ok_or_else(|| too_large(shape))?;
        let reach = |(len, stride): (usize, usize)| (len as u128 - 1) * stride as u128;
        let extent = match shape.contains(&0) {
            true => 0,
            false => shape.into_iter().zip(strides).map(reach).fold(1, u128::saturating_add),
        };
        if extent > len as u128 {
            let message = format!(
                "the shape {shape:?} with strides {strides:?} reaches over {extent} elements, and \
                 the memory has {len}"
            );
            return Err(Error::invalid(OPERATION, message));
        }
        Ok(Self { offset: 0, shape, strides })
    }

    /// Demands that each axis steps over all that the axes with smaller strides reach.
    fn without_overlap(self) -> Result<Self> {
        let Self { shape, strides, .. } = self;
        if shape.contains(&0) {
            return Ok(self);
        }
        let mut axes: [_; D] = std::array::from_fn(|axis| (strides[axis], shape[axis]));
        axes.sort_unstable();
        let mut extent = 1;
        for (stride, len) in axes.into_iter().filter(|&(_, len)| len > 1) {
            if stride < extent {
                let message = format!(
                    "the axes of a mutable view must not overlap or interleave, and those of the \
                     shape {shape:?} with strides {strides:?} do"
                );
                return Err(Error::invalid(OPERATION, message));
            }
            extent += stride * (len - 1);
        }
        Ok(self)
    }

    pub fn len(&self) -> usize {
        self.shape.into_iter().fold(1, usize::saturating_mul)
    }
}

#[cold]
fn too_large<const D: usize>(shape: [usize; D]) -> Error {
    Error::invalid(OPERATION, format!("the shape {shape:?} has more elements than a usize counts"))
}

impl<M, const D: usize> Strided<M, D> {
    /// The length of each axis.
    pub fn shape(&self) -> [usize; D] {
        self.layout.shape
    }

    /// How many elements apart the neighbours along each axis are.
    pub fn strides(&self) -> [usize; D] {
        self.layout.strides
    }

    /// Keeps a range of one axis.
    pub fn slice(mut self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let Layout { offset, shape, strides } = &mut self.layout;
        let no_axis =
            || Error::invalid(OPERATION, format!("a view of {D} axes has no axis {axis}"));
        let range = checked_range(range, *shape.get(axis).ok_or_else(no_axis)?)?;
        shape[axis] = range.len();
        // An empty view has no first element, and its strides may lead anywhere.
        if !shape.contains(&0) {
            *offset += range.start * strides[axis];
        }
        Ok(self)
    }

    /// Reorders the axes: the new axis `i` is the old axis `order[i]`.
    pub fn permuted(mut self, order: [usize; D]) -> Result<Self> {
        if !(0..D).all(|axis| order.contains(&axis)) {
            let message = format!("{order:?} does not name each of {D} axes once");
            return Err(Error::invalid(OPERATION, message));
        }
        self.layout.shape = order.map(|axis| self.layout.shape[axis]);
        self.layout.strides = order.map(|axis| self.layout.strides[axis]);
        Ok(self)
    }

    /// Reverses the order of the axes, so that a matrix's rows become its columns. Nothing moves.
    #[must_use]
    pub fn transposed(mut self) -> Self {
        self.layout.shape.reverse();
        self.layout.strides.reverse();
        self
    }
}

impl<'a, T, const D: usize> Strided<&'a DeviceSlice<T>, D> {
    /// The memory from the first element on, which the [`strides`](Self::strides) count through.
    pub fn memory(&self) -> &'a DeviceSlice<T> {
        &self.memory[self.layout.offset..]
    }
}

/// Views for the kernels of [`kernel`](crate::kernel).
impl<T> DeviceSlice<T> {
    /// All the elements, as rows that follow each other.
    #[inline]
    pub fn as_matrix(&self, rows: usize, columns: usize) -> Result<Strided<&Self, 2>> {
        self.as_tensor([rows, columns])
    }

    /// Like [`as_matrix`](Self::as_matrix), for a kernel that writes.
    #[inline]
    pub fn as_matrix_mut(&mut self, rows: usize, columns: usize) -> Result<Strided<&mut Self, 2>> {
        self.as_tensor_mut([rows, columns])
    }

    /// All the elements, in a shape whose last axis varies fastest.
    #[inline]
    pub fn as_tensor<const D: usize>(&self, shape: [usize; D]) -> Result<Strided<&Self, D>> {
        Ok(Strided { layout: Layout::dense(shape, self.len())?, memory: self })
    }

    /// Like [`as_tensor`](Self::as_tensor), for a kernel that writes.
    #[inline]
    pub fn as_tensor_mut<const D: usize>(
        &mut self,
        shape: [usize; D],
    ) -> Result<Strided<&mut Self, D>> {
        Ok(Strided { layout: Layout::dense(shape, self.len())?, memory: self })
    }

    /// Some of the elements, by a stride for each axis that counts elements. A stride of zero
    /// repeats them along its axis.
    pub fn as_strided<const D: usize>(
        &self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> Result<Strided<&Self, D>> {
        Ok(Strided { layout: Layout::within(shape, strides, self.len())?, memory: self })
    }

    /// Like [`as_strided`](Self::as_strided), for a kernel that writes. Axes that overlap or
    /// interleave are refused.
    pub fn as_strided_mut<const D: usize>(
        &mut self,
        shape: [usize; D],
        strides: [usize; D],
    ) -> Result<Strided<&mut Self, D>> {
        let layout = Layout::within(shape, strides, self.len())?.without_overlap()?;
        Ok(Strided { layout, memory: self })
    }
}
