//! Runs a kernel's index arithmetic for all the threads of a block, without its data.
//!
//! A condition that depends on data or on the launch goes both ways. A loop whose rounds can be
//! counted is followed round by round, and any other until nothing new is learnt.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::Bases;
use super::conflict;
use super::congruence::{Congruence, Lanes};
use super::ownership::{Ownership, by_array, can_race};
use super::state::{Arrival, Pending, State};
use super::touch::{Sources, Touch};
use super::values::Values;
use super::written::Written;
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::Analysis;
use crate::checked::threads::{ThreadSet, Threads};
use crate::checked::uniformity::{Level, Uniformity};
use crate::{Barrier, Function, Id, MemoryId, MemoryKind, Op, Refusal};

/// How closely loops are followed.
#[derive(Clone, Copy)]
struct Effort {
    /// So many rounds are followed one by one, while it is known which threads leave.
    counted_rounds: u32,
    /// So many are even when it is not.
    uncounted_rounds: u32,
    /// Later rounds are told apart by their number modulo this, as buffers that take turns need.
    period: u32,
}

/// Nearly every sound kernel passes the first, which is quick.
const EFFORTS: [Effort; 4] = [
    Effort { counted_rounds: 40, uncounted_rounds: 0, period: 1 },
    Effort { counted_rounds: 1100, uncounted_rounds: 70, period: 2 },
    Effort { counted_rounds: 1100, uncounted_rounds: 0, period: 3 },
    Effort { counted_rounds: 1100, uncounted_rounds: 0, period: 4 },
];

/// After so many instructions and comparisons of touches, loops are no longer followed singly.
const MOST_STEPS: usize = 100_000;

/// What a simulation shows beside the absence of races.
#[derive(Default)]
pub struct Simulated {
    /// The `Check`s that pass in every thread that gets to them.
    pub always_pass: FxHashSet<Id>,
    pub needs_no_zeros: FxHashSet<MemoryId>,
}

pub fn simulate(
    analysis: &mut Analysis<'_, '_, '_>,
    uniformity: &Uniformity<'_>,
    ownership: &Ownership,
    refuses_races: bool,
) -> Result<Simulated, Refusal> {
    let (mut refusal, mut bases) = (None, Bases::new(analysis, uniformity));
    for (attempt, effort) in EFFORTS.into_iter().enumerate() {
        if attempt == 1 {
            bases.find_apart(analysis);
        }
        let sources = Sources { ownership, bases: &bases, uniformity };
        let mut simulation = Simulation::new(analysis, sources, effort);
        if !refuses_races {
            simulation.contested.clear();
        }
        let active = (0..simulation.threads).collect();
        let writers = simulation.written.nothing_yet();
        let mut state = State { active, writers, ..State::default() };
        match simulation.run(analysis.function.body(), &mut state) {
            Ok(()) => return Ok(simulation.finish()),
            Err(found) if attempt > 0 && !simulation.has_merged_rounds => return Err(found),
            Err(found) => refusal = Some(found).filter(|_| attempt <= 1).or(refusal),
        }
    }
    Err(refusal.expect("each effort ended in one"))
}

/// A region that is open, with the threads that wait at its end or for its next round.
struct Target {
    region: Id,
    waiting: Arrival,
    /// Whether those may run on while the rest of the block is still in the region.
    is_concurrent: bool,
    /// The threads that may have jumped out past it.
    escaped: ThreadSet,
}

struct Simulation<'s, 'f, 'o, 'a> {
    function: &'f Function,
    threads: usize,
    effort: Effort,
    sources: Sources<'s>,
    values: Values<'s, 'f, 'o, 'a>,
    /// Whether an instruction matters here. A region matters if anything in it does.
    matters: Vec<bool>,
    /// The arrays whose accesses could race.
    contested: FxHashSet<MemoryId>,
    written: Written,
    touches: Vec<Rc<Touch>>,
    numbers: FxHashMap<Rc<Touch>, usize>,
    targets: Vec<Target>,
    passes: FxHashMap<Id, bool>,
    steps: usize,
    has_merged_rounds: bool,
}

impl<'s, 'f, 'o, 'a> Simulation<'s, 'f, 'o, 'a> {
    fn new(analysis: &'s Analysis<'f, 'o, 'a>, sources: Sources<'s>, effort: Effort) -> Self {
        let function = analysis.function;
        let (mut contested, mut followed) = (FxHashSet::default(), FxHashSet::default());
        for (array, accesses) in by_array(analysis) {
            let kind = accesses[0].array.memory.kind;
            if can_race(&accesses) && kind != MemoryKind::Local {
                contested.insert(array);
            }
            if contested.contains(&array) || kind == MemoryKind::Shared {
                followed.extend(accesses.iter().map(|access| access.id));
            }
        }
        Self {
            function,
            threads: Threads::of(function).count(),
            effort,
            sources,
            values: Values::new(analysis),
            matters: what_matters(function, &followed),
            contested,
            written: Written::new(function),
            touches: Vec::new(),
            numbers: FxHashMap::default(),
            targets: Vec::new(),
            passes: FxHashMap::default(),
            steps: 0,
            has_merged_rounds: false,
        }
    }

