//! The threads of a launch, as the teams that share work and exchange values.

mod block;
mod grid;
mod group;
mod portion;
mod sort;
mod warp;

pub use block::Block;
use cuvee_ir::build;
use cuvee_ir::{Axis, Special};
pub use grid::Grid;
pub use group::ThreadGroup;
pub use portion::Portion;
pub(super) use portion::Turn;
pub use warp::Warp;

use super::{Carrier, Carry, Integer, Steps, Val, at_caller};

mod sealed {
    use super::Turn;

    /// How a team's threads take turns.
    pub trait Threads: Copy {
        /// Along one axis.
        fn turn(self) -> Turn;

        /// Down the rows and across the columns of a matrix, whose width may be a constant.
        fn turns(self, width: Option<usize>) -> [Turn; 2];
    }
}

/// Threads that can split work among them: the [`Grid`], a [`Block`] or a [`Warp`].
pub trait Team: sealed::Threads {
    /// This thread's number in the team, from zero.
    #[track_caller]
    fn rank(self) -> Val<usize> {
        at_caller(|| self.turn().rank)
    }

    /// The number of threads in the team.
    #[track_caller]
    fn size(self) -> Val<usize> {
        at_caller(|| self.turn().count)
    }

    /// Splits a range among the team's threads, so that neighbouring threads get neighbouring values.
    ///
    /// It is right for any grid. The grid's `share` also asks for a grid in which each thread gets
    /// one value.
    #[doc(alias = "grid-stride loop")]
    #[track_caller]
    fn share<T: Integer>(self, range: impl Into<Steps<T>>) -> Portion<T> {
        at_caller(|| Portion::new(range.into(), self.turn()))
    }
}

impl Team for Grid {}
impl Team for Block {}
impl Team for Warp {}

/// The turns of a team's threads along each axis of a view. They go through the last two together,
/// and each thread through all of the others.
pub(super) fn turns_over<const D: usize>(team: impl Team, shape: [Val<usize>; D]) -> [Turn; D] {
    let mut turns = [Turn::alone(); D];
    match &mut turns[..] {
        [.., down, across] => [*down, *across] = team.turns(shape[D - 1].known()),
        only => only[0] = team.turn(),
    }
    turns
}

/// A place or a size in a block or a grid.
#[derive(Clone, Copy, Debug)]
pub struct Xyz {
    /// Along the axis that varies fastest.
    pub x: Val<usize>,
    /// Along the second axis.
    pub y: Val<usize>,
    /// Along the third axis.
    pub z: Val<usize>,
}

impl Xyz {
    #[track_caller]
    fn from_fn(along: impl Fn(Axis) -> Val<usize>) -> Self {
        let [x, y, z] = at_caller(|| Axis::ALL.map(along));
        Self { x, y, z }
    }
}

fn special(special: Special) -> Val<usize> {
    Val::<u32>::from_value(build::special(special)).cast()
}

impl Carry for Xyz {
    fn carry(&mut self, carrier: &mut Carrier) {
        [&mut self.x, &mut self.y, &mut self.z].into_iter().for_each(|it| it.carry(carrier));
    }
}

macro_rules! carry_nothing {
    ($($team:ty),*) => {$(
        impl Carry for $team {
            fn carry(&mut self, _: &mut Carrier) {}
        }
    )*};
}
carry_nothing!(Grid, Block, Warp);
