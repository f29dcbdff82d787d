use std::f64::consts::LN_2;

use super::exponential::{Power, exp_m1};
use super::format::{clamp, is_sign_negative, negate_if, number};
use super::logarithm::ln_1p;
use crate::build::Value;

/// From here on `exp(-x)` is lost beside `exp(x)`.
const ONE_SIDED: f64 = 20.0;

/// From here on one is lost beside the square of a number.
const HUGE: f64 = 1e9;

/// Extends a function of the magnitude to an odd function.
fn odd(x: Value, function: impl FnOnce(Value) -> Value) -> Value {
    negate_if(is_sign_negative(x), function(x.abs()))
}

/// It stays finite a little beyond the point at which `exp` overflows.
fn half_exp(x: Value) -> Value {
    Power::of_e(x, None).halved().value()
}

pub(super) fn sinh(x: Value) -> Value {
    odd(x, |x| {
        let excess = exp_m1(x);
        x.lt(ONE_SIDED).select((excess + excess / (excess + 1)) * 0.5, half_exp(x))
    })
}

pub(super) fn cosh(x: Value) -> Value {
    let half = half_exp(x.abs());
    half + number(x, 0.25) / half
}

pub(super) fn tanh(x: Value) -> Value {
    odd(x, |x| {
        let excess = exp_m1(clamp(x, 0.0, ONE_SIDED) * 2);
        excess / (excess + 2)
    })
}

/// `ln(1 + excess)`, which is `ln(2x)` for a huge `x`, whose `excess` may have overflowed.
fn area(x: Value, excess: Value) -> Value {
    let is_huge = x.gt(HUGE);
    ln_1p(is_huge.select(x - 1, excess)) + is_huge.select(number(x, LN_2), 0)
}

pub(super) fn asinh(x: Value) -> Value {
    odd(x, |x| area(x, x.mul_add(x / (x.mul_add(x, 1).sqrt() + 1), x)))
}

pub(super) fn acosh(x: Value) -> Value {
    x.ge(1).select(area(x, x - 1 + x.mul_add(x, -1).sqrt()), f64::NAN)
}

pub(super) fn atanh(x: Value) -> Value {
    odd(x, |x| x.le(1).select(ln_1p(x * 2 / (number(x, 1.0) - x)) * 0.5, f64::NAN))
}
