use cuvee_ptx::{Rounding, Value};

use super::{Float, IntoVal, Val};

impl<T: Float> Val<T> {
    /// As [`f32::sqrt`].
    pub fn sqrt(self) -> Self {
        self.unary(|a| a.sqrt())
    }

    /// As [`f32::recip`].
    pub fn recip(self) -> Self {
        self.unary(|a| one(a) / a)
    }

    /// As [`f32::floor`].
    pub fn floor(self) -> Self {
        self.unary(|a| a.round(Rounding::Floor))
    }

    /// As [`f32::ceil`].
    pub fn ceil(self) -> Self {
        self.unary(|a| a.round(Rounding::Ceil))
    }

    /// As [`f32::trunc`].
    pub fn trunc(self) -> Self {
        self.unary(|a| a.round(Rounding::Trunc))
    }

    /// As [`f32::round_ties_even`].
    pub fn round_ties_even(self) -> Self {
        self.unary(|a| a.round(Rounding::TiesEven))
    }

    /// As [`f32::round`].
    pub fn round(self) -> Self {
        self.unary(|a| {
            let whole = a.round(Rounding::Trunc);
            (a - whole).abs().ge(0.5).select(whole + copysign(one(a), a), whole)
        })
    }

    /// As [`f32::fract`].
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// As [`f32::copysign`].
    pub fn copysign(self, sign: impl IntoVal<T>) -> Self {
        self.binary(sign, copysign)
    }

    /// As [`f32::signum`].
    pub fn signum(self) -> Self {
        self.unary(|a| a.is_nan().select(a, copysign(one(a), a)))
    }

    /// As [`f32::is_nan`].
    pub fn is_nan(self) -> Val<bool> {
        self.unary(|a| a.is_nan())
    }

    /// As [`f32::is_finite`].
    pub fn is_finite(self) -> Val<bool> {
        self.unary(|a| a.abs().lt(f64::INFINITY))
    }

    /// As [`f32::is_infinite`].
    pub fn is_infinite(self) -> Val<bool> {
        self.unary(|a| a.abs().eq(f64::INFINITY))
    }

    /// As [`f32::is_sign_negative`].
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
