//! Loops that hand each piece of a view to one thread, warp or block.

use cuvee_ir::build;

use super::{Access, Cell, Subscript, View};
use crate::kernel::team::{Turn, turns_over};
use crate::kernel::{Block, Loops, Portion, Sequence, Steps, Team, ThreadGroup};
use crate::kernel::{Traceable, Val, at_caller};

/// One loop inside another, for each axis.
struct Nested<const D: usize>([Portion<usize>; D]);

impl<const D: usize> Nested<D> {
    fn new(shape: [Val<usize>; D], steps: [usize; D], turns: [Turn; D]) -> Self {
        let range =
            |axis: usize| Steps::strided(Val::constant(0), shape[axis], Val::constant(steps[axis]));
        Self(std::array::from_fn(|axis| Portion::new(range(axis), turns[axis])))
    }
}

impl<const D: usize> Sequence for Nested<D> {
    type Item = [Val<usize>; D];

    fn begin(self, loops: &mut Loops) -> Self::Item {
        at_caller(|| self.0.map(|portion| portion.begin(loops)))
    }
}

macro_rules! cells {
    ($($axes:literal: $index:ty = $from_array:expr;)*) => {$(
        impl<T: Traceable, A: Access> View<T, $axes, A> {
            /// Hands each element to one of the team's threads, with its index.
            ///
            /// Neighbouring threads get neighbours along the last axis. The grid goes through the
            /// last two axes with its y and x, and asks for as many blocks as cover them.
            #[track_caller]
            pub fn cells(self, team: impl Team) -> impl Sequence<Item = ($index, Cell<T, A>)> {
                let shape = self.shape();
                let indices = at_caller(|| Nested::new(shape, [1; $axes], turns_over(team, shape)));
                indices.map($from_array).map(move |index: $index| (index, self.at(index)))
            }
        }
    )*};
}

cells! {
    1: Val<usize> = |[index]: [Val<usize>; 1]| index;
    2: (Val<usize>, Val<usize>) = Into::into;
    3: (Val<usize>, Val<usize>, Val<usize>) = Into::into;
    4: (Val<usize>, Val<usize>, Val<usize>, Val<usize>) = Into::into;
}

impl<T: Traceable, A: Access> View<T, 2, A> {
    /// Hands each row to one of the grid's blocks or warps, with its number.
    #[track_caller]
    pub fn each_row(
        self,
        group: impl ThreadGroup,
    ) -> impl Sequence<Item = (Val<usize>, View<T, 1, A>)> {
        group.claim(Steps::new(0, self.rows())).map(move |row| (row, self.row(row)))
    }

    /// Cuts the matrix into [`tile`](Self::tile)s of `H` by `W`, and hands each to one block of a
    /// two-dimensional grid. [`origin`](Self::origin) tells where a tile lies.
    #[track_caller]
    pub fn tiles<const H: usize, const W: usize>(self, block: Block) -> impl Sequence<Item = Self> {
        const { assert!(H > 0 && W > 0, "a tile has at least one row and one column") };
        let line = build::here();
        let corners =
            at_caller(|| Nested::new(self.shape(), [H, W], block.grid().turns_of_blocks()));
        corners.map(move |[top, left]| build::at_line(line, || self.tile::<H, W>(top, left)))
    }
}
