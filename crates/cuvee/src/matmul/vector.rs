//! The product of a matrix and one vector. It is bound by memory or by latency, so it needs no tiles.

use cuvee_ir::{Unroll, build};

use super::epilogue::{Declared, Element, Epilogue};
use super::kernels::{PackInputs, multiply_add};
use super::{Input, Output};
use crate::Result;
use crate::kernel::tile::Encoding;
use crate::kernel::{
    Block, Definition, LaunchOptions, Matrix, MatrixMut, Number, Packed, ThreadGroup,
};
use crate::kernel::{Sequence, Signature, Steps, Subscript, Val};

const THREADS: usize = 128;
const WARP: usize = 32;
/// A thread has up to so many loads of so many bytes in flight, from the matrix and from the vector.
const MOST_LOADS: usize = 6;
const LOAD_BYTES: usize = 16;
/// The assembler would aim for more, and save registers by waiting for each load in turn.
const RESIDENT_BLOCKS: u32 = 6;
/// So many rows keep a device busy even if each has only a warp.
const MANY_ROWS: usize = 4096;
/// With longer rows, a few blocks would take longer than split sums do.
const LONGEST_ROW_BYTES: usize = 1 << 16;

/// A product with one row or one column, whose matrix has its sums along its contiguous lines.
#[derive(Clone, Copy)]
pub(super) struct VectorProduct {
    /// Whether the vector is the left factor, so that the kernel's rows are the product's columns.
    is_transposed: bool,
    /// Whether a row takes a block, and not a warp.
    is_long: bool,
    /// The loads that a thread makes at once. One past the end of a row takes as long as any other.
    loads: usize,
}

impl VectorProduct {
    pub fn of<T>(a: Input<'_, T>, b: Input<'_, T>, c: [usize; 4]) -> Option<Self> {
        let bytes = a.shape()[3].saturating_mul(size_of::<T>());
        let is_transposed = match c {
            [1, 1, 1, _] if b.strides()[2] == 1 => true,
            [1, 1, _, 1] if a.strides()[3] == 1 => false,
            _ => return None,
        };
        let (chunks, rows) = (bytes / LOAD_BYTES, c[2] * c[3]);
        let is_long = chunks > WARP * MOST_LOADS * if rows < MANY_ROWS { 1 } else { 2 };
        let each = chunks.div_ceil(if is_long { THREADS } else { WARP });
        let loads = each.div_ceil(each.div_ceil(MOST_LOADS).max(1));
        (LOAD_BYTES..=LONGEST_ROW_BYTES).contains(&bytes).then_some(Self {
            is_transposed,
            is_long,
            loads,
        })
    }

    #[track_caller]
    pub fn queue<'a, E: Encoding, U: Number, P: Declared>(
        self,
        options: LaunchOptions<'_>,
        [a, b]: [Input<'a, E::Stored>; 2],
        c: Output<'a, U>,
        pack_inputs: PackInputs<'_, 'a>,
        epilogue: impl Epilogue<E::Sum, U, P>,
    ) -> Result<()> {
        let (a, b, c) = (a.matrix([0, 0])?, b.matrix([0, 0])?.transposed(), c.matrix([0, 0])?);
        let (matrix, vector, c) =
            if self.is_transposed { (b, a, c.transposed()) } else { (a, b, c) };
        let mut packed = Packed::new();
        packed.push::<Matrix<E::Stored>>(matrix).push::<Matrix<E::Stored>>(vector);
        packed.push::<MatrixMut<U>>(c).push::<bool>(self.is_transposed);
        pack_inputs(&mut packed);
        macro_rules! define {
            ($group:expr, $loads:expr) => {
                Definition::new("matmul_vector", THREADS as u32, move |signature| {
                    let group = $group(signature.parameter::<Block>("block"));
                    let record = match size_of::<E::Stored>() {
                        1 => multiply::<E, U, P, _, 16>,
                        2 => multiply::<E, U, P, _, 8>,
                        4 => multiply::<E, U, P, _, 4>,
                        _ => multiply::<E, U, P, _, 2>,
                    };
                    record(signature, group, $loads, &epilogue);
                })
            };
        }
        let definition = match (self.is_long, self.loads) {
            (false, ..=1) => define!(Block::warp, 1),
            (false, 2) => define!(Block::warp, 2),
            (false, 3..=4) => define!(Block::warp, 4),
            (false, _) => define!(Block::warp, MOST_LOADS),
            (true, ..=2) => define!(std::convert::identity, 2),
            (true, 3..=4) => define!(std::convert::identity, 4),
            (true, _) => define!(std::convert::identity, MOST_LOADS),
        };
        definition.resident_blocks(RESIDENT_BLOCKS).launch(options, packed)
    }
}

/// Each group takes a row, and each of its threads `N` neighbours at a time.
fn multiply<E: Encoding, U: Number, P: Declared, G: ThreadGroup, const N: usize>(
    signature: &mut Signature,
    group: G,
    loads: usize,
    epilogue: &dyn Fn(Element<E::Sum, U>, P) -> Val<U>,
) {
    let matrix = signature.parameter::<Matrix<E::Stored>>("matrix");
    let vector = signature.parameter::<Matrix<E::Stored>>("vector").row(0);
    let c = signature.parameter::<MatrixMut<U>>("c");
    let is_transposed = signature.parameter::<bool>("is_transposed");
    let inputs = P::declare(signature);

    let (len, zero) = (matrix.columns(), Val::<E::Sum>::default());
    let add = |sum, (a, b)| multiply_add(E::decode(a), E::decode(b), sum);
    group.claim(Steps::new(0, c.rows())).for_each(|number| {
        let (row, cell, chunks) = (matrix.row(number), c.at((number, 0)), len / N);
        let rounds = Steps::new(group.rank(), chunks).step_by(group.size() * loads);
        let sum = rounds.fold(zero, |sum, first| {
            build::set_unroll(Unroll::Never);
            // A load past the end goes to the last chunk, since a branch would hold up the rest.
            let load = |turn: usize| {
                let chunk = first + group.size() * turn;
                let start = chunk.min(chunks - 1) * N;
                (chunk.lt(chunks), row.load::<N>(start), vector.load::<N>(start))
            };
            Vec::from_iter((0..loads).map(load)).into_iter().fold(sum, |sum, (exists, a, b)| {
                sum + exists.select(a.into_iter().zip(b).fold(zero, add), zero)
            })
        });
        let last = chunks * N + group.rank();
        let sum =
            group.sum(add(sum, (row.masked().at(last).get(), vector.masked().at(last).get())));
        build::if_then(group.rank().eq(0).value(), || {
            let (first, old) = (Val::constant(0), cell.get());
            let [row, column] =
                [(first, number), (number, first)].map(|(a, b)| is_transposed.select(a, b));
            cell.set(epilogue(Element { sum, old, row, column, batch: [first; 2] }, inputs));
        });
    });
}
