//! Numbers of twice the precision, each the sum of two floats.

use std::ops::{Add, Mul};

use super::format::{Real, number};
use crate::build::Value;

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub high: Value,
    pub low: Value,
}

impl Pair {
    pub fn exact(high: Value) -> Self {
        Self { high, low: number(high, 0.0) }
    }

    pub fn constant(like: Value, real: Real) -> Self {
        let [high, low, _] = real.parts(like);
        Self { high, low }
    }

    /// `large + small` with nothing lost, if `large` is zero or no smaller in magnitude.
    pub fn sum(large: Value, small: Value) -> Self {
        let high = large + small;
        Self { high, low: large - high + small }
    }

    pub fn rounded(self) -> Value {
        self.high + self.low
    }
}

/// The left side must be zero or the larger in magnitude.
impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::sum(self.high, other.high);
        Self { high, low: low + (self.low + other.low) }
    }
}

impl Mul for Pair {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let high = self.high * other.high;
        let lost = self.high.mul_add(other.high, -high);
        Self { high, low: self.high.mul_add(other.low, self.low.mul_add(other.high, lost)) }
    }
}
