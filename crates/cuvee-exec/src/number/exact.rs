//! Results of arithmetic before they are rounded.

use super::Rounding;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Exact {
    /// Zero, infinity or NaN.
    Special(f64),
    /// `mantissa * 2^exponent`. If bits were lost, the lowest is set, far below any rounding point.
    Finite { negative: bool, mantissa: u128, exponent: i32 },
}

use Exact::{Finite, Special};

/// Sign, a mantissa whose top bit is bit 52, and exponent; `None` for zero, infinity and NaN.
fn split(value: f64) -> Option<(bool, u128, i32)> {
    if value == 0.0 || !value.is_finite() {
        return None;
    }
    let bits = value.to_bits();
    let biased = (bits >> 52 & 0x7ff) as i32;
    let mantissa = bits & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
    let shift = mantissa.leading_zeros() - 11;
    Some((value < 0.0, u128::from(mantissa << shift), biased.max(1) - 1075 - shift as i32))
}

impl From<f64> for Exact {
    fn from(value: f64) -> Self {
        split(value).map_or(Special(value), |(negative, mantissa, exponent)| Finite {
            negative,
            mantissa,
            exponent,
        })
    }
}

impl Exact {
    pub fn integer(value: i128) -> Self {
        match value {
            0 => Special(0.0),
            _ => Finite { negative: value < 0, mantissa: value.unsigned_abs(), exponent: 0 },
        }
    }

    pub fn is_nan(self) -> bool {
        matches!(self, Special(value) if value.is_nan())
    }

    pub fn doubled(self) -> Self {
        match self {
            Finite { negative, mantissa, exponent } => {
                Finite { negative, mantissa, exponent: exponent + 1 }
            }
            special => special,
        }
    }

    pub fn product(a: f64, b: f64) -> Self {
        let (Some(a), Some(b)) = (split(a), split(b)) else { return Special(a * b) };
        Finite { negative: a.0 != b.0, mantissa: a.1 * b.1, exponent: a.2 + b.2 }
    }

    pub fn quotient(a: f64, b: f64) -> Self {
        let (Some(a), Some(b)) = (split(a), split(b)) else { return Special(a / b) };
        let scaled = a.1 << 63;
        let whole = scaled / b.1;
        let mantissa = whole | u128::from(whole * b.1 != scaled);
        Finite { negative: a.0 != b.0, mantissa, exponent: a.2 - b.2 - 63 }
    }

    pub fn root(a: f64) -> Self {
        let Some((false, mantissa, exponent)) = split(a) else { return Special(a.sqrt()) };
        let shift = 72 + (exponent & 1);
        let scaled = mantissa << shift;
        let whole = scaled.isqrt();
        let mantissa = whole | u128::from(whole * whole != scaled);
        Finite { negative: false, mantissa, exponent: (exponent - shift) / 2 }
    }

    /// The sum. The mode decides only the sign of a zero.
    pub fn plus(self, other: f64, rounding: Rounding) -> Self {
        let cancelled = Special(if rounding == Rounding::Down { -0.0 } else { 0.0 });
        let aligned = |negative: bool, mantissa: u128, exponent: i32| {
            let shift = mantissa.leading_zeros() - 2;
            (exponent - shift as i32, mantissa << shift, negative)
        };
        let (a, b) = match (self, split(other)) {
            (Special(a), None) if a == 0.0 && other == 0.0 => {
                return if a.to_bits() == other.to_bits() { self } else { cancelled };
            }
            (Special(a), _) => return (a + other).into(),
            (_, None) => return if other == 0.0 { self } else { Special(other) },
            (Finite { negative, mantissa, exponent }, Some(b)) => {
                (aligned(negative, mantissa, exponent), aligned(b.0, b.1, b.2))
            }
        };
        let (large, small) = if a >= b { (a, b) } else { (b, a) };
        let gap = (large.0 - small.0).min(127);
        let addend = small.1 >> gap | u128::from(small.1 >> gap << gap != small.1);
        match if large.2 == small.2 { large.1 + addend } else { large.1 - addend } {
            0 => cancelled,
            mantissa => Finite { negative: large.2, mantissa, exponent: large.0 },
        }
    }
}
