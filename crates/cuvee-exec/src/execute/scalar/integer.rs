//! Integer arithmetic, and operations on bit fields.

use super::bits::count;
use crate::code::IntegerOp;
use crate::number::{extend, low_bits};
use crate::parse::Type;

#[inline]
pub(super) fn compute(operation: IntegerOp, ty: &Type, [a, b, c, e]: [u64; 4]) -> u64 {
    let (x, y, bits) = (ty.integer(a), ty.integer(b), ty.bits);
    // The GPU takes the low byte of a position or a length, but all of it in the 64-bit forms.
    let byte = |value: u64| if bits == 32 { value as u32 & 0xff } else { value as u32 };
    let extended = |value, bits| if bits == 0 { 0 } else { extend(value, bits, ty.is_signed()) };
    match operation {
        IntegerOp::Add { subtract, saturate } => {
            let exact = if subtract { x - y } else { x + y };
            (if saturate { ty.clamp(exact) } else { exact }) as u64
        }
        IntegerOp::AddWithCarry { complement, shift } => {
            let [a, b] = [a, if complement { !b } else { b }].map(|n| n & low_bits(bits));
            ((u128::from(a) + u128::from(b) + u128::from(c & 1)) >> shift) as u64
        }
        IntegerOp::Multiply { shift } => (x.wrapping_mul(y) >> shift) as u64,
        // PTX leaves this open; it is what the GPU gives.
        IntegerOp::Divide | IntegerOp::Remainder if y == 0 => u64::MAX,
        IntegerOp::Divide if ty.is_signed() => (x as i64).wrapping_div(y as i64) as u64,
        IntegerOp::Remainder if ty.is_signed() => (x as i64).wrapping_rem(y as i64) as u64,
        IntegerOp::Divide => x as u64 / y as u64,
        IntegerOp::Remainder => x as u64 % y as u64,
        IntegerOp::Extreme { max, relu } => {
            let extreme = if max { x.max(y) } else { x.min(y) };
            (if relu { extreme.max(0) } else { extreme }) as u64
        }
        IntegerOp::Difference => c.wrapping_add(x.abs_diff(y) as u64),
        IntegerOp::IsZero => (x == 0).into(),
        IntegerOp::CountOnes => a.count_ones().into(),
        IntegerOp::LeadingZeros => (a.leading_zeros() + bits - 64).into(),
        IntegerOp::Reverse => a.reverse_bits() >> (64 - bits),
        IntegerOp::FindTop { as_shift } => {
            let top = x.max(!x).checked_ilog2();
            top.map_or(u64::MAX, |top| if as_shift { bits - 1 - top } else { top }.into())
        }
        IntegerOp::ExtractField => extended((x >> byte(b).min(64)) as u64, byte(c).min(64)),
        IntegerOp::InsertField => {
            let mask = low_bits(byte(e)).unbounded_shl(byte(c));
            b & !mask | a.unbounded_shl(byte(c)) & mask
        }
        IntegerOp::Extend { wraps } => extended(a, count(b, wraps)),
        IntegerOp::And => a & b,
        IntegerOp::Or => a | b,
        IntegerOp::Xor => a ^ b,
        IntegerOp::Increment if a >= b => 0,
        IntegerOp::Increment => a + 1,
        IntegerOp::Decrement if a == 0 || a > b => b,
        IntegerOp::Decrement => a - 1,
        IntegerOp::Exchange => b,
        IntegerOp::CompareAndSwap if x == y => c,
        IntegerOp::CompareAndSwap => a,
    }
}
