//! Unrolls innermost loops. The assembler never does, and a rolled loop has one round's loads in
//! flight at a time and pays for its test and its addresses in every round.
//!
//! A loop can be unrolled if its first test depends on nothing that its rounds read from memory.
//! That test can then be worked out for rounds that have yet to come.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::build::{self, Value};
use crate::rewrite::Carried;
use crate::{Binary, Function, Id, Op, Rewriter, Space, Type, Unary, Unroll, evaluate};

/// The most instructions that the copies of a loop's body may come to, unless its author asks.
const BUDGET: usize = 512;

/// The same for a loop whose author asks.
const LARGEST: usize = 1 << 14;

/// So many rounds go into one, if their number is not known.
const USUAL_BATCH: usize = 4;

/// The rounds of a loop are counted up to this number.
const MOST_COUNTED: usize = 4096;

/// The function with its loops unrolled by one level, if it has any that gain from that.
pub fn unroll_loops(function: &Function) -> Option<Function> {
    let may_unroll =
        |&id: &Id| matches!(function[id].op, Op::Loop { unroll, .. } if unroll != Unroll::Never);
    let loops: Vec<_> = function.ids().filter(may_unroll).collect();
    let is_live = if loops.is_empty() { Vec::new() } else { function.liveness() };
    let plan = |this| Some((this, Plan::new(Counter::of(function, this)?, &is_live)?));
    let plans: BTreeMap<_, _> = loops.into_iter().filter_map(plan).collect();
    // A loop around another one waits for the next level, when its true size is known.
    let replace = |copy: &mut Rewriter<'_>, id| {
        let is_innermost = |_: &_| plans.range(function.inside(id)).next().is_none();
        plans.get(&id).filter(is_innermost).map(|plan| plan.record(copy)).is_some()
    };
    let unrolled = (!plans.is_empty()).then(|| Rewriter::pass(function, replace))?;
    Some(unrolled.expect("a copy of a finished function is well formed"))
}

/// The part of a loop that decides its first test.
struct Counter<'f> {
    function: &'f Function,
    this: Id,
    /// The `If` through which threads leave.
    test: Id,
    /// The one jump to the next round.
    back: Id,
    /// The phis that the test depends on, each with its first value and its next.
    phis: Vec<(Id, Id, Id)>,
    /// The pure instructions from those phis to the test and to their next values, in order.
    steps: Vec<Id>,
}

impl<'f> Counter<'f> {
    fn of(function: &'f Function, this: Id) -> Option<Self> {
        let test = function.first_test(this)?;
        let [back] = function.jumps_to(this).collect::<Vec<_>>()[..] else { return None };
        if function.inside(test).contains(&back) {
            return None;
        }
        let (mut phis, mut steps) = (Vec::new(), Vec::new());
        let (mut pending, mut is_seen) =
            (function.operands(test).to_vec(), vec![false; function.len()]);
        while let Some(id) = pending.pop() {
            if id < this || std::mem::replace(&mut is_seen[id.index()], true) {
                continue;
            }
            match function[id].op {
                Op::Phi { region, number } if region == this => {
                    let [first, next] =
                        [this, back].map(|it| function.operands(it)[number as usize]);
                    phis.push((id, first, next));
                    pending.push(next);
                }
                op if op.is_pure() => {
                    steps.push(id);
                    pending.extend(function.operands(id));
                }
                _ => return None,
            }
        }
        steps.sort();
        Some(Self { function, this, test, back, phis, steps })
    }

    /// How many rounds pass the test, if that is a constant.
    fn rounds(&self) -> Option<usize> {
        let (function, mut known) = (self.function, FxHashMap::default());
        let bits =
            |known: &FxHashMap<Id, u64>, id| known.get(&id).copied().or(function.constant(id));
        let mut values: Vec<_> =
            self.phis.iter().map(|phi| function.constant(phi.1)).collect::<Option<_>>()?;
        for round in 0..=MOST_COUNTED {
            known.extend(self.phis.iter().map(|phi| phi.0).zip(values));
            for &id in &self.steps {
                let typed = |&operand: &Id| Some((function[operand].ty, bits(&known, operand)?));
                let operands: Vec<_> =
                    function.operands(id).iter().map(typed).collect::<Option<_>>()?;
                known.insert(id, evaluate(function[id].op, function[id].ty, &operands)?);
            }
            if bits(&known, function.operands(self.test)[0])? != 0 {
                return Some(round);
            }
            values = self.phis.iter().map(|phi| bits(&known, phi.2)).collect::<Option<_>>()?;
        }
        None
    }

    /// Records whether any of the next `rounds` would fail the test, given the phis of the first.
    fn ends_within(&self, copy: &mut Rewriter<'_>, rounds: usize) -> Value {
        let mut ends = build::constant(Type::Bool, false);
        for _ in 0..rounds {
            self.steps.iter().for_each(|&id| copy.copy_one(id, &mut |_, _| false));
            ends = ends | copy.operands(self.test)[0];
            let nexts: Vec<_> = self.phis.iter().map(|phi| copy.value(phi.2)).collect();
            self.phis.iter().zip(nexts).for_each(|(phi, next)| copy.define(phi.0, next));
        }
        ends
    }
}

/// How one loop is unrolled.
struct Plan<'f> {
    counter: Counter<'f>,
    /// How many rounds there are, if that is a constant.
    rounds: Option<usize>,
    /// How many are written one after another.
    batch: usize,
    /// Whether the rounds after the last whole batch are [masked](Self::record_masked_rest).
    masks_rest: bool,
}

