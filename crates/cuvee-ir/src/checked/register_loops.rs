//! Unrolls the loops whose counters index an array in registers.
//!
//! Registers cannot be indexed, so such an access is a chain of selections over the whole array.
//! Once the index is a constant the chain folds away, and the loop need not have been marked.

use rustc_hash::FxHashMap;

use super::access::ArrayAccess;
use crate::build;
use crate::{Function, Id, Op, Refusal, Rewriter};

/// No more is unrolled once the function has grown to so many instructions.
const LARGEST: usize = 1 << 17;

/// The function with those loops unrolled, if it has any.
pub(super) fn unroll(source: &Function) -> Result<Option<Function>, Refusal> {
    fn replace(copy: &mut Rewriter<'_>, id: Id, loops: &FxHashMap<Id, u64>) -> bool {
        let inner = &mut |copy: &mut Rewriter<'_>, id| replace(copy, id, loops);
        loops.get(&id).map(|&rounds| peel(copy, id, rounds, inner)).is_some()
    }
    let loops = wanted(source);
    (!loops.is_empty())
        .then(|| Rewriter::pass(source, |copy, id| replace(copy, id, &loops)))
        .transpose()
}

/// Those loops, each with the most rounds that are worth unrolling.
fn wanted(function: &Function) -> FxHashMap<Id, u64> {
    let mut is_of_memory = vec![false; function.len()];
    for access in ArrayAccess::all(function) {
        let sources = access.checks.iter().chain([&access.guard]);
        sources.for_each(|check| is_of_memory[check.index()] = true);
    }
    // A guard may be several checks together.
    for id in function.ids().rev().filter(|&id| function[id].op.is_arithmetic()) {
        if is_of_memory[id.index()] {
            function.operands(id).iter().for_each(|operand| is_of_memory[operand.index()] = true);
        }
    }
    // For each value, the length of the longest array in registers that it goes to index.
    let (mut longest, mut loops) = (vec![0; function.len()], FxHashMap::default());
    for id in function.ids().rev() {
        let (operands, own) = (function.operands(id), longest[id.index()]);
        let mut raise = |to: Id, len: u64| longest[to.index()] = len.max(longest[to.index()]);
        match function[id].op {
            Op::Check { .. } if !is_of_memory[id.index()] => {
                raise(operands[0], function.constant(operands[1]).unwrap_or(0));
            }
            Op::Phi { region, .. } if own > 0 && matches!(function[region].op, Op::Loop { .. }) => {
                let rounds = loops.entry(region).or_insert(0);
                *rounds = own.max(*rounds);
            }
            op if op.is_arithmetic() => operands.iter().for_each(|&operand| raise(operand, own)),
            _ => {}
        }
    }
    loops
}

/// Copies a loop round by round for as long as its test is a constant, and then as a loop.
fn peel<'f>(
    copy: &mut Rewriter<'f>,
    this: Id,
    most_rounds: u64,
    replace: &mut dyn FnMut(&mut Rewriter<'f>, Id) -> bool,
) {
    let (source, mut rounds) = (copy.source, 0..=most_rounds);
    let test = source.first_test(this);
    copy.copy_peeling(this, replace, &mut |copy, replace| {
        let Some(test) = test else { return false };
        copy.copy(this.next()..test, replace);
        let is_known = copy.value(source.operands(test)[0]).known_bits().is_some();
        is_known && rounds.next().is_some() && build::position().index() < LARGEST
    });
}
