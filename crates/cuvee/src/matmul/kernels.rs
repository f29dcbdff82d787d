//! The kernel that multiplies, in its few shapes, and the one that adds up the parts of a long sum.

use cuvee_ir::{Unroll, build};

use super::epilogue::{Declared, Element, Epilogue};
use super::estimate::UNALIGNED_BLOCKS;
use super::schedule::{Class, Schedule, TileShape};
use super::{Input, Output, SWAP};
use crate::kernel::tile::{Encoding, OutputTile, RegisterTile, Tiled, TiledMut};
use crate::kernel::{Block, Definition, Grid, LaunchOptions, Matrix, Number, Packed, Sequence};
use crate::kernel::{Signature, Slice, Steps, Strided, Subscript, TensorMut, Val};
use crate::{DeviceSlice, Result};

/// Adds the epilogue's inputs to a launch.
pub(super) type PackInputs<'f, 'a> = &'f dyn Fn(&mut Packed<'a>);

/// `a * b + sum`, which floats round once.
pub(super) fn multiply_add<S: Number>(a: Val<S>, b: Val<S>, sum: Val<S>) -> Val<S> {
    Val::from_value(a.value().mul_add(b.value(), sum.value()))
}

/// Queues the product. With several splits, `c` gets one part of the sums for each outer batch.
/// A product of `f32`s is skipped if there is a flag of [`pieces`](super::pieces), and it is not raised.
#[track_caller]
pub(super) fn product<'a, E: Encoding, U: Number, P: Declared>(
    options: LaunchOptions<'_>,
    schedule: Schedule,
    [a, b]: [Input<'a, E::Stored>; 2],
    c: Output<'a, U>,
    flag: Option<&'a DeviceSlice<u32>>,
    pack_inputs: PackInputs<'_, 'a>,
    epilogue: impl Epilogue<E::Sum, U, P>,
) -> Result<()> {
    let blocks = schedule.cluster.iter().product::<usize>() as u32;
    let options = if blocks > 1 { options.cluster(blocks) } else { options };
    // The transpose of the product is that of the transposes, in the other order.
    let (a, b, c) = match schedule.is_transposed {
        true => (b.permuted(SWAP)?, a.permuted(SWAP)?, c.permuted(SWAP)?),
        false => (a, b, c),
    };
    let mut packed = Packed::new();
    packed.push::<Tiled<E::Stored>>(a).push::<Tiled<E::Stored>>(b);
    packed.push::<usize>(schedule.steps_in_split);
    if Class::of::<E>() == Class::Singles {
        packed.push::<Slice<u32>>(flag.unwrap_or(a.memory()[..0].cast()?));
    }

    macro_rules! define {
        ($class:ident, $number:expr, $is_transposed:literal) => {{
            const SHAPE: TileShape = Class::$class.shapes()[$number];
            const DEPTH: usize = SHAPE.depth_bytes / Class::$class.element_bytes();
            packed.push::<TiledMut<U, { SHAPE.height }, { SHAPE.width }>>(c);
            Definition::new("matmul", schedule.threads, move |signature| {
                multiply::<E, U, P, { SHAPE.height }, { SHAPE.width }, DEPTH, { SHAPE.stages }>(
                    signature,
                    $is_transposed,
                    &epilogue,
                );
            })
        }};
    }
    macro_rules! choose {
        ($class:ident; narrow $($narrow:literal)*; wide $($wide:literal)*) => {
            match (schedule.shape, schedule.is_transposed) {
                $(($narrow, false) => define!($class, $narrow, false),)*
                $(($narrow, true) => define!($class, $narrow, true),)*
                $(($wide, false) => define!($class, $wide, false),)*
                _ => unreachable!("the schedule has one of the class's shapes"),
            }
        };
    }
    // Only the shapes of this encoding's class are compiled.
    let definition = if const { matches!(Class::of::<E>(), Class::Bytes) } {
        choose!(Bytes; narrow 0 1; wide 2 3 4 5 6 7 8 9)
    } else if const { matches!(Class::of::<E>(), Class::Halves) } {
        choose!(Halves; narrow 0 1 10; wide 2 3 4 5 6 7 8 9)
    } else if const { matches!(Class::of::<E>(), Class::Tf32) } {
        choose!(Tf32; narrow 0 1 10; wide 2 3 4 5 6 7 8 9)
    } else if const { matches!(Class::of::<E>(), Class::Singles) } {
        choose!(Singles; narrow 0; wide 1 2 3)
    } else {
        choose!(Doubles; narrow 0; wide 1 2)
    };
    pack_inputs(&mut packed);
    match a.has_aligned_lines() && b.has_aligned_lines() {
        true => definition.launch(options, packed),
        false => definition.resident_blocks(UNALIGNED_BLOCKS).launch(options, packed),
    }
}

fn multiply<
    E: Encoding,
    U: Number,
    P: Declared,
    const H: usize,
    const W: usize,
    const K: usize,
    const STAGES: usize,
