//! Products of tiles, by the best instructions that the target has for their type.
//!
//! | Factors | `sm_75` | `sm_80` and later | `sm_90a` |
//! |---|---|---|---|
//! | `f16` | `mma` | `mma` | `wgmma` |
//! | `bf16` | `fma` | `mma` | `wgmma` |
//! | `f32` | `fma` | `fma` | `fma` |
//! | `f64` | `fma` | `mma` | `mma` |
//! | `tf32` | `fma` | `mma` | `wgmma` |
//! | `i8`, `u8` | `mma` | `mma` | `wgmma` |
//! | 8-bit floats | `mma` on `f16` | `mma` on `f16` | `wgmma` |
//!
//! `wgmma` can transpose only 16-bit factors, so others get it only if their lines run along the sums.
//!
//! A product is recorded as finished when its statement ends, and `overlap.rs` moves that wait on.

use std::fmt::Write;
use std::ops::Range;

use cuvee_ir::build::bytes::{load_bytes, recut};
use cuvee_ir::build::{self, Value, Variable};
use cuvee_ir::{IN_PLACE, Shuffle, Target, Type};

use super::encoding::Reading;
use super::pipeline::balanced;
use super::recording::{self, Step, step};
use super::registers::{RegisterLayout, first_place, lane};
use super::shared::{CHUNK_BYTES, PANEL_BYTES, PERIOD, Split, Staged, fixed};
use super::{Encoding, Factor, RegisterTile, SLAB_ROWS, SharedTile, refuse, word};
use crate::kernel::{Number, at_caller};

/// How far one instruction of the tensor cores goes along the axis that is summed over.
const DEPTH_BYTES: u32 = 32;
/// Products of 8-bit floats are added to their sums in parts of at most so many columns.
const PART_WIDTH: u32 = 128;
/// A product by `fma` holds so many columns of the right factor in registers.
const COLUMNS_AT_ONCE: u32 = 64;

mod sealed {
    use super::{Staged, Value};

    pub enum Left {
        Shared(Staged),
        Registers { values: Vec<Value>, pairs: Vec<Value> },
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
        Left::Registers { values: self.values.clone(), pairs: self.pairs.clone() }
    }
}

impl<S: Number, const H: usize, const W: usize> RegisterTile<S, H, W> {
    /// Adds the matrix product of `a` and `b`. Factors of `f32` keep their full precision, and sums
    /// of integers wrap.
    #[track_caller]
    pub fn add_product<T: Factor<Sum = S>, const K: usize>(
        &mut self,
        a: impl LeftFactor<T, H, K>,
        b: SharedTile<T, K, W>,
    ) {
        self.add_product_as(T::ZERO, a, b);
    }

    /// The same, for elements that are read as [`Tf32`](super::Tf32), [`E4m3`](super::E4m3) or
    /// [`E5m2`](super::E5m2).
    #[track_caller]
    pub fn add_product_as<E: Encoding<Sum = S>, const K: usize>(
        &mut self,
        encoding: E,
        a: impl LeftFactor<E::Stored, H, K>,
        b: SharedTile<E::Stored, K, W>,
    ) {
        let _ = encoding;
        self.multiply::<E, K>(a.left(), b, &mut || {});
    }

    /// Adds a product as [`add_product`](Self::add_product) does, and runs `meanwhile`. Where the
    /// tensor cores work apart from the threads, the two overlap.
    #[track_caller]
    pub fn add_product_during<T: Factor<Sum = S>, const K: usize, R>(
        &mut self,
        a: impl LeftFactor<T, H, K>,
        b: SharedTile<T, K, W>,
        meanwhile: impl FnOnce() -> R,
    ) -> R {
        let (mut meanwhile, mut result) = (Some(meanwhile), None);
        self.multiply::<T, K>(a.left(), b, &mut || result = meanwhile.take().map(balanced));
        result.expect("a product runs it once")
    }

