//! Tuples and arrays of symbolic values.

use cuvee_ir::Type;
use cuvee_ir::build::Value;

use super::{Symbolic, Traceable};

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