    fn finish(self) -> Simulated {
        let always_pass = self.passes.into_iter().filter_map(|(id, passes)| passes.then_some(id));
        Simulated {
            always_pass: always_pass.collect(),
            needs_no_zeros: self.written.needs_no_zeros,
        }
    }

    fn run(&mut self, range: Range<Id>, state: &mut State) -> Result<(), Refusal> {
        let function = self.function;
        for id in function.statements(range) {
            if state.active.is_empty() {
                break;
            }
            if !self.matters[id.index()] {
                continue;
            }
            self.steps += 1;
            match function[id].op {
                Op::Block { .. } => {
                    let Arrival { state: after, values } = self.run_region(id, state)?.waiting;
                    *state = after;
                    self.set_phis(id, &values);
                }
                Op::Loop { .. } => self.run_loop(id, state)?,
                Op::If { .. } => {
                    let condition = self.values.get(function.operands(id)[0]);
                    let [taken, rest] =
                        [true, false].map(|holds| condition.may_be(holds, state.active));
                    if !taken.is_empty() {
                        self.run(
                            function.inside(id),
                            &mut State { active: taken, ..state.clone() },
                        )?;
                    }
                    state.active = rest;
                }
                Op::Jump(region) => self.jump(id, region, std::mem::take(state)),
                Op::Phi { .. } => {}
                Op::Array(array) => self.written.declare(array, state),
                Op::Barrier(Barrier::Warp) => state.pass_warp_barrier(),
                Op::Barrier(_) => state.pass_block_barrier(),
                Op::Read { .. } | Op::Write { .. } | Op::Update(_) => self.access(id, state)?,
                op => {
                    self.values.compute(id);
                    if matches!(op, Op::Check { .. }) {
                        let passes = self.values.get(id).may_be(false, state.active).is_empty();
                        *self.passes.entry(id).or_insert(true) &= passes;
                    }
                }
            }
        }
        Ok(())
    }

    fn run_region(&mut self, region: Id, state: &mut State) -> Result<Target, Refusal> {
        let (waiting, escaped) = Default::default();
        self.targets.push(Target { region, waiting, is_concurrent: false, escaped });
        self.run(self.function.inside(region), state)?;
        Ok(self.targets.pop().expect("it was pushed above"))
    }

    fn set_phis(&mut self, region: Id, values: &[Lanes]) {
        for (phi, value) in self.function.phis(region).zip(values) {
            self.values.set(phi, value.clone());
        }
    }

    /// What a jump, or the start of a loop, brings to the phis of a region.
    fn brought(&self, jump: Id, region: Id) -> Vec<Lanes> {
        let pairs = self.function.phis(region).zip(self.function.operands(jump));
        let value = |(phi, &id): (Id, _)| match self.matters[phi.index()] {
            true => self.values.get(id).clone(),
            false => Lanes::UNKNOWN,
        };
        pairs.map(value).collect()
    }

    fn jump(&mut self, jump: Id, region: Id, state: State) {
        let values = self.brought(jump, region);
        let depth =
            self.targets.iter().rposition(|open| open.region == region).expect("it is open");
        for left in &mut self.targets[depth + 1..] {
            left.escaped = left.escaped | state.active;
        }
        let target = &mut self.targets[depth];
        target.is_concurrent |= self.sources.uniformity.of_control(jump) > Level::Block;
        target.waiting.join(Arrival { state, values }, self.threads);
    }

    /// Runs one round, and gives who goes on to the next and whether it is known who has left.
    fn run_round(
        &mut self,
        this: Id,
        head: Arrival,
        round: Congruence,
    ) -> Result<(Arrival, bool), Refusal> {
        let Arrival { mut state, values } = head;
        self.set_phis(this, &values);
        self.values.rounds.insert(this, round);
        let Target { mut waiting, escaped, .. } = self.run_region(this, &mut state)?;
        let repeated = Pending { unsynced_warps: 0, first_repeated: Some(this) };
        waiting.state.pending.values_mut().for_each(|pending| *pending = pending.join(repeated));
        let is_counted = (escaped & waiting.state.active).is_empty();
        Ok((waiting, is_counted))
    }

