//! The modifiers that floating-point instructions share.

use super::{Exact, Format, Rounding};

/// How an instruction reads its operands and finishes its result.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    /// `.ftz`
    pub flush: bool,
    /// `.sat`: clamp to the range from 0 to 1.
    pub saturate: bool,
    pub relu: bool,
    /// `.satfinite`: clamp to the finite range.
    pub finite: bool,
}

impl Mode {
    pub fn plain(format: Format) -> Self {
        Self {
            format,
            rounding: Rounding::NearestEven,
            flush: false,
            saturate: false,
            relu: false,
            finite: false,
        }
    }

    pub fn is_clamped(&self) -> bool {
        self.saturate || self.relu || self.finite
    }

    pub fn is_plain(&self) -> bool {
        self.rounding == Rounding::NearestEven && !self.flush && !self.is_clamped()
    }

    #[inline]
    pub fn input(&self, bits: u64) -> f64 {
        self.format.decode(self.format.flushed(bits, self.flush))
    }

    #[inline(never)]
    pub fn output(&self, value: Exact) -> u64 {
        let format = self.format;
        let mut bits = format.encode(value, self.rounding);
        let (sign, least_normal) = (bits & format.sign(), format.least_normal());
        // What counts as subnormal is the result rounded as if exponents had no lower limit.
        if self.flush
            && bits ^ sign <= least_normal
            && format.encode(value.doubled(), self.rounding) ^ sign < 2 * least_normal
        {
            bits = sign;
        }
        if !self.is_clamped() {
            return bits;
        }
        if value.is_nan() {
            return if self.saturate { 0 } else { bits };
        }
        let most = match (self.saturate, self.finite) {
            (true, _) => format.nearest(1.0),
            (_, true) => format.largest(),
            _ => u64::MAX,
        };
        if sign != 0 && (self.saturate || self.relu) { 0 } else { sign | most.min(bits ^ sign) }
    }
}
