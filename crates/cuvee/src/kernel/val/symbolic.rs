use cuvee_ir::Type;
use cuvee_ir::build::{self, Value};
use smallvec::SmallVec;

use super::{Scalar, Val};
use crate::kernel::Carry;

/// The scalars of a symbolic value, in order.
pub(crate) type Leaves = SmallVec<[Value; 4]>;

/// A host type whose values can take part in a kernel or an algorithm.
///
/// Numbers and `bool` are traceable, and so are tuples, arrays and `Option`s of traceable types.
/// [`traceable!`](crate::traceable) adds a struct. Those that are also `Pod` can be in buffers.
///
/// # Safety
///
/// Implement it only through [`traceable!`](crate::traceable): kernels take the fields that it
/// lists to be the whole of the type, in the order of memory.
pub unsafe trait Traceable: Copy + Send + Sync + 'static {
    /// What a closure sees in place of `Self`.
    type Val: Symbolic<Host = Self>;

    #[doc(hidden)]
    fn from_fields(next: &mut dyn FnMut(Type) -> u64) -> Self;

    #[doc(hidden)]
    fn for_each_field(self, visit: &mut dyn FnMut(Type, u64));

    /// Lists the lengths of the arrays that it is, outermost first, and the fields of what they hold.
    #[doc(hidden)]
    fn describe(_lengths: &mut Vec<usize>, fields: &mut Vec<Type>) {
        Self::from_fields(&mut |ty| {
            fields.push(ty);
            0
        });
    }
}

/// A [`Val`], or a tuple, array or struct of them.
///
/// # Safety
///
/// Implement it only through [`traceable!`](crate::traceable): its leaves must be the fields of
/// `Host`, in the same order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a value on the device",
    note = "wrap a host value in `val(..)`, and convert a `Val` with `.cast::<T>()`"
)]
pub unsafe trait Symbolic: Copy + Carry {
    /// The type that it stands for.
    type Host: Traceable<Val = Self>;

    #[doc(hidden)]
    fn from_leaves(next: &mut dyn FnMut(Type) -> Value) -> Self;

    #[doc(hidden)]
    fn for_each_leaf(self, visit: &mut dyn FnMut(Value));
}

/// A symbolic `T`, or a host number or `bool` that can stand in for one.
pub trait IntoVal<T: Traceable> {
    /// The symbolic value.
    #[track_caller]
    fn into_val(self) -> T::Val;
}

impl<V: Symbolic> IntoVal<V::Host> for V {
    fn into_val(self) -> V {
        self
    }
}

impl<T: Scalar> IntoVal<T> for &Val<T> {
    fn into_val(self) -> Val<T> {
        *self
    }
}

/// Brings a host value into a closure, as a parameter of the kernel.
///
/// Operators and methods do this for numbers by themselves. It is needed for a value that a
/// closure returns or starts from, such as `val(0.0)` or `val(Point { x, y })`.
#[track_caller]
pub fn val<T: Traceable>(value: T) -> T::Val {
    let mut fields = SmallVec::<[_; 4]>::new();
    value.for_each_field(&mut |ty, bits| fields.push((ty, bits)));
    let mut leaves = Leaves::new();
    for (ty, bits) in fields {
        leaves.push(build::host_value(ty, bits));
    }
    from_each(leaves)
}

pub(crate) fn leaves(value: impl Symbolic) -> Leaves {
    let mut leaves = SmallVec::new();
    value.for_each_leaf(&mut |leaf| leaves.push(leaf));
    leaves
}

/// Puts a symbolic value together from its leaves.
pub(crate) fn from_each<V: Symbolic>(leaves: impl IntoIterator<Item = Value>) -> V {
    let mut leaves = leaves.into_iter();
    V::from_leaves(&mut |_| leaves.next().expect("there is a leaf for each field"))
}
