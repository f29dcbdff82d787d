//! Conversions between types.

use crate::code::Conversion;
use crate::number::{Exact, Format, Rounding, extend, low_bits};

#[inline]
pub(super) fn compute(conversion: &Conversion, [a, b, c, _]: [u64; 4]) -> u64 {
    match *conversion {
        Conversion::Saturate { to, from } => to.clamp(from.integer(a)) as u64,
        Conversion::PackSaturated { to, from } => {
            let field = |value| to.clamp(from.integer(value)) as u64 & low_bits(to.bits);
            (c << to.bits | field(a)) << to.bits | field(b)
        }
        Conversion::IntegerToFloat { to, from } => to.output(Exact::integer(from.integer(a))),
        Conversion::FloatToInteger { to, from, rounding } => {
            match rounding.to_integer(from.input(a)) {
                nan if nan.is_nan() && (from.format == Format::F64 || to.bits == 64) => {
                    extend(1 << (to.bits - 1), to.bits, to.is_signed())
                }
                value if to.is_signed() => to.clamp((value as i64).into()) as u64,
                value => to.clamp((value as u64).into()) as u64,
            }
        }
        Conversion::BetweenFloats { to, from, whole } => {
            // This one cuts a NaN's payload like any other fraction, which can leave an infinity.
            let cuts = to.rounding == Rounding::NearestAway && from.input(a).is_nan();
            let value = from.input(if cuts { a >> 13 << 13 } else { a });
            to.output(whole.map_or(value, |whole| whole.to_integer(value)).into())
        }
    }
}