    #[track_caller]
    fn multiply<E: Encoding, const K: usize>(
        &mut self,
        left: Left,
        b: SharedTile<E::Stored, K, W>,
        meanwhile: &mut dyn FnMut(),
    ) {
        let (right, reading) = (b.staged.transposed(), Reading::of::<E>());
        let is_under_way = at_caller(|| {
            if !(K * size_of::<E::Stored>()).is_multiple_of(DEPTH_BYTES as usize) {
                let problem = format!("a product of 8-bit factors cannot sum {K} terms");
                refuse(problem, "Make that side of its tiles a multiple of 32.");
                return false;
            }
            let product = Product { left, right, reading, layout: Self::layout(), depth: K as u32 };
            product.start(&mut self.values)
        });
        let start = build::position();
        meanwhile();
        if is_under_way {
            if build::position() != start {
                at_caller(|| step(Step::KeepOrder, &[]));
            }
            at_caller(await_products);
        }
    }
}

fn await_products() {
    step(Step::AwaitProducts, &[]);
}

/// Both factors are held with the axis that is summed over as their columns.
struct Product {
    left: Left,
    right: Staged,
    reading: Reading,
    layout: RegisterLayout,
    depth: u32,
}

impl Product {
    /// Tells whether the sums are still on their way, so that they must not be read yet.
    fn start(&self, sums: &mut Vec<Value>) -> bool {
        let (warp, ty) = (step(Step::Warp, &[]), self.right.format.ty);
        let is_turing = build::target() == Target::Sm75;
        let is_transposed = self.right.format.is_column_major
            || matches!(self.left, Left::Shared(tile) if tile.format.is_column_major);
        let has_wgmma = recording::is_hopper() && (ty.is_half() || !is_transposed);
        let record = || {
            match (ty, self.reading) {
                (Type::F64 | Type::F32 | Type::BF16, _) if is_turing => self.by_fma(sums),
                (Type::F32, Reading::Plain) => self.by_fma(sums),
                (Type::F64, _) => self.by_double_mma(sums),
                _ if !has_wgmma => self.by_mma(sums),
                _ if self.reading.is_fp8() => self.by_wgmma_in_parts(sums, warp),
                _ => {
                    *sums = self.by_wgmma(sums, 0, warp);
                    return true;
                }
            }
            false
        };
        // SAFETY: the step demands the whole block. The types give the tiles shapes that agree, so
        // the reads stay in them, and nothing writes a tile while its address can be used.
        unsafe { build::trusted(record) }
    }

    /// How many elements there are in so many bytes.
    fn elements(&self, bytes: u32) -> u32 {
        bytes / self.right.format.ty.bytes()
    }

    fn depths(&self, step: u32) -> impl Iterator<Item = u32> + use<> {
        (0..self.depth).step_by(step as usize)
    }

