//! Treats a value according to its type.
//!
//! A [`Probe`] dereferences to a second, a third and a last one. Each has methods for some types,
//! and method lookup stops at the first whose bounds hold.

use std::ops::{Deref, DerefMut};

use cuvee_ir::build;

use super::{OnDevice, OnHost};
use crate::kernel::{Carrier, Carry, IntoVal, Scalar, Sequence, Symbolic, Traceable, Val, val};

/// A value, with the methods for the most particular types.
pub struct Probe<T>(Second<T>);
pub struct Second<T>(Third<T>);
pub struct Third<T>(Last<T>);

pub struct Last<T> {
    value: Option<T>,
    /// Whether the source spells it as a constant, so that it need not be a parameter.
    is_constant: bool,
}

macro_rules! chain {
    ($($outer:ident $inner:ident;)*) => {$(
        impl<T> Deref for $outer<T> {
            type Target = $inner<T>;

            fn deref(&self) -> &$inner<T> {
                &self.0
            }
        }

        impl<T> DerefMut for $outer<T> {
            fn deref_mut(&mut self) -> &mut $inner<T> {
                &mut self.0
            }
        }
    )*};
}

chain! {
    Probe Second;
    Second Third;
    Third Last;
}

impl<T> Probe<T> {
    pub fn new(value: T, is_constant: bool) -> Self {
        Self(Second(Third(Last { value: Some(value), is_constant })))
    }
}

impl<T> Last<T> {
    pub(super) fn take(&mut self) -> T {
        self.value.take().expect("a probe is used once")
    }

    /// Brings a host value to the device.
    #[track_caller]
    pub(super) fn bring<H: Traceable>(&self, host: H) -> H::Val {
        if self.is_constant { constant(host) } else { val(host) }
    }
}

#[track_caller]
fn constant<H: Traceable>(host: H) -> H::Val {
    let mut leaves = Vec::new();
    build::at_line(build::here(), || {
        host.for_each_field(&mut |ty, bits| leaves.push(build::from_bits(ty, bits)));
    });
    crate::kernel::val::from_each(leaves)
}

/// Each line gives a method to one probe, for the types that match.
macro_rules! methods {
    ($($probe:ident[$($generics:tt)*] $ty:ty: $method:ident -> $result:ty = |$this:pat_param, $value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> $probe<$ty> {
            #[track_caller]
            pub fn $method(&mut self) -> $result {
                let $value = self.take();
                let $this = &*self;
                $body
            }
        }
    )*};
}
pub(super) use methods;

methods! {
    // Whatever the device can hold goes there. Numbers have a method of their own, because its
    // result is known to be a `Val` even while that of a literal is undecided.
    Probe[S: Scalar] S: lifted -> Val<S> = |this, host| this.bring(host);
    Second[H: Traceable] H: lifted -> H::Val = |this, host| this.bring(host);
    Last[T] T: lifted -> T = |_, other| other;

    // The operand of an operator goes there only if it is a number.
    Probe[S: Scalar] S: operand -> Val<S> = |this, host| this.bring(host);
    Second[S: Scalar] &S: operand -> Val<S> = |this, host| this.bring(*host);
    Third[S: Scalar] &Val<S>: operand -> Val<S> = |_, value| *value;
    Last[T] T: operand -> T = |_, other| other;

    // The same, for an operand that is only borrowed.
    Probe[S: Scalar] &S: inspected -> Val<S> = |this, host| this.bring(*host);
    Second[S: Scalar] &&S: inspected -> Val<S> = |this, host| this.bring(**host);
    Third[S: Scalar] &Val<S>: inspected -> Val<S> = |_, value| *value;
    Third[S: Scalar] &&Val<S>: inspected -> Val<S> = |_, value| **value;
    Last[T] T: inspected -> T = |_, other| other;

    // What is assigned belongs to the branch that assigns it.
    Probe[C: Carry] C: assigned -> C = |_, value| scoped(value);
    Last[T] T: assigned -> T = |_, other| other;

    // A closure's branches and loops do not carry what it captures, unless they assign to it.
    Probe[C: ToOwned<Owned: Carry> + ?Sized] &&mut C: watched -> Watched<C::Owned> = |_, it| Watched(C::to_owned(it));
    Second[C: Carry + Clone] &C: watched -> Watched<C> = |_, it| Watched(it.clone());
    Last[T] T: watched -> Watched<()> = |_, _other| Watched(());

    Probe[S: Sequence] S: passes -> OnDevice<S> = |_, sequence| OnDevice::new(sequence);
    Last[I: IntoIterator] I: passes -> OnHost<I::IntoIter> = |_, items| OnHost::new(items);

    // A list gives its elements as values, where Rust's gives references.
    Third[V: Symbolic] &V: referent -> Loaded<V> = |_, value| Loaded(*value);
    Last['a, P: Deref] &'a P: referent -> &'a P::Target = |_, pointer| pointer;
}

#[track_caller]
fn scoped<C: Carry>(mut value: C) -> C {
    Carrier::scoping().visit(&mut value);
    value
}

/// A copy of a value that must be the same along every way through a branch or a loop.
pub struct Watched<C>(C);

impl<C: Carry> Carry for Watched<C> {
    fn carry(&mut self, carrier: &mut Carrier) {
        carrier.unchanging(&mut self.0);
    }
}

/// A value that was read, which can be borrowed but not changed: no change would be written back.
pub struct Loaded<T>(pub(super) T);

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Fills a field of a struct literal, which may be one of the host or of the device.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Field}` cannot take `{Self}`",
    note = "on the device, a traceable struct such as `Point` is spelled `PointVal`"
)]
pub trait Fit<Field> {
    #[track_caller]
    fn fit(self, is_constant: bool) -> Field;
}

impl<T> Fit<T> for T {
    fn fit(self, _: bool) -> T {
        self
    }
}

impl<S: Scalar> Fit<Val<S>> for S {
    fn fit(self, is_constant: bool) -> Val<S> {
        if is_constant { Val::constant(self) } else { IntoVal::<S>::into_val(self) }
    }
}
