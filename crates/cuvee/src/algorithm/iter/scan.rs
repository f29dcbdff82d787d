//! A scan closes the chain's routine and opens `Finish`, in which later adaptors go on.

use std::marker::PhantomData;

use super::starts_run;
use crate::algorithm::trace::{Role, close, open, record, routine};
use crate::algorithm::{Symbolic, val};
use crate::kernel::raw::build::from_bits;

/// A scan whose items have been traced. Unless it is given an operation, it adds.
pub(super) struct Scan<V>(PhantomData<V>);

impl<V: Symbolic> Scan<V> {
    pub fn of(item: V) -> Self {
        close(item);
        Self(PhantomData)
    }

    pub fn by_key((key, value): (impl Symbolic, V)) -> Self {
        close((starts_run(key), value));
        record(|recording| recording.trace.is_keyed = true);
        Self(PhantomData)
    }

    pub fn with(self, op: impl FnOnce(V, V) -> V) -> Self {
        routine(Role::Combine, |(a, b)| op(a, b));
        self
    }

    pub fn inclusive(self) -> V {
        open::<(V, V)>(Role::Finish).1
    }

    pub fn exclusive(self, initial: V::Host) -> V {
        self.exclusive_from(|| val(initial))
    }

    pub fn exclusive_from_zero(self) -> V {
        self.exclusive_from(|| V::from_leaves(&mut |ty| from_bits(ty, 0)))
    }

    fn exclusive_from(self, initial: impl FnOnce() -> V) -> V {
        routine(Role::Seed, |()| initial());
        open::<(V, V)>(Role::Finish).0
    }
}
