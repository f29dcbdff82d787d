//! The parts of indices that are unknown, but the same in the whole block.
//!
//! The simulation knows nothing of `n` in `shared[n + t]`. Yet two such indices differ where their
//! `t`s do, and neither meets an index that is known to be below `n`.

use rustc_hash::FxHashMap;

use super::ownership::{by_array, can_race};
use crate::Id;
use crate::checked::symbolic::{Analysis, Atom, Meaning, Polynomial, gcd};
use crate::checked::uniformity::{Level, Uniformity};

/// An index as `base + rest`, give or take multiples of a modulus.
#[derive(Clone, Debug)]
pub struct Based {
    pub base: Polynomial,
    pub rest: Polynomial,
    pub modulus: u128,
    /// The last instruction that the base depends on. A loop around that changes the base.
    pub latest: Id,
}

#[derive(Default)]
pub struct Bases {
    /// By access and axis.
    pub of_indices: FxHashMap<(Id, usize), Based>,
    /// Pairs of accesses that lie on either side of some base, with that base's `latest`.
    pub apart: FxHashMap<[Id; 2], Id>,
}

impl Bases {
    pub fn new(analysis: &Analysis<'_, '_, '_>, uniformity: &Uniformity<'_>) -> Self {
        let mut this = Self::default();
        for (&access, visit) in &analysis.findings.visits {
            for (axis, index) in visit.indices.iter().enumerate() {
                let based = split(analysis, uniformity, index);
                this.of_indices.extend(based.map(|based| ((access, axis), based)));
            }
        }
        this
    }

    /// Fills in [`apart`](Self::apart), which takes many proofs and is seldom needed.
    pub fn find_apart(&mut self, analysis: &mut Analysis<'_, '_, '_>) {
        for (_, accesses) in by_array(analysis).into_iter().filter(|array| can_race(&array.1)) {
            let mut borders: Vec<_> = (self.of_indices.iter())
                .filter(|((id, _), _)| accesses.iter().any(|access| access.id == *id))
                .map(|(&(_, axis), based)| (axis, based.base.clone(), based.latest))
                .collect();
            borders.sort();
            borders.dedup();
            for (axis, border, latest) in borders {
                let [mut below, mut above] = [Vec::new(), Vec::new()];
                for access in accesses.iter().filter(|access| axis < access.checks.len()) {
                    if !analysis.exists_at(&border, access.id) {
                        continue;
                    }
                    let (visit, prover) =
                        (&analysis.findings.visits[&access.id], &mut analysis.prover);
                    let (first, span) = (&visit.indices[axis], access.span_along(axis));
                    prover.facts.clone_from(&visit.facts);
                    if prover.is_always_at_most(&border, first) {
                        above.push(access.id);
                    } else if prover.is_at_most(&(first + i128::from(span)), &border) {
                        below.push(access.id);
                    }
                    prover.facts.clear();
                }
                let pairs =
                    below.iter().flat_map(|&a| above.iter().map(move |&b| [a.min(b), a.max(b)]));
                self.apart.extend(pairs.map(|pair| (pair, latest)));
            }
        }
    }
}

fn split(
    analysis: &Analysis<'_, '_, '_>,
    uniformity: &Uniformity<'_>,
    index: &Polynomial,
) -> Option<Based> {
    let source = |atom| source(analysis, uniformity, atom);
    // `(t + n) % 256` is `t + n`, give or take multiples of 256.
    let (mut unwrapped, mut modulus) = (index.clone(), 0);
    for (monomial, coefficient) in index.terms() {
        if let &[atom] = monomial.atoms()
            && let Meaning::Remainder(dividend, divisor) = &analysis.prover.knowledge(atom).meaning
            && let Some(step) = divisor.as_constant().and_then(|by| by.checked_mul(*coefficient))
            && source(atom).is_none()
            && dividend.atoms().any(|atom| source(atom).is_some())
        {
            unwrapped = &unwrapped + &(&(dividend - &atom.into()) * *coefficient);
            modulus = gcd(modulus, step.unsigned_abs());
        }
    }
    let is_base =
        |atoms: &[Atom]| !atoms.is_empty() && atoms.iter().all(|&atom| source(atom).is_some());
    let (base, rest) = unwrapped.partition(|monomial, _| is_base(monomial.atoms()));
    let latest = base.atoms().filter_map(source).max()?;
    Some(Based { base, rest, modulus, latest })
}

/// If an atom is the same in the whole block, the last instruction that it depends on.
fn source(analysis: &Analysis<'_, '_, '_>, uniformity: &Uniformity<'_>, atom: Atom) -> Option<Id> {
    let start = analysis.function.body().start;
    match &analysis.prover.knowledge(atom).meaning {
        Meaning::Host(_) | Meaning::BlockIndex(_) => Some(start),
        Meaning::ThreadIndex(_) => None,
        &Meaning::Value(id) => (uniformity.of_value(id) == Level::Block).then_some(id),
        &Meaning::Iteration(id) => (uniformity.of_control(id) == Level::Block).then_some(id.next()),
        Meaning::Quotient(a, b) | Meaning::Remainder(a, b) => (a.atoms().chain(b.atoms()))
            .try_fold(start, |latest, atom| Some(latest.max(source(analysis, uniformity, atom)?))),
    }
}
