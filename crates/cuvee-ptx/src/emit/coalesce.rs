//! Finds the values that can share a register.
//!
//! A variable that a loop changes under a condition is a phi of the loop and a phi of the branch. The assembler does not always see
//! that they can share, and then copies one to the other and back in every round. It does the same
//! with the sums of a `wgmma`, unless they stay in the loop's own registers.

use cuvee_ir::{Function, IN_PLACE, Id, Op};
use std::collections::HashMap;

/// Pairs of a branch's phi, or a result of PTX that works in place, and the value whose register it can take.
pub(super) fn shared_registers(function: &Function, is_live: &[bool]) -> Vec<(Id, Id)> {
    let is_loop = |&id: &Id| matches!(function[id].op, Op::Loop { .. });
    let loops: Vec<_> = function.ids().filter(is_loop).collect();
    let around = |id: Id| loops.iter().copied().rfind(|&it| function.inside(it).contains(&id));
    let mut pairs: Vec<(Id, Id)> = Vec::new();
    for &this in &loops {
        let Some(back) = function.jumps_to(this).last() else { continue };
        for (own, &next) in function.phis(this).zip(function.operands(back)) {
            let next = function.original(next);
            let Op::Phi { region: block, number } = function[next].op else { continue };
            let is_taken = pairs.iter().any(|pair| pair.0 == next);
            if !is_live[own.index()] || around(block) != Some(this) || is_loop(&block) || is_taken {
                continue;
            }
            // From the branch's first jump on, the register may hold the new value.
            let Some(first) = function.jumps_to(block).next() else { continue };
            let needs_old_value = |id: Id| {
                let is_kept = |place| function[id].op == Op::Jump(block) && place == number;
                let mut operands = (0..).zip(function.operands(id));
                operands.any(|(place, &it)| function.original(it) == own && !is_kept(place))
            };
            let mut rest = Id::all(first..function.inside(this).end);
            if !rest.any(|id| is_live[id.index()] && needs_old_value(id)) {
                pairs.push((next, own));
            }
        }
    }
    let is_in_place = |&id: &Id| {
        is_live[id.index()]
            && matches!(function[id].op, Op::Ptx(it) if function.text(it).starts_with(IN_PLACE))
    };
    let uses = function.count_uses(is_live, function.body());
    for id in function.ids().filter(is_in_place) {
        // A result that only goes on to the next such statement leaves its register to that.
        let is_passed_on = |&(_, input): &(Id, Id)| {
            matches!(function[input].op, Op::Part(_))
                && matches!(function[function.operands(input)[0]].op, Op::Ptx(_))
                && uses[input.index()] == 1
                && around(input) == around(id)
        };
        let inputs = function.operands(id).iter().map(|&input| function.original(input));
        pairs.extend(function.parts(id).zip(inputs).filter(is_passed_on));
        if let Some(this) = around(id) {
            pair_results(function, is_live, [id, this], &mut pairs);
        }
    }
    pairs
}

/// The parts of guarded loads whose only use is a selection by the same guard, each with that selection.
/// Its other value can wait in the register that is loaded.
pub(super) fn fallbacks(function: &Function, is_live: &[bool]) -> HashMap<Id, Id> {
    let uses = function.count_uses(is_live, function.body());
    let fallback = |id: Id| {
        let (Op::Select, &[condition, part, other]) = (function[id].op, function.operands(id))
        else {
            return None;
        };
        let load = matches!(function[part].op, Op::Part(_)).then(|| function.operands(part)[0])?;
        let is_guard = matches!(function[load].op, Op::Load { .. })
            && function.operands(load)[1] == condition
            && function.constant(condition).is_none();
        let is_ready = other < load || function.constant(other).is_some();
        (is_guard && is_ready && uses[part.index()] == 1).then_some((part, id))
    };
    function.ids().filter(|id| is_live[id.index()]).filter_map(fallback).collect()
}

/// Pairs each result with the phi of the loop around it that it comes from or goes to, if from here
/// on nothing else needs that phi.
fn pair_results(
    function: &Function,
    is_live: &[bool],
    [id, this]: [Id; 2],
    pairs: &mut Vec<(Id, Id)>,
) {
    let uses = function.count_uses(is_live, id..function.inside(this).end);
    let next = function.jumps_to(this).last().map_or(&[][..], |back| function.operands(back));
    for (result, &input) in function.parts(id).zip(function.operands(id)) {
        let input = function.original(input);
        let suits = |&(phi, &next): &(Id, &Id)| {
            (phi == input || function.original(next) == result)
                && uses[phi.index()] == u32::from(phi == input)
                && !pairs.iter().any(|pair| pair.1 == phi || pair.0 == result)
        };
        let found = function.phis(this).zip(next).find(suits);
        pairs.extend(found.map(|(phi, _)| (result, phi)));
    }
}
