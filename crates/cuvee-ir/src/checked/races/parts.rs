//! Splits the accesses to an output into sets that keep to different parts of it.
//!
//! In `if i < half { x[i] += x[i + half] }` no one rule tells the block from the element. But the
//! accesses lie on two sides of a border, and each side has such a rule.

use super::mirror::Mirror;
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Analysis, Grounds, Polynomial, Visit};

/// The sets. No access of one can reach an element that an access of another writes.
pub(super) fn split<'f>(
    analysis: &mut Analysis<'f, '_, '_>,
    accesses: &[ArrayAccess<'f>],
    mirrors: &[Mirror],
) -> Vec<Vec<ArrayAccess<'f>>> {
    let mut parts: Vec<Vec<ArrayAccess<'f>>> = Vec::new();
    for &access in accesses {
        let mut may_meet = |&other: &ArrayAccess<'f>| {
            let visit = |access: ArrayAccess<'_>| &analysis.findings.visits[&access.id];
            let is_same = visit(access).indices == visit(other).indices;
            let pairs = [[access, other], [other, access]];
            let mut are_apart =
                |grounds| pairs.iter().any(|&pair| is_beyond(analysis, pair, mirrors, grounds));
            (access.writes || other.writes)
                && (is_same || !are_apart(Grounds::Nothing) && !are_apart(Grounds::Launch))
        };
        let met = parts.extract_if(.., |part| part.iter().any(&mut may_meet));
        let joined = met.flatten().chain([access]).collect();
        parts.push(joined);
    }
    parts
}

/// Whether a condition on the first access is a border that the second lies beyond.
fn is_beyond(
    analysis: &mut Analysis<'_, '_, '_>,
    accesses: [ArrayAccess<'_>; 2],
    mirrors: &[Mirror],
    grounds: Grounds<'_>,
) -> bool {
    let visits = accesses.map(|access| &analysis.findings.visits[&access.id]);
    let [conditions, facts] = visits.map(|visit| &visit.facts[..visit.facts_before_checks]);
    let prover = &mut analysis.prover;
    prover.facts = facts.to_vec();
    let is_beyond = measures(accesses, visits, mirrors).iter().any(|Measure { least, most }| {
        // Each of these is a value of the host that the first access's measure never falls below.
        let floors = conditions.iter().filter_map(|condition| {
            let scale = least.terms().first()?.1 / condition.terms().first()?.1;
            (scale > 0).then(|| least - &(condition * scale))
        });
        let mut floors = floors.chain([least.clone()]).filter(Polynomial::is_host);
        floors.any(|floor| prover.prove(&(&floor - most), grounds).is_some())
    });
    prover.facts.clear();
    is_beyond
}

/// A function of the element, at its least in one access and at its most in another.
struct Measure {
    least: Polynomial,
    most: Polynomial,
}

/// Each index, the differences between indices, and those between an index and its mirror image.
fn measures(
    accesses: [ArrayAccess<'_>; 2],
    visits: [&Visit; 2],
    mirrors: &[Mirror],
) -> Vec<Measure> {
    let indices = visits.map(|visit| &visit.indices);
    let axes = 0..indices[0].len().min(indices[1].len());
    let last = |side: usize, axis| {
        &indices[side][axis] + (i128::from(accesses[side].span_along(axis)) - 1)
    };
    let mut measures = Vec::new();
    for axis in axes.clone() {
        let [own, other] = indices.map(|indices| &indices[axis]);
        measures.push(Measure { least: own.clone(), most: last(1, axis) });
        measures.push(Measure { least: -&last(0, axis), most: -other });
        for across in axes.clone().filter(|&across| across != axis) {
            let (least, most) = (own - &last(0, across), &last(1, axis) - &indices[1][across]);
            measures.push(Measure { least, most });
        }
        if accesses.iter().all(|access| access.span_along(axis) == 1) {
            for mirror in mirrors {
                let [Some(a), Some(b)] =
                    visits.map(|it| mirror.partner(&it.indices[axis], &it.facts))
                else {
                    continue;
                };
                measures.push(Measure { least: &a - own, most: &b - other });
                measures.push(Measure { least: own - &a, most: other - &b });
            }
        }
    }
    measures
}
