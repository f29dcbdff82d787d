//! An `Option` that may differ between threads.

use cuvee_ir::Type;
use cuvee_ir::build::{self, Value};

use super::{IntoVal, Symbolic, Traceable, Val};

/// An `Option` on the device. Rust's own must be `Some` in all threads or in none.
///
/// It has no patterns: use its methods, or test [`is_some`](Self::is_some).
///
/// ```
/// use cuvee::kernel::prelude::*;
///
/// #[device]
/// fn last_below(x: &[f32], limit: f32) -> Maybe<Val<usize>> {
///     x.iter().rev().position(|value| value < limit).map(|from_end| x.len() - 1 - from_end)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Maybe<V> {
    pub(crate) is_some: Val<bool>,
    pub(crate) value: V,
}

impl<V: Symbolic> Maybe<V> {
    /// `Some(value)`.
    #[track_caller]
    pub fn some(value: V) -> Self {
        Self { is_some: Val::constant(true), value }
    }

    /// `None`.
    #[track_caller]
    pub fn none() -> Self {
        let line = build::here();
        build::at_line(line, || Self::from_leaves(&mut |ty| build::from_bits(ty, 0)))
    }

    /// Whether there is a value.
    #[track_caller]
    pub fn is_some(self) -> Val<bool> {
        self.is_some
    }

    /// Whether there is none.
    #[track_caller]
    pub fn is_none(self) -> Val<bool> {
        !self.is_some
    }

    /// The value, or `default` where there is none.
    #[track_caller]
    pub fn unwrap_or(self, default: impl IntoVal<V::Host>) -> V {
        self.is_some.select(self.value, default)
    }

    /// The value. Where there is none the launch fails, and the thread goes on with zeros.
    #[track_caller]
    pub fn unwrap(self) -> V {
        build::assert(self.is_some.value(), "called `unwrap()` on a `None` value");
        self.unwrap_or(Self::none().value)
    }

    /// Applies a function to the value, in the threads that have one.
    #[track_caller]
    pub fn map<R: Symbolic>(self, function: impl Fn(V) -> R) -> Maybe<R> {
        self.is_some.then(|| function(self.value))
    }
}

impl Val<bool> {
    /// The value, where this holds.
    #[track_caller]
    pub fn then_some<T: Traceable>(self, value: impl IntoVal<T>) -> Maybe<T::Val> {
        Maybe { is_some: self, value: value.into_val() }
    }

    /// Runs `make` in the threads where this holds, and gives its result there.
    #[track_caller]
    pub fn then<V: Symbolic>(self, make: impl Fn() -> V) -> Maybe<V> {
        let none = super::leaves(Maybe::<V>::none().value);
        let after = build::begin_block();
        build::begin_if(self.value());
        build::jump_with(after, &super::leaves(make()));
        build::end();
        build::jump_with(after, &none);
        Maybe { is_some: self, value: super::from_each(build::end()) }
    }
}

// SAFETY: the fields are a flag and those of `T`. Only options of pointers and non-zero integers
// are `Pod`, and those are not traceable, so the order in memory does not matter.
unsafe impl<T: Traceable> Traceable for Option<T> {
    type Val = Maybe<T::Val>;

    fn from_fields(next: &mut dyn FnMut(Type) -> u64) -> Self {
        let (is_some, value) = <(bool, T)>::from_fields(next);
        is_some.then_some(value)
    }

    fn for_each_field(self, visit: &mut dyn FnMut(Type, u64)) {
        (self.is_some(), self.unwrap_or_else(|| T::from_fields(&mut |_| 0))).for_each_field(visit);
    }
}

// SAFETY: the leaves are a flag and those of `V`, as the fields are.
unsafe impl<V: Symbolic> Symbolic for Maybe<V> {
    type Host = Option<V::Host>;

    fn from_leaves(next: &mut dyn FnMut(Type) -> Value) -> Self {
        let (is_some, value) = Symbolic::from_leaves(next);
        Self { is_some, value }
    }

    fn for_each_leaf(self, visit: &mut dyn FnMut(Value)) {
        (self.is_some, self.value).for_each_leaf(visit);
    }
}
