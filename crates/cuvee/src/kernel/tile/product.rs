//! Products of tiles, by the best instructions that the target has for their type.
//!
//! | Factors | `sm_75` | `sm_80` and later | `sm_90a` |
//! |---|---|---|---|
//! | `f16` | `mma` | `mma` | `wgmma` |
//! | `bf16` | `fma` | `mma` | `wgmma` |
//! | `f32` | `fma` | `fma` | `fma` |
//! | `f64` | `fma` | `mma` | `mma` |
//!
//! A product is finished when its statement ends. That costs a block of several warpgroups little,
//! since one keeps the tensor cores busy while another waits.

use std::fmt::Write;
use std::ops::Range;

use cuvee_ir::build::bytes::{load_bytes, pack_halves};
use cuvee_ir::build::{self, Value, Variable};
use cuvee_ir::{Shuffle, Target, Type};

use super::recording::{self, Step, step};
use super::registers::{Layout, first_place, lane};
use super::shared::{CHUNK_BYTES, PANEL_BYTES, PERIOD, Split, Staged, fixed};
use super::{RegisterTile, SLAB_ROWS, SharedTile, word};
use crate::kernel::{Float, at_caller};

/// How far one instruction on 16-bit floats goes along the axis that is summed over.
const HALF_DEPTH: u32 = 16;

/// A type whose tiles can be multiplied.
pub trait Factor: Float {
    /// The type in which their products are added up: `f64` for `f64`, and `f32` for the others.
    type Sum: Factor<Sum = Self::Sum>;
}

impl Factor for f32 {
    type Sum = f32;
}

impl Factor for f64 {
    type Sum = f64;
}

#[cfg(feature = "half")]
impl Factor for half::f16 {
    type Sum = f32;
}

#[cfg(feature = "half")]
impl Factor for half::bf16 {
    type Sum = f32;
}

mod sealed {
    use super::{Staged, Value};

    pub enum Left {
        Shared(Staged),
        Registers(Vec<Value>),
    }

    pub trait Sealed {
        fn left(self) -> Left;
    }
}

use sealed::Left;

/// The left factor of a product: a [`SharedTile`], or a reference to a [`RegisterTile`].
pub trait LeftFactor<T, const H: usize, const K: usize>: sealed::Sealed {}

impl<T, const H: usize, const K: usize> LeftFactor<T, H, K> for SharedTile<T, H, K> {}
impl<T, const H: usize, const K: usize> LeftFactor<T, H, K> for &RegisterTile<T, H, K> {}

impl<T, const H: usize, const K: usize> sealed::Sealed for SharedTile<T, H, K> {
    fn left(self) -> Left {
        Left::Shared(self.staged)
    }
}

impl<T, const H: usize, const K: usize> sealed::Sealed for &RegisterTile<T, H, K> {
    fn left(self) -> Left {
        Left::Registers(self.values.clone())
    }
}

impl<S: Factor, const H: usize, const W: usize> RegisterTile<S, H, W> {
    /// Adds the matrix product of `a` and `b`. Factors of `f32` keep their full precision.
    #[track_caller]
    pub fn add_product<T: Factor<Sum = S>, const K: usize>(
        &mut self,
        a: impl LeftFactor<T, H, K>,
        b: SharedTile<T, K, W>,
    ) {
        at_caller(|| {
            let (left, right, layout) = (a.left(), b.staged.transposed(), Self::layout());
            Product { left, right, layout, depth: K as u32 }.add_to(&mut self.values);
        });
    }
}

/// Both factors are held with the axis that is summed over as their columns.
struct Product {
    left: Left,
    right: Staged,
    layout: Layout,
    depth: u32,
}

