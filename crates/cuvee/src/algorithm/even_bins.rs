//! Finds an integer's bin among equal parts of a range, exactly.
//!
//! The bin is the whole part of `slope * offset + intercept`, where `offset` counts from the first
//! integer in the range. The host rounds both fractions up, to so many binary places that the excess
//! never reaches the next multiple of one over their denominator. So the device only multiplies.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Number, Val, val};

/// A number in 64-bit digits, the lowest first.
type Digits = SmallVec<[u64; 3]>;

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
    if first == end {
        return (Val::constant(0), Val::constant(false));
    }
    let most_offset = (end - first - 1) as u64;
    let (offset, is_inside) = if bits <= 32 {
        let offset = item.cast::<u32>() - first as u32;
        (offset.cast::<u64>(), offset.le(most_offset as u32))
    } else {
        let offset = item.cast::<u64>() - first as u64;
        // A short range of wide items takes half of the multiplications.
        let is_short = most_offset >> 32 == 0;
        (if is_short { offset.cast::<u32>().cast() } else { offset }, offset.le(most_offset))
    };
    let [slope, intercept] = line(range, bins, first, most_offset);
    // A range that starts at a whole number has none, and that is the usual kind.
    let has_intercept = intercept.iter().any(|&digit| digit != 0);
    let addend = |place: usize| has_intercept.then(|| val(intercept[place]));
    let (whole, mut carry) = (slope.len() - 1, None);
    for (place, &digit) in slope[..whole].iter().enumerate() {
        let factor = val(digit);
        let mut high = Val::<u64>::from_value(offset.value().mul_high(factor.value()));
        let mut low = None;
        for term in addend(place).into_iter().chain(carry) {
            let sum = low.unwrap_or_else(|| offset * factor) + term;
            (low, high) = (Some(sum), high + sum.lt(term).cast::<u64>());
        }
        carry = Some(high);
    }
    let terms = addend(whole).into_iter().chain(carry);
    (terms.fold(offset * slope[whole], |sum, term| sum + term).cast(), is_inside)
}

/// The slope and the intercept, each with its whole part as its last digit.
fn line(range: Range<f64>, bins: usize, first: i128, most_offset: u64) -> [Digits; 2] {
    let edges = [range.start, range.end].map(as_odd_times_power_of_two);
    // In units this fine, both edges and every item are whole numbers.
    let unit = edges[0].1.min(edges[1].1).min(0);
    // The sums wrap, at a length that has room for twice the width however the float was rounded.
    let len = ((range.end - range.start).log2() as i32 - unit + 3) as usize / 64 + 1;
    let in_units = |number: i128, exponent: i32| shifted(number, (exponent - unit) as usize, len);
    let from_start = |number, exponent| {
        let mut distance = in_units(number, exponent);
        add(&mut distance, &in_units(-i128::from(edges[0].0), edges[0].1));
        distance
    };
    let width = from_start(edges[1].0.into(), edges[1].1);
    let top = width.iter().rposition(|&digit| digit != 0).expect("the range rises");
    let needed_bits =
        64 * (top + 2) - (width[top].leading_zeros() + most_offset.leading_zeros()) as usize;
    [in_units(1, 0), from_start(first, 0)].map(|mut rest| {
        let mut quotient: Digits = smallvec![0; needed_bits.div_ceil(64) + 1];
        // Otherwise the range holds only one integer, and the slope does not matter.
        if is_below(&rest, &width) {
            let factors = [bins as u128].into_iter().chain(std::iter::repeat(1 << 64));
            for (digit, factor) in quotient.iter_mut().rev().zip(factors) {
                *digit = multiply_and_divide(&mut rest, factor, &width);
            }
            let round_up = shifted(rest.iter().any(|&digit| digit != 0).into(), 0, quotient.len());
            add(&mut quotient, &round_up);
        }
        quotient
    })
}

/// The lowest `len` digits of `number << shift`, in two's complement.
fn shifted(number: i128, shift: usize, len: usize) -> Digits {
    let digit = |place: usize| match (64 * place).checked_sub(shift) {
        Some(down) => (number >> down.min(127)) as u64,
        None => (number as u64).unbounded_shl((shift - 64 * place) as u32),
    };
    let mut digits: Digits = smallvec![0; len];
    digits.iter_mut().enumerate().for_each(|(place, it)| *it = digit(place));
    digits
}

fn add(sum: &mut [u64], term: &[u64]) {
    let mut carry = false;
    for (digit, &term) in sum.iter_mut().zip(term) {
        (*digit, carry) = digit.carrying_add(term, carry);
    }
}

fn is_below(a: &[u64], b: &[u64]) -> bool {
    a.iter().rev().lt(b.iter().rev())
}

/// Returns `rest * factor / divisor`, and leaves the remainder in `rest`, which is below `divisor`.
fn multiply_and_divide(rest: &mut Digits, factor: u128, divisor: &[u64]) -> u64 {
    if let ([rest], &[divisor]) = (&mut rest[..], divisor) {
        let (product, divisor) = (u128::from(*rest) * factor, u128::from(divisor));
        *rest = (product % divisor) as u64;
        return (product / divisor) as u64;
    }
    let add_and_reduce = |sum: &mut Digits, term: &[u64]| {
        add(sum, term);
        let (overflows, mut borrow) = (!is_below(sum, divisor), false);
        for (digit, &part) in sum.iter_mut().zip(divisor).filter(|_| overflows) {
            (*digit, borrow) = digit.borrowing_sub(part, borrow);
        }
        u64::from(overflows)
    };
    let multiplicand = std::mem::replace(rest, smallvec![0; divisor.len()]);
    (0..=factor.ilog2()).rev().fold(0, |quotient, bit| {
        let doubled = 2 * quotient + add_and_reduce(rest, &rest.clone());
        doubled + if factor >> bit & 1 == 1 { add_and_reduce(rest, &multiplicand) } else { 0 }
    })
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