impl<'f> Plan<'f> {
    fn new(counter: Counter<'f>, is_live: &[bool]) -> Option<Self> {
        let Counter { function, this, test, .. } = counter;
        let body = Id::all(function.inside(this)).filter(|id| is_live[id.index()]);
        let has = |holds: &dyn Fn(Op) -> bool| body.clone().any(|id| holds(function[id].op));
        let size = body.clone().map(|id| cost(function, id)).sum::<usize>().max(1);
        let fitting = BUDGET / size;
        // Loads cannot overlap across a barrier, or a way out that depends on them.
        let leaves = |id: Id| matches!(function[id].op, Op::Jump(to) if to < this);
        let is_straight = !has(&Op::is_collective)
            && !body.clone().any(|id| leaves(id) && !function.inside(test).contains(&id));
        let rounds = counter.rounds();
        let batch = match (function[this].op, rounds) {
            (Op::Loop { unroll: Unroll::By(batch), .. }, _) => {
                (LARGEST / size).clamp(1, batch.into())
            }
            _ if has(&|op| matches!(op, Op::Loop { .. })) => return None,
            (_, Some(rounds)) if rounds <= fitting => rounds,
            _ if !is_straight || fitting < USUAL_BATCH => return None,
            (_, Some(rounds)) => (USUAL_BATCH..=fitting)
                .rfind(|&batch| rounds.is_multiple_of(batch))
                .unwrap_or(USUAL_BATCH),
            (_, None) => USUAL_BATCH,
        };
        let can_be_masked = |id: Id| match function[id].op {
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::Part(_) => true,
            op => op.is_pure() || !is_live[id.index()] || id == counter.back,
        };
        let after_test = function.inside(test).end.next()..function.inside(this).end;
        let masks_rest = rounds.is_none()
            && batch == USUAL_BATCH
            && has(&|op| matches!(op, Op::Load { space: Space::Global, .. }))
            && function.statements(after_test).all(can_be_masked);
        let batch = rounds.map_or(batch, |rounds| batch.min(rounds));
        Some(Self { counter, rounds, batch, masks_rest })
    }

    /// Records a loop of whole batches, and then the rounds that are left.
    fn record(&self, copy: &mut Rewriter<'_>) {
        let Self { counter: Counter { this, test, .. }, rounds, batch, masks_rest } = *self;
        let carried = copy.carry(this);
        let record_batch = |copy: &mut Rewriter<'_>| {
            for _ in 0..batch {
                if build::is_reachable() {
                    copy.copy_region(&carried, build::begin_block(), &mut |_, id| id == test);
                }
            }
        };
        let is_exact = rounds.is_some_and(|rounds| rounds.is_multiple_of(batch));
        if rounds == Some(batch) {
            record_batch(copy);
        } else {
            build::repeat(|batches| {
                copy.read(&carried);
                batches.break_if(self.counter.ends_within(copy, if is_exact { 1 } else { batch }));
                record_batch(copy);
            });
        }
        if build::is_reachable() && (is_exact || masks_rest) {
            copy.read(&carried);
            if masks_rest {
                self.record_masked_rest(copy, &carried);
            }
            self.record_exit(copy);
        } else if build::is_reachable() {
            copy.copy_region(&carried, build::begin_loop(Unroll::Never), &mut |_, _| false);
        }
        carried.end();
    }

    /// Records one round fewer than a batch, with no branch, so that their loads overlap too. A short
    /// loop, such as a row of a sparse matrix, then waits for memory once and not in every round.
    ///
    /// A round past the end computes on, but its accesses are skipped and its values are not kept.
    fn record_masked_rest(&self, copy: &mut Rewriter<'_>, carried: &Carried) {
        let Counter { function, this, test, back, .. } = self.counter;
        build::if_then(self.counter.ends_within(copy, 1), || {
            copy.read(carried);
            self.record_exit(copy);
        });
        copy.read(carried);
        let mut kept: Vec<_> = carried.phis().map(|phi| (phi, copy.value(phi))).collect();
        let mut is_running = build::constant(Type::Bool, true);
        for round in 1..self.batch {
            copy.copy(this.next()..back, &mut |copy, id| match function[id].op {
                _ if id == test => {
                    if round > 1 {
                        is_running = is_running & !copy.operands(test)[0];
                    }
                    true
                }
                Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } => {
                    let mut operands = copy.operands(id);
                    operands[1] = operands[1] & is_running;
                    copy.copy_with(id, &operands);
                    true
                }
                _ => false,
            });
            let nexts: Vec<_> = carried.phis().map(|phi| copy.brought(back, phi)).collect();
            for ((phi, value), next) in kept.iter_mut().zip(nexts) {
                *value = is_running.select(next, *value);
                copy.define(*phi, next);
            }
        }
        kept.into_iter().for_each(|(phi, value)| copy.define(phi, value));
    }

    /// Records the way out, for phis that are known to fail the test.
    fn record_exit(&self, copy: &mut Rewriter<'_>) {
        let Counter { function, this, test, .. } = self.counter;
        copy.copy(this.next()..test, &mut |_, _| false);
        copy.copy(function.inside(test), &mut |_, _| false);
    }
}

/// About how many machine instructions an instruction comes to.
fn cost(function: &Function, id: Id) -> usize {
    use Op::*;
    match function[id].op {
        Nop | Constant(_) | Parameter { .. } | Copy | Part(_) | Phi { .. } | Block { .. } | End => {
            0
        }
        Cast | Bitcast if !function[id].ty.is_float() => 0,
        Binary(self::Binary::Div | self::Binary::Rem) | Unary(self::Unary::Sqrt) => 10,
        Math(_) if function[id].ty != Type::F64 => 30,
        Math(_) | Print(_) => 100,
        _ => 1,
    }
}
