//! Multiplies `f32`s on the tensor cores, with all their bits.
//!
//! An `f32` is exactly the sum of three `bf16`s, its *pieces*, each at most 2^-8 of the one before. Of the
//! nine products of two numbers' pieces, the least three together are under the rounding of one `f32`
//! product, and are zero if that product is exact. The other six take under half the time of `fma`.
//!
//! That holds only while no piece overflows or underflows. So the kernel that cuts the factors raises a
//! flag if it meets a very large or very small number. Both kinds of product are queued, and the flag
//! tells one of them to end at once.

use super::epilogue::{Epilogue, Inputs};
use super::kernels::{own_batch, store_tiles};
use super::repack::{GROUP, Lines, load_group};
use super::{Input, Output, scratch};
use crate::kernel::raw::build;
use crate::kernel::tile::{RegisterTile, Tiled, TiledMut};
use crate::kernel::{Bf16, Block, Definition, Grid, LaunchOptions, Number, Packed, Sequence};
use crate::kernel::{Slice, Steps, Subscript, Tensor, TensorMut, kernel};
use crate::{DeviceBuffer, DeviceSlice, Result};

/// The side of a tile of the result, and how far a stage goes along the sums.
pub(super) const SIDE: usize = 128;
pub(super) const DEPTH: usize = 64;
const PIECES: usize = 3;
/// Which pieces of the two factors are multiplied, from the least product to the greatest.
const PAIRS: [[usize; 2]; 6] = [[0, 2], [1, 1], [2, 0], [0, 1], [1, 0], [0, 0]];

/// The sizes that can be cut, besides zero. Their pieces are normal numbers, and their products finite.
const LEAST: f32 = 1.0 / (1_u128 << 100) as f32;
const MOST: f32 = (1_u64 << 63) as f32;

/// Queues the product, and gives the flag. If that is raised, `c` is left as it was.
#[track_caller]
pub(super) fn product<'a, T: Number, S: Number, U: Number, I: Inputs<'a>>(
    options: LaunchOptions<'_>,
    factors: [Input<'_, T>; 2],
    c: &mut Output<'_, U>,
    inputs: I,
    epilogue: impl Epilogue<S, U, I::OnDevice>,
) -> Result<DeviceBuffer<u32>> {
    let (mut flag, [a, b]) = (DeviceBuffer::zeroed(options.stream(), 1)?, factors.map(Lines::of));
    let pieces = [(a, cut(options, a, &mut flag)?), (b, cut(options, b, &mut flag)?)];
    let definition = Definition::new("matmul_pieces", 256, move |signature| {
        let block = signature.parameter::<Block>("block");
        let [a, b] =
            ["a", "b"].map(|name| [name; PIECES].map(|it| signature.parameter::<Tiled<Bf16>>(it)));
        build::return_if(
            signature.parameter::<Slice<u32>>("flag").masked().at(0).get().ne(0).value(),
        );
        let steps = Steps::new(0, (a[0].columns() + (DEPTH - 1)) / DEPTH);
        store_tiles::<S, U, _, SIDE, SIDE>(signature, block, false, &epilogue, &|tile| {
            let [a, b] = [a, b].map(|pieces| pieces.map(|it| own_batch(it, tile.batch())));
            let factors = |k| {
                let a = a.map(|piece| piece.tile::<SIDE, DEPTH>(tile.row(), k));
                (a, b.map(|piece| piece.tile::<DEPTH, SIDE>(k, tile.column())))
            };
            let stages = block.pipeline::<2>().stream(steps, factors);
            let sums =
                stages.fold(RegisterTile::<f32, SIDE, SIDE>::zero(block), |sums, (_, (a, b))| {
                    // The tensor cores round toward zero, which would add up over a long sum.
                    let mut part = RegisterTile::zero(block);
                    PAIRS.into_iter().for_each(|[i, j]| part.add_product(a[i], b[j]));
                    sums.zip(&part, |sum, part| sum + part)
                });
            sums.cast()
        });
    });
    let mut packed = Packed::new();
    for (lines, pieces) in &pieces {
        for piece in pieces.chunks(pieces.len() / PIECES) {
            packed.push::<Tiled<Bf16>>(lines.view(piece)?);
        }
    }
    let is_paired = c.shape()[2].div_ceil(SIDE).is_multiple_of(2);
    packed.push::<Slice<u32>>(&flag).push::<TiledMut<U, SIDE, SIDE>>(c);
    inputs.pack(&mut packed);
    definition.launch(if is_paired { options.cluster(2) } else { options }, packed)?;
    Ok(flag)
}

/// The three pieces of a factor, one after the other.
fn cut<T: Number>(
    options: LaunchOptions<'_>,
    lines: Lines<'_, T>,
    flag: &mut DeviceSlice<u32>,
) -> Result<DeviceBuffer<[Bf16; GROUP]>> {
    let (source, shape) = lines.source::<Bf16>()?;
    let len = shape.iter().product::<usize>();
    // SAFETY: the launch writes every element and reads none, and the buffer is dropped if that fails.
    let mut pieces = unsafe { scratch(options.stream(), [PIECES, len]) }?;
    let (high, rest) = pieces.split_at_mut(len);
    let (middle, low) = rest.split_at_mut(len);
    let [high, middle, low] = [high, middle, low].map(|piece| piece.as_tensor_mut(shape));
    matmul_cut::<T>(options, source, high?, middle?, low?, flag)?;
    Ok(pieces)
}

#[kernel(crate = crate, threads = (32, 8))]
fn matmul_cut<T: Number>(
    grid: Grid,
    factor: Tensor<T, 4>,
    high: TensorMut<[Bf16; GROUP], 4>,
    middle: TensorMut<[Bf16; GROUP], 4>,
    low: TensorMut<[Bf16; GROUP], 4>,
    flag: &mut [u32],
) {
    for (place, cell) in high.cells(grid) {
        let (values, mut fits) = (load_group(factor, place), true);
        let mut pieces = [[Bf16::ZERO; GROUP]; PIECES];
        for i in 0..GROUP {
            let mut rest = values[i].cast::<f32>();
            fits &= (rest == 0.0) | (rest.abs() >= LEAST) & (rest.abs() < MOST);
            for piece in 0..PIECES {
                pieces[piece][i] = rest.cast();
                rest -= pieces[piece][i].cast::<f32>();
            }
        }
        *cell = pieces[0];
        middle.masked()[place] = pieces[1];
        low.masked()[place] = pieces[2];
        if !fits {
            flag.masked().atomic()[0].store(1);
        }
    }
}
