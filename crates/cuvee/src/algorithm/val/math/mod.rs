//! The transcendental functions, built from IEEE arithmetic alone so that every device agrees.

mod algebraic;
mod angle;
mod exponential;
mod format;
mod hyperbolic;
mod logarithm;
mod pair;
mod trigonometric;

use cuvee_ptx::{Type, Value};

use super::{Float, IntoVal, Val};

/// The value in the type that the functions compute in.
fn widen(x: Value<'_>) -> Value<'_> {
    if x.ty().is_half() { x.cast(Type::F32) } else { x }
}

/// `a % b`, exactly.
pub(super) fn remainder<'k>(a: Value<'k>, b: Value<'k>) -> Value<'k> {
    algebraic::remainder(widen(a), widen(b)).cast(a.ty())
}

macro_rules! functions_of_one {
    ($($method:ident $module:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $method(self) -> Self {
            self.unary(|x| $module::$method(widen(x)).cast(x.ty()))
        }
    )*};
}

macro_rules! functions_of_two {
    ($($method:ident $module:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $method(self, other: impl IntoVal<T>) -> Self {
            self.binary(other, |x, y| $module::$method(widen(x), widen(y)).cast(x.ty()))
        }
    )*};
}

/// Each method is within a few units in the last place of the exact result, for every argument,
/// and treats zeros, infinities and NaN as the float's own method of that name does.
/// `docs/maths.md` gives the bound of each.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let logits = DeviceBuffer::from_slice(&stream, &[1.0f32, 2.0, 3.0])?;
/// let partition = logits.iter().map(|x| x.exp()).sum(&stream)?;
/// assert!((partition.ln() - 3.407606).abs() < 1e-5);
/// # Ok::<(), cuvee::Error>(())
/// ```
impl<T: Float> Val<T> {
    functions_of_one! {
        exp exponential "`e` to the power of `self`.";
        exp2 exponential "Two to the power of `self`.";
        exp_m1 exponential "`exp(self) - 1`, which stays accurate near zero.";
        ln logarithm "The natural logarithm.";
        ln_1p logarithm "`ln(1 + self)`, which stays accurate near zero.";
        log2 logarithm "The logarithm to base two.";
        log10 logarithm "The logarithm to base ten.";
        sin trigonometric "The sine of an angle in radians.";
        cos trigonometric "The cosine of an angle in radians.";
        tan trigonometric "The tangent of an angle in radians.";
        asin trigonometric "The arcsine, in radians.";
        acos trigonometric "The arccosine, in radians.";
        atan trigonometric "The arctangent, in radians.";
        sinh hyperbolic "The hyperbolic sine.";
        cosh hyperbolic "The hyperbolic cosine.";
        tanh hyperbolic "The hyperbolic tangent.";
        asinh hyperbolic "The inverse of the hyperbolic sine.";
        acosh hyperbolic "The inverse of the hyperbolic cosine.";
        atanh hyperbolic "The inverse of the hyperbolic tangent.";
        cbrt algebraic "The cube root.";
    }

    functions_of_two! {
        powf logarithm "`self` to the power of `other`.";
        atan2 trigonometric "The angle of the point whose y is `self` and whose x is `other`.";
        hypot algebraic "The length of the vector `(self, other)`, with no overflow on the way.";
    }

    /// `self` to a whole power, by repeated squaring. The error grows with the exponent.
    pub fn powi(self, exponent: impl IntoVal<i32>) -> Self {
        self.binary(exponent, |x, n| algebraic::powi(widen(x), n).cast(x.ty()))
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}
