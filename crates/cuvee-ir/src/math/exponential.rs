use std::f64::consts;

use super::format::{Format, Real, clamp, factorial, nearest_whole, pick, power_of_two, series};
use crate::build::Value;

pub(super) const LN_2: Real = Real([consts::LN_2, 2.3190468138462996e-17, 5.707708438416212e-34]);

/// The number `(1 + excess) * 2^exponent`.
#[derive(Clone, Copy)]
pub(super) struct Power {
    excess: Value,
    exponent: Value,
}

impl Power {
    /// `exp(rest) * 2^exponent`, where `rest` is within `ln(2) / 2` of zero.
    fn new(rest: Value, exponent: Value) -> Self {
        let tail = series(rest, pick(rest, 6, 12), |term| factorial(term + 2).recip());
        Self { excess: (rest * rest).mul_add(tail, rest), exponent }
    }

    /// `exp(x + correction)`, for a correction that is about as small as the last bit of `x`.
    pub fn of_e(x: Value, correction: Option<Value>) -> Self {
        let limit = f64::from(Format::of(x).max_exponent);
        let correction = correction.map(|correction| x.abs().lt(limit).select(correction, 0));
        let x = clamp(x, -limit, limit);
        let (whole, exponent) = nearest_whole(x * consts::LOG2_E);
        let [high, low, _] = LN_2.parts(x);
        let rest = whole.mul_add(-high, x);
        let rest = match correction {
            Some(correction) => rest + whole.mul_add(-low, correction),
            None => whole.mul_add(-low, rest),
        };
        Self::new(rest, exponent)
    }

    pub fn halved(self) -> Self {
        Self { exponent: self.exponent - 1, ..self }
    }

    pub fn value(self) -> Value {
        // The exponent may be twice the range of the type.
        let Self { excess, exponent } = self;
        let half = power_of_two(excess, exponent >> 1);
        excess.mul_add(half, half) * power_of_two(excess, exponent - (exponent >> 1))
    }
}

pub(super) fn exp(x: Value) -> Value {
    Power::of_e(x, None).value()
}

pub(super) fn exp2(x: Value) -> Value {
    let limit = 1.5 * f64::from(Format::of(x).max_exponent);
    let x = clamp(x, -limit, limit);
    let (whole, exponent) = nearest_whole(x);
    let (fraction, [high, low, _]) = (x - whole, LN_2.parts(x));
    Power::new(fraction.mul_add(high, fraction * low), exponent).value()
}

pub(super) fn exp_m1(x: Value) -> Value {
    // Below the first bound the result is -1. The second overflows only in the last step.
    let overflows = (f64::from(Format::of(x).max_exponent) + 1.25) * consts::LN_2;
    let Power { excess, exponent } = Power::of_e(clamp(x, -40.0, overflows), None);
    let half = power_of_two(x, exponent - 1);
    let result = exponent.eq(0).select(excess, half.mul_add(excess, half - 0.5) * 2);
    x.eq(0).select(x, result)
}
