use std::iter::zip;

use crate::algorithm::sort::{from_ordered_bits, ordered_bits};
use crate::algorithm::trace::{Role, close, open, routine};
use crate::algorithm::{Symbolic, Val, leaves};
use crate::kernel::raw::build::constant;
use crate::kernel::raw::{Type, Value};

/// An order of items of type `V`. The methods `by`, `by_key` and `descending` of a
/// [`Sorted`](super::Sorted) or [`Merged`](super::Merged) chain choose one.
pub trait Ordering<V: Symbolic>: Sized {
    /// The form that an item is compared and moved in.
    #[doc(hidden)]
    fn encode(item: V) -> V {
        item
    }

    #[doc(hidden)]
    fn decode(code: V) -> V {
        code
    }

    /// Whether one encoded item goes before another.
    #[doc(hidden)]
    fn precedes(self, a: V, b: V) -> Val<bool>;

    /// For an encoded item, a `U32` or a `U64` that has the same order, if there is one.
    #[doc(hidden)]
    fn key(&self, _: V) -> Option<Value> {
        None
    }
}

/// Traces the routines that a sort needs of its order.
pub(super) fn trace_for_sort<V: Symbolic>(order: impl Ordering<V>) {
    match order.key(open(Role::Key)) {
        Some(key) if key.ty() == Type::U64 => close(Val::<u64>::from_value(key)),
        Some(key) => close(Val::<u32>::from_value(key)),
        None => close(()),
    }
    routine(Role::Less, |(a, b)| order.precedes(a, b));
}

/// Numbers from least to greatest, floats as in `total_cmp`, and tuples, arrays and structs field by field.
#[derive(Clone, Copy, Debug)]
pub struct Natural;

#[derive(Clone, Copy, Debug)]
pub struct By<F>(pub(super) F);

#[derive(Clone, Copy, Debug)]
pub struct ByKey<F>(pub(in crate::algorithm) F);

#[derive(Clone, Copy, Debug)]
pub struct Descending<O>(pub(super) O);

/// A float is encoded once as the bits that order it, and not at each comparison.
impl<V: Symbolic> Ordering<V> for Natural {
    fn encode(item: V) -> V {
        map_floats(item, |float| ordered_bits(float).cast(bits_of(float)).bitcast(float.ty()))
    }

    fn decode(code: V) -> V {
        map_floats(code, |code| from_ordered_bits(code.to_bits(), code.ty()))
    }

    fn precedes(self, a: V, b: V) -> Val<bool> {
        let integer = |code: Value| if code.ty().is_integer() { code } else { code.to_bits() };
        let fields = zip(leaves(a), leaves(b)).map(|(a, b)| (integer(a), integer(b))).rev();
        let earlier_field = |later: Option<Value>, (a, b): (Value, Value)| {
            Some(later.map_or_else(|| a.lt(b), |later| a.lt(b) | a.eq(b) & later))
        };
        Val::from_value(
            fields.fold(None, earlier_field).unwrap_or_else(|| constant(Type::Bool, false)),
        )
    }

    fn key(&self, code: V) -> Option<Value> {
        match leaves(code)[..] {
            [number] if number.ty().is_integer() => Some(ordered_bits(number)),
            [float] if float.ty().is_float() => Some(ordered_bits(float.to_bits())),
            _ => None,
        }
    }
}

fn bits_of(float: Value) -> Type {
    Type::unsigned(float.ty().bytes())
}

fn map_floats<V: Symbolic>(item: V, change: impl Fn(Value) -> Value) -> V {
    let mut fields = leaves(item).into_iter();
    V::from_leaves(&mut |ty| {
        let field = fields.next().expect("the item has that many fields");
        if ty.is_float() { change(field) } else { field }
    })
}

impl<V: Symbolic, F: FnOnce(V, V) -> Val<bool>> Ordering<V> for By<F> {
    fn precedes(self, a: V, b: V) -> Val<bool> {
        self.0(a, b)
    }
}

impl<V: Symbolic, K: Symbolic, F: Fn(V) -> K> Ordering<V> for ByKey<F> {
    fn precedes(self, a: V, b: V) -> Val<bool> {
        Natural.precedes(Natural::encode(self.0(a)), Natural::encode(self.0(b)))
    }

    fn key(&self, item: V) -> Option<Value> {
        Natural.key(Natural::encode(self.0(item)))
    }
}

impl<V: Symbolic, O: Ordering<V>> Ordering<V> for Descending<O> {
    fn encode(item: V) -> V {
        O::encode(item)
    }

    fn decode(code: V) -> V {
        O::decode(code)
    }

    fn precedes(self, a: V, b: V) -> Val<bool> {
        self.0.precedes(b, a)
    }

    fn key(&self, code: V) -> Option<Value> {
        self.0.key(code).map(|key| !key)
    }
}

/// The methods that choose the order of a chain, whose type has it as its last parameter.
macro_rules! order_methods {
    ($chain:ident<$($parameter:ident),*> of $item:ty { $($field:ident),* }) => {
        /// Orders the items by a closure that tells whether the first goes before the second. If that
        /// is no strict weak order, some items may be lost and others doubled.
        pub fn by<F>(self, is_less: F) -> $chain<$($parameter,)* By<F>>
        where
            F: FnOnce($item, $item) -> Val<bool>,
        {
            $chain { $($field: self.$field,)* order: By(is_less) }
        }

        /// Orders the items by a key: a number, or a tuple, array or struct, which compare field by
        /// field. Floats compare as in `total_cmp`. The key is computed at each comparison.
        pub fn by_key<K: Symbolic, F: Fn($item) -> K>(self, key: F) -> $chain<$($parameter,)* ByKey<F>> {
            $chain { $($field: self.$field,)* order: ByKey(key) }
        }

        /// Turns the order round. Equal items still keep theirs.
        pub fn descending(self) -> $chain<$($parameter,)* Descending<O>> {
            $chain { $($field: self.$field,)* order: Descending(self.order) }
        }
    };
}
pub(super) use order_methods;
