//! Traces routines from closures.

use cuvee_ptx::Type;

use super::{Op, Role, record};
use crate::algorithm::val::{Symbolic, Val, leaves};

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
