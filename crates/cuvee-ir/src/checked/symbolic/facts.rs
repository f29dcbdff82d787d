//! Turns a condition into the inequalities that follow from it.

use super::{Analysis, Polynomial};
use crate::{Binary, Comparison, Id, Op, Unary};

/// Conditions can share their parts, so following every path could take exponential time.
const MOST_PARTS: u32 = 64;

impl Comparison {
    /// The relation that holds between two integers when this one does not.
    fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }
}

impl Analysis<'_, '_, '_> {
    /// Adds to the facts what follows from a `Bool` having this value.
    pub(super) fn assume(&mut self, condition: Id, holds: bool) {
        let (function, mut pending) = (self.function, vec![(condition, holds)]);
        for _ in 0..MOST_PARTS {
            let Some((id, holds)) = pending.pop() else { return };
            match (function[id].op, function.operands(id)) {
                (Op::Copy, &[a]) => pending.push((a, holds)),
                (Op::Unary(Unary::Not), &[a]) => pending.push((a, !holds)),
                (Op::Binary(Binary::And), &[a, b]) if holds => {
                    pending.extend([(b, true), (a, true)])
                }
                (Op::Binary(Binary::Or), &[a, b]) if !holds => {
                    pending.extend([(b, false), (a, false)]);
                }
                (Op::Compare(comparison), &[a, b]) if function[a].ty.is_integer() => {
                    self.relate(if holds { comparison } else { comparison.negated() }, a, b, 0);
                }
                (Op::Check { span, .. }, &[index, len]) if holds => {
                    self.relate(Comparison::Le, index, len, span.into());
                }
                // This is what `&&` and `||` become: only one way in can have brought this value.
                (Op::Phi { region, number }, _)
                    if matches!(function[region].op, Op::Block { .. }) =>
                {
                    let brought = |jump| function.operands(jump)[number as usize];
                    let arrivals = self.arrivals.get(&region).into_iter().flatten();
                    let mut possible = arrivals.filter(|arrival| {
                        function.constant(brought(arrival.jump)) != Some((!holds).into())
                    });
                    if let (Some(only), None) = (possible.next(), possible.next()) {
                        self.prover.facts.extend_from_slice(&only.facts);
                        pending.push((brought(only.jump), holds));
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a `Bool` is certain to have this value here. It may assume more of the launch only if
    /// `may_ask` allows that.
    pub fn follows(&mut self, condition: Id, holds: bool, may_ask: bool) -> bool {
        self.follows_within(condition, holds, may_ask, MOST_PARTS.ilog2())
    }

    fn follows_within(&mut self, id: Id, holds: bool, may_ask: bool, depth: u32) -> bool {
        let function = self.function;
        let mut part = |id, holds| depth > 0 && self.follows_within(id, holds, may_ask, depth - 1);
        match (function[id].op, function.operands(id)) {
            (Op::Constant(bits), _) => (bits != 0) == holds,
            (Op::Copy, &[a]) => part(a, holds),
            (Op::Unary(Unary::Not), &[a]) => part(a, !holds),
            (Op::Binary(binary @ (Binary::And | Binary::Or)), &[a, b]) => {
                match (binary == Binary::And) == holds {
                    true => part(a, holds) && part(b, holds),
                    false => part(a, holds) || part(b, holds),
                }
            }
            (Op::Compare(comparison), &[a, b])
                if self.polynomial(a).and(self.polynomial(b)).is_some() =>
            {
                let gap = &self.exact(b) - &self.exact(a);
                let mut exceeds = |gap: &Polynomial, least: i128| match may_ask {
                    true => self.prover.is_at_most(&least.into(), gap),
                    false => self.prover.is_always_at_most(&least.into(), gap),
                };
                match if holds { comparison } else { comparison.negated() } {
                    Comparison::Lt => exceeds(&gap, 1),
                    Comparison::Le => exceeds(&gap, 0),
                    Comparison::Gt => exceeds(&-&gap, 1),
                    Comparison::Ge => exceeds(&-&gap, 0),
                    Comparison::Eq => exceeds(&gap, 0) && exceeds(&-&gap, 0),
                    Comparison::Ne => exceeds(&gap, 1) || exceeds(&-&gap, 1),
                }
            }
            _ => false,
        }
    }

    /// Adds the relation between `a + extra` and `b`, for each polynomial that is equal to either.
    fn relate(&mut self, comparison: Comparison, a: Id, b: Id, extra: i128) {
        if self.polynomial(a).is_none() || self.polynomial(b).is_none() {
            return;
        }
        let [left, right] = [a, b].map(|id| {
            let mut both = vec![self.form(id).exact.clone(), self.exact(id)];
            both.dedup();
            both
        });
        for (x, y) in left.iter().flat_map(|x| right.iter().map(move |y| (x, y))) {
            let gap = &(y - x) - extra;
            let (is_less, is_greater) = (&gap - 1, &-&gap - 1);
            let mut is_natural = |gap: &Polynomial| self.prover.is_always_at_most(&0.into(), gap);
            let facts = match comparison {
                Comparison::Lt => vec![is_less],
                Comparison::Gt => vec![is_greater],
                Comparison::Le => vec![gap],
                Comparison::Ge => vec![-&gap],
                Comparison::Eq => vec![-&gap, gap],
                Comparison::Ne if is_natural(&gap) => vec![is_less],
                Comparison::Ne if is_natural(&-&gap) => vec![is_greater],
                Comparison::Ne => Vec::new(),
            };
            self.prover.facts.extend(facts.into_iter().filter(|fact| !fact.is_lost()));
        }
    }
}
