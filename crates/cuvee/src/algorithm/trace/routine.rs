//! Traces routines from closures.

use cuvee_ptx::Type;

use super::{Leaf, Op, Role, record};
use crate::algorithm::val::{Leaves, Symbolic, Val, leaves};

/// Starts a routine, and gives its inputs.
pub(crate) fn open<I: Symbolic>(role: Role) -> I {
    record(|trace| trace.open(role));
    I::from_leaves(&mut |ty| record(|trace| trace.input(ty)))
}

/// Ends the routine that is open. A call starts with its chain open.
pub(crate) fn close(results: impl Symbolic) {
    let results = leaves(results);
    record(|trace| trace.close(&results));
}

pub(crate) fn routine<I: Symbolic, O: Symbolic>(role: Role, body: impl FnOnce(I) -> O) {
    close(body(open(role)));
}

/// A routine whose types are known only at run time.
pub(crate) fn untyped_routine(role: Role, inputs: &[Type], body: impl FnOnce(&[Leaf]) -> Leaves) {
    let inputs: Leaves = record(|trace| {
        trace.open(role);
        inputs.iter().map(|&ty| trace.input(ty)).collect()
    });
    let results = body(&inputs);
    record(|trace| trace.close(&results));
}

fn counter(op: Op) -> Val<usize> {
    Val::from_leaf(record(|trace| trace.push(op, Type::U64, [0; 3])))
}

/// The number of items, before any filter.
pub(crate) fn length() -> Val<usize> {
    counter(Op::Length)
}

/// The item's index in the source that is being traced.
pub(crate) fn position() -> Val<usize> {
    match record(|trace| trace.reversed) {
        true => length() - Val::constant(1) - counter(Op::Position),
        false => counter(Op::Position),
    }
}
