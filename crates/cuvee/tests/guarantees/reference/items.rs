//! Which items of a `for` each thread gets.

use std::collections::VecDeque;

use super::{Machine, Stop};
use crate::program::{Array, Axis, Items, Order, Position, TILE, Team, WARP};

/// The place of one of several that take turns, and how many they are.
type Turn = (u64, u64);

const ALONE: Turn = (0, 1);

impl Machine<'_> {
    pub(super) fn items(
        &mut self,
        items: &Items,
        threads: &[usize],
    ) -> Result<Vec<VecDeque<[u64; 2]>>, Stop> {
        let mut all = vec![VecDeque::new(); self.count()];
        let Items::Range { start, end, step, is_inclusive, order } = items else {
            let (array, steps) = (items.array().unwrap(), items.steps());
            for &t in threads {
                let (turns, shape) = (self.turns(items, t), self.shape(array));
                let along = |axis: usize| {
                    let (rank, count) = turns[axis];
                    (0..shape[axis])
                        .step_by(steps[axis])
                        .skip(rank as usize)
                        .step_by(count as usize)
                };
                all[t] = along(0).flat_map(|row| along(1).map(move |at| [row, at])).collect();
                self.spend(all[t].len())?;
            }
            return Ok(all);
        };
        let (ty, most) = (start.ty(), start.ty().range().1);
        let (starts, ends) = (self.value(start, threads)?, self.value(end, threads)?);
        let steps = self.index(step, threads)?;
        for &t in threads {
            let (start, mut step) = (ty.number(starts[t]), i128::from(steps[t]));
            let mut end = ty.number(ends[t]) + i128::from(*is_inclusive);
            if !(1..=most).contains(&step) {
                (step, self.has_failed) = (1, true);
            }
            if end > most && matches!(order, Order::Shared(_) | Order::Claimed(_)) {
                (end, self.has_failed) = (most, true);
            }
            let (rank, count) = match *order {
                Order::Rising | Order::Falling => ALONE,
                Order::Shared(team) => self.turn(team, t),
                Order::Claimed(team) => {
                    let ((rank, count), size) = (self.turn(Team::Grid, t), self.turn(team, t).1);
                    (rank / size, count / size)
                }
            };
            let mut next = start + step * i128::from(rank);
            let stride = step * i128::from(count);
            self.spend(((end - next).max(0) / stride).try_into().unwrap_or(usize::MAX))?;
            while next < end {
                let item = [next as u64 & ty.mask(), 0];
                match order {
                    Order::Falling => all[t].push_front(item),
                    _ => all[t].push_back(item),
                }
                next += stride;
            }
        }
        Ok(all)
    }

    fn turn(&self, team: Team, thread: usize) -> Turn {
        (self.position(Position::Rank(team), thread), self.position(Position::Size(team), thread))
    }

    /// The turns down the rows of a matrix, and across its columns.
    fn turns(&self, items: &Items, thread: usize) -> [Turn; 2] {
        let in_grid = |[down, across]: [Turn; 2]| {
            [(Axis::Y, down), (Axis::X, across)].map(|(axis, (rank, count))| {
                let block = self.position(Position::Block(axis), thread);
                (block * count + rank, self.grid[axis as usize] * count)
            })
        };
        let &Items::Cells(array, team) = items else { return in_grid([ALONE; 2]) };
        let (width, count) = (self.program.threads[0].into(), self.program.thread_count());
        let (rank, count) = match team {
            Team::Warp => (thread as u64 % WARP, WARP),
            _ => (thread as u64, count),
        };
        // A line of threads is folded into rows if the matrix is known to be narrow.
        let fits = |across: &u64| count % across == 0 && array == Array::SharedMatrix;
        let across = match team != Team::Warp && width != count {
            true => width,
            false => (self.shape(array)[1].max(1)..count).find(fits).unwrap_or(count),
        };
        let turns = [(rank / across, count / across), (rank % across, across)];
        if team == Team::Grid { in_grid(turns) } else { turns }
    }
}

impl Items {
    fn steps(&self) -> [usize; 2] {
        if matches!(self, Self::Tiles(_)) { TILE } else { [1, 1] }
    }
}
