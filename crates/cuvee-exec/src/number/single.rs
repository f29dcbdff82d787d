//! Single-precision operations in a form that vectorises. Each gives the same bits as the general rule.

use super::Rounding;

/// The GPU has one single-precision NaN.
#[inline(always)]
pub(crate) fn canonical(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fff_ffff) } else { value }
}

/// `a * b + c` in any mode, with subnormals flushed if asked. To the nearest, they must be.
#[inline(always)]
pub(crate) fn fused(rounding: Rounding, flush: bool, a: f32, b: f32, c: f32) -> f32 {
    let input = |x: f32| f64::from(if flush { flushed(x) } else { x });
    // The product is exact in double precision, and so is the error of the sum.
    let (product, c) = (input(a) * input(b), input(c));
    let sum = if rounding == Rounding::Down { -(-product - c) } else { product + c };
    let error = (product - (sum - (sum - product))) + (c - (sum - product));
    let outward = rounding == if sum < 0.0 { Rounding::Down } else { Rounding::Up };
    let directed = rounding != Rounding::NearestEven;
    let narrow = |sum: f64, error: f64| {
        // Rounding to odd first makes rounding twice to the nearest the same as rounding once.
        let inward = u64::from((error < 0.0) != (sum < 0.0));
        let is_odd = flush & (error.abs() > 0.0);
        let near = (if is_odd { f64::from_bits((sum.to_bits() - inward) | 1) } else { sum }) as f32;
        let missing = (sum - f64::from(near) + error) * 1f64.copysign(sum);
        let step =
            i32::from(outward & (missing > 0.0)) - i32::from(directed & !outward & (missing < 0.0));
        f32::from_bits(near.to_bits().wrapping_add_signed(step))
    };
    let tiny = flush & (narrow(2.0 * sum, 2.0 * error).abs() < 2.0 * f32::MIN_POSITIVE);
    canonical(if tiny { 0f32.copysign(sum as f32) } else { narrow(sum, error) })
}

#[inline(always)]
pub(crate) fn flushed(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0f32.copysign(value) } else { value }
}

/// The greater, where -0 is below +0 and a NaN gives way to a number.
#[inline(always)]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    canonical(if a == b { f32::from_bits(a.to_bits() & b.to_bits()) } else { a.max(b) })
}

#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    /// Adding it rounds to a whole number, which it leaves in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    /// The Taylor series, highest power first.
    const TERMS: [f32; 8] = {
        let (mut terms, mut term, mut power) = ([1.0; 8], 1.0, 1);
        while power < 8 {
            term *= std::f64::consts::LN_2 / power as f64;
            (terms[7 - power], power) = (term as f32, power + 1);
        }
        terms
    };
    let x = x.clamp(-200.0, 200.0);
    let whole = (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    let (fraction, mut power) = (x - whole as f32, TERMS[0]);
    for term in &TERMS[1..] {
        power = power.mul_add(fraction, *term);
    }
    // In two steps, since one factor could be out of range.
    let two_to = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) << 23) as u32);
    canonical(power * two_to(whole >> 1) * two_to(whole.wrapping_sub(whole >> 1)))
}

/// The ratio of the least normal numbers of half and single precision.
const HALF_SCALE: f32 = (1u128 << 112) as f32;

#[inline(always)]
pub(crate) fn from_f16(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let value = match magnitude {
        // Multiplying a subnormal is slow on some hosts.
        ..0x400 => magnitude as i32 as f32 / (1 << 24) as f32,
        0x400..0x7c00 => f32::from_bits((magnitude << 13) + (112 << 23)),
        _ => f32::from_bits(magnitude << 13 | 0x7f80_0000),
    };
    canonical(f32::from_bits(value.to_bits() | (bits & 0x8000) << 16))
}

/// Drops the lowest bits of a number, rounding to the nearest and then to the even.
#[inline(always)]
fn round_off(bits: u32, dropped: u32) -> u32 {
    bits.wrapping_add((1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
}

#[inline(always)]
pub(crate) fn to_f16(value: f32) -> u32 {
    let magnitude = value.abs();
    let bits = if magnitude < f32::MIN_POSITIVE * HALF_SCALE {
        // The last place of this sum is that of a subnormal half.
        (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits())
    } else {
        round_off(magnitude.to_bits().wrapping_sub(112 << 23), 13).min(0x7c00)
    };
    if value.is_nan() { 0x7fff } else { bits | value.to_bits() >> 16 & 0x8000 }
}

#[inline(always)]
pub(crate) fn to_bf16(value: f32) -> u32 {
    if value.is_nan() { 0x7fff } else { round_off(value.to_bits(), 16) }
}
