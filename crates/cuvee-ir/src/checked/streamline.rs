//! Acts on the first analysis: settled checks are marked, a loop that runs once stops being one,
//! and a loop whose checks can be made ahead of it gets a copy in which they are known to pass.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbolic::{Analysis, Atom, Meaning, Polynomial, Verdict};
use crate::build::{self, Value};
use crate::{Function, Id, Op, Refusal, Rewriter, Special, Type};

pub(super) fn streamline(
    analysis: &Analysis<'_, '_, '_>,
    settled: &FxHashSet<Id>,
) -> Result<Function, Refusal> {
    let mut conditions = FxHashMap::<_, Vec<_>>::default();
    for id in analysis.function.ids().filter(|id| !settled.contains(id)) {
        if let Some(Verdict::BeforeLoop(this, own)) = analysis.findings.verdicts.get(&id) {
            conditions.entry(*this).or_default().extend(own);
        }
    }
    let pass = Streamline { analysis, settled, conditions };
    Rewriter::pass(analysis.function, |copy, id| pass.replace(copy, id, false))
}

struct Streamline<'s, 'f, 'o, 'a> {
    analysis: &'s Analysis<'f, 'o, 'a>,
    settled: &'s FxHashSet<Id>,
    conditions: FxHashMap<Id, Vec<&'s [Polynomial; 2]>>,
}

impl Streamline<'_, '_, '_, '_> {
    /// `is_guarded` tells whether the conditions of the loop around `id` are known to hold.
    fn replace(&self, copy: &mut Rewriter<'_>, id: Id, is_guarded: bool) -> bool {
        let (source, findings) = (copy.source, &self.analysis.findings);
        match source[id].op {
            Op::Check { .. } => {
                let is_hoisted =
                    matches!(findings.verdicts.get(&id), Some(Verdict::BeforeLoop(..)));
                if self.settled.contains(&id) || is_guarded && is_hoisted {
                    build::with(|builder| builder.is_trusted = true);
                }
                false
            }
            Op::Loop { .. } if self.conditions.contains_key(&id) => {
                let holds = |[low, high]: &[Polynomial; 2]| {
                    self.record(copy, low).le(self.record(copy, high))
                };
                let all = self.conditions[&id].iter().map(|condition| holds(condition));
                build::begin_if(all.fold(build::constant(Type::Bool, true), |a, b| a & b));
                copy.copy_one(id, &mut |copy, id| self.replace(copy, id, true));
                build::end();
                // This copy runs only on the way to an error, or near one.
                copy.keeps_loops_rolled = true;
                copy.copy_one(id, &mut |copy, id| self.replace(copy, id, false));
                copy.keeps_loops_rolled = false;
                true
            }
            Op::Jump(this) if findings.single_trips.contains_key(&this) => {
                // Going round would only lead through the loop's test and out.
                let test = findings.single_trips[&this];
                let values: Vec<_> = source
                    .phis(this)
                    .filter(|&phi| copy.is_live(phi))
                    .map(|phi| (phi, copy.brought(id, phi)))
                    .collect();
                values.into_iter().for_each(|(phi, value)| copy.define(phi, value));
                copy.copy(this.next()..test, &mut |_, _| false);
                copy.copy(source.inside(test), &mut |_, _| false);
                true
            }
            Op::Assert(_) => findings.verdicts.contains_key(&id),
            Op::RequestBlocks(_) => true,
            _ => false,
        }
    }

    /// The value of a polynomial that fits in a `U64`.
    fn record(&self, copy: &Rewriter<'_>, polynomial: &Polynomial) -> Value {
        let prover = &self.analysis.prover;
        let atom = |atom: Atom| match prover.knowledge(atom).meaning {
            Meaning::Value(id) => copy.value(id),
            Meaning::Host(id) => prover.oracle.assumptions.program.record(id),
            Meaning::ThreadIndex(axis) => build::special(Special::ThreadIndex(axis)),
            Meaning::BlockIndex(axis) => build::special(Special::BlockIndex(axis)),
            _ => unreachable!("a condition has only values that exist before its loop"),
        };
        let number = |number: i128| build::from_bits(Type::U64, number as u64);
        polynomial.terms().iter().fold(number(0), |sum, (monomial, coefficient)| {
            let times = |product: Value, &factor| product * atom(factor).cast(Type::U64);
            sum + monomial.atoms().iter().fold(number(*coefficient), times)
        })
    }
}
