//! Gives a variable that a loop changes under a condition one register in place of two.
//!
//! Such a variable is a phi of the loop and a phi of the branch. The assembler does not always see
//! that they can share, and then copies one to the other and back in every round.

use cuvee_ir::{Function, Id, Op};

/// Pairs of a branch's phi and the loop's phi whose register it can take.
pub(super) fn shared_registers(function: &Function, is_live: &[bool]) -> Vec<(Id, Id)> {
    let is_loop = |&id: &Id| matches!(function[id].op, Op::Loop { .. });
    let loops: Vec<_> = function.ids().filter(is_loop).collect();
    let mut pairs: Vec<(Id, Id)> = Vec::new();
    for &this in &loops {
        let Some(back) = function.jumps_to(this).last() else { continue };
        for (own, &next) in function.phis(this).zip(function.operands(back)) {
            let next = function.original(next);
            let Op::Phi { region: block, number } = function[next].op else { continue };
            let around = loops.iter().rfind(|&&id| function.inside(id).contains(&block));
            let is_taken = pairs.iter().any(|pair| pair.0 == next);
            if !is_live[own.index()] || around != Some(&this) || is_loop(&block) || is_taken {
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
    pairs
}
