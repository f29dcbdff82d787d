//! Finds an integer's bin among equal parts of a range, exactly.
//!
//! The bin is the whole part of `slope * offset + intercept`, where `offset` counts from the first
//! integer in the range. The host rounds both fractions up, to so many binary places that the excess
//! never reaches the next multiple of one over their denominator. So the device only multiplies.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};

use super::{Number, Val, val};

/// The bin of `item`, and whether it is in `range`, which is finite and rises.
pub(super) fn bin_of_integer<T: Number>(
    item: Val<T>,
    bins: usize,
    range: Range<f64>,
) -> (Val<usize>, Val<bool>) {
    let bits = T::TYPE.bits();
    let least = if T::TYPE.is_signed() { -1_i128 << (bits - 1) } else { 0 };
    let [first, end] = [range.start, range.end]
        .map(|edge| (edge.ceil() as i128).clamp(least, least + (1 << bits)));
    let most_offset = (end - first - 1).max(0) as u64;
    let (halves, is_inside) = if bits <= 32 {
        let offset = item.cast::<u32>() - first as u32;
        (vec![offset], offset.le(most_offset as u32))
    } else {
        let offset = item.cast::<u64>() - first as u64;
        // A short range of wide items takes a third of the multiplications.
        let high = (most_offset >> 32 != 0).then(|| (offset >> 32).cast());
        (std::iter::once(offset.cast()).chain(high).collect(), offset.le(most_offset))
    };
    // Ranges with whole edges need no more than these places, and so share a kernel.
    let line = Line::new(range, bins, first, most_offset, 2 * halves.len());

    let mut sum: Vec<Val<u32>> = line.intercept.into_iter().map(val).collect();
    let slope: Vec<Val<u32>> = line.slope.into_iter().map(val).collect();
    for (shift, half) in halves.into_iter().enumerate() {
        let mut carry = Val::constant(0_u64);
        for (digit, factor) in sum[shift..].iter_mut().zip(&slope) {
            let total = half.cast::<u64>() * factor.cast::<u64>() + digit.cast::<u64>() + carry;
            (*digit, carry) = (total.cast(), total >> 32);
        }
    }
    let [low, high] = [2, 1].map(|from_end| sum[sum.len() - from_end].cast::<usize>());
    (high << 32 | low, is_inside & val(first < end))
}

/// Numbers in 32-bit digits, the lowest first. The last two digits are the whole part.
struct Line {
    slope: Vec<u32>,
    intercept: Vec<u32>,
}

impl Line {
    fn new(
        range: Range<f64>,
        bins: usize,
        first: i128,
        most_offset: u64,
        least_places: usize,
    ) -> Self {
        let edges = [range.start, range.end].map(as_odd_times_power_of_two);
        // In units this fine, both edges and every item are whole numbers.
        let unit = edges[0].1.min(edges[1].1).min(0);
        let [start, end] = edges.map(|(odd, exponent)| BigInt::from(odd) << (exponent - unit));
        let (width, lead) = (end - &start, (BigInt::from(first) << -unit) - start);
        let width = width.magnitude();
        let needed_bits = (width * (u128::from(most_offset) + 1) - 1_u32).bits();
        let places = least_places.max(needed_bits.div_ceil(32) as usize);
        let digits_of = |distance: &BigUint| {
            let scaled = (distance * bins) << (32 * places);
            let mut digits = ((scaled + width - 1_u32) / width).to_u32_digits();
            digits.resize(places + 2, 0);
            digits
        };
        let one = BigUint::from(1_u32) << -unit;
        Self { slope: digits_of(&one), intercept: digits_of(lead.magnitude()) }
    }
}

/// The integer and the exponent whose product is `number`. The integer is odd, or both are zero.
fn as_odd_times_power_of_two(number: f64) -> (i64, i32) {
    if number == 0.0 {
        return (0, 0);
    }
    let (biased, fraction) =
        ((number.to_bits() >> 52 & 0x7ff) as i32, number.to_bits() % (1 << 52));
    let significand = (fraction | u64::from(biased > 0) << 52) as i64;
    let zeros = significand.trailing_zeros();
    ((significand >> zeros) * number.signum() as i64, biased.max(1) - 1075 + zeros as i32)
}