impl Product {
    fn add_to(&self, sums: &mut Vec<Value>) {
        let warp = step(Step::Warp, &[]);
        let has_mma = build::target() >= Target::Sm80;
        let record = || match self.right.format.ty {
            Type::F16 | Type::BF16 if recording::is_hopper() => *sums = self.by_wgmma(sums, warp),
            Type::F16 => self.by_mma(sums),
            Type::BF16 if has_mma => self.by_mma(sums),
            Type::F64 if has_mma => self.by_double_mma(sums),
            _ => self.by_fma(sums),
        };
        // SAFETY: the step demands the whole block. The types give the tiles shapes that agree, so
        // the reads stay in them, and nothing writes a tile while its address can be used.
        unsafe { build::trusted(record) }
    }

    fn depths(&self, step: u32) -> impl Iterator<Item = u32> + use<> {
        (0..self.depth).step_by(step as usize)
    }

    /// A thread's elements of one slab of a left factor in registers, from a column on.
    fn own_from<'v>(&self, values: &'v [Value], slab: u32, k: u32) -> &'v [Value] {
        &values[((slab * self.depth + k) / 2) as usize..]
    }

    /// The four words in which `mma` and `wgmma` take 16 by 16 elements of the left factor.
    fn fragment(&self, slab: u32, k: u32) -> Vec<Value> {
        match &self.left {
            Left::Registers(values) => {
                let pairs = self.own_from(values, slab, k)[..8].chunks(2);
                pairs.map(|pair| pack_halves(pair[0], pair[1])).collect()
            }
            Left::Shared(tile) => {
                let row = build::warp_index() * SLAB_ROWS + (lane() & 8);
                load_matrices(*tile, (row, slab * self.layout.slab_step), ((lane() & 16) >> 1, k))
            }
        }
    }

    fn by_wgmma(&self, sums: &[Value], warp: Value) -> Vec<Value> {
        let (Layout { slabs, width, slab_step }, ty) = (self.layout, self.right.format.ty);
        let is_zero = sums.iter().all(|sum| sum.known_bits() == Some(0));
        let (mut text, mut inputs) = (String::new(), Vec::new());
        let mut take = |values: &[Value]| {
            let first = sums.len() + inputs.len();
            inputs.extend_from_slice(values);
            first..first + values.len()
        };
        if !is_zero {
            for (result, input) in take(sums).enumerate() {
                let _ = write!(text, "mov.b32 {{{result}}}, {{{input}}}; ");
            }
        }
        text += "wgmma.fence.sync.aligned;";
        for k in self.depths(HALF_DEPTH) {
            let b = take(&[descriptor(self.right, fixed(0), k)]).start;
            for slab in 0..slabs {
                let (a, transposes_a) = match self.left {
                    Left::Registers(_) => (vector(take(&self.fragment(slab, k))), String::new()),
                    Left::Shared(tile) => {
                        let rows = ((warp & !3) * SLAB_ROWS, slab * slab_step);
                        let a = take(&[descriptor(tile, rows, k)]).start;
                        (format!("{{{a}}}"), format!(" {},", u8::from(tile.format.is_column_major)))
                    }
                };
                let first = slab as usize * self.layout.slab_len();
                let _ = write!(
                    text,
                    "\n\twgmma.mma_async.sync.aligned.m64n{width}k16.f32.{ty}.{ty} {}, {a}, {{{b}}}, \
                     {}, 1, 1,{transposes_a} {};",
                    vector(first..first + self.layout.slab_len()),
                    u8::from(k > 0 || !is_zero),
                    u8::from(self.right.format.is_column_major),
                );
            }
        }
        text += "\n\twgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";
        build::ptx(&text, &vec![Type::F32; sums.len()], &inputs)
    }

    fn by_mma(&self, sums: &mut [Value]) {
        let ty = self.right.format.ty;
        let mma = |sums: &mut [Value], a: &[Value], b: &[Value]| {
            multiply(&format!("m16n8k{}.row.col.f32.{ty}.{ty}.f32", 8 * b.len()), sums, a, b);
        };
        for k in self.depths(HALF_DEPTH) {
            let lefts: Vec<_> = (0..self.layout.slabs).map(|slab| self.fragment(slab, k)).collect();
            for column in (0..self.layout.width).step_by(16) {
                let rights =
                    load_matrices(self.right, ((lane() & 16) >> 1, column), (lane() & 8, k));
                for (a, slab) in lefts.iter().zip(sums.chunks_mut(self.layout.slab_len())) {
                    for (b, sums) in rights.chunks(2).zip(slab[column as usize / 2..].chunks_mut(4))
                    {
                        match build::target() {
                            Target::Sm75 => {
                                a.chunks(2).zip(b).for_each(|(a, &b)| mma(sums, a, &[b]))
                            }
                            _ => mma(sums, a, b),
                        }
                    }
                }
            }
        }
    }

    /// The element of the left factor in one of the thread's rows, and in a column that is `k` past
    /// a multiple of eight.
    fn left_from_registers(&self, values: &[Value], row: u32, start: u32, k: Value) -> Value {
        let pair = &self.own_from(values, row / 2, start)[row as usize % 2 * 2..];
        let fetch = |place: usize| pair[place].shuffle(Shuffle::Index, (lane() & !3) + (k >> 1));
        match k.known_bits() {
            Some(k) => fetch(k as usize % 2),
            None => (k & 1).eq(0).select(fetch(0), fetch(1)),
        }
    }

    fn by_double_mma(&self, sums: &mut [Value]) {
        let (first_row, own_k) = (first_place()[0], lane() & 3);
        for k in self.depths(4) {
            let left = |row: u32| match &self.left {
                Left::Shared(tile) => {
                    tile.at((first_row, self.layout.row_offset(row)), (own_k, k)).load(Type::F64)
                }
                Left::Registers(values) => {
                    self.left_from_registers(values, row, k & !7, own_k + k % 8)
                }
            };
            let lefts: Vec<_> = (0..2 * self.layout.slabs).map(left).collect();
            for column in (0..self.layout.width).step_by(8) {
                let b = self.right.at((lane() >> 2, column), (own_k, k)).load(Type::F64);
                for (row, &a) in lefts.iter().enumerate() {
                    let sums = &mut sums[self.pair(row, column)];
                    multiply("m8n8k4.row.col.f64.f64.f64.f64", sums, &[a], &[b]);
                }
            }
        }
    }

    /// Where the thread keeps its two sums in one of its rows and the eight columns from `column` on.
    fn pair(&self, row: usize, column: u32) -> Range<usize> {
        let first = row / 2 * self.layout.slab_len() + column as usize / 2 + row % 2 * 2;
        first..first + 2
    }

    fn by_fma(&self, sums: &mut [Value]) {
        // Registers cannot be indexed by a counter.
        if let Left::Registers(_) = self.left {
            return self.depths(PERIOD).for_each(|k| self.add_eight(sums, fixed(k)));
        }
        let variables: Vec<_> = sums.iter().map(|&sum| Variable::new(sum)).collect();
        let read = |sums: &mut [Value]| {
            sums.iter_mut().zip(&variables).for_each(|(sum, variable)| *sum = variable.get());
        };
        build::for_range(word(0), self.depth / PERIOD, 1, |round| {
            read(sums);
            self.add_eight(sums, (round * PERIOD, 0));
            variables.iter().zip(&*sums).for_each(|(variable, &sum)| variable.set(sum));
        });
        read(sums);
        build::forget_variables_from(variables[0]);
    }

    /// Adds eight terms to each sum, from `start` on and in order.
    fn add_eight(&self, sums: &mut [Value], start: Split) {
        let ([first_row, first_column], sum_type) = (first_place(), sums[0].ty());
        let terms = CHUNK_BYTES / self.right.format.ty.bytes();
        for further in (0..PERIOD).step_by(terms as usize) {
            let k = (start.0, start.1 + further);
            let left = |row: u32| match &self.left {
                Left::Shared(tile) => {
                    load_block(*tile, (first_row, self.layout.row_offset(row)), 1, k)
                }
                Left::Registers(values) => (further..further + terms)
                    .map(|k| self.left_from_registers(values, row, start.1, word(k)))
                    .collect(),
            };
            let widened = |all: Vec<Value>| all.into_iter().map(|it| it.cast(sum_type)).collect();
            let lefts: Vec<Vec<_>> = (0..2 * self.layout.slabs).map(left).map(widened).collect();
            for column in (0..self.layout.width).step_by(8) {
                let rights: Vec<_> = widened(load_block(self.right, (first_column, column), 2, k));
                for (term, rights) in rights.chunks(2).enumerate() {
                    for (row, lefts) in lefts.iter().enumerate() {
                        for (sum, &b) in sums[self.pair(row, column)].iter_mut().zip(rights) {
                            *sum = lefts[term].mul_add(b, *sum);
                        }
                    }
                }
            }
        }
    }
}

