//! The copies of a closure for the items that a team holds. They meet at each [`Stage`].

use std::iter::zip;

use super::stage::Stage;
use super::{Cluster, Matrix, Team};
use crate::algorithm::parts::{Accumulator, Partial};
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::skeleton::inline::{Inlined, Neighbours};
use crate::algorithm::skeleton::{Elements, Frame};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{constant, for_range, sync_block};
use crate::kernel::raw::{Type, Value};

/// The team that gives a line's value, once its stages are known.
pub(super) const ALONE: Team = Team { threads: 1, run: 1, rows: 1 };

pub(super) struct Stretch<'f> {
    frame: &'f Frame,
    team: Team,
    cluster: Cluster,
    line: Value,
    copies: Vec<Inlined<'f>>,
    /// Where each of the thread's runs goes in the outputs.
    targets: Vec<Place>,
}

impl<'f> Stretch<'f> {
    /// Loads the items of a line from index `start` on, which is a multiple of the team's run.
    pub fn load(frame: &'f Frame, matrix: Matrix, team: Team, line: Value, start: Value) -> Self {
        let first = start + team.first_item().cast(Type::U64);
        let left = matrix.left(line, first, team.items());
        let runs = team.tile().row_starts().map(|offset| (offset, left.gt(offset)));
        Self::of_runs(frame, matrix, team, [line, first], runs)
    }

    /// Loads a whole line that exists, for stages that take its items in any order. The team goes
    /// through it row by row, so that only the rows after the first `full_rows` need to watch for its end.
    pub fn load_striped(
        frame: &'f Frame,
        matrix: Matrix,
        (team, cluster): (Team, Cluster),
        line: Value,
        full_rows: u32,
    ) -> Self {
        let first = (cluster.rank().mul_add(team.threads, team.rank()) * team.run).cast(Type::U64);
        let left = matrix.left(line, first, team.items() * cluster.blocks);
        let run = |row| {
            let offset = row * cluster.blocks * team.threads * team.run;
            (offset, if row < full_rows { constant(Type::Bool, true) } else { left.gt(offset) })
        };
        Self {
            cluster,
            ..Self::of_runs(frame, matrix, team, [line, first], (0..team.rows).map(run))
        }
    }

    /// `runs` tells how far each is from the thread's `first` item, and whether the line has it.
    fn of_runs(
        frame: &'f Frame,
        matrix: Matrix,
        team: Team,
        [line, first]: [Value; 2],
        runs: impl Iterator<Item = (u32, Value)>,
    ) -> Self {
        let [source, target] = matrix.places(line, first);
        let (mut copies, mut targets) = (Vec::new(), Vec::new());
        for (offset, live) in runs {
            let place = Place { align: team.run, ..source(offset, live) };
            for (i, fields) in (0..).zip(frame.run_at(Role::Chain, place, team.run)) {
                let inputs = [line, first + (offset + i), matrix.len];
                let place = Place { offset: place.offset + i, ..place };
                copies.push(Inlined::new(frame, Role::Chain, &inputs, fields, place));
            }
            targets.push(target(offset, live));
        }
        Self { frame, team, cluster: Cluster::NONE, line, copies, targets }
    }

    /// Takes each stretch from `start` up to `end` through the stages that are `known`, and hands it to
    /// `visit`. A reduction comes with its total, and a scan with what precedes `start`.
    pub fn sweep(
        frame: &'f Frame,
        matrix: Matrix,
        team: Team,
        line: Value,
        [start, end]: [Value; 2],
        known: &[(&Stage<'_>, Partial)],
        visit: impl FnOnce(Self),
    ) {
        let carried: Vec<_> = known.iter().map(|(_, it)| Accumulator::new(it.clone())).collect();
        for_range(start, end, team.items(), |start| {
            let mut stretch = Self::load(frame, matrix, team, line, start);
            for ((stage, _), carried) in zip(known, &carried) {
                match stage.is_scan() {
                    true => carried.set(&stretch.pass_scan(stage, &carried.get())),
                    false => stretch.pass_reduction(stage, &carried.get()),
                }
            }
            visit(stretch);
            // The next stretch uses the same shared memory.
            if team.is_block() {
                sync_block();
            }
        });
    }

    fn for_each<R>(
        &mut self,
        mut step: impl FnMut(&mut Inlined<'f>, Neighbours<'_>) -> R,
    ) -> Vec<R> {
        let step = |i| {
            let (earlier, rest) = self.copies.split_at_mut(i);
            step(&mut rest[0], Neighbours { previous: None, twin: earlier.last() })
        };
        (0..self.team.tile().items_per_thread() as usize).map(step).collect()
    }

    /// Goes on to a stage, and gives what the thread's items bring to it.
    fn reach(&mut self, stage: &Stage<'_>) -> Vec<Partial> {
        self.for_each(|copy, neighbours| {
            copy.advance(stage.id, neighbours);
            stage.item(&copy.next_operands(), copy.place().live.expect("a line ends"))
        })
    }

    /// Goes on to a stage, and combines `carried` with the team's items.
    pub fn total(&mut self, stage: &Stage<'_>, carried: &Partial) -> Partial {
        let (operation, items) = (&stage.operation, self.reach(stage));
        match stage.commutes {
            true => {
                let of_team = self.team.reduce(operation, &items);
                operation.combine(carried, &self.cluster.reduce(operation, of_team))
            }
            false => self.team.scan(operation, carried, &items).1,
        }
    }

    /// Goes past a reduction, given the total of the whole line.
    pub fn pass_reduction(&mut self, stage: &Stage<'_>, total: &Partial) {
        let result = stage.total(total);
        self.for_each(|copy, neighbours| {
            copy.advance(stage.id, neighbours);
            copy.combine_as(result.clone());
        });
    }

    /// Goes past a scan, given what precedes the team's items. It gives what follows them.
    pub fn pass_scan(&mut self, stage: &Stage<'_>, carried: &Partial) -> Partial {
        let items = self.reach(stage);
        let (before_items, after) = self.team.scan(&stage.operation, carried, &items);
        for (copy, (before, item)) in zip(&mut self.copies, zip(&before_items, &items)) {
            copy.combine_as(stage.scanned(&copy.next_operands(), before, item));
        }
        after
    }

    /// Ends the closure, and writes an item for each of the team's.
    pub fn store_items(mut self) {
        let items = self.for_each(|copy, neighbours| copy.finish(neighbours).values);
        let (outputs, items) =
            (Elements::of(&self.frame.outputs()), Vec::from_iter(items.iter().map(Vec::as_slice)));
        for (target, run) in zip(&self.targets, items.chunks(self.team.run as usize)) {
            outputs.at(*target).store_run(run);
        }
    }

    /// Ends the closure for the first item, and writes what that gives as the line's.
    pub fn store_total(mut self) {
        self.copies[0].narrow_to((self.team.rank() | self.cluster.rank()).eq(0));
        let total = self.copies[0].finish(Neighbours::default());
        let target = Place::at(self.line, total.place.live);
        Elements::of(&self.frame.outputs()).at(target).store(&total.values);
    }
}
