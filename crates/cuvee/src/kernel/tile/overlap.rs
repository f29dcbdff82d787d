//! Decides when the consumers wait for their products, and when they give up their stages.
//!
//! As recorded, a product is awaited where its statement ends, and a stage is held until the next one is
//! acquired. The tensor cores would then stand idle after each wait, and the producer would start its
//! loads late. So a wait moves on for as long as only products use its sums, and a stage goes back after
//! its last use.

use cuvee_ir::build::{self, Value, Variable};
use cuvee_ir::{Function, IN_PLACE, Id, Op, Rewriter, Type, Unroll};
use rustc_hash::FxHashMap;

use super::plan::step_at;
use super::recording::{Recording, Step};

/// What the consumers do at an instruction, other than what it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// A wait that is left out, as the next product adds to the same sums.
    Chain,
    /// An acquire that keeps the last stage too, since a product still reads it.
    KeepLast,
    /// A wait for the last pass's products only, which frees that pass's stage of this ring.
    AwaitLast(usize),
    /// The loop of those two, with its test for the end, and the ring. It ends by waiting for the rest.
    Rotate { test: Id, ring: usize },
}

#[derive(Default)]
pub(super) struct Overlap {
    pub changes: FxHashMap<Id, Change>,
    /// Statements, each with a ring whose stage nothing reads after it.
    pub releases: Vec<(Id, usize)>,
}

struct Analysis<'a> {
    function: &'a Function,
    recording: &'a Recording,
    is_live: Vec<bool>,
    /// How many operands of live instructions each value is.
    uses: Vec<u32>,
}

impl Overlap {
    pub fn find(recording: &Recording, function: &Function) -> Self {
        let is_live = function.liveness();
        let uses = function.count_uses(&is_live, function.body());
        let (analysis, mut this) =
            (Analysis { function, recording, is_live, uses }, Self::default());
        for region in function.ids().filter(|&id| function[id].op.region_end().is_some()) {
            let work = analysis.work_in(region);
            for three in work.windows(3).filter(|it| analysis.is_chain(it)) {
                this.changes.insert(three[1], Change::Chain);
            }
            if let Some(changes) = analysis.running_sum(region, &work) {
                this.changes.extend(changes);
                continue;
            }
            for (place, &id) in work.iter().enumerate() {
                if let Some(Step::Acquire(ring)) = analysis.step(id) {
                    let last = analysis.last_use(&work[place..], &this.changes);
                    this.releases.extend(last.map(|last| (last, ring)));
                }
            }
        }
        this
    }
}

/// Copies a running sum's loop with its `test` before it and again at its bottom, where `drain` runs on the
/// way out. If the wait in that could be reached with no product, the assembler would wait for every one.
pub(super) fn rotate<'f>(
    copy: &mut Rewriter<'f>,
    [this, test]: [Id; 2],
    replace: &mut dyn FnMut(&mut Rewriter<'f>, Id) -> bool,
    drain: &dyn Fn(),
) {
    let (source, start) = (copy.source, copy.source.inside(this).start);
    let back = source.jumps_to(this).last().expect("a running sum goes round");
    let phis: Vec<_> = source.phis(this).filter(|&phi| copy.is_live(phi)).collect();
    let brought =
        |copy: &Rewriter<'_>, by| Vec::from_iter(phis.iter().map(|&it| copy.brought(by, it)));
    let mut begin_pass = |copy: &mut Rewriter<'f>, values: &[Value], leave: Option<&dyn Fn()>| {
        phis.iter().zip(values).for_each(|(&phi, &value)| copy.define(phi, value));
        copy.copy(start..test, replace);
        let Some(leave) = leave else {
            return copy.copy(source.inside(test).end.next()..back, replace);
        };
        build::if_then(copy.operands(test)[0], || {
            leave();
            copy.copy(source.inside(test), replace);
        });
    };
    let first = brought(copy, this);
    begin_pass(copy, &first, Some(&|| {}));
    let variables: Vec<_> = first.into_iter().map(Variable::new).collect();
    let label = build::begin_loop(Unroll::Never);
    begin_pass(copy, &Vec::from_iter(variables.iter().map(|it| it.get())), None);
    let next = brought(copy, back);
    begin_pass(copy, &next, Some(drain));
    variables.iter().zip(next).for_each(|(variable, value)| variable.set(value));
    build::jump(label);
    build::end();
    build::forget_variables_from(variables[0]);
}