    fn run_loop(&mut self, this: Id, state: &mut State) -> Result<(), Refusal> {
        let mut head = Arrival { state: std::mem::take(state), values: self.brought(this, this) };
        let (mut round, mut limit) = (0, self.effort.counted_rounds);
        while round < limit && self.steps < MOST_STEPS && !head.state.active.is_empty() {
            let is_counted;
            (head, is_counted) = self.run_round(this, head, Congruence::exactly(round.into()))?;
            round += 1;
            limit = if is_counted { limit } else { limit.min(self.effort.uncounted_rounds) };
        }
        let period = if self.steps < MOST_STEPS { self.effort.period } else { 1 };
        // The head stands for the start of every round from here on whose number is congruent.
        while !head.state.active.is_empty() {
            self.has_merged_rounds = true;
            let mut next = head.clone();
            for later in round..round + period {
                (next, _) =
                    self.run_round(this, next, Congruence::new(later.into(), period.into()))?;
            }
            let before = head.clone();
            head.join(next, self.threads);
            if head == before {
                break;
            }
        }
        self.values.rounds.remove(&this);
        Ok(())
    }

    fn access(&mut self, id: Id, state: &mut State) -> Result<(), Refusal> {
        let (function, access) = (self.function, ArrayAccess::new(self.function, id));
        let (mut threads, mut certain) = (state.active, state.active);
        for condition in access.checks.iter().chain([&access.guard]).map(|&id| self.values.get(id))
        {
            let doubtful = condition.may_be(false, certain);
            certain = certain.filter(|thread| !doubtful.contains(thread));
            threads = condition.may_be(true, threads);
        }
        for offset in (0..access.span()).filter(|_| !threads.is_empty()) {
            let touch = Rc::new(self.sources.touch(&self.values, access, offset, threads));
            self.written.note(function, &touch, certain, state);
            if self.contested.contains(&touch.array) {
                let number = *self.numbers.entry(touch.clone()).or_insert_with(|| {
                    self.touches.push(touch);
                    self.touches.len() - 1
                });
                self.compare(number, state)?;
            }
        }
        Ok(())
    }

    /// Compares a touch with itself, and with each that no barrier has followed.
    fn compare(&mut self, number: usize, state: &mut State) -> Result<(), Refusal> {
        let later = &self.touches[number];
        let concurrent = self.targets.iter().filter(|target| target.is_concurrent);
        let elsewhere = concurrent.flat_map(|target| &target.waiting.state.pending);
        let elsewhere = elsewhere.filter(|(touch, _)| !state.pending.contains_key(touch));
        let own = [(&number, &Pending::FRESH)];
        for (&touch, &since) in own.into_iter().chain(&state.pending).chain(elsewhere) {
            let earlier = &self.touches[touch];
            self.steps +=
                usize::from(earlier.array == later.array && (earlier.writes || later.writes));
            let pair = [earlier.access.min(later.access), earlier.access.max(later.access)];
            if self.sources.bases.apart.get(&pair).is_some_and(|&latest| since.keeps(latest)) {
                continue;
            }
            if let Some(threads) = conflict::find(earlier, since, later) {
                return Err(conflict::refusal(self.function, [earlier, later], threads));
            }
        }
        let merge = |known: &mut Pending| *known = known.join(Pending::FRESH);
        state.pending.entry(number).and_modify(merge).or_insert(Pending::FRESH);
        Ok(())
    }
}

/// The followed accesses, the barriers, and all that decides where or whether those take place.
fn what_matters(function: &Function, followed: &FxHashSet<Id>) -> Vec<bool> {
    let mut is_root = vec![false; function.len()];
    for &id in followed {
        let access = ArrayAccess::new(function, id);
        access.checks.iter().chain([&access.guard]).for_each(|id| is_root[id.index()] = true);
    }
    loop {
        let mut matters = function.dependencies(|id| is_root[id.index()]);
        for id in function.ids() {
            // What is read is unknown wherever it comes from.
            matters[id.index()] = match function[id].op {
                Op::Read { .. } | Op::Write { .. } | Op::Update(_) => followed.contains(&id),
                Op::Barrier(_) | Op::Array(_) => true,
                _ => matters[id.index()],
            };
        }
        // A block is passed over if nothing in it matters and nothing leaves it by another way.
        let mut has_grown = false;
        let mut next = function.body().start;
        while next < function.body().end {
            let (id, op) = (next, function[next].op);
            next = id.next();
            let Some(end) = op.region_end() else {
                matters[id.index()] |= matches!(op, Op::Jump(_));
                continue;
            };
            let counts = |inner: Id| {
                matters[inner.index()]
                    || matches!(function[inner].op, Op::Jump(target) if target < id)
            };
            let is_needed = !matches!(op, Op::Block { .. })
                || Id::all(function.inside(id)).chain(function.phis(id)).any(counts);
            if !is_needed {
                next = end;
            } else if let Op::If { .. } = op {
                has_grown |= !std::mem::replace(&mut is_root[id.index()], true);
            }
            matters[id.index()] = is_needed;
        }
        if !has_grown {
            return matters;
        }
    }
}
