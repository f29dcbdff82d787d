//! A scan closes the chain's routine and opens `Finish`, in which later adaptors go on.

use crate::algorithm::trace::{Role, close, open, routine};
use crate::algorithm::{Symbolic, val};
use crate::kernel::raw::build::from_bits;

/// An inclusive scan, or an exclusive one from `initial`.
pub(super) fn with_operation<V: Symbolic>(
    item: V,
    initial: Option<V::Host>,
    op: impl FnOnce(V, V) -> V,
) -> V {
    close(item);
    routine(Role::Combine, |(a, b)| op(a, b));
    if let Some(initial) = initial {
        routine(Role::Seed, |()| val(initial));
    }
    let (before, with_item): (V, V) = open(Role::Finish);
    if initial.is_some() { before } else { with_item }
}

pub(super) fn inclusive_sum<V: Symbolic>(item: V) -> V {
    close(item);
    open::<(V, V)>(Role::Finish).1
}

pub(super) fn exclusive_sum<V: Symbolic>(item: V) -> V {
    close(item);
    routine(Role::Seed, |()| V::from_leaves(&mut |ty| from_bits(ty, 0)));
    open::<(V, V)>(Role::Finish).0
}
