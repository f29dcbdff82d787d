//! Tiles in registers, in the layout of the tensor cores' sums.
//!
//! The block's warps take turns with slabs of 16 rows. In a slab, lane `l` has rows `l / 4` and
//! `l / 4 + 8`, and of every eight columns the two from `2 * (l % 4)` on. So a row stays within four
//! lanes, and a result can be the left factor of the next product with no exchange.

use std::marker::PhantomData;

use cuvee_ir::build::bytes::{pack_halves, recut};
use cuvee_ir::build::{self, Value};
use cuvee_ir::{Shuffle, Type, WARP_SIZE};

use super::global::is_side;
use super::recording;
use super::shared::Split;
use super::{SLAB_ROWS, refuse};
use crate::kernel::{Block, Carrier, Carry, IntoVal, Number, Scalar, Val, at_caller};

/// Which elements of a register tile a thread has, and in which order.
#[derive(Clone, Copy, Debug)]
pub(super) struct RegisterLayout {
    pub slabs: u32,
    pub width: u32,
    /// The rows from one of a warp's slabs to its next.
    pub slab_step: u32,
}

impl RegisterLayout {
    /// A height that the block's warps cannot share evenly is refused.
    pub fn new(height: usize, width: usize) -> Self {
        let (threads, height) = (recording::threads(), height as u32);
        let slab_step = threads / WARP_SIZE * SLAB_ROWS;
        if !height.is_multiple_of(slab_step) {
            let problem = format!("{threads} threads cannot share a tile of {height} rows");
            refuse(problem, "Make its height a multiple of half the number of threads.");
        }
        Self { slabs: height.div_ceil(slab_step), width: width as u32, slab_step }
    }

    /// The number of a thread's elements in one slab.
    pub fn slab_len(self) -> usize {
        self.width as usize / 2
    }

    pub fn len(self) -> usize {
        self.slabs as usize * self.slab_len()
    }

    /// Which of the thread's rows has an element. It has two in each slab.
    pub fn row_number(self, element: usize) -> usize {
        element / self.slab_len() * 2 + element / 2 % 2
    }

    /// How far one of the thread's rows is from its first.
    pub fn row_offset(self, number: u32) -> u32 {
        number / 2 * self.slab_step + number % 2 * 8
    }

    /// How far each element's row and column are from those of the thread's first.
    pub fn offsets(self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.len()).map(move |element| {
            let (row, in_slab) =
                (self.row_number(element) as u32, (element % self.slab_len()) as u32);
            [self.row_offset(row), in_slab / 4 * 8 + in_slab % 2]
        })
    }
}

pub(super) fn lane() -> Value {
    build::thread_index() & (WARP_SIZE - 1)
}

/// The row and column of the thread's first element, as `U32`s.
pub(super) fn first_place() -> [Value; 2] {
    [build::warp_index() * SLAB_ROWS + (lane() >> 2), (lane() & 3) * 2]
}

/// `H` by `W` elements that are spread over the registers of a block's threads.
///
/// `H` is a multiple of half the number of threads, and `W` is a multiple of 16, up to 256. Each
/// thread holds `H * W / threads` elements, and should not hold more than about 200 in all its tiles.
#[derive(Clone, Debug)]
#[must_use]
pub struct RegisterTile<T, const H: usize, const W: usize> {
    pub(super) values: Vec<Value>,
    /// The same elements in pairs, if they are 16-bit floats. Loops carry these, and products and
    /// stores take them.
    pub(super) pairs: Vec<Value>,
    ty: PhantomData<T>,
}

impl<T: Scalar, const H: usize, const W: usize> RegisterTile<T, H, W> {
    pub(super) fn layout() -> RegisterLayout {
        const { assert!(is_side(W), "a tile's width is a multiple of 16, up to 256") };
        const { assert!(0 < H && H <= 1024, "a register tile has from 64 to 1024 rows") };
        RegisterLayout::new(H, W)
    }

