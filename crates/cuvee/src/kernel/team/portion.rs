//! Stride loops, which hand out each value of a range once, whatever the grid is.

use cuvee_ir::Axis;
use cuvee_ir::build;

use crate::kernel::{Integer, Loops, Sequence, Steps, Val, at_caller};

/// Up to this step, a stride over 2^43 threads stays within an `i64`.
const LONGEST_STEP: i128 = 1 << 20;

/// The place of one of several threads, warps or blocks that take turns.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub(super) rank: Val<usize>,
    pub(super) count: Val<usize>,
    /// The axis of the grid that they lie along, if they do, and how many of them a block has.
    pub(super) in_grid: Option<(Axis, usize)>,
}

impl Turn {
    pub(super) fn within_block(rank: Val<usize>, count: usize) -> Self {
        Self { rank, count: Val::constant(count), in_grid: None }
    }

    pub(super) fn alone() -> Self {
        Self::within_block(Val::constant(0), 1)
    }

    /// The same threads or warps of every block, as block number `block` of `blocks` has them.
    pub(super) fn in_each_block(self, axis: Axis, block: Val<usize>, blocks: Val<usize>) -> Self {
        let each = self.count.known().expect("a block's size is a constant");
        Self { rank: block * each + self.rank, count: blocks * each, in_grid: Some((axis, each)) }
    }

    /// Splits `count` threads into rows, which are no wider than a matrix of this width needs.
    pub(super) fn folded(self, width: Option<usize>) -> [Self; 2] {
        let count = self.count.known().expect("a block's size is a constant");
        let is_wide_enough = |across: &usize| width.is_some_and(|width| *across >= width);
        let across = (1..count).filter(|&it| count.is_multiple_of(it)).find(is_wide_enough);
        match across {
            Some(across) => [
                Self::within_block(self.rank / across, count / across),
                Self::within_block(self.rank % across, across),
            ],
            None => [Self::alone(), self],
        }
    }
}

/// The values of a range that fall to this thread, warp or block. [`share`](super::Team::share) and
/// [`claim`](super::ThreadGroup::claim) give it.
#[derive(Clone, Copy)]
#[must_use]
pub struct Portion<T> {
    range: Steps<T>,
    turn: Turn,
}

impl<T: Integer> Portion<T> {
    pub(in crate::kernel) fn new(range: Steps<T>, turn: Turn) -> Self {
        Self { range, turn }
    }

    /// Counts in the 64-bit type `W`, because a grid can have more threads than `T` has numbers.
    fn begin_as<W: Integer>(self, loops: &mut Loops) -> Val<T> {
        let Self { range, turn } = self;
        let [start, end, step] = [range.start(), range.end(), range.step()].map(Val::cast::<W>);
        // A long step times a thread's rank could wrap, so the steps are numbered and shared instead.
        if size_of::<T>() > 2 && step.known().is_none_or(|step| step.to_i128() > LONGEST_STEP) {
            let (span, each) = ((end.max(start) - start).cast::<u64>(), step.cast());
            let number = Portion::new(Steps::new(0, span.div_ceil(each)), turn).begin(loops);
            let value = start + number.cast::<W>() * step;
            // This always holds, and the checks of the loop's indices need to know that.
            loops.only_if(value.ge(start) & value.lt(end));
            return value.cast();
        }
        if let Some((axis, each)) = turn.in_grid {
            let (span, per_block) = ((end.max(start) - start).cast(), step.cast::<usize>() * each);
            let blocks: Val<usize> = (per_block - 1).saturating_add(span) / per_block;
            build::request_blocks(axis, blocks.value());
        }
        let first = start + turn.rank.cast::<W>() * step;
        let is_far_from_the_top = |start: W| start.to_i128() < 1 << 62;
        if size_of::<T>() == size_of::<W>() && !start.known().is_some_and(is_far_from_the_top) {
            loops.only_if(first.ge(start));
        }
        Steps::strided(first, end, turn.count.cast::<W>() * step).begin(loops).cast()
    }
}

impl<T: Integer> Sequence for Portion<T> {
    type Item = Val<T>;

    fn begin(self, loops: &mut Loops) -> Val<T> {
        at_caller(|| match T::TYPE.is_signed() {
            true => self.begin_as::<i64>(loops),
            false => self.begin_as::<u64>(loops),
        })
    }
}
