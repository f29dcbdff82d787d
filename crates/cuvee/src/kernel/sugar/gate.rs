//! Carries a binding if it is a `&mut`, and otherwise leaves it alone, even if it has been moved.
//!
//! The expansion is `if let Some(gate) = Gate::open() { gate.pass(); visit(x.__lend(gate)) }`.
//! The type of `x` picks the `__lend`, which decides the gate's key. Unless `x` is a `&mut`, the key
//! has no values, so the borrow checker knows that the use of `x` is never reached.

use std::convert::Infallible;
use std::marker::PhantomData;

pub struct Gate<K>(PhantomData<K>);

pub trait Key: Sized {
    const IF_ANY: Option<Self>;
}

impl Key for () {
    const IF_ANY: Option<Self> = Some(());
}

impl Key for Infallible {
    const IF_ANY: Option<Self> = None;
}

impl<K: Key> Gate<K> {
    pub fn open() -> Option<Self> {
        K::IF_ANY.map(|_| Self(PhantomData))
    }

    pub fn pass(&self) -> K {
        K::IF_ANY.expect("a gate opens only if it has a key")
    }
}

/// Lookup finds this first for a `&mut`, which it takes as it is.
pub trait Lend {
    fn __lend(&mut self, _: Gate<()>) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Lend for T {}

/// Lookup finds this first for all else, because it tries `&` before `&mut`.
pub trait Keep {
    fn __lend(&self, _: Gate<Infallible>) -> &mut () {
        unreachable!("the gate does not open")
    }
}

impl<T: ?Sized> Keep for T {}