    pub(super) fn new(values: impl IntoIterator<Item = Value>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        let pairs = values.chunks(2).filter(|_| T::TYPE.is_half());
        // SAFETY: it only computes.
        let pairs =
            unsafe { build::trusted(|| pairs.map(|it| pack_halves(it[0], it[1])).collect()) };
        Self { values, pairs, ty: PhantomData }
    }

    pub(super) fn from_places(mut element: impl FnMut(Split, Split) -> Value) -> Self {
        let [row, column] = first_place();
        Self::new(Self::layout().offsets().map(|[down, on]| element((row, down), (column, on))))
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = Val<T>> {
        self.values.iter().map(|&value| Val::from_value(value))
    }

    /// The row and column of each of the thread's elements.
    fn places() -> impl Iterator<Item = (Val<usize>, Val<usize>)> {
        let [row, column] = first_place().map(|first| first.cast(Type::U64));
        let at =
            move |[down, on]: [u32; 2]| (Val::from_value(row + down), Val::from_value(column + on));
        Self::layout().offsets().map(at)
    }

    /// A tile of zeros.
    #[track_caller]
    pub fn zero(block: Block) -> Self {
        let _ = block;
        at_caller(|| Self::new(vec![Val::<T>::default().value(); Self::layout().len()]))
    }

    /// Applies a function to each element.
    #[track_caller]
    pub fn map<U: Scalar>(&self, function: impl Fn(Val<T>) -> Val<U>) -> RegisterTile<U, H, W> {
        RegisterTile::new(self.elements().map(|element| function(element).value()))
    }

    /// Applies a function to each element, and its row and column in the tile.
    #[track_caller]
    pub fn map_indexed<U: Scalar>(
        &self,
        function: impl Fn(Val<T>, Val<usize>, Val<usize>) -> Val<U>,
    ) -> RegisterTile<U, H, W> {
        let all = self.elements().zip(Self::places());
        RegisterTile::new(
            all.map(|(element, (row, column))| function(element, row, column).value()),
        )
    }

    /// Lets each thread visit its elements, with their rows and columns in the tile. What it does
    /// with them is checked as any thread's code is.
    #[track_caller]
    pub fn for_each(&self, visit: impl Fn(Val<T>, Val<usize>, Val<usize>)) {
        let all = self.elements().zip(Self::places());
        all.for_each(|(element, (row, column))| visit(element, row, column));
    }

    /// Applies a function to each element and the one at the same place of another tile.
    #[track_caller]
    pub fn zip<U: Scalar, V: Scalar>(
        &self,
        other: &RegisterTile<U, H, W>,
        function: impl Fn(Val<T>, Val<U>) -> Val<V>,
    ) -> RegisterTile<V, H, W> {
        RegisterTile::new(
            self.elements().zip(other.elements()).map(|(a, b)| function(a, b).value()),
        )
    }

    /// Applies a function to each element, its counterpart in another tile, its row and its column.
    #[track_caller]
    pub fn zip_indexed<U: Scalar, V: Scalar>(
        &self,
        other: &RegisterTile<U, H, W>,
        function: impl Fn(Val<T>, Val<U>, Val<usize>, Val<usize>) -> Val<V>,
    ) -> RegisterTile<V, H, W> {
        let all = self.elements().zip(other.elements()).zip(Self::places());
        RegisterTile::new(all.map(|((a, b), (row, column))| function(a, b, row, column).value()))
    }

    /// Applies a function to each element and the value of its row.
    #[track_caller]
    pub fn zip_rows<U: Scalar, V: Scalar>(
        &self,
        rows: &RowValues<U, H>,
        function: impl Fn(Val<T>, Val<U>) -> Val<V>,
    ) -> RegisterTile<V, H, W> {
        let layout = Self::layout();
        let apply = |(i, element)| function(element, rows.values[layout.row_number(i)]).value();
        RegisterTile::new(self.elements().enumerate().map(apply))
    }

    /// Combines the elements of each row, in an order that is fixed but is not that of the columns.
    #[track_caller]
    pub fn reduce_rows(&self, combine: impl Fn(Val<T>, Val<T>) -> Val<T>) -> RowValues<T, H> {
        let (layout, line) = (Self::layout(), build::here());
        let reduce = |row: usize| {
            let own = self.elements().enumerate().filter(|&(i, _)| layout.row_number(i) == row);
            let mut own: Vec<_> = own.map(|(_, element)| element).collect();
            // A tree leaves the hardware independent work, where a chain would wait at each link.
            while own.len() > 1 {
                let pair = |pair: &[Val<T>]| pair.iter().copied().reduce(&combine);
                own = own.chunks(2).filter_map(pair).collect();
            }
            [1, 2].into_iter().fold(own[0], |own, bit| {
                let other = build::at_line(line, || own.value().shuffle(Shuffle::Xor, bit));
                combine(own, Val::from_value(other))
            })
        };
        RowValues { values: (0..2 * layout.slabs as usize).map(reduce).collect() }
    }
}

impl<T: Number, const H: usize, const W: usize> RegisterTile<T, H, W> {
    /// Converts each element, as `as` does.
    #[track_caller]
    pub fn cast<U: Number>(&self) -> RegisterTile<U, H, W> {
        at_caller(|| self.map(Val::cast))
    }
}

impl<T: Scalar, const H: usize, const W: usize> Carry for RegisterTile<T, H, W> {
    fn carry(&mut self, carrier: &mut Carrier) {
        if self.pairs.is_empty() {
            return self.values.iter_mut().for_each(|value| carrier.leaf(value));
        }
        for (pair, halves) in self.pairs.iter_mut().zip(self.values.chunks_mut(2)) {
            let before = pair.id();
            carrier.leaf(pair);
            if pair.id() != before {
                halves.copy_from_slice(&recut(&[*pair], &[T::TYPE; 2]));
            }
        }
    }
}

/// One value for each row of a [`RegisterTile`] of height `H`.
#[derive(Clone)]
#[must_use]
pub struct RowValues<T, const H: usize> {
    values: Vec<Val<T>>,
}

impl<T: Scalar, const H: usize> RowValues<T, H> {
    /// The same value for every row.
    #[track_caller]
    pub fn splat(block: Block, value: impl IntoVal<T>) -> Self {
        let _ = block;
        let slabs = at_caller(|| RegisterTile::<T, H, 16>::layout().slabs);
        Self { values: vec![value.into_val(); 2 * slabs as usize] }
    }