impl Analysis<'_> {
    fn step(&self, id: Id) -> Option<Step> {
        step_at(self.recording, self.function, id)
    }

    /// The statements of a region that do more than compute a value.
    fn work_in(&self, region: Id) -> Vec<Id> {
        let is_work = |&id: &Id| match (self.step(id), self.function[id].op) {
            (Some(step), _) => {
                matches!(step, Step::Acquire(_) | Step::KeepOrder | Step::AwaitProducts)
            }
            (None, Op::Nop | Op::Part(_) | Op::Phi { .. }) => false,
            (None, op) => self.is_live[id.index()] && !op.is_pure(),
        };
        self.function.statements(self.function.inside(region)).filter(is_work).collect()
    }

    fn text(&self, id: Id) -> &str {
        if let Op::Ptx(text) = self.function[id].op { self.function.text(text) } else { "" }
    }

    fn is_product(&self, id: Id) -> bool {
        self.text(id).contains("wgmma.mma_async")
    }

    /// The sums that a product starts from, if it has both its factors in shared memory. One in
    /// registers would have to stay there until the wait.
    fn addends(&self, id: Id) -> Option<&[Id]> {
        let count =
            self.function.parts(id).count() * usize::from(self.text(id).starts_with(IN_PLACE));
        let (sums, factors) = self.function.operands(id).split_at(count);
        let are_descriptors = factors.iter().all(|&it| self.function[it].ty == Type::U64);
        (self.is_product(id) && are_descriptors).then_some(sums)
    }

    /// Whether these values are a product's results, and this is their only use.
    fn takes_all(&self, product: Id, values: impl IntoIterator<Item = Id>) -> bool {
        let parts = || self.function.parts(product);
        parts().eq(values) && parts().all(|part| self.uses[part.index()] == 1)
    }

    /// Whether three statements are a product, its wait, and a product that goes on from its sums.
    fn is_chain(&self, statements: &[Id]) -> bool {
        let &[first, wait, second] = statements else { return false };
        self.step(wait) == Some(Step::AwaitProducts)
            && self.addends(first).is_some()
            && self.addends(second).is_some_and(|sums| self.takes_all(first, sums.iter().copied()))
    }

    /// The changes to a loop that does nothing but add a stage's product to its sums in each pass.
    fn running_sum(&self, region: Id, work: &[Id]) -> Option<[(Id, Change); 3]> {
        let (function, &[test, acquire, product, wait, back]) = (self.function, work) else {
            return None;
        };
        let (Op::If { .. }, Some(Step::Acquire(ring))) = (function[test].op, self.step(acquire))
        else {
            return None;
        };
        let (&[exit], sums) = (&self.work_in(test)[..], self.addends(product)?) else {
            return None;
        };
        let next = |&sum: &Id| match function[sum].op {
            Op::Phi { region: own, number } if own == region => {
                let leaves = function.operands(exit).iter().filter(|&&it| it == sum).count() as u32;
                let is_private = self.uses[sum.index()] == 1 + leaves;
                function.operands(back).get(number as usize).copied().filter(|_| is_private)
            }
            _ => None,
        };
        // With two stages, keeping one longer would leave the producer none to fill.
        let suits = self.recording.rings[ring].stages > 2
            && !sums.is_empty()
            && matches!(function[exit].op, Op::Jump(to) if to != region)
            && function[back].op == Op::Jump(region)
            && self.takes_all(product, sums.iter().map_while(next));
        suits.then_some([
            (acquire, Change::KeepLast),
            (wait, Change::AwaitLast(ring)),
            (region, Change::Rotate { test, ring }),
        ])
    }

    /// The statement after which nothing reads the stage that the first of these acquires.
    fn last_use(&self, work: &[Id], changes: &FxHashMap<Id, Change>) -> Option<Id> {
        let function = self.function;
        // An address in the stage is followed through arithmetic, but not through phis.
        let (mut is_address, mut last_reader) = (vec![false; function.len()], work[0]);
        is_address[work[0].index()] = true;
        for id in Id::all(work[0].next()..function.body().end) {
            let has_address = function.operands(id).iter().any(|it| is_address[it.index()]);
            match function[id].op {
                _ if !has_address || !self.is_live[id.index()] => {}
                op if op.is_pure() => is_address[id.index()] = true,
                Op::Jump(_) | Op::Loop { .. } => return None,
                _ => last_reader = id,
            }
        }
        let last =
            work.iter().rposition(|&id| id <= last_reader).expect("it starts with the acquire");
        // A product goes on reading until the next wait.
        let is_wait =
            |id: &Id| self.step(*id) == Some(Step::AwaitProducts) && !changes.contains_key(id);
        let is_reader = |&id: &Id| {
            self.is_product(id) && function.operands(id).iter().any(|it| is_address[it.index()])
        };
        let product = work.iter().rposition(is_reader).unwrap_or(0);
        let wait = work[product..].iter().copied().find(is_wait).filter(|_| product > 0);
        Some(wait.map_or(work[last], |wait| wait.max(work[last])))
    }
}
