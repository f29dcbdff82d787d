//! Matrices in global memory, as tiles are cut from them.

use std::marker::PhantomData;

use cuvee_ir::Type;
use cuvee_ir::build::{Address, Value};

use super::shared::Format;
use super::word;
use crate::kernel::{IntoIndex, Number, Val, at_caller};

/// A launch refuses a longer axis, so that coordinates fit the `i32`s that TMA takes.
pub(in crate::kernel) const LONGEST_AXIS: u32 = 1 << 30;

/// How many numbers tell the producer which tile to load.
pub(super) const COORDINATES: usize = 5;

/// How a matrix lies in memory. A kernel is recorded for the orders of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) struct Order {
    /// Whether its lines, along which elements lie closest, are its columns.
    pub is_column_major: bool,
    /// Whether each line is contiguous and starts at a multiple of 16 bytes. An output must also be
    /// row-major, and its lines must end at such a multiple.
    pub is_aligned: bool,
}

impl Order {
    /// The axis that counts lines and the one that runs along them, among a view's four.
    pub fn axes(self) -> [usize; 2] {
        if self.is_column_major { [3, 2] } else { [2, 3] }
    }
}

/// A tiled parameter: two axes of batches, then rows and columns.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct GlobalView {
    /// Its place among the kernel's tiled parameters.
    pub number: usize,
    pub ty: Type,
    pub order: Order,
    pub address: Value,
    /// `U32`s.
    pub shape: [Value; 4],
    /// `U64`s, which count elements.
    pub strides: [Value; 4],
}

impl GlobalView {
    /// The address of the element at these `U32`s, which may be out of range.
    pub(super) fn element(&self, indices: [Value; 4]) -> Address {
        let terms = indices.into_iter().zip(self.strides);
        let offset =
            terms.map(|(index, stride)| index.cast(Type::U64) * stride).reduce(|a, b| a + b);
        Address::global(self.address).index(offset.expect("it has axes"), self.ty.bytes())
    }

    /// How many rows and columns there are from an element on. A batch out of range has none.
    pub(super) fn remaining(&self, indices: [Value; 4]) -> [Value; 4] {
        let exists = indices[0].lt(self.shape[0]) & indices[1].lt(self.shape[1]);
        std::array::from_fn(|axis| {
            exists.select(self.shape[axis] - indices[axis].min(self.shape[axis]), 0)
        })
    }

    pub(super) fn len(&self, axis: usize) -> Val<usize> {
        Val::from_value(self.shape[axis].cast(Type::U64))
    }
}

/// `index * step` as a `U32`, or something else that is past every axis if that is.
fn coordinate(index: Val<usize>, step: u32) -> Value {
    index.value().min(LONGEST_AXIS / step + 1).cast(Type::U32) * step
}

/// A matrix, or a batch of them, that a kernel reads tile by tile.
///
/// The host gives a [`Strided`](crate::kernel::Strided) of up to four axes, with any strides. The
/// last two are rows and columns, and those before them are batches.
#[derive(Clone, Copy, Debug)]
pub struct Tiled<T> {
    view: GlobalView,
    batch: [Value; 2],
    ty: PhantomData<T>,
}

impl<T: Number> Tiled<T> {
    pub(in crate::kernel) fn new(view: GlobalView) -> Self {
        Self { view, batch: [word(0); 2], ty: PhantomData }
    }

    /// The number of rows.
    #[track_caller]
    pub fn rows(self) -> Val<usize> {
        self.view.len(2)
    }

    /// The number of columns.
    #[track_caller]
    pub fn columns(self) -> Val<usize> {
        self.view.len(3)
    }

    /// The lengths of the two axes of batches. One that the host's view lacks has length one.
    #[track_caller]
    pub fn batches(self) -> [Val<usize>; 2] {
        [self.view.len(0), self.view.len(1)]
    }

    /// The matrix at these places along the axes of batches. One that is out of range is all zeros.
    #[must_use]
    #[track_caller]
    pub fn batch(self, outer: impl IntoIndex, inner: impl IntoIndex) -> Self {
        at_caller(|| {
            let batch = [outer.into_index(), inner.into_index()].map(|it| coordinate(it, 1));
            Self { batch, ..self }
        })
    }

    /// The `H` by `W` elements from row `H * row` and column `W * column` on. Those beyond the
    /// matrix are zeros. Both sides are multiples of 16, up to 256.
    #[track_caller]
    pub fn tile<const H: usize, const W: usize>(
        self,
        row: impl IntoIndex,
        column: impl IntoIndex,
    ) -> GlobalTile<T, H, W> {
        const { assert!(is_side(H) && is_side(W), "a tile's sides are multiples of 16, up to 256") };
        at_caller(|| {
            let (height, width) = (H as u32, W as u32);
            let top = coordinate(row.into_index(), height);
            let corner =
                [self.batch[0], self.batch[1], top, coordinate(column.into_index(), width)];
            let format = Format::new(T::TYPE, [height, width], self.view.order.is_column_major);
            GlobalTile { source: TileSource { view: self.view, corner, format }, ty: PhantomData }
        })
    }
}

pub(super) const fn is_side(len: usize) -> bool {
    len.is_multiple_of(16) && 0 < len && len <= 256
}

/// A tile of a [`Tiled`] matrix, for a [`Pipeline`](super::Pipeline) to load.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is loaded until a pipeline takes it"]
pub struct GlobalTile<T, const H: usize, const W: usize> {
    pub(super) source: TileSource,
    ty: PhantomData<T>,
}

/// A [`GlobalTile`] without its type.
#[derive(Clone, Copy, Debug)]
pub struct TileSource {
    pub(super) view: GlobalView,
    /// The indices of its first element, as `U32`s.
    pub(super) corner: [Value; 4],
    /// How it will lie in shared memory.
    pub(super) format: Format,
}

impl TileSource {
    /// What TMA takes, fastest axis first. It has no stride of zero, so the map of an axis that
    /// repeats one matrix has length one. Last comes how many of the tile's lines the matrix has.
    pub(super) fn coordinates(&self) -> [Value; COORDINATES] {
        let Self { view, corner, .. } = self;
        let [across, along] = view.order.axes();
        let batch = |axis: usize| {
            let repeats = view.strides[axis].eq(0) & corner[axis].lt(view.shape[axis]);
            repeats.select(word(0), corner[axis])
        };
        [
            corner[along],
            corner[across],
            batch(1),
            batch(0),
            view.remaining(*corner)[across].min(self.format.lines),
        ]
    }
}
