//! Symbolic values: what the closures of an algorithm compute with.

mod compound;
mod float;
mod integer;
mod lookup;
mod math;
mod operators;
mod scalar;
mod structs;
mod symbolic;

use std::fmt;
use std::marker::PhantomData;

pub use compound::Maybe;
use cuvee_ptx::Value;
pub use lookup::Lookup;
pub(crate) use lookup::{Sink, has_failed, is_kept};
pub use scalar::{Float, Integer, Number, Scalar};
pub use symbolic::{IntoVal, Symbolic, Traceable, val};
pub(crate) use symbolic::{Leaves, field_types, leaves, word_count};

use super::trace::{Leaf, Lower, record};

/// A number or `bool` that will exist on the device.
///
/// The closures of an algorithm run once, on the host, over `Val`s. What they do to them becomes
/// the kernel. Host values that they mix in become its parameters, so changing one compiles nothing.
///
/// Arithmetic means what it means in Rust, and integers wrap. Comparisons are methods, because
/// Rust's operators must return `bool`; use [`select`](Val::select) in place of `if`.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let x = DeviceBuffer::from_slice(&stream, &[-2.0f32, 3.0])?;
/// let slope = 0.25;
/// let leaky = x.iter().map(|x| x.lt(0.0).select(x * slope, x)).collect(&stream)?;
/// assert_eq!(leaky.to_vec(&stream)?, [-0.5, 3.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
///
/// # Panics
///
/// Making or using a `Val` panics when no algorithm is running its closures. Using one in the
/// closures of another algorithm makes that algorithm return an error.
#[derive(Clone, Copy)]
#[must_use = "a Val does nothing unless the closure returns something made from it"]
pub struct Val<T> {
    pub(crate) leaf: Leaf,
    ty: PhantomData<T>,
}

macro_rules! comparisons {
    ($($method:ident $operator:literal;)*) => {$(
        #[doc = concat!("`self ", $operator, " other`.")]
        pub fn $method(self, other: impl IntoVal<T>) -> Val<bool> {
            self.binary(other, |a, b| a.$method(b))
        }
    )*};
}

impl<T: Scalar> Val<T> {
    pub(crate) fn from_leaf(leaf: Leaf) -> Self {
        Self { leaf, ty: PhantomData }
    }

    /// A value that is written into the kernel, where the compiler can fold it and it takes no room
    /// among the parameters. Each different value compiles another kernel.
    #[track_caller]
    pub fn constant(value: T) -> Self {
        Self::from_leaf(record(|trace| trace.constant(T::TYPE, value.to_raw())))
    }

    #[track_caller]
    fn apply(operands: [Leaf; 3], lower: Lower) -> Self {
        Self::from_leaf(record(|trace| trace.apply(T::TYPE, operands, lower)))
    }

    /// Records an operation, whose instructions `lower` writes if a kernel has to be generated.
    #[track_caller]
    pub(crate) fn unary<U: Scalar>(self, lower: for<'k> fn(Value<'k>) -> Value<'k>) -> Val<U> {
        Val::apply([self.leaf; 3], Lower::Unary(lower))
    }

    /// Like [`unary`](Self::unary), for two operands.
    #[track_caller]
    pub(crate) fn binary<R: Scalar, U: Scalar>(
        self,
        other: impl IntoVal<R>,
        lower: for<'k> fn(Value<'k>, Value<'k>) -> Value<'k>,
    ) -> Val<U> {
        Val::apply([self.leaf, other.into_val().leaf, self.leaf], Lower::Binary(lower))
    }

    comparisons! {
        eq "==";
        ne "!=";
        lt "<";
        le "<=";
        gt ">";
        ge ">=";
    }

    /// `self as U`. An integer or float becomes a 16-bit float by way of `f32`.
    pub fn cast<U: Number>(self) -> Val<U> {
        self.unary(|a| a.cast(U::TYPE))
    }
}

impl<T: Number> Val<T> {
    /// The lesser value. As with `f32::min`, a NaN loses to a number.
    pub fn min(self, other: impl IntoVal<T>) -> Self {
        self.binary(other, |a, b| a.min(b))
    }

    /// The greater value. As with `f32::max`, a NaN loses to a number.
    pub fn max(self, other: impl IntoVal<T>) -> Self {
        self.binary(other, |a, b| a.max(b))
    }

    /// The value, held between `min` and `max`. NaN stays NaN. Where `min > max` it gives `max`.
    pub fn clamp(self, min: impl IntoVal<T>, max: impl IntoVal<T>) -> Self {
        let raised: Self = self.binary(min, |a, min| a.lt(min).select(min, a));
        raised.binary(max, |a, max| a.gt(max).select(max, a))
    }

    /// The magnitude. The least value of a signed integer stays as it is.
    pub fn abs(self) -> Self {
        self.unary(|a| a.abs())
    }

    /// `self * factor + addend`. For `f32` and `f64` it rounds once.
    pub fn mul_add(self, factor: impl IntoVal<T>, addend: impl IntoVal<T>) -> Self {
        let operands = [self.leaf, factor.into_val().leaf, addend.into_val().leaf];
        Self::apply(operands, Lower::Ternary(|a, b, c| a.mul_add(b, c)))
    }

    /// The same bits as another type of the same size, as `f32::to_bits` and `from_bits` give.
    pub fn bitcast<U: Number>(self) -> Val<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "bitcast needs types of one size") };
        self.unary(|a| a.bitcast(U::TYPE))
    }
}

impl Val<bool> {
    /// `if self { then } else { otherwise }`, for numbers, tuples and structs alike. Both sides
    /// are computed.
    pub fn select<T: Traceable>(self, then: impl IntoVal<T>, otherwise: impl IntoVal<T>) -> T::Val {
        let (then, otherwise, mut field) =
            (leaves(then.into_val()), leaves(otherwise.into_val()), 0);
        T::Val::from_leaves(&mut |ty| {
            let lower = Lower::Ternary(|condition, a, b| condition.select(a, b));
            field += 1;
            record(|trace| {
                trace.apply(ty, [self.leaf, then[field - 1], otherwise[field - 1]], lower)
            })
        })
    }
}

impl<T: Scalar> fmt::Debug for Val<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Val<{}>", std::any::type_name::<T>())
    }
}
