//! Tiles in shared memory.
//!
//! There is one layout, which TMA writes, `wgmma` reads, and `ldmatrix` reads with no bank conflict.
//! A tile keeps the lines of its matrix, and is cut across them into panels that are 128 bytes wide.
//! In each line of a panel, the 16-byte chunks are permuted by the line's low three bits.

use std::marker::PhantomData;

use cuvee_ir::Type;
use cuvee_ir::build::{self, Address, Value};

use super::{RegisterTile, word};
use crate::kernel::{Block, IntoIndex, Number, Val, at_caller};

pub(in crate::kernel) const PANEL_BYTES: u32 = 128;
/// The widest access, and the unit that is permuted.
pub(super) const CHUNK_BYTES: u32 = 16;
/// The permutation repeats after so many lines.
pub(super) const PERIOD: u32 = 8;

/// An index, as a `U32` and a constant to add to it. An address takes most of that for nothing.
pub(super) type Split = (Value, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Format {
    pub ty: Type,
    pub lines: u32,
    /// The elements of a line.
    pub length: u32,
    pub is_column_major: bool,
}

impl Format {
    pub fn new(ty: Type, [height, width]: [u32; 2], is_column_major: bool) -> Self {
        let (lines, length) = if is_column_major { (width, height) } else { (height, width) };
        Self { ty, lines, length, is_column_major }
    }

    /// The elements of a line that one panel has.
    pub fn panel_width(self) -> u32 {
        PANEL_BYTES / self.ty.bytes()
    }

    pub fn panels(self) -> u32 {
        self.length.div_ceil(self.panel_width())
    }

    pub fn panel_bytes(self) -> u32 {
        self.lines * PANEL_BYTES
    }

    pub fn bytes(self) -> u32 {
        self.panels() * self.panel_bytes()
    }
}

/// A [`SharedTile`] without its type.
#[derive(Clone, Copy, Debug)]
pub struct Staged {
    /// A multiple of 1,024. It belongs to the region in which the tile may be read.
    pub(super) start: Value,
    pub(super) format: Format,
}

impl Staged {
    /// The address of an element, by its line and its place in that.
    pub(super) fn in_line(self, (line, more_lines): Split, (place, further): Split) -> Address {
        let (format, width) = (self.format, self.format.panel_width());
        let line = line + more_lines % PERIOD;
        let byte = (place + further % width) * format.ty.bytes();
        let in_panel = (byte & (PANEL_BYTES - 1)) ^ ((line & (PERIOD - 1)) * CHUNK_BYTES);
        let own =
            (byte >> PANEL_BYTES.ilog2()) * format.panel_bytes() + line * PANEL_BYTES + in_panel;
        let fixed =
            further / width * format.panel_bytes() + more_lines / PERIOD * PERIOD * PANEL_BYTES;
        Address::shared(self.start + own).offset(fixed)
    }

    /// The address of an element, by its row and column.
    pub(super) fn at(self, row: Split, column: Split) -> Address {
        if self.format.is_column_major {
            self.in_line(column, row)
        } else {
            self.in_line(row, column)
        }
    }

    pub(super) fn transposed(mut self) -> Self {
        self.format.is_column_major ^= true;
        self
    }
}

/// `H` by `W` elements that a [`Pipeline`](super::Pipeline) has loaded into shared memory.
///
/// Nothing can write it. It lasts until the loop or branch that loaded it ends its pass, and a kernel
/// that uses it later is refused.
#[derive(Clone, Copy, Debug)]
pub struct SharedTile<T, const H: usize, const W: usize> {
    pub(super) staged: Staged,
    ty: PhantomData<T>,
}

impl<T: Number, const H: usize, const W: usize> SharedTile<T, H, W> {
    pub(super) fn new(staged: Staged) -> Self {
        Self { staged, ty: PhantomData }
    }

    /// The same elements, with rows as columns. Nothing moves.
    pub fn transposed(self) -> SharedTile<T, W, H> {
        SharedTile::new(self.staged.transposed())
    }

    /// One element, for any thread. Out of range it gives zero, and the launch fails.
    #[track_caller]
    pub fn get(self, row: impl IntoIndex, column: impl IntoIndex) -> Val<T> {
        at_caller(|| {
            let (row, column) = (row.into_index().value(), column.into_index().value());
            let within = |index, len: usize| {
                build::check(index, 1, build::constant(Type::U64, len), "a shared tile")
            };
            let is_inside = within(row, H) & within(column, W);
            let [row, column] = [row, column].map(|index| (index.cast(Type::U32), 0));
            let element = self.staged.at(row, column).when(is_inside);
            // SAFETY: it is in the tile, which nothing writes while its address can be used.
            Val::from_value(unsafe { build::trusted(|| element.load(T::TYPE)) })
        })
    }

    /// The same elements, in registers.
    #[track_caller]
    pub fn to_registers(self, block: Block) -> RegisterTile<T, H, W> {
        let _ = block;
        at_caller(|| {
            RegisterTile::from_places(|row, column| {
                let element = self.staged.at(row, column);
                // SAFETY: as in `get`, since a register tile of the same shape has no other places.
                unsafe { build::trusted(|| element.load(T::TYPE)) }
            })
        })
    }
}

/// An index that has no variable part.
pub(super) fn fixed(index: u32) -> Split {
    (word(0), index)
}
