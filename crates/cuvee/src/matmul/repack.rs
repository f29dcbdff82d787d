//! Copies factors to where their lines start with cache lines, so that their tiles load at full speed.

use super::job::{Alignment, CACHE_LINE_BYTES};
use super::schedule::Class;
use super::{Input, SWAP, scratch};
use crate::kernel::{Grid, LaunchOptions, Number, Tensor, TensorMut, device, kernel};
use crate::{DeviceBuffer, DeviceSlice, Result};

/// A thread copies so many elements.
pub(super) const GROUP: usize = 8;

/// A factor, and the order of its axes that puts the lines of its copies along the last.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a, T> {
    factor: Input<'a, T>,
    order: [usize; 4],
}

impl<'a, T: Number> Lines<'a, T> {
    /// The lines along which the factor's elements lie closest.
    pub fn of(factor: Input<'a, T>) -> Self {
        let [.., down, across] = factor.strides();
        Self { factor, order: if down < across { SWAP } else { [0, 1, 2, 3] } }
    }

    /// What there is to copy, with its lines along the last axis, and the shape in groups of a copy as `C`s.
    pub fn source<C>(self) -> Result<(Input<'a, T>, [usize; 4])> {
        let source = self.factor.permuted(self.order)?;
        let [outer, inner, lines, length] = source.shape();
        let padded = length.next_multiple_of(CACHE_LINE_BYTES / size_of::<C>());
        Ok((source, [outer, inner, lines, padded / GROUP]))
    }

    /// A copy, with the factor's own axes.
    pub fn view<C: Number>(self, copy: &DeviceSlice<[C; GROUP]>) -> Result<Input<'_, C>> {
        let (source, [outer, inner, lines, groups]) = self.source::<C>()?;
        let padded = copy.cast::<C>()?.as_tensor([outer, inner, lines, groups * GROUP])?;
        padded.slice(3, ..source.shape()[3])?.permuted(self.order)
    }
}

/// Whether strides of zero make it larger than its memory, perhaps by far.
pub(super) fn repeats<T>(factor: Input<'_, T>) -> bool {
    factor.strides().into_iter().zip(factor.shape()).any(|(stride, len)| stride == 0 && len > 1)
}

/// A factor, and whether to copy it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a, T> {
    lines: Lines<'a, T>,
    pub is_copied: bool,
}

impl<'a, T: Number> Candidate<'a, T> {
    /// The ways to take a factor that could be the quickest: as it is, copied, or either. `along_sums` is
    /// the order of its axes that puts the one that is summed over last.
    pub fn all(
        class: Class,
        factor: Input<'a, T>,
        along_sums: [usize; 4],
    ) -> impl Iterator<Item = Self> {
        let own_order = Lines::of(factor).order;
        // The tensor cores transpose only halves by themselves.
        let order =
            if matches!(class, Class::Bytes | Class::Tf32) { along_sums } else { own_order };
        let alignment =
            if order == own_order { Alignment::of(factor) } else { Alignment::Scattered };
        let ways: &[bool] = match alignment {
            _ if factor.shape().contains(&0) || repeats(factor) => &[false],
            Alignment::CacheLine | Alignment::Sector => &[false],
            Alignment::Chunk | Alignment::Element => &[false, true],
            // Even one tile takes longer to load element by element than another launch does.
            Alignment::Scattered => &[true],
        };
        ways.iter().map(move |&is_copied| Self { lines: Lines { factor, order }, is_copied })
    }

    /// The factor as the caller gave it.
    pub fn original(self) -> Input<'a, T> {
        self.lines.factor
    }

    fn source(self) -> Result<(Input<'a, T>, [usize; 4])> {
        if self.is_copied { self.lines.source::<T>() } else { Ok((self.lines.factor, [0; 4])) }
    }

    /// The factor, in its copy if it has one.
    pub fn view<'c>(self, copy: Option<&'c DeviceBuffer<[T; GROUP]>>) -> Result<Input<'c, T>>
    where
        'a: 'c,
    {
        copy.filter(|_| self.is_copied).map_or(Ok(self.lines.factor), |copy| self.lines.view(copy))
    }
}

/// Makes the copies, in one launch.
pub(super) fn copy<T: Number>(
    options: LaunchOptions<'_>,
    [a, b]: [Candidate<'_, T>; 2],
) -> Result<[Option<DeviceBuffer<[T; GROUP]>>; 2]> {
    if !a.is_copied && !b.is_copied {
        return Ok([None, None]);
    }
    let (stream, (a, a_shape), (b, b_shape)) = (options.stream(), a.source()?, b.source()?);
    // SAFETY: the launch writes every element and reads none, and the copies are dropped if it fails.
    let (mut a_copy, mut b_copy) =
        unsafe { (scratch(stream, a_shape)?, scratch(stream, b_shape)?) };
    let (a_to, b_to) = (a_copy.as_tensor_mut(a_shape)?, b_copy.as_tensor_mut(b_shape)?);
    matmul_repack::<T>(options, a, a_to, b, b_to)?;
    Ok([Some(a_copy), Some(b_copy)])
}

#[kernel(crate = crate, threads = (32, 8))]
fn matmul_repack<T: Number>(
    grid: Grid,
    a: Tensor<T, 4>,
    a_copy: TensorMut<[T; GROUP], 4>,
    b: Tensor<T, 4>,
    b_copy: TensorMut<[T; GROUP], 4>,
) {
    for (place, cell) in a_copy.cells(grid) {
        *cell = load_group(a, place);
    }
    for (place, cell) in b_copy.cells(grid) {
        *cell = load_group(b, place);
    }
}

/// The padding repeats each line's last element.
#[device(crate = crate)]
pub(super) fn load_group<T: Number>(
    from: Tensor<T, 4>,
    (outer, inner, line, group): (usize, usize, usize, usize),
) -> [T; GROUP] {
    let (last, mut values) = (from.shape()[3] - 1, [T::ZERO; GROUP]);
    for i in 0..GROUP {
        values[i] = from[(outer, inner, line, (group * GROUP + i).min(last))];
    }
    values
}
