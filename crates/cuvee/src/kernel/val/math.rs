//! The transcendental functions, built from IEEE arithmetic alone so that every device agrees.

use cuvee_ir::Math;

use super::{Float, IntoVal, Val};

macro_rules! functions_of_one {
    ($($method:ident $function:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        #[track_caller]
        pub fn $method(self) -> Self {
            Self::from_value(self.value.math(Math::$function, None))
        }
    )*};
}

macro_rules! functions_of_two {
    ($($method:ident $function:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<T>) -> Self {
            Self::from_value(self.value.math(Math::$function, Some(other.into_val().value)))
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
        exp Exp "`e` to the power of `self`.";
        exp2 Exp2 "Two to the power of `self`.";
        exp_m1 ExpM1 "`exp(self) - 1`, which stays accurate near zero.";
        ln Ln "The natural logarithm.";
        ln_1p Ln1p "`ln(1 + self)`, which stays accurate near zero.";
        log2 Log2 "The logarithm to base two.";
        log10 Log10 "The logarithm to base ten.";
        sin Sin "The sine of an angle in radians.";
        cos Cos "The cosine of an angle in radians.";
        tan Tan "The tangent of an angle in radians.";
        asin Asin "The arcsine, in radians.";
        acos Acos "The arccosine, in radians.";
        atan Atan "The arctangent, in radians.";
        sinh Sinh "The hyperbolic sine.";
        cosh Cosh "The hyperbolic cosine.";
        tanh Tanh "The hyperbolic tangent.";
        asinh Asinh "The inverse of the hyperbolic sine.";
        acosh Acosh "The inverse of the hyperbolic cosine.";
        atanh Atanh "The inverse of the hyperbolic tangent.";
        cbrt Cbrt "The cube root.";
        erf Erf "The error function.";
    }

    functions_of_two! {
        powf Powf "`self` to the power of `other`.";
        atan2 Atan2 "The angle of the point whose y is `self` and whose x is `other`.";
        hypot Hypot "The length of the vector `(self, other)`, with no overflow on the way.";
    }

    /// `self` to a whole power, by repeated squaring. The error grows with the exponent.
    #[track_caller]
    pub fn powi(self, exponent: impl IntoVal<i32>) -> Self {
        Self::from_value(self.value.math(Math::Powi, Some(exponent.into_val().value)))
    }

    /// The sine and the cosine.
    #[track_caller]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}
