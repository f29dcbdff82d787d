//! The kernel that multiplies, in its few shapes, and the one that adds up the parts of a long sum.

use cuvee_ir::{Unroll, build};

use super::epilogue::{Declared, Element, Epilogue};
use super::schedule::{Schedule, Shape};
use super::{Input, Output};
use crate::Result;
use crate::kernel::tile::{Factor, RegisterTile, Tiled, TiledMut};
use crate::kernel::{Block, Definition, Grid, LaunchOptions, Number, Packed, Sequence};
use crate::kernel::{Signature, Steps, Subscript, Tensor, TensorMut, Val};

/// Adds the epilogue's inputs to a launch.
type PackInputs<'f, 'a> = &'f dyn Fn(&mut Packed<'a>);

/// Queues the product. With several splits, `c` gets one part of the sums for each outer batch.
#[track_caller]
pub(super) fn product<'a, T: Factor, U: Number, P: Declared, E: Epilogue<T::Sum, U, P>>(
    options: LaunchOptions<'_>,
    schedule: Schedule,
    a: Input<'a, T>,
    b: Input<'a, T>,
    c: Output<'a, U>,
    pack_inputs: PackInputs<'_, 'a>,
    epilogue: E,
) -> Result<()> {
    let options = if schedule.is_paired { options.cluster(2) } else { options };
    // The transpose of the product is that of the transposes, in the other order.
    const SWAP: [usize; 4] = [0, 1, 3, 2];
    let (a, b, c) = match schedule.is_transposed {
        true => (b.permuted(SWAP)?, a.permuted(SWAP)?, c.permuted(SWAP)?),
        false => (a, b, c),
    };
    let mut packed = Packed::new();
    packed.push::<Tiled<T>>(a).push::<Tiled<T>>(b);

    macro_rules! define {
        ($shape:expr, $is_transposed:literal) => {{
            const SHAPE: Shape = $shape;
            packed.push::<TiledMut<U, { SHAPE.height }, { SHAPE.width }>>(c);
            Definition::new("matmul", schedule.threads, move |signature| {
                multiply::<
                    T,
                    U,
                    P,
                    { SHAPE.height },
                    { SHAPE.width },
                    { SHAPE.depth },
                    { SHAPE.stages },
                >(signature, $is_transposed, &epilogue);
            })
        }};
    }
    // Only the shapes of this type are compiled. The last in each list is the narrow one.
    macro_rules! choose {
        ($shapes:expr; $($number:literal)*) => {
            match (schedule.shape, schedule.is_transposed) {
                $(($number, _) => define!($shapes[$number], false),)*
                (_, false) => define!($shapes[$shapes.len() - 1], false),
                (_, true) => define!($shapes[$shapes.len() - 1], true),
            }
        };
    }
    let definition = if const { size_of::<T>() == 2 } {
        choose!(Shape::FOR_HALVES; 0 1 2 3)
    } else if const { size_of::<T>() == 4 } {
        choose!(Shape::FOR_SINGLES; 0 1 2)
    } else {
        choose!(Shape::FOR_DOUBLES; 0 1)
    };
    packed.push::<usize>(schedule.steps_in_split);
    pack_inputs(&mut packed);
    definition.launch(options, packed)
}

fn multiply<
    T: Factor,
    U: Number,
    P: Declared,
    const H: usize,
    const W: usize,
    const K: usize,
    const STAGES: usize,
>(
    signature: &mut Signature,
    is_transposed: bool,
    epilogue: &dyn Fn(Element<T::Sum, U>, P) -> Val<U>,
) {
    let block = signature.parameter::<Block>("block");
    let [a, b] = ["a", "b"].map(|name| signature.parameter::<Tiled<T>>(name));
    let c = signature.parameter::<TiledMut<U, H, W>>("c");
    // It is zero unless the sums are split.
    let steps_in_split = signature.parameter::<usize>("steps_in_split");
    let inputs = P::declare(signature);

    let steps = (a.columns() + (K - 1)) / K;
    c.tiles(block).for_each(|tile| {
        let batch = tile.batch();
        let [a, b] = [a, b].map(|factor| {
            let [outer, inner] = factor.batches();
            factor.batch(batch[0].min(outer - 1), batch[1].min(inner - 1))
        });
        let first = batch[0] * steps_in_split;
        let end = steps_in_split.eq(0).select(steps, steps.min(first + steps_in_split));
        let factors = |k| (a.tile::<H, K>(tile.row(), k), b.tile::<K, W>(k, tile.column()));
        let stages = block.pipeline::<STAGES>().stream(Steps::new(first, end), factors);
        let sums =
            stages.fold(RegisterTile::<T::Sum, H, W>::zero(block), |mut sums, (_, (a, b))| {
                sums.add_product(a, b);
                sums
            });
        tile.store(&sums.zip_indexed(&tile.load(), |sum, old, row, column| {
            let row = (tile.row() * H + row).min(c.rows() - 1);
            let column = (tile.column() * W + column).min(c.columns() - 1);
            let (row, column) = if is_transposed { (column, row) } else { (row, column) };
            epilogue(Element { sum, old, row, column, batch }, inputs)
        }));
    });
}

/// Queues the sum of `parts` along their first axis, in order.
#[track_caller]
pub(super) fn add_parts<'a, S: Factor, U: Number, P: Declared, E: Epilogue<S, U, P>>(
    options: LaunchOptions<'_>,
    parts: Input<'a, S>,
    c: Output<'a, U>,
    pack_inputs: PackInputs<'_, 'a>,
    epilogue: E,
) -> Result<()> {
    /// A thread has so many loads in flight.
    const BATCH: u8 = 16;
    let definition = Definition::new("matmul_add_parts", 64, move |signature| {
        let grid = signature.parameter::<Grid>("grid");
        let parts = signature.parameter::<Tensor<S, 4>>("parts");
        let c = signature.parameter::<TensorMut<U, 4>>("c");
        let inputs = P::declare(signature);
        c.cells(grid).for_each(|((outer, inner, row, column), cell)| {
            let sum = Steps::new(0, parts.shape()[0]).fold(Val::<S>::default(), |sum, part| {
                build::set_unroll(Unroll::By(BATCH));
                sum + parts.at((part, inner, row, column)).get()
            });
            let (old, batch) = (cell.get(), [outer, inner]);
            cell.set(epilogue(Element { sum, old, row, column, batch }, inputs));
        });
    });
    let mut packed = Packed::new();
    packed.push::<Tensor<S, 4>>(parts).push::<TensorMut<U, 4>>(c);
    pack_inputs(&mut packed);
    definition.launch(options, packed)
}
