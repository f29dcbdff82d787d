//! Settles each bound as early as it can be, and notes which elements each access can reach.

use super::prover::Grounds;
use super::{Analysis, Meaning, Polynomial};
use crate::checked::access::ArrayAccess;
use crate::{Id, Op};

/// Where a bound is settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds in every launch.
    Proved,
    /// It holds in the launches that the kernel is compiled for.
    OnHost,
    /// It holds throughout a loop if, ahead of it, each first number is at most the second.
    BeforeLoop(Id, Vec<[Polynomial; 2]>),
    AtAccess,
}

/// An access, with what holds wherever it takes place.
#[derive(Clone, Debug)]
pub struct Visit {
    /// The index along each axis that has one.
    pub indices: Vec<Polynomial>,
    pub facts: Vec<Polynomial>,
    /// How many of the facts hold whether or not the indices are in range. They come first.
    pub facts_before_checks: usize,
}

impl Analysis<'_, '_, '_> {
    pub(super) fn settle_check(&mut self, check: Id, span: u32) {
        let &[index, len] = self.function.operands(check) else { unreachable!("it was verified") };
        let verdict = if self.function[check].is_trusted {
            Verdict::Proved
        } else {
            let len = self.exact(len);
            let mut indices = vec![self.exact(index), self.form(index).exact.clone()];
            indices.dedup();
            let room = |index: &Polynomial| &(&len - index) - (i128::from(span) - 1);
            self.verdict(&indices.iter().map(room).collect::<Vec<_>>())
        };
        self.findings.verdicts.insert(check, verdict);
    }

    /// Each of `goals` is positive exactly where the index is in range.
    fn verdict(&mut self, goals: &[Polynomial]) -> Verdict {
        for (grounds, verdict) in
            [(Grounds::Nothing, Verdict::Proved), (Grounds::Launch, Verdict::OnHost)]
        {
            if goals.iter().any(|goal| self.prover.prove(goal, grounds).is_some()) {
                return verdict;
            }
        }
        goals.iter().find_map(|goal| self.hoist(goal)).unwrap_or(Verdict::AtAccess)
    }

    /// Conditions ahead of the innermost loop under which the goal is positive in every round.
    fn hoist(&mut self, goal: &Polynomial) -> Option<Verdict> {
        let function = self.function;
        let is_loop = |id: Id| matches!(function[id].op, Op::Loop { .. });
        let this = self.regions.iter().rev().map(|open| open.0).find(|&id| is_loop(id))?;
        // The loop is written twice, and its threads may part between the two.
        let prevents = |id: Id| is_loop(id) || function[id].op.is_collective();
        if Id::all(function.inside(this)).any(prevents) {
            return None;
        }
        let around = self.regions.iter().filter(|open| open.0 < this).map(|open| open.0);
        let bodies = around.map(|region| function.inside(region)).chain([function.body()]);
        let in_reach: Vec<_> = bodies.collect();
        let exists_before = |meaning: &Meaning| match *meaning {
            Meaning::Value(id) => {
                id < this
                    && in_reach
                        .iter()
                        .any(|body| function.statements(body.clone()).any(|own| own == id))
            }
            Meaning::Host(_) | Meaning::ThreadIndex(_) | Meaning::BlockIndex(_) => true,
            _ => false,
        };
        let proof = self.prover.prove(goal, Grounds::Conditions(&exists_before))?;
        // The sides must not wrap where they are computed, which is outside the loop.
        let start = self.regions.iter().find(|open| open.0 == this)?.1;
        let inner_facts = self.prover.facts.split_off(start);
        let conditions = proof.on_device.iter().map(|positive| {
            let (high, negated) = (positive - 1).partition(|_, coefficient| coefficient > 0);
            let sides = [-&negated, high];
            sides
                .iter()
                .all(|side| self.prover.is_within(side, (0, u64::MAX.into())))
                .then_some(sides)
        });
        let conditions: Option<Vec<_>> = conditions.collect();
        self.prover.facts.extend(inner_facts);
        Some(Verdict::BeforeLoop(this, conditions?))
    }

    pub(super) fn note_visit(&mut self, id: Id) {
        let (access, outer) = (ArrayAccess::new(self.function, id), self.prover.facts.len());
        self.assume(access.guard, true);
        let (mut indices, facts_before_checks) = (Vec::new(), self.prover.facts.len());
        for axis in 0..access.checks.len() {
            // An index that passes its check is below 2^63. If it has wrapped, then by 2^64.
            let (index, limit) = (access.index(axis), i128::from(i64::MAX));
            let wrapped = self.form(index).wrapped.clone();
            let is_same = wrapped == self.form(index).exact
                || self.prover.is_within(&wrapped, (-limit, limit));
            let index = if is_same { wrapped } else { self.exact(index) };
            let len = self.exact(self.function.operands(access.checks[axis])[1]);
            let room = &(&len - &index) - i128::from(access.span_along(axis));
            self.prover
                .facts
                .extend([index.clone(), room].into_iter().filter(|fact| !fact.is_lost()));
            indices.push(index);
        }
        let facts = self.prover.facts.clone();
        self.findings.visits.insert(id, Visit { indices, facts, facts_before_checks });
        self.prover.facts.truncate(outer);
    }
}
