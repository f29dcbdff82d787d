//! The error function: its power series below one, and `1 - exp(polynomial)` from there on.

use std::f64::consts::FRAC_2_SQRT_PI;

use super::exponential::exp;
use super::format::{factorial, negate_if, number, pick, series};
use crate::build::Value;

/// Least-squares fits of `ln(erfc(1 + u))` as polynomials in `u`, up to where `erf` rounds to one.
/// They are weighted by `erfc`, and are off by less than a tenth of the result's last place.
const SINGLE_TAIL: [f64; 7] = [
    -1.8496055202610084,
    -2.638966454530866,
    -0.8431233489824714,
    -0.04147754386555884,
    0.009846374844167491,
    -0.0017894399832442778,
    0.0001749217946022232,
];
const DOUBLE_TAIL: [f64; 18] = [
    -1.8496055099332482,
    -2.6389675142347735,
    -0.8431072563595254,
    -0.04156109802273887,
    0.010033825154271729,
    -0.0019779010600683698,
    0.00023731580768435935,
    2.6298039180689205e-05,
    -2.7202257295901793e-05,
    9.675905720062013e-06,
    -2.136487161318309e-06,
    2.0815287070523723e-07,
    5.6222508492215625e-08,
    -3.27028142093621e-08,
    8.333855939583976e-09,
    -1.286270279779564e-09,
    1.158704415131451e-10,
    -4.702112424934908e-12,
];

pub(super) fn erf(x: Value) -> Value {
    // Leaving a whole `x` out of the series keeps most of the first term exact.
    let excess = series(-(x * x), pick(x, 11, 18), |term| {
        FRAC_2_SQRT_PI / (factorial(term) * f64::from(2 * term + 1)) - f64::from(term == 0)
    });
    let (tail, limit) = pick(x, (&SINGLE_TAIL[..], 4.0), (&DOUBLE_TAIL[..], 6.0));
    let logarithm = series(x.abs().min(limit) - 1, tail.len() as i32, |term| tail[term as usize]);
    let far = negate_if(x.lt(0), number(x, 1.0) - exp(logarithm));
    x.abs().ge(1).select(far, x.mul_add(excess, x))
}
