//! Reduces an angle of any size to a number of quarter turns and a rest.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::format::{Real, is_sign_negative, nearest_whole, negate_if, pick};
use crate::Type;
use crate::build::{self, Value, Variable};

pub(super) const QUARTER_TURN: Real =
    Real([FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33]);

/// The bits of `2 / pi`. The first word is its whole part.
const TWO_OVER_PI: [u64; 20] = [
    0,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

/// The angle `quarters * pi / 2 + rest`, give or take whole turns.
pub(super) struct Angle {
    /// An `I32`, of which the lowest two bits count.
    pub quarters: Value,
    /// Within about an eighth of a turn of zero.
    pub rest: Value,
}

impl Angle {
    pub fn new(x: Value) -> Self {
        let (whole, quarters) = nearest_whole(x * FRAC_2_PI);
        let rest = QUARTER_TURN.parts(x).iter().fold(x, |rest, &part| whole.mul_add(-part, rest));
        let (quarters, rest) = (Variable::new(quarters), Variable::new(rest));
        build::if_then(x.abs().gt(pick(x, 1e5, 1e9)), || {
            let (large, is_negative) = (Self::large(x.abs().cast(Type::F64)), is_sign_negative(x));
            quarters.set(negate_if(is_negative, large.quarters));
            // The product turns the rest of an infinity into NaN.
            rest.set(x.mul_add(0, negate_if(is_negative, large.rest.cast(x.ty()))));
        });
        let angle = Self { quarters: quarters.get(), rest: rest.get() };
        build::forget_variables_from(quarters);
        angle
    }

    /// Payne and Hanek's method, for a positive `F64`: only 192 bits of `2 / pi` matter, because
    /// those before them add whole turns and those after them add nothing.
    fn large(x: Value) -> Self {
        let bits = x.to_bits();
        let mantissa = bits & ((1u64 << 52) - 1) | (1u64 << 52);
        // The bit of the table that makes two quarter turns of the lowest bit of the mantissa.
        let first_bit = (bits >> 52).cast(Type::U32) - (1075 - 62);
        let table = build::constant_table(&TWO_OVER_PI).index(first_bit >> 6, 8);
        let (word, skew) = (|i: u32| table.offset(8 * i).load(Type::U64), first_bit & 63);
        let [first, second, third] =
            [0, 1, 2].map(|i| word(i) << skew | word(i + 1) >> (-skew + 64));

        let carried = mantissa.mul_high(third);
        let low = mantissa.mul_add(second, carried);
        let high = mantissa.mul_add(first, mantissa.mul_high(second));
        let high = high + low.lt(carried).cast(Type::U64);

        // The top two bits count quarter turns. A fraction past a half is measured from the next.
        let past_half = ((high << 2).bitcast(Type::I64) >> 63).to_bits();
        let (upper, lower) = ((high << 2 | low >> 62) ^ past_half, (low << 2) ^ past_half);
        let leading = (upper >> 11).cast(Type::F64) * 2f64.powi(-53);
        let trailing = (upper << 53 | lower >> 11).cast(Type::F64) * 2f64.powi(-117);
        let [turn, turn_low, _] = QUARTER_TURN.parts(x);
        let rest = leading.mul_add(turn, leading.mul_add(turn_low, trailing * turn));
        let quarters = ((high >> 62) - past_half).cast(Type::I32);
        Self { quarters, rest: negate_if(past_half.ne(0), rest) }
    }
}
