//! What is known of the values that go round a loop.

use super::arithmetic::no_facts;
use super::{Analysis, Fit, Form, Meaning, Polynomial};
use crate::{Binary, Comparison, Id, Op, Unary};

/// An expression that is deeper than this is not searched for being the same in every round.
const DEEPEST_INVARIANT: u32 = 8;

impl Analysis<'_, '_, '_> {
    pub(super) fn walk_loop(&mut self, this: Id) {
        let function = self.function;
        let is_wanted = |phi: Id| self.is_relevant[phi.index()] && function[phi].ty.is_integer();
        let phis: Vec<_> = function.phis(this).enumerate().filter(|phi| is_wanted(phi.1)).collect();
        let jumps: Vec<_> = function.jumps_to(this).collect();
        let mut first_fits = Vec::new();
        for &(number, phi) in &phis {
            let first = function.operands(this)[number];
            let nexts =
                jumps.iter().map(|&jump| function.original(function.operands(jump)[number]));
            first_fits.push(self.fit_here(first));
            self.forms[phi.index()] =
                Some(self.induce(this, phi, first, &nexts.collect::<Vec<_>>()));
        }
        self.walk_region(this, |_| {});
        for (&(number, phi), first_fit) in phis.iter().zip(first_fits) {
            let arrivals = self.arrivals.get(&this).map_or(&[][..], Vec::as_slice);
            let fit = arrivals.iter().map(|arrival| arrival.fits[number]).fold(first_fit, Fit::and);
            self.findings.fits.insert(phi, fit);
            if let Some(step) = self.steps.get(&phi) {
                let expected = Some(&self.form(phi).exact + step);
                if arrivals.iter().any(|arrival| arrival.values[number] != expected) {
                    self.irregular.insert(phi);
                }
            }
        }
        if let ([_], Some(test)) = (&jumps[..], self.test_that_fails_at_once(this)) {
            self.findings.single_trips.insert(this, test);
        }
    }

    /// The form of a phi, from its first value and those that the jumps back bring.
    fn induce(&mut self, this: Id, phi: Id, first: Id, nexts: &[Id]) -> Form {
        let function = self.function;
        let steps: Vec<_> = nexts.iter().map(|&next| self.step(this, phi, next)).collect();
        if let Some(Some(step)) = steps.first().filter(|_| !self.irregular.contains(&phi))
            && steps.iter().all(|other| other.as_ref() == Some(step))
        {
            let start = self.exact(first);
            let rounds = self.prover.atom(Meaning::Iteration(this), (0, u64::MAX.into()), no_facts);
            let form = &start + &(step * &rounds.into());
            if !form.is_lost() {
                self.steps.insert(phi, step.clone());
                return Form::of(form);
            }
        }
        let operands = |id: Id, wanted: &[Binary]| match (function[id].op, function.operands(id)) {
            (Op::Binary(binary), &[a, b]) if wanted.contains(&binary) => {
                Some([a, b].map(|id| function.original(id)))
            }
            _ => None,
        };
        // `step /= 2` never grows, and `slot = (slot + 1) & mask` never passes its mask.
        let shrinks = |&next: &Id| {
            operands(next, &[Binary::Div, Binary::Shr]).is_some_and(|[own, _]| own == phi)
        };
        let mask_of =
            |id: Id| operands(function.original(id), &[Binary::And]).map(|[_, mask]| mask);
        match mask_of(first) {
            _ if function[phi].ty.is_signed() => self.unknown(phi),
            Some(mask) if nexts.iter().all(|&next| mask_of(next) == Some(mask)) => {
                self.at_most(phi, &[mask])
            }
            _ if nexts.iter().all(shrinks) => self.at_most(phi, &[first]),
            _ => self.unknown(phi),
        }
    }

    /// How much `next` is more than `phi`, if that is the same in every round.
    fn step(&mut self, this: Id, phi: Id, next: Id) -> Option<Polynomial> {
        let function = self.function;
        let (Op::Binary(binary), &[a, b]) = (function[next].op, function.operands(next)) else {
            return None;
        };
        let (step, sign) = match (binary, function.original(a) == phi, function.original(b) == phi)
        {
            (Binary::Add | Binary::SaturatingAdd, true, _) => (b, 1),
            (Binary::Add | Binary::SaturatingAdd, _, true) => (a, 1),
            (Binary::Sub, true, _) => (b, -1),
            _ => return None,
        };
        self.describe_early(this, step, 0).then(|| &self.exact(step) * sign)
    }

    /// Describes a value ahead of a loop, if it is the same in every round.
    fn describe_early(&mut self, this: Id, id: Id, depth: u32) -> bool {
        let function = self.function;
        let is_invariant = id < this
            || function[id].op.is_pure()
                && depth < DEEPEST_INVARIANT
                && function.operands(id).iter().all(|&id| self.describe_early(this, id, depth + 1));
        if is_invariant {
            self.describe(id);
        }
        is_invariant
    }

    /// The first test of a loop whose first stride takes it past its range. Only a loop that strides
    /// over the grid rests that on the launch, because others would need a kernel for each length.
    fn test_that_fails_at_once(&mut self, this: Id) -> Option<Id> {
        let function = self.function;
        let test = function.first_test(this)?;
        let only_leaves = |id: Id| match function[id].op {
            Op::Jump(target) => target < this,
            op => op.is_pure() || op == Op::Nop,
        };
        if !Id::all(function.inside(test)).all(only_leaves) {
            return None;
        }
        let (condition, wanted) = match function.operands(test)[0] {
            not if function[not].op == Op::Unary(Unary::Not) => {
                (function.operands(not)[0], Comparison::Lt)
            }
            condition => (condition, Comparison::Ge),
        };
        let &[counter, limit] = function.operands(condition) else { return None };
        let counter = function.original(counter);
        let step = self.steps.get(&counter).filter(|_| counter > this)?.clone();
        let strides = step.atoms().any(|atom| self.prover.oracle.is_grid_size(atom));
        let is_bound = function[condition].op == Op::Compare(wanted);
        if !(is_bound && self.describe_early(this, limit, 0)) {
            return None;
        }
        let rounds = self.prover.find(&Meaning::Iteration(this))?;
        let (second, limit) =
            (self.form(counter).exact.substitute(rounds, &1.into()), self.exact(limit));
        let fails = match strides {
            true => self.prover.is_at_most(&limit, &second),
            false => self.prover.is_always_at_most(&limit, &second),
        };
        fails.then_some(test)
    }
}
