//! Logarithms and powers.
//!
//! With `x = m * 2^e` and `s = (m - 1) / (m + 1)`, `ln(x) = e ln(2) + 2 (s + s^3/3 + s^5/5 + ...)`.

use std::f64::consts;

use super::exponential::{LN_2, Power};
use super::format::{Format, Real, is_sign_negative, negate_if, number, pick, series};
use super::pair::Pair;
use crate::build::Value;
use crate::{Rounding, Type};

const LOG2_E: Real = Real([consts::LOG2_E, 2.0355273740931033e-17, -1.0614659956117258e-33]);
const LOG10_E: Real = Real([consts::LOG10_E, 1.098319650216765e-17, 3.717181233110959e-34]);
const TWO_THIRDS: Real = Real([2.0 / 3.0, 3.700743415417188e-17, 2.0543252740130515e-33]);

/// `m` and `e` of a positive finite `x`, with `m` between the square roots of a half and of two.
fn decompose(x: Value) -> (Value, Value) {
    let Format { fraction_bits, max_exponent, integer } = Format::of(x);
    let is_subnormal = x.lt(2f64.powi(1 - max_exponent));
    let bits = is_subnormal.select(x * 2f64.powi(fraction_bits as i32), x).bitcast(integer);
    let exponent = (bits - number(x, consts::FRAC_1_SQRT_2).bitcast(integer)) >> fraction_bits;
    let mantissa = (bits - (exponent << fraction_bits)).bitcast(x.ty());
    let exponent = exponent.cast(Type::I32);
    (mantissa, is_subnormal.select(exponent - fraction_bits, exponent).cast(x.ty()))
}

/// `logarithm` where `x` is positive and finite, and what every logarithm gives elsewhere.
fn within_domain(x: Value, logarithm: Value) -> Value {
    let edge = x.eq(0).select(number(x, f64::NEG_INFINITY), x.gt(0).select(x, f64::NAN));
    (x.gt(0) & x.lt(f64::INFINITY)).select(logarithm, edge)
}

/// `ln(x) + correction`, for a small correction.
fn corrected_ln(x: Value, correction: Value) -> Value {
    let (mantissa, exponent) = decompose(x);
    let excess = mantissa - 1;
    let s = excess / (mantissa + 1);
    let square = s * s;
    let tail = series(square, pick(x, 4, 10), |term| 2.0 / f64::from(2 * term + 3));
    let [high, low, _] = LN_2.parts(x);
    // `2s` is `excess - s * excess`, which keeps the rounding of `s` out of the leading term.
    let small = s.mul_add(square.mul_add(tail, -excess), exponent.mul_add(low, correction));
    within_domain(x, exponent.mul_add(high, excess + small))
}

/// The logarithm of a positive finite `x`, with a dozen more bits than its type has.
fn precise_ln(x: Value) -> Pair {
    let (mantissa, exponent) = decompose(x);
    let (excess, divisor) = (mantissa - 1, Pair::sum(number(x, 1.0), mantissa));
    let reciprocal = number(x, 1.0) / divisor.high;
    let high = excess * reciprocal;
    let lost = high.mul_add(-divisor.low, high.mul_add(-divisor.high, excess));
    let s = Pair { high, low: lost * reciprocal };
    let square = s * s;
    let tail = series(square.high, pick(x, 5, 12), |term| 2.0 / f64::from(2 * term + 5));
    let tail = Pair::constant(x, TWO_THIRDS) + Pair::exact(square.rounded() * tail);
    let of_mantissa = s * (Pair::exact(number(x, 2.0)) + square * tail);
    Pair::exact(exponent) * Pair::constant(x, LN_2) + of_mantissa
}

pub(super) fn ln(x: Value) -> Value {
    corrected_ln(x, number(x, 0.0))
}

pub(super) fn ln_1p(x: Value) -> Value {
    let sum = x + 1;
    x.eq(0).select(x, corrected_ln(sum, (x - (sum - 1)) / sum))
}

pub(super) fn log2(x: Value) -> Value {
    within_domain(x, (precise_ln(x) * Pair::constant(x, LOG2_E)).rounded())
}

pub(super) fn log10(x: Value) -> Value {
    within_domain(x, (precise_ln(x) * Pair::constant(x, LOG10_E)).rounded())
}

pub(super) fn powf(x: Value, y: Value) -> Value {
    let Pair { high, low } = precise_ln(x.abs());
    let product = Pair { high: within_domain(x.abs(), high), low } * Pair::exact(y);
    let magnitude = Power::of_e(product.high, Some(product.low)).value();
    let magnitude = (x.eq(-1) & !y.is_nan()).select(number(x, 1.0), magnitude);

    let is_whole = |y: Value| y.round(Rounding::Trunc).eq(y);
    let signed = negate_if(is_sign_negative(x) & is_whole(y) & !is_whole(y * 0.5), magnitude);
    let is_complex = x.lt(0) & x.gt(f64::NEG_INFINITY) & !is_whole(y);
    (x.eq(1) | y.eq(0)).select(number(x, 1.0), (!is_complex).select(signed, f64::NAN))
}
