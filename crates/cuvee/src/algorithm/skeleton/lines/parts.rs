//! Lines that are too long for a team's registers, or that lie across memory.
//!
//! Each is cut into parts. For each stage, one launch *sweeps* the parts: it runs the closure as far
//! as that stage, and leaves each part's total in scratch. A second *joins* them, which is a scan of
//! each line's totals. So later launches know what precedes a part, and the total of the line. The last
//! runs the closure to its end.

use std::iter::zip;

use super::stage::Stage;
use super::stretch::{ALONE, Stretch};
use super::{LinePlan, Matrix, Shape, Team};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::{Accumulator, Partial, load_bytes, store_bytes, tagged};
use crate::algorithm::skeleton::{Frame, Geometry};
use crate::algorithm::trace::{ChainTrace, Hole};
use crate::kernel::raw::build::{constant, for_range, if_then, sync_block};
use crate::kernel::raw::{Address, Type, Value};

/// The team that joins the parts of a line.
pub(super) fn joiners(shape: Shape) -> Team {
    let few = Team { threads: 8, run: 8, rows: 1 };
    if shape.parts() <= few.items() as usize {
        few
    } else {
        Team { threads: ALONE.block_size(), ..few }
    }
}

/// The tag of the launch that sweeps for a stage. That of its join is one more.
fn sweep_tag(stage: usize) -> u32 {
    2 * stage as u32 + 1
}

pub(super) fn launches(
    plan: LinePlan,
    joiners: Team,
    trace: &ChainTrace,
    shape: Shape,
    geometry: Geometry,
) -> Launches {
    let (lines, parts) = (shape.count, shape.count * shape.parts());
    let (mut steps, mut stages) = (Vec::new(), 0);
    for id in trace.line_holes() {
        let is_cut = parts > lines;
        if is_cut || matches!(trace.hole(id), Some(Hole::ReduceLine(_))) {
            steps.push((sweep_tag(stages), plan.team.blocks(parts)));
        }
        if is_cut {
            steps.push((sweep_tag(stages) + 1, joiners.blocks(lines)));
        }
        stages += 1;
    }
    let last = if plan.gives_totals { ALONE.blocks(lines) } else { plan.team.blocks(parts) };
    steps.push((sweep_tag(stages), last));
    Launches { steps, words: parts * geometry.scratch_words_per_block as usize, needs_zeros: false }
}

/// A stage's total for each part of each line.
struct Totals<'a> {
    stage: &'a Stage<'a>,
    matrix: Matrix,
    start: Address,
}

impl Totals<'_> {
    fn words(stage: &Stage<'_>) -> u32 {
        tagged::word_count(&stage.operation.types)
    }

    fn entry(&self, line: Value, part: Value, guard: Value) -> Address {
        let entry =
            self.start.index(line.mul_add(self.matrix.parts, part), 4 * Self::words(self.stage));
        entry.when(guard & line.lt(self.matrix.count))
    }

    fn read(&self, line: Value, part: Value, guard: Value) -> Partial {
        let (operation, words) = (&self.stage.operation, Self::words(self.stage) as usize);
        let words = load_bytes(self.entry(line, part, guard), &vec![Type::U32; words], 8);
        let total = Partial::certain(tagged::all_from_words(&operation.types, words));
        operation.settle(total.only_if(guard & line.lt(self.matrix.count)))
    }

    fn write(&self, line: Value, part: Value, guard: Value, total: &Partial) {
        store_bytes(self.entry(line, part, guard), &tagged::to_words(&total.values), 8);
    }

    /// Replaces each part's total by that of the parts up to and with it.
    fn join(&self, team: Team) {
        let (operation, line, parts) = (&self.stage.operation, team.number(), self.matrix.parts);
        let carried = Accumulator::new(operation.nothing());
        for_range(constant(Type::U64, 0), parts, team.items(), |start| {
            let first = start + team.first_item().cast(Type::U64);
            let own: Vec<_> = (0..team.run).map(|i| (first + i, (first + i).lt(parts))).collect();
            let totals: Vec<_> =
                own.iter().map(|&(part, guard)| self.read(line, part, guard)).collect();
            let (before, after) = team.scan(operation, &carried.get(), &totals);
            for ((part, guard), (before, total)) in zip(own, zip(&before, &totals)) {
                self.write(line, part, guard, &operation.combine(before, total));
            }
            carried.set(&after);
            sync_block();
        });
    }
}

/// It gives the words of scratch that each part takes.
pub(super) fn generate(
    plan: LinePlan,
    joiners: Team,
    frame: &Frame,
    matrix: Matrix,
    stages: &[Stage<'_>],
) -> u32 {
    let (mut words, mut all) = (0, Vec::new());
    for stage in stages {
        let start = frame.scratch.index(matrix.count * matrix.parts, 8 * words);
        all.push(Totals { stage, matrix, start });
        words += Totals::words(stage).div_ceil(2);
    }
    let team = plan.team;
    // Neighbouring teams take neighbouring lines, which may be neighbours in memory.
    let part = team.number() / matrix.count;
    let line = part.lt(matrix.parts).select(team.number() - part * matrix.count, matrix.count);
    for (number, totals) in all.iter().enumerate() {
        if_then(frame.tag.eq(sweep_tag(number)), || {
            let total = Accumulator::new(totals.stage.operation.nothing());
            sweep(
                frame,
                matrix,
                team,
                [line, part, matrix.part_len],
                &all[..number],
                |mut stretch| {
                    total.set(&stretch.total(totals.stage, &total.get()));
                },
            );
            totals.write(line, part, team.rank().eq(0), &total.get());
        });
        if_then(frame.tag.eq(sweep_tag(number) + 1), || totals.join(joiners));
    }
    if_then(frame.tag.eq(sweep_tag(all.len())), || match plan.gives_totals {
        true => {
            let first_item = [ALONE.number(), constant(Type::U64, 0), constant(Type::U64, 1)];
            sweep(frame, matrix, ALONE, first_item, &all, Stretch::store_total);
        }
        false => {
            sweep(frame, matrix, team, [line, part, matrix.part_len], &all, Stretch::store_items)
        }
    });
    words
}

/// [Sweeps](Stretch::sweep) a part, with what earlier launches have found.
fn sweep<'f>(
    frame: &'f Frame,
    matrix: Matrix,
    team: Team,
    [line, part, part_len]: [Value; 3],
    known: &[Totals<'_>],
    visit: impl FnOnce(Stretch<'f>),
) {
    let recall = |totals: &Totals<'_>| match totals.stage.is_scan() {
        true => totals.read(line, part - 1, part.ne(0)),
        false => totals.read(line, matrix.parts - 1, constant(Type::Bool, true)),
    };
    let known: Vec<_> = known.iter().map(|totals| (totals.stage, recall(totals))).collect();
    let start = part * part_len;
    let span = [start, (start + part_len).min(matrix.len)];
    Stretch::sweep(frame, matrix, team, line, span, &known, visit);
}
