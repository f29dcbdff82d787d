use cuvee_ptx::{Rounding, Value};

use super::{Float, IntoVal, Val};

/// Each method gives exactly what the float's own method of that name gives.
#[allow(missing_docs, reason = "std documents them")]
impl<T: Float> Val<T> {
    pub fn sqrt(self) -> Self {
        self.unary(|a| a.sqrt())
    }

    pub fn recip(self) -> Self {
        self.unary(|a| one(a) / a)
    }

    pub fn floor(self) -> Self {
        self.unary(|a| a.round(Rounding::Floor))
    }

    pub fn ceil(self) -> Self {
        self.unary(|a| a.round(Rounding::Ceil))
    }

    pub fn trunc(self) -> Self {
        self.unary(|a| a.round(Rounding::Trunc))
    }

    pub fn round_ties_even(self) -> Self {
        self.unary(|a| a.round(Rounding::TiesEven))
    }

    pub fn round(self) -> Self {
        self.unary(|a| {
            let whole = a.round(Rounding::Trunc);
            (a - whole).abs().ge(0.5).select(whole + copysign(one(a), a), whole)
        })
    }

    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    pub fn copysign(self, sign: impl IntoVal<T>) -> Self {
        self.binary(sign, copysign)
    }

    pub fn signum(self) -> Self {
        self.unary(|a| a.is_nan().select(a, copysign(one(a), a)))
    }

    pub fn is_nan(self) -> Val<bool> {
        self.unary(|a| a.is_nan())
    }

    pub fn is_finite(self) -> Val<bool> {
        self.unary(|a| a.abs().lt(f64::INFINITY))
    }

    pub fn is_infinite(self) -> Val<bool> {
        self.unary(|a| a.abs().eq(f64::INFINITY))
    }

    pub fn is_sign_negative(self) -> Val<bool> {
        self.unary(|a| (a.to_bits() & sign_mask(a)).ne(0))
    }
}

fn one(like: Value<'_>) -> Value<'_> {
    like.kernel().constant(like.ty(), 1)
}

fn sign_mask(float: Value<'_>) -> u64 {
    1 << (float.ty().bits() - 1)
}

fn copysign<'k>(magnitude: Value<'k>, sign: Value<'k>) -> Value<'k> {
    (magnitude.abs().to_bits() | sign.to_bits() & sign_mask(sign)).bitcast(sign.ty())
}