>(
    signature: &mut Signature,
    is_transposed: bool,
    epilogue: &dyn Fn(Element<E::Sum, U>, P) -> Val<U>,
) {
    let block = signature.parameter::<Block>("block");
    let [a, b] = ["a", "b"].map(|name| signature.parameter::<Tiled<E::Stored>>(name));
    // It is zero unless the sums are split.
    let steps_in_split = signature.parameter::<usize>("steps_in_split");
    if Class::of::<E>() == Class::Singles {
        let flag = signature.parameter::<Slice<u32>>("flag");
        build::return_if((flag.len().ne(0) & flag.masked().at(0).get().eq(0)).value());
    }
    let steps = (a.columns() + (K - 1)) / K;
    store_tiles::<_, _, _, H, W>(signature, block, is_transposed, epilogue, &|tile| {
        let [a, b] = [a, b].map(|factor| own_batch(factor, tile.batch()));
        let first = tile.batch()[0] * steps_in_split;
        let end = steps_in_split.eq(0).select(steps, steps.min(first + steps_in_split));
        let factors = |k| (a.tile::<H, K>(tile.row(), k), b.tile::<K, W>(k, tile.column()));
        let stages = block.pipeline::<STAGES>().stream(Steps::new(first, end), factors);
        stages.fold(RegisterTile::zero(block), |mut sums, (_, (a, b))| {
            sums.add_product_as(E::default(), a, b);
            sums
        })
    });
}

/// A factor's matrix for a batch of the output. An axis of length one serves every place along it.
pub(super) fn own_batch<T: Number>(factor: Tiled<T>, batch: [Val<usize>; 2]) -> Tiled<T> {
    let [outer, inner] = factor.batches();
    factor.batch(batch[0].min(outer - 1), batch[1].min(inner - 1))
}

/// Takes a kernel's last parameters, the output and the epilogue's inputs, and stores what the epilogue
/// makes of each tile's sums.
pub(super) fn store_tiles<S: Number, U: Number, P: Declared, const H: usize, const W: usize>(
    signature: &mut Signature,
    block: Block,
    is_transposed: bool,
    epilogue: &dyn Fn(Element<S, U>, P) -> Val<U>,
    sums_of: &dyn Fn(OutputTile<U, H, W>) -> RegisterTile<S, H, W>,
) {
    let c = signature.parameter::<TiledMut<U, H, W>>("c");
    let inputs = P::declare(signature);
    c.tiles(block).for_each(|tile| {
        tile.store_with(&sums_of(tile), |sum, old, row, column| {
            let (row, column) = if is_transposed { (column, row) } else { (row, column) };
            epilogue(Element { sum, old, row, column, batch: tile.batch() }, inputs)
        });
    });
}

/// Queues the sum of `parts` in order. Each is a row that has all of `c`'s elements.
#[track_caller]
pub(super) fn add_parts<'a, S: Number, U: Number, P: Declared, E: Epilogue<S, U, P>>(
    options: LaunchOptions<'_>,
    parts: Strided<&'a DeviceSlice<S>, 2>,
    c: Output<'a, U>,
    pack_inputs: PackInputs<'_, 'a>,
    epilogue: E,
) -> Result<()> {
    macro_rules! define {
        ($loads:literal) => {
            Definition::new("matmul_add_parts", (32, 8), move |signature| {
                add(signature, $loads, &epilogue);
            })
        };
    }
    let definition = match parts.shape()[0] {
        ..=2 => define!(2),
        3..=6 => define!(6),
        _ => define!(16),
    };
    let mut packed = Packed::new();
    packed.push::<Matrix<S>>(parts).push::<TensorMut<U, 4>>(c);
    pack_inputs(&mut packed);
    definition.launch(options, packed)
}

/// A thread has so many `loads` in flight.
fn add<S: Number, U: Number, P: Declared>(
    signature: &mut Signature,
    loads: usize,
    epilogue: &dyn Fn(Element<S, U>, P) -> Val<U>,
) {
    let grid = signature.parameter::<Grid>("grid");
    let parts = signature.parameter::<Matrix<S>>("parts");
    let c = signature.parameter::<TensorMut<U, 4>>("c");
    let inputs = P::declare(signature);
    c.cells(grid).for_each(|((outer, inner, row, column), cell)| {
        let [.., rows, columns] = c.shape();
        let own = parts.column((inner * rows + row) * columns + column).masked();
        let batches = Steps::new(0, own.len()).step_by(loads);
        let sum = batches.fold(Val::<S>::default(), |sum, first| {
            build::set_unroll(Unroll::Never);
            // Parts past the last are zeros, since a loop over the rest would load them in turn.
            let loaded = Vec::from_iter((0..loads).map(|part| own.at(first + part).get()));
            loaded.into_iter().fold(sum, |sum, part| sum + part)
        });
        let (old, batch) = (cell.get(), [outer, inner]);
        cell.set(epilogue(Element { sum, old, row, column, batch }, inputs));
    });
}
