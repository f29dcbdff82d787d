//! Copies a factor whose lines are not aligned to where they are, so that its tiles load in bulk.

use super::schedule::Class;
use super::{Input, SWAP};
use crate::kernel::{Grid, LaunchOptions, Number, Tensor, TensorMut, kernel};
use crate::{DeviceBuffer, Result};

/// A thread copies so many elements.
const GROUP: usize = 8;
/// Lines are padded to a multiple of so many elements, which is at least 16 bytes.
const PADDING: usize = 16;
/// A smaller product takes less time than another launch.
const LEAST_TERMS: usize = 1 << 21;
/// With no more rows or columns in the other factor, each tile of this one is loaded only once.
const ONE_TILE: usize = 64;

pub(super) struct Copied<T> {
    buffer: DeviceBuffer<[T; GROUP]>,
    /// The shape of the copy without its padding, with its lines along the last axis.
    shape: [usize; 4],
    /// The order of its axes that gives the factor.
    order: [usize; 4],
}

impl<T: Number> Copied<T> {
    pub fn view(&self) -> Result<Input<'_, T>> {
        let [outer, inner, lines, length] = self.shape;
        let padded = self.buffer.cast::<T>()?.as_tensor([
            outer,
            inner,
            lines,
            length.next_multiple_of(PADDING),
        ])?;
        padded.slice(3, ..length)?.permuted(self.order)
    }
}

/// The sides are the factor's own, that of the other factor, and the one that they share.
/// `along_sums` is the order of its axes that puts that one last.
pub(super) fn if_worthwhile<T: Number>(
    options: LaunchOptions<'_>,
    class: Class,
    factor: Input<'_, T>,
    sides @ [own, other, _]: [usize; 3],
    along_sums: [usize; 4],
) -> Result<Option<Copied<T>>> {
    let is_small = sides.into_iter().fold(1, usize::saturating_mul) < LEAST_TERMS;
    // Strides of zero can make a view far larger than its memory.
    let repeats = factor
        .strides()
        .into_iter()
        .zip(factor.shape())
        .any(|(stride, len)| stride == 0 && len > 1);
    let own_order = if factor.strides()[2] < factor.strides()[3] { SWAP } else { [0, 1, 2, 3] };
    // The tensor cores transpose only halves by themselves.
    let order = if matches!(class, Class::Bytes | Class::Tf32) { along_sums } else { own_order };
    let is_fit = factor.has_aligned_lines() && order == own_order;
    if is_small || repeats || other <= ONE_TILE && own > other || is_fit {
        return Ok(None);
    }
    let factor = factor.permuted(order)?;
    let shape @ [outer, inner, lines, length] = factor.shape();
    let groups = [outer, inner, lines, length.next_multiple_of(PADDING) / GROUP];
    let stream = options.stream();
    let new = DeviceBuffer::<[T; GROUP]>::uninit(stream, groups.iter().product())?;
    let buffer =
        new.written_by(stream, |to| matmul_repack::<T>(options, factor, to.into_tensor(groups)?))?;
    Ok(Some(Copied { buffer, shape, order }))
}

#[kernel(crate = crate, threads = (32, 8))]
fn matmul_repack<T: Number>(grid: Grid, from: Tensor<T, 4>, to: TensorMut<[T; GROUP], 4>) {
    let last = from.shape()[3] - 1;
    for ((outer, inner, line, group), cell) in to.cells(grid) {
        let mut values = [T::ZERO; GROUP];
        for i in 0..GROUP {
            values[i] = from[(outer, inner, line, (group * GROUP + i).min(last))];
        }
        *cell = values;
    }
}
