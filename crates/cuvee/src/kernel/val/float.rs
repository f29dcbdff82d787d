use cuvee_ir::Rounding;
use cuvee_ir::build::{self, Value};

use super::{Float, IntoVal, Val};

impl<T: Float> Val<T> {
    /// As [`f32::sqrt`].
    #[track_caller]
    pub fn sqrt(self) -> Self {
        Val::from_value(self.value.sqrt())
    }

    /// As [`f32::recip`].
    #[track_caller]
    pub fn recip(self) -> Self {
        let a = self.value;
        Val::from_value(one(a) / a)
    }

    /// As [`f32::floor`].
    #[track_caller]
    pub fn floor(self) -> Self {
        Val::from_value(self.value.round(Rounding::Floor))
    }

    /// As [`f32::ceil`].
    #[track_caller]
    pub fn ceil(self) -> Self {
        Val::from_value(self.value.round(Rounding::Ceil))
    }

    /// As [`f32::trunc`].
    #[track_caller]
    pub fn trunc(self) -> Self {
        Val::from_value(self.value.round(Rounding::Trunc))
    }

    /// As [`f32::round_ties_even`].
    #[track_caller]
    pub fn round_ties_even(self) -> Self {
        Val::from_value(self.value.round(Rounding::TiesEven))
    }

    /// As [`f32::round`].
    #[track_caller]
    pub fn round(self) -> Self {
        let (a, whole) = (self.value, self.trunc().value);
        Val::from_value((a - whole).abs().ge(0.5).select(whole + copysign(one(a), a), whole))
    }

    /// As [`f32::fract`].
    #[track_caller]
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// As [`f32::copysign`].
    #[track_caller]
    pub fn copysign(self, sign: impl IntoVal<T>) -> Self {
        Val::from_value(copysign(self.value, sign.into_val().value))
    }

    /// As [`f32::to_bits`].
    #[track_caller]
    pub fn to_bits(self) -> Val<T::Bits> {
        self.bitcast()
    }

    /// As [`f32::from_bits`].
    #[track_caller]
    pub fn from_bits(bits: impl IntoVal<T::Bits>) -> Self {
        bits.into_val().bitcast()
    }

    /// As [`f32::to_radians`].
    #[track_caller]
    pub fn to_radians(self) -> Self {
        Val::from_value(self.value * 1f64.to_radians())
    }

    /// As [`f32::to_degrees`].
    #[track_caller]
    pub fn to_degrees(self) -> Self {
        Val::from_value(self.value * 1f64.to_degrees())
    }

    /// As [`f32::is_sign_positive`].
    #[track_caller]
    pub fn is_sign_positive(self) -> Val<bool> {
        !self.is_sign_negative()
    }

    /// As [`f32::is_nan`].
    #[track_caller]
    pub fn is_nan(self) -> Val<bool> {
        Val::from_value(self.value.is_nan())
    }

    /// As [`f32::is_finite`].
    #[track_caller]
    pub fn is_finite(self) -> Val<bool> {
        let a = self.value;
        Val::from_value(a.abs().lt(f64::INFINITY))
    }

    /// As [`f32::is_infinite`].
    #[track_caller]
    pub fn is_infinite(self) -> Val<bool> {
        let a = self.value;
        Val::from_value(a.abs().eq(f64::INFINITY))
    }

    /// As [`f32::is_sign_negative`].
    #[track_caller]
    pub fn is_sign_negative(self) -> Val<bool> {
        let a = self.value;
        Val::from_value((a.to_bits() & sign_mask(a)).ne(0))
    }
}

#[track_caller]
pub(super) fn one(like: Value) -> Value {
    build::constant(like.ty(), 1)
}

fn sign_mask(float: Value) -> u64 {
    1 << (float.ty().bits() - 1)
}

#[track_caller]
pub(super) fn copysign(magnitude: Value, sign: Value) -> Value {
    (magnitude.abs().to_bits() | sign.to_bits() & sign_mask(sign)).bitcast(sign.ty())
}
