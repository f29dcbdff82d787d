use cuvee_ir::build;
use cuvee_ir::{Axis, Special};

use super::sealed::Threads;
use super::{Block, Turn, Warp, Xyz, special};
use crate::kernel::{Val, at_caller};

/// All the threads of a launch. They share work, and cannot wait for each other.
#[derive(Clone, Copy, Debug)]
pub struct Grid(pub(super) Block);

impl Grid {
    /// This thread's block.
    pub fn block(self) -> Block {
        self.0
    }

    /// This thread's warp.
    pub fn warp(self) -> Warp {
        self.0.warp()
    }

    /// The number of blocks along each axis.
    #[doc(alias = "gridDim")]
    #[track_caller]
    pub fn shape(self) -> Xyz {
        Xyz::from_fn(|axis| special(Special::GridSize(axis)))
    }

    /// The number of blocks.
    #[track_caller]
    pub fn blocks(self) -> Val<usize> {
        Val::from_value(build::block_count())
    }

    /// This thread's place among all the threads along each axis: `blockIdx * blockDim + threadIdx`.
    #[track_caller]
    pub fn thread(self) -> Xyz {
        Xyz::from_fn(|axis| self.spread_along(axis, self.0.turn_along(axis)).rank)
    }

    /// Lets those who take `turn` in each block take turns across all blocks.
    pub(super) fn spread(self, turn: Turn) -> Turn {
        turn.in_each_block(Axis::X, self.0.number(), self.blocks())
    }

    /// Like [`spread`](Self::spread), across the blocks along one axis.
    fn spread_along(self, axis: Axis, turn: Turn) -> Turn {
        let [block, blocks] = [Special::BlockIndex(axis), Special::GridSize(axis)].map(special);
        turn.in_each_block(axis, block, blocks)
    }

    /// The turns of whole blocks, down the rows and across the columns of a matrix.
    #[track_caller]
    pub(in crate::kernel) fn turns_of_blocks(self) -> [Turn; 2] {
        at_caller(|| [Axis::Y, Axis::X].map(|axis| self.spread_along(axis, Turn::alone())))
    }
}

impl Threads for Grid {
    fn turn(self) -> Turn {
        self.spread(self.0.turn())
    }

    fn turns(self, width: Option<usize>) -> [Turn; 2] {
        let [down, across] = self.0.turns(width);
        [self.spread_along(Axis::Y, down), self.spread_along(Axis::X, across)]
    }
}