    /// A thread's elements of one slab of a left factor in registers, from a column on.
    fn own_from<'v>(&self, values: &'v [Value], slab: u32, k: u32) -> &'v [Value] {
        &values[((slab * self.depth + k) / 2) as usize..]
    }

    /// The four words in which `mma` and `wgmma` take 16 rows by 32 bytes of the left factor.
    fn fragment(&self, slab: u32, k: u32) -> Vec<Value> {
        let values = match &self.left {
            Left::Shared(tile) => {
                let row = (build::warp_index() * SLAB_ROWS, slab * self.layout.slab_step);
                return load_squares(*tile, row, k, true);
            }
            Left::Registers { pairs, .. } if !pairs.is_empty() => {
                return pairs[((slab * self.depth + k) / 4) as usize..][..4].to_vec();
            }
            Left::Registers { values, .. } => values,
        };
        let (own, ty, place) = (self.own_from(values, slab, k), values[0].ty(), lane() & 3);
        let word = |number: u32| match ty.bytes() {
            4 => {
                let (row, within) = (2 * slab + number % 2, place + number / 2 * 4);
                self.left_from_registers(values, row, k, within).bitcast(Type::U32)
            }
            // The thread has two bytes of each eight, and needs those of two neighbouring threads.
            _ => {
                let own = &own[(number / 2 * 8 + number % 2 * 2) as usize..];
                let own = recut(&[own[0], own[1], own[4], own[5]], &[Type::U32])[0];
                let first = (lane() & !3) + (place & 1) * 2;
                let half = |from| own.shuffle(Shuffle::Index, from) >> ((place & 2) * 8);
                half(first) & 0xffff | half(first + 1) << 16
            }
        };
        (0..4).map(word).collect()
    }

    /// Starts the product for the columns from `column` on. `sums` has as many as it is to cover.
    fn by_wgmma(&self, sums: &[Value], column: u32, warp: Value) -> Vec<Value> {
        let (RegisterLayout { slabs, slab_step, .. }, ty) = (self.layout, self.right.format.ty);
        let (slab_len, name) = (sums.len() / slabs as usize, self.reading.name(ty));
        let (depth, sum_name) = (self.elements(DEPTH_BYTES), sum_name(sums));
        let is_zero = sums.iter().all(|sum| sum.known_bits() == Some(0));
        let (mut text, mut inputs) = (String::new(), Vec::new());
        let mut take = |values: &[Value]| {
            let first = sums.len() + inputs.len();
            inputs.extend_from_slice(values);
            first..first + values.len()
        };
        if !is_zero {
            take(sums);
            text += IN_PLACE;
        }
        text += "wgmma.fence.sync.aligned;";
        for k in self.depths(depth) {
            let b = take(&[descriptor(self.right, fixed(column), k)]).start;
            for slab in 0..slabs {
                // Whether to add to the sums, two signs for floats, and what to transpose for halves.
                let mut options = vec![k > 0 || !is_zero];
                options.extend([true; 2].into_iter().filter(|_| sums[0].ty().is_float()));
                let mut transposes = |tile: Staged| {
                    options.extend(ty.is_half().then_some(tile.format.is_column_major));
                };
                let a = match self.left {
                    Left::Registers { .. } => vector(take(&self.fragment(slab, k))),
                    Left::Shared(tile) => {
                        transposes(tile);
                        let rows = ((warp & !3) * SLAB_ROWS, slab * slab_step);
                        format!("{{{}}}", take(&[descriptor(tile, rows, k)]).start)
                    }
                };
                transposes(self.right);
                let first = slab as usize * slab_len;
                let _ = write!(
                    text,
                    "\n\twgmma.mma_async.sync.aligned.m64n{}k{depth}.{sum_name}.{name}.{name} \
                     {}, {a}, {{{b}}}{};",
                    2 * slab_len,
                    vector(first..first + slab_len),
                    String::from_iter(options.iter().map(|&it| if it { ", 1" } else { ", 0" })),
                );
            }
        }
        text += "\n\twgmma.commit_group.sync.aligned;";
        build::ptx(&text, &vec![sums[0].ty(); sums.len()], &inputs)
    }

    /// With 8-bit floats `wgmma` keeps only 14 bits of a sum, so it is given only this product's terms.
    fn by_wgmma_in_parts(&self, sums: &mut [Value], warp: Value) {
        let RegisterLayout { slabs, width, .. } = self.layout;
        for column in (0..width).step_by(PART_WIDTH as usize) {
            let len = (width - column).min(PART_WIDTH) as usize / 2;
            let zeros = vec![build::from_bits(Type::F32, 0); len * slabs as usize];
            let part = self.by_wgmma(&zeros, column, warp);
            await_products();
            for (sums, part) in sums.chunks_mut(self.layout.slab_len()).zip(part.chunks(len)) {
                let sums = sums[column as usize / 2..].iter_mut();
                sums.zip(part).for_each(|(sum, &more)| *sum = *sum + more);
            }
        }
    }

    fn by_mma(&self, sums: &mut [Value]) {
        for k in self.depths(self.elements(DEPTH_BYTES)) {
            let lefts: Vec<_> =
                (0..self.layout.slabs).map(|slab| self.widened(self.fragment(slab, k))).collect();
            for column in (0..self.layout.width).step_by(16) {
                let rights = self.widened(load_squares(self.right, fixed(column), k, false));
                for (lefts, slab) in lefts.iter().zip(sums.chunks_mut(self.layout.slab_len())) {
                    for (a, rights) in lefts.chunks(4).zip(rights.chunks(4)) {
                        let sums = slab[column as usize / 2..].chunks_mut(4);
                        rights.chunks(2).zip(sums).for_each(|(b, sums)| self.mma(sums, a, b));
                    }
                }
            }
        }
    }

    /// Makes two fragments of `f16` from one of 8-bit floats: its odd terms and its even ones.
    fn widened(&self, words: Vec<Value>) -> Vec<Value> {
        if !self.reading.is_fp8() {
            return words;
        }
        let even = words.iter().map(|&word| word << 8);
        words.iter().copied().chain(even).map(|word| self.reading.to_halves(word)).collect()
    }

    /// Adds the product of two fragments to 16 by 8 sums. Turing takes smaller pieces.
    fn mma(&self, sums: &mut [Value], a: &[Value], b: &[Value]) {
        let (ty, reading) = match self.reading.is_fp8() {
            true => (Type::F16, Reading::Plain),
            false => (self.right.format.ty, self.reading),
        };
        let (name, sum_name) = (reading.name(ty), sum_name(sums));
        let issue = |sums: &mut [Value], a: &[Value], b: &[Value]| {
            let (m, k) = (4 * sums.len(), b.len() as u32 * CHUNK_BYTES / ty.bytes());
            multiply(
                &format!("m{m}n8k{k}.row.col.{sum_name}.{name}.{name}.{sum_name}"),
                sums,
                a,
                b,
            );
        };
        if build::target() > Target::Sm75 {
            return issue(sums, a, b);
        }
        for (a, b) in a.chunks(2).zip(b.chunks(1)) {
            match ty {
                Type::F16 => issue(sums, a, b),
                _ => sums.chunks_mut(2).zip(a.chunks(1)).for_each(|(sums, a)| issue(sums, a, b)),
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
        let (first_row, place) = (first_place()[0], lane() & 3);
        // Any four terms can go together. These spare the right factor conflicts between banks.
        let along_lines =
            !self.right.format.is_column_major && matches!(self.left, Left::Shared(_));
        let (own_k, steps) = match along_lines {
            true => ((place & 1) + (place & 2) * 4, [0, 2, 4, 6]),
            false => (place * 2, [0, 1, 8, 9]),
        };
        // From compute capability 9.0 on, only the taller shape runs at full speed.
        let rows = if build::target() >= Target::Sm90 { 2 } else { 1 };
        for k in self.depths(16).flat_map(|first| steps.map(|step| first + step)) {
            let left = |row: u32| match &self.left {
                Left::Shared(tile) => {
                    tile.at((first_row, self.layout.row_offset(row)), (own_k, k)).load(Type::F64)
                }
                Left::Registers { values, .. } => {
                    self.left_from_registers(values, row, k & !7, own_k + k % 8)
                }
            };
            let lefts: Vec<_> = (0..2 * self.layout.slabs).map(left).collect();
            for column in (0..self.layout.width).step_by(8) {
                let b = self.right.at((lane() >> 2, column), (own_k, k)).load(Type::F64);
                for (row, a) in (0..).step_by(rows).zip(lefts.chunks(rows)) {
                    let sums = &mut sums[self.pair(row, column).start..][..2 * rows];
                    multiply(&format!("m{}n8k4.row.col.f64.f64.f64.f64", 8 * rows), sums, a, &[b]);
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
        let own = if let Left::Registers { values, .. } = &self.left { &values[..] } else { &[] };
        let variables: Vec<_> = sums.iter().chain(own).map(|&it| Variable::new(it)).collect();
        let read = || Vec::from_iter(variables.iter().map(|it| it.get()));
        build::for_range(word(0), self.depth / PERIOD, 1, |round| {
            let mut values = read();
            let (sums, own) = values.split_at_mut(sums.len());
            self.add_eight(sums, own, round * PERIOD);
            // Registers cannot be indexed by a counter, so those of the next eight columns move up.
            own.chunks_mut(self.depth as usize / 2).for_each(|slab| slab.rotate_left(4));
            variables.iter().zip(values).for_each(|(variable, value)| variable.set(value));
        });
        sums.copy_from_slice(&read()[..sums.len()]);
        build::forget_variables_from(variables[0]);
    }

    /// Adds eight terms to each sum, from `start` on and in order. A left factor in registers has those
    /// first in each slab of `own`.
    fn add_eight(&self, sums: &mut [Value], own: &[Value], start: Value) {
        let [first_row, first_column] = first_place();
        let terms = CHUNK_BYTES / self.right.format.ty.bytes();
        for further in (0..PERIOD).step_by(terms as usize) {
            let k = (start, further);
            let left = |row: u32| match &self.left {
                Left::Shared(tile) => {
                    load_block(*tile, (first_row, self.layout.row_offset(row)), 1, k)
                }
                Left::Registers { .. } => (further..further + terms)
                    .map(|k| self.left_from_registers(own, row, 0, word(k)))
                    .collect(),
            };
            let widened =
                |all: Vec<Value>| all.into_iter().map(|it| self.reading.decode(it)).collect();
            let lefts: Vec<Vec<_>> = (0..2 * self.layout.slabs).map(left).map(widened).collect();
            // Going back and forth keeps one operand of each product in the hardware's cache of them.
            for first in (0..self.layout.width).step_by(COLUMNS_AT_ONCE as usize) {
                let columns = (first..self.layout.width.min(first + COLUMNS_AT_ONCE)).step_by(8);
                let load = |column| {
                    (column, widened(load_block(self.right, (first_column, column), 2, k)))
                };
                let rights: Vec<(_, Vec<_>)> = columns.map(load).collect();
                let mut places = Vec::from_iter(rights.iter().flat_map(|it| [(it, 0), (it, 1)]));
                for term in 0..terms as usize {
                    for (row, lefts) in lefts.iter().enumerate() {
                        for &((column, rights), place) in &places {
                            let sum = &mut sums[self.pair(row, *column).start + place];
                            *sum = lefts[term].mul_add(rights[2 * term + place], *sum);
                        }
                        places.reverse();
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

/// Reads 16 rows by 32 bytes as four words in each lane, one from each square of 8 rows by 16 bytes.
/// They go down and then across for a left factor, and across and then down for a right one.
fn load_squares(tile: Staged, (row, down): Split, k: u32, is_left: bool) -> Vec<Value> {
    let (ty, is_column_major) = (tile.format.ty, tile.format.is_column_major);
    let (side, in_word) = (CHUNK_BYTES / ty.bytes(), 4 / ty.bytes());
    if is_column_major && !ty.is_half() {
        let (row, column) = (row + (lane() >> 2), (lane() & 3) * in_word);
        let word = |number: u32| {
            let [lower, further] =
                if is_left { [number % 2, number / 2] } else { [number / 2, number % 2] };
            let load =
                |i| tile.at((row, down + 8 * lower), (column, k + side * further + i)).load(ty);
            recut(&Vec::from_iter((0..in_word).map(load)), &[Type::U32])[0]
        };
        return (0..4).map(word).collect();
    }
    // Each eight lanes name the lines of one square.
    let [first, second] = [3, 4].map(|bit| (lane() >> bit) & 1);
    let [lower, further] = if is_left { [first, second] } else { [second, first] };
    let (row, column) = ((row + lower * 8, down), (further * side, k));
    let (line, place, transposes) =
        if is_column_major { (column, row, ".trans") } else { (row, column, "") };
    let address = tile.in_line((line.0 + (lane() & 7), line.1), place).value();
    let load =
        format!("ldmatrix.sync.aligned.m8n8.x4{transposes}.shared.b16 {}, [{{4}}];", vector(0..4));
    build::ptx(&load, &[Type::U32; 4], &[address])
}

/// What PTX calls the type of sums that are not `f64`.
fn sum_name(sums: &[Value]) -> &'static str {
    if sums[0].ty().is_float() { "f32" } else { "s32" }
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