/// Reads a chunk's worth of columns from some neighbouring rows, and gives them column by column.
fn load_block(tile: Staged, (row, down): Split, rows: u32, (column, on): Split) -> Vec<Value> {
    let (ty, columns) = (tile.format.ty, CHUNK_BYTES / tile.format.ty.bytes());
    let load = |[more_rows, more_columns]: [u32; 2], count: u32| {
        let first = tile.at((row, down + more_rows), (column, on + more_columns));
        load_bytes(first, &vec![ty; count as usize], count * ty.bytes())
    };
    if tile.format.is_column_major {
        return (0..columns).flat_map(|column| load([0, column], rows)).collect();
    }
    let rows: Vec<_> = (0..rows).map(|row| load([row, 0], columns)).collect();
    (0..columns as usize).flat_map(|column| rows.iter().map(move |row| row[column])).collect()
}

/// Reads four matrices of 8 by 8 halves. Each eight lanes name the corner of one.
fn load_matrices(tile: Staged, row: Split, column: Split) -> Vec<Value> {
    let (line, place, transposes) =
        if tile.format.is_column_major { (column, row, ".trans") } else { (row, column, "") };
    let address = tile.in_line((line.0 + (lane() & 7), line.1), place).value();
    let load =
        format!("ldmatrix.sync.aligned.m8n8.x4{transposes}.shared.b16 {}, [{{4}}];", vector(0..4));
    build::ptx(&load, &[Type::U32; 4], &[address])
}

