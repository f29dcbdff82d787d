//! Symbolic values: what kernels and the closures of algorithms compute with.

mod compound;
mod convert;
mod fast;
mod float;
mod integer;
mod math;
mod maybe;
mod operators;
mod scalar;
pub(super) mod structs;
mod symbolic;

use std::fmt;
use std::marker::PhantomData;

use cuvee_ir::Rounding;
use cuvee_ir::build::{self, Value};
pub use integer::AnyInteger;
pub use maybe::Maybe;
pub(crate) use scalar::Bf16;
pub use scalar::{Float, Integer, Number, Scalar};
pub use symbolic::{IntoVal, Symbolic, Traceable, val};
pub(crate) use symbolic::{from_each, leaves};

/// A number or `bool` that will exist on the device.
///
/// The closures of an algorithm run once, on the host, over `Val`s. What they do to them becomes
/// the kernel. Host values that they mix in become its parameters, so changing one compiles nothing.
///
/// Arithmetic means what it means in Rust, and integers wrap. Comparisons are methods, because
/// Rust's operators must return `bool`; use [`select`](Val::select) in place of `if`. Inside
/// `#[kernel]`, `#[device]` and `on_device!`, the operators and `if` themselves work.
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
/// Making or using a `Val` panics outside a kernel or the closure of an algorithm. Using one in
/// another kernel or closure than its own makes that call return an error.
#[derive(Clone, Copy)]
pub struct Val<T> {
    value: Value,
    ty: PhantomData<T>,
}

macro_rules! comparisons {
    ($($method:ident $operator:literal;)*) => {$(
        #[doc = concat!("`self ", $operator, " other`.")]
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<T>) -> Val<bool> {
            Val::from_value(self.value.$method(other.into_val().value))
        }
    )*};
}

impl<T: Scalar> Val<T> {
    /// Gives a type to a value of the IR.
    ///
    /// # Panics
    ///
    /// If the value has another type.
    #[inline]
    #[track_caller]
    pub fn from_value(value: Value) -> Self {
        // Safe code can call this, and kernels size their stores by the values that they are given.
        assert!(value.ty() == T::TYPE, "a Val cannot be made from a value of another type");
        Self { value, ty: PhantomData }
    }

    /// The value of the IR that this stands for.
    #[inline]
    #[track_caller]
    pub fn value(self) -> Value {
        self.value
    }

    /// A value that is written into the kernel, where the compiler can fold it and it takes no room
    /// among the parameters. Each different value compiles another kernel.
    #[track_caller]
    pub fn constant(value: T) -> Self {
        Self::from_value(build::from_bits(T::TYPE, value.to_raw()))
    }

    /// The value, if it is a constant, or follows from constants alone.
    #[track_caller]
    pub fn known(self) -> Option<T> {
        self.value.known_bits().map(|bits| T::from_fields(&mut |_| bits))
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
    #[track_caller]
    pub fn cast<U: Number>(self) -> Val<U> {
        Val::from_value(self.value.cast(U::TYPE))
    }
}

impl<T: Number> Val<T> {
    /// The lesser value. As with `f32::min`, a NaN loses to a number.
    #[track_caller]
    pub fn min(self, other: impl IntoVal<T>) -> Self {
        Self::from_value(self.value.min(other.into_val().value))
    }

    /// The greater value. As with `f32::max`, a NaN loses to a number.
    #[track_caller]
    pub fn max(self, other: impl IntoVal<T>) -> Self {
        Self::from_value(self.value.max(other.into_val().value))
    }

    /// The value, held between `min` and `max`. NaN stays NaN. Where `min > max` it gives `max`.
    #[track_caller]
    pub fn clamp(self, min: impl IntoVal<T>, max: impl IntoVal<T>) -> Self {
        let (min, max) = (min.into_val().value, max.into_val().value);
        let raised = self.value.lt(min).select(min, self.value);
        Self::from_value(raised.gt(max).select(max, raised))
    }

    /// The magnitude. The least value of a signed integer stays as it is.
    #[track_caller]
    pub fn abs(self) -> Self {
        Self::from_value(self.value.abs())
    }

    /// As [`f32::signum`] and [`i32::signum`].
    #[track_caller]
    pub fn signum(self) -> Self {
        let a = self.value;
        Self::from_value(match T::TYPE.is_float() {
            true => a.is_nan().select(a, float::copysign(float::one(a), a)),
            false => a.gt(0).cast(T::TYPE) - a.lt(0).cast(T::TYPE),
        })
    }

    /// As [`i32::rem_euclid`] and [`f32::rem_euclid`].
    #[track_caller]
    pub fn rem_euclid(self, divisor: impl IntoVal<T>) -> Self {
        let divisor = divisor.into_val();
        let rest = self % divisor;
        rest.lt(Self::constant(T::ZERO)).select(rest + divisor.abs(), rest)
    }

    /// As [`i32::div_euclid`] and [`f32::div_euclid`].
    #[track_caller]
    pub fn div_euclid(self, divisor: impl IntoVal<T>) -> Self {
        let (a, divisor) = (self.value, divisor.into_val());
        let quotient = a / divisor.value;
        let whole = if T::TYPE.is_float() { quotient.round(Rounding::Trunc) } else { quotient };
        Self::from_value((a % divisor.value).lt(0).select(whole - divisor.signum().value, whole))
    }

    /// `self * factor + addend`. For `f32` and `f64` it rounds once.
    #[track_caller]
    pub fn mul_add(self, factor: impl IntoVal<T>, addend: impl IntoVal<T>) -> Self {
        Self::from_value(self.value.mul_add(factor.into_val().value, addend.into_val().value))
    }

    /// The same bits as another type of the same size, as `f32::to_bits` and `from_bits` give.
    #[track_caller]
    pub fn bitcast<U: Number>(self) -> Val<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "bitcast needs types of one size") };
        Val::from_value(self.value.bitcast(U::TYPE))
    }
}

impl Val<bool> {
    /// `if self { then } else { otherwise }`, for numbers, tuples and structs alike. Both sides
    /// are computed.
    #[track_caller]
    pub fn select<T: Traceable>(self, then: impl IntoVal<T>, otherwise: impl IntoVal<T>) -> T::Val {
        let (mut chosen, otherwise) = (leaves(then.into_val()), leaves(otherwise.into_val()));
        for (then, otherwise) in chosen.iter_mut().zip(otherwise) {
            *then = self.value.select(*then, otherwise);
        }
        from_each(chosen)
    }
}

/// Zero, or `false`.
impl<T: Scalar> Default for Val<T> {
    #[track_caller]
    fn default() -> Self {
        Self::from_value(build::from_bits(T::TYPE, 0))
    }
}

impl<T: Scalar> fmt::Debug for Val<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Val<{}>", std::any::type_name::<T>())
    }
}
