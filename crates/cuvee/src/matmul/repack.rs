//! Copies factors whose lines are not aligned to where they are, so that their tiles load in bulk.

use super::estimate::CACHE_LINE_BYTES;
use super::schedule::Class;
use super::{Input, SWAP};
use crate::kernel::{Grid, LaunchOptions, Number, Tensor, TensorMut, device, kernel};
use crate::{DeviceBuffer, Result};

/// A thread copies so many elements.
const GROUP: usize = 8;
/// With no more rows or columns in the other factor, each tile of this one is loaded only once.
const ONE_TILE: usize = 64;
/// The copy of a larger factor would not stay in the cache.
const CACHED_BYTES: usize = 16 << 20;

/// A factor, and what it takes to copy it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a, T> {
    factor: Input<'a, T>,
    /// The order of its axes that puts a copy's lines along the last, if it is to be copied.
    order: Option<[usize; 4]>,
}

impl<'a, T: Number> Candidate<'a, T> {
    /// The sides are the factor's own, that of the other factor, and the one that they share.
    /// `along_sums` is the order of its axes that puts that one last.
    pub fn new(
        class: Class,
        factor: Input<'a, T>,
        [own, other, depth]: [usize; 3],
        along_sums: [usize; 4],
    ) -> Self {
        // Strides of zero can make a view far larger than its memory.
        let repeats = factor
            .strides()
            .into_iter()
            .zip(factor.shape())
            .any(|(stride, len)| stride == 0 && len > 1);
        let own_order = if factor.strides()[2] < factor.strides()[3] { SWAP } else { [0, 1, 2, 3] };
        // The tensor cores transpose only halves by themselves.
        let order =
            if matches!(class, Class::Bytes | Class::Tf32) { along_sums } else { own_order };
        let is_fit = factor.has_aligned_lines() && order == own_order;
        // Even one tile takes longer to load element by element than another launch does.
        let bytes = own.saturating_mul(depth).saturating_mul(size_of::<T>());
        let stays = bytes == 0 || repeats || other <= ONE_TILE && bytes > CACHED_BYTES || is_fit;
        Self { factor, order: (!stays).then_some(order) }
    }

    /// What there is to copy, with its lines along the last axis, and the copy's shape in groups.
    fn source(self) -> Result<(Input<'a, T>, [usize; 4])> {
        let Some(order) = self.order else { return Ok((self.factor, [0; 4])) };
        let source = self.factor.permuted(order)?;
        let [outer, inner, lines, length] = source.shape();
        let padded = length.next_multiple_of(CACHE_LINE_BYTES / size_of::<T>());
        Ok((source, [outer, inner, lines, padded / GROUP]))
    }

    /// The factor, in its copy if it has one.
    pub fn view<'c>(self, copy: Option<&'c DeviceBuffer<[T; GROUP]>>) -> Result<Input<'c, T>>
    where
        'a: 'c,
    {
        let Some((order, copy)) = self.order.zip(copy) else { return Ok(self.factor) };
        let (source, [outer, inner, lines, groups]) = self.source()?;
        let padded = copy.cast::<T>()?.as_tensor([outer, inner, lines, groups * GROUP])?;
        padded.slice(3, ..source.shape()[3])?.permuted(order)
    }
}

/// Makes the copies that are worthwhile, in one launch.
pub(super) fn copy<T: Number>(
    options: LaunchOptions<'_>,
    [a, b]: [Candidate<'_, T>; 2],
) -> Result<[Option<DeviceBuffer<[T; GROUP]>>; 2]> {
    if a.order.is_none() && b.order.is_none() {
        return Ok([None, None]);
    }
    let (stream, (a, a_shape), (b, b_shape)) = (options.stream(), a.source()?, b.source()?);
    let new =
        |shape: [usize; 4]| DeviceBuffer::<[T; GROUP]>::uninit(stream, shape.iter().product());
    let mut b_copy = None;
    let a_copy = new(a_shape)?.written_by(stream, |a_to| {
        let copy = new(b_shape)?.written_by(stream, |b_to| {
            let (a_to, b_to) = (a_to.into_tensor(a_shape)?, b_to.into_tensor(b_shape)?);
            matmul_repack::<T>(options, a, a_to, b, b_to)
        });
        copy.map(|copy| b_copy = Some(copy))
    })?;
    Ok([Some(a_copy), b_copy])
}

#[kernel(crate = crate, threads = (32, 8))]
fn matmul_repack<T: Number>(
    grid: Grid,
    a: Tensor<T, 4>,
    a_copy: TensorMut<[T; GROUP], 4>,
    b: Tensor<T, 4>,
    b_copy: TensorMut<[T; GROUP], 4>,
) {
    copy_groups(grid, a, a_copy);
    copy_groups(grid, b, b_copy);
}

/// The padding repeats each line's last element.
#[device(crate = crate)]
fn copy_groups<T: Number>(grid: Grid, from: Tensor<T, 4>, to: TensorMut<[T; GROUP], 4>) {
    let last = from.shape()[3] - 1;
    for ((outer, inner, line, group), cell) in to.cells(grid) {
        let mut values = [T::ZERO; GROUP];
        for i in 0..GROUP {
            values[i] = from[(outer, inner, line, (group * GROUP + i).min(last))];
        }
        *cell = values;
    }
}