    /// Applies a function to each value.
    #[track_caller]
    pub fn map<U: Scalar>(&self, function: impl Fn(Val<T>) -> Val<U>) -> RowValues<U, H> {
        RowValues { values: self.values.iter().copied().map(function).collect() }
    }

    /// Applies a function to each value and that of the same row in `other`.
    #[track_caller]
    pub fn zip<U: Scalar, V: Scalar>(
        &self,
        other: &RowValues<U, H>,
        function: impl Fn(Val<T>, Val<U>) -> Val<V>,
    ) -> RowValues<V, H> {
        let pairs = self.values.iter().zip(&other.values);
        RowValues { values: pairs.map(|(&a, &b)| function(a, b)).collect() }
    }

    /// Lets one thread visit each value, with its row in the tile.
    #[track_caller]
    pub fn for_each(&self, visit: impl Fn(Val<T>, Val<usize>)) {
        let ([first, column], layout) = (first_place(), RegisterTile::<T, H, 16>::layout());
        build::if_then(column.eq(0), || {
            for (number, &value) in (0..).zip(&self.values) {
                visit(value, Val::from_value(first.cast(Type::U64) + layout.row_offset(number)));
            }
        });
    }
}

impl<T: Scalar, const H: usize> Carry for RowValues<T, H> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.values.carry(carrier);
    }
}

impl<T, const H: usize> std::fmt::Debug for RowValues<T, H> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
