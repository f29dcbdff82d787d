//! Binary floating-point formats. `f64` holds every value of each exactly.

use super::{Exact, Rounding, low_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10 };
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// Has no infinity: only the largest magnitude is NaN.
    pub const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The NaN that the GPU produces.
    pub fn nan(self) -> u64 {
        if self == Self::F64 { 0xfff8 << 48 } else { self.sign() - 1 }
    }

    pub fn largest(self) -> u64 {
        match self {
            Self::E4M3 => 0x7e,
            _ => (low_bits(self.exponent_bits) << self.fraction_bits) - 1,
        }
    }

    pub fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        (1..self.least_normal()).contains(&(bits & (self.sign() - 1)))
    }

    /// Turns a subnormal into the zero of its sign, if `flush` is set.
    #[inline]
    pub fn flushed(self, bits: u64, flush: bool) -> u64 {
        if flush && self.is_subnormal(bits) { bits & self.sign() } else { bits }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => self.decode_small(bits),
        }
    }

    fn decode_small(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign() - 1);
        let value = if magnitude <= self.largest() {
            let steps = (magnitude >> self.fraction_bits).saturating_sub(1);
            let exponent = steps as i32 + self.least_exponent() - self.fraction_bits as i32;
            let unit = f64::from_bits(((exponent + 1023) as u64) << 52);
            (magnitude - (steps << self.fraction_bits)) as f64 * unit
        } else if magnitude == self.largest() + 1 && self != Self::E4M3 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign() == 0 { value } else { -value }
    }

    pub fn nearest(self, value: f64) -> u64 {
        self.encode(value.into(), Rounding::NearestEven)
    }

    pub fn encode(self, value: Exact, rounding: Rounding) -> u64 {
        let signed = |negative, magnitude| magnitude | if negative { self.sign() } else { 0 };
        let (negative, mantissa, exponent) = match value {
            Exact::Special(nan) if nan.is_nan() => return self.nan(),
            Exact::Special(value) => {
                let magnitude = if value == 0.0 { 0 } else { self.largest() + 1 };
                return signed(value.is_sign_negative(), magnitude);
            }
            Exact::Finite { negative, mantissa, exponent } => (negative, mantissa, exponent),
        };
        let scale = (exponent + mantissa.ilog2() as i32).max(self.least_exponent());
        let dropped = scale - self.fraction_bits as i32 - exponent;
        let (kept, half, below_half) = match dropped {
            ..=0 => (mantissa << -dropped, false, false),
            1..128 => {
                let rest = mantissa << (128 - dropped);
                (mantissa >> dropped, rest >> 127 != 0, rest << 1 != 0)
            }
            128.. => (0, false, true),
        };
        let outward = rounding == if negative { Rounding::Down } else { Rounding::Up };
        let (round_up, may_overflow) = match rounding {
            Rounding::NearestEven => (half && (below_half || kept & 1 != 0), true),
            Rounding::NearestAway => (half, true),
            _ => (outward && (half || below_half), outward),
        };
        // The hidden bit in `kept` adds one to the exponent field, and so does a carry out of it.
        let field = ((scale - self.least_exponent()) as u64) << self.fraction_bits;
        let magnitude = field + kept as u64 + u64::from(round_up);
        signed(negative, magnitude.min(self.largest() + u64::from(may_overflow)))
    }
}
