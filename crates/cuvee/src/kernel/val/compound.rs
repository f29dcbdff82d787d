//! Tuples, arrays and `Option`s of symbolic values.

use cuvee_ir::Type;
use cuvee_ir::build::Value;

use super::{IntoVal, Symbolic, Traceable, Val};

macro_rules! tuple {
    ($($part:ident $number:tt)*) => {
        // SAFETY: the fields are those of each part in turn. Only the empty tuple is `Pod`, so no
        // other's order in memory matters.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($part: Traceable),*> Traceable for ($($part,)*) {
            type Val = ($($part::Val,)*);

            fn from_fields(next: &mut dyn FnMut(Type) -> u64) -> Self {
                ($($part::from_fields(next),)*)
            }

            fn for_each_field(self, visit: &mut dyn FnMut(Type, u64)) {
                $(self.$number.for_each_field(visit);)*
            }
        }

        // SAFETY: the leaves are those of each part in turn, as the fields are.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($part: Symbolic),*> Symbolic for ($($part,)*) {
            type Host = ($($part::Host,)*);

            fn from_leaves(next: &mut dyn FnMut(Type) -> Value) -> Self {
                ($($part::from_leaves(next),)*)
            }

            fn for_each_leaf(self, visit: &mut dyn FnMut(Value)) {
                $(self.$number.for_each_leaf(visit);)*
            }
        }
    };
}

tuple!();
tuple!(A 0);
tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3);
tuple!(A 0 B 1 C 2 D 3 E 4);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5);

// SAFETY: an array holds its elements in order and without gaps.
unsafe impl<T: Traceable, const N: usize> Traceable for [T; N] {
    type Val = [T::Val; N];

    fn from_fields(next: &mut dyn FnMut(Type) -> u64) -> Self {
        std::array::from_fn(|_| T::from_fields(next))
    }

    fn for_each_field(self, visit: &mut dyn FnMut(Type, u64)) {
        self.into_iter().for_each(|element| element.for_each_field(visit));
    }

    fn describe(lengths: &mut Vec<usize>, fields: &mut Vec<Type>) {
        lengths.push(N);
        T::describe(lengths, fields);
    }
}

// SAFETY: the leaves are those of each element in turn, as the fields are.
unsafe impl<V: Symbolic, const N: usize> Symbolic for [V; N] {
    type Host = [V::Host; N];

    fn from_leaves(next: &mut dyn FnMut(Type) -> Value) -> Self {
        std::array::from_fn(|_| V::from_leaves(next))
    }

    fn for_each_leaf(self, visit: &mut dyn FnMut(Value)) {
        self.into_iter().for_each(|element| element.for_each_leaf(visit));
    }
}

/// A symbolic `Option`, such as a [`min`](crate::algorithm::Reduce::min) that stayed on
/// the device.
#[derive(Clone, Copy, Debug)]
pub struct Maybe<V> {
    pub(crate) is_some: Val<bool>,
    pub(crate) value: V,
}

impl<V: Symbolic> Maybe<V> {
    /// Whether there is a value.
    #[track_caller]
    pub fn is_some(self) -> Val<bool> {
        self.is_some
    }

    /// The value, or `default` where there is none.
    #[track_caller]
    pub fn unwrap_or(self, default: impl IntoVal<V::Host>) -> V {
        self.is_some.select(self.value, default)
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