/// Records one `mma` of this shape and these types.
fn multiply(kind: &str, sums: &mut [Value], a: &[Value], b: &[Value]) {
    let mut next = 0;
    let operands = [sums.len(), a.len(), b.len(), sums.len()].map(|len| {
        next += len;
        vector(next - len..next)
    });
    let statement = format!("mma.sync.aligned.{kind} {};", operands.join(", "));
    let results = build::ptx(&statement, &vec![sums[0].ty(); sums.len()], &[a, b, sums].concat());
    sums.copy_from_slice(&results);
}

/// The operands of inline PTX with these numbers, as a vector.
pub(super) fn vector(operands: Range<usize>) -> String {
    let names: Vec<_> = operands.map(|number| format!("{{{number}}}")).collect();
    format!("{{{{{}}}}}", names.join(", "))
}

/// What tells `wgmma` where a factor's rows from a multiple of 64 on are, from column `k` on.
fn descriptor(tile: Staged, (row, down): Split, k: u32) -> Value {
    const SWIZZLE_128_BYTES: u32 = 1 << 30;
    const ADDRESS_MASK: u32 = (1 << 18) - 1;
    let (format, width) = (tile.format, tile.format.panel_width());
    let (row_bytes, k_bytes) = match format.is_column_major {
        true => (format.panel_bytes() / width, k * PANEL_BYTES),
        false => (PANEL_BYTES, k / width * format.panel_bytes() + k % width * format.ty.bytes()),
    };
    // Its fields count chunks: the start, the step between panels, and that between periods.
    let start = ((tile.start + row * row_bytes) & ADDRESS_MASK) >> CHUNK_BYTES.ilog2();
    let fixed =
        (down * row_bytes + k_bytes) / CHUNK_BYTES + ((format.panel_bytes() / CHUNK_BYTES) << 16);
    (start + fixed).join((PERIOD * PANEL_BYTES / CHUNK_BYTES) | SWIZZLE_128_BYTES)
}
