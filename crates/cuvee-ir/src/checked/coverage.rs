//! Finds the outputs of which a launch writes every element, so that they need no zeros first.
//!
//! It looks for one write whose indices are numbers in mixed radix, with the thread, the block and
//! the rounds of loops as their digits, and which only the ends of the axes keep from running.

use super::access::{ArrayAccess, ArrayLayout};
use super::symbolic::{Analysis, Atom, Meaning, Polynomial};
use crate::{Id, MemoryKind, Op};

/// Those outputs, by the offset of their address in the parameter. With `is_demanded` off, any
/// write counts as covering its output.
pub(super) fn filled(analysis: &mut Analysis<'_, '_, '_>, is_demanded: bool) -> Vec<u32> {
    let function = analysis.function;
    let is_filled = |(_, array): (Id, ArrayLayout<'_>)| {
        let Op::Parameter { offset, .. } = function[array.address].op else { return None };
        let own = || ArrayAccess::all(function).filter(|access| access.array.id == array.id);
        let only_writes = own().all(|access| matches!(function[access.id].op, Op::Write { .. }));
        let is_candidate = array.memory.kind == MemoryKind::Output && only_writes;
        let fills = |write| !is_demanded || covers(analysis, write).is_some();
        (is_candidate && own().any(fills)).then_some(offset)
    };
    ArrayLayout::all(function).filter_map(is_filled).collect()
}

fn covers(analysis: &mut Analysis<'_, '_, '_>, write: ArrayAccess<'_>) -> Option<()> {
    let function = analysis.function;
    let is_whole = write.scalars() == Some(write.values.len() as u64) && write.span() == 1;
    let indices = analysis.findings.visits.get(&write.id).filter(|_| is_whole)?.indices.clone();
    let (mut digits, mut in_range) = (Vec::new(), Vec::new());
    for (index, &len) in indices.iter().zip(write.array.lengths) {
        let len = analysis.polynomial(len)?.clone();
        reaches_all(analysis, index, &len, &mut digits)?;
        in_range.push(&(&len - index) - 1);
    }
    // Going past the end of one axis must not end the loop over another.
    let is_around = |id: Id| matches!(function[id].op, Op::Loop { end, .. } if end > write.id);
    let loops: Vec<_> =
        Id::all(function.body().start..write.id).filter(|&id| is_around(id)).collect();
    let leaves_two = |jump: Id| {
        let Op::Jump(to) = function[jump].op else { return false };
        loops.iter().filter(|&&this| to < this && function.inside(this).contains(&jump)).count() > 1
    };
    if function.ids().any(leaves_two) {
        return None;
    }
    let mut conditions = vec![(write.guard, true)];
    conditions_to_reach(analysis, function.body(), write.id, false, &mut conditions)?;
    let outer = std::mem::replace(&mut analysis.prover.facts, in_range);
    let holds =
        conditions.into_iter().all(|(condition, holds)| analysis.follows(condition, holds, true));
    analysis.prover.facts = outer;
    holds.then_some(())
}

/// Whether an index takes every value below `len`, by digits that no other index has used.
fn reaches_all(
    analysis: &mut Analysis<'_, '_, '_>,
    index: &Polynomial,
    len: &Polynomial,
    used: &mut Vec<Atom>,
) -> Option<()> {
    let (mut rest, mut weight) = (index.clone(), Polynomial::from(1));
    while rest != 0.into() {
        let is_next = |&atom: &Atom| {
            let term = &weight * &atom.into();
            matches!(atom, Atom::Device(_)) && rest.terms().contains(&term.terms()[0])
        };
        let digit = rest
            .atoms()
            .filter(|_| !weight.is_lost())
            .find(is_next)
            .filter(|digit| !used.contains(digit))?;
        used.push(digit);
        rest = &rest - &(&weight * &digit.into());
        let knowledge = analysis.prover.knowledge(digit);
        let radix = match knowledge.meaning {
            Meaning::ThreadIndex(_) => (knowledge.interval.1 + 1).into(),
            Meaning::BlockIndex(axis) => analysis.grid_size(axis).into(),
            Meaning::Iteration(_) => return (rest == 0.into()).then_some(()),
            _ => return None,
        };
        weight = &weight * &radix;
    }
    analysis.prover.is_at_most(len, &weight).then_some(())
}

/// Adds each condition, with its value, under which a thread gets from the start of `range` to
/// `target`. In a loop it must also get to the end, to come round again.
fn conditions_to_reach(
    analysis: &Analysis<'_, '_, '_>,
    range: std::ops::Range<Id>,
    target: Id,
    is_in_loop: bool,
    conditions: &mut Vec<(Id, bool)>,
) -> Option<()> {
    let function = analysis.function;
    for id in function.statements(range).take_while(|&id| id <= target || is_in_loop) {
        let op = function[id].op;
        if op.region_end().is_none() {
            // A jump after the target must lead on in the loop, and not out of it.
            let leaves = |to: Id| {
                Id::all(to.next()..target)
                    .any(|id| matches!(function[id].op, Op::Loop { end, .. } if end > target))
            };
            if matches!(op, Op::Jump(to) if id < target || leaves(to)) {
                return None;
            }
        } else if function.inside(id).contains(&target) {
            if let Op::If { .. } = op {
                conditions.push((function.operands(id)[0], true));
            }
            let is_in_loop = is_in_loop || matches!(op, Op::Loop { .. });
            conditions_to_reach(analysis, function.inside(id), target, is_in_loop, conditions)?;
        } else if let Op::If { .. } = op {
            conditions.push((function.operands(id)[0], false));
        } else if Id::all(function.inside(id))
            .any(|inner| matches!(function[inner].op, Op::Jump(to) if to < id))
        {
            return None;
        }
    }
    Some(())
}
