//! What each [`Vector`] computes.

use super::registers::Registers;
use crate::code::{Flip, Op, Test, Vector};
use crate::lanes::each_lane;
use crate::number::single::{self, canonical};

#[inline(always)]
fn predicate(holds: bool, flip: Flip) -> u32 {
    u32::from(holds).wrapping_neg() ^ flip.0 as u32
}

/// All ones if a shift's count is below the width. `unbounded_shl` would become a masked load.
#[inline(always)]
fn below(count: u32, width: u32) -> u32 {
    ((count / width).wrapping_sub(1) as i32 >> 31) as u32
}

/// Hosts have no vector division of integers, but a double holds the quotient closely enough.
#[inline(always)]
fn divide(a: u32, b: u32, remainder: bool) -> u32 {
    let quotient = ((f64::from(a) / f64::from(b)).floor() + (1u64 << 52) as f64).to_bits() as u32;
    let result = if remainder { a.wrapping_sub(quotient.wrapping_mul(b)) } else { quotient };
    if b == 0 { u32::MAX } else { result }
}

impl Registers {
    #[inline(always)]
    pub fn compute_vector(&mut self, vector: &Vector, op: &Op, mask: u32) {
        use Vector::*;
        // Computes every lane from the sources that are named, in the order of `op.src`.
        macro_rules! each {
            (|$($name:ident: $ty:ty),*| $body:expr) => {{
                let [$($name,)* ..] = op.src;
                $(let $name = self.get::<$ty>($name);)*
                let results = each_lane(
                    #[inline(always)]
                    |lane| {
                        $(let $name = $name[lane];)*
                        $body
                    },
                );
                self.set(op.dst[0], mask, &results)
            }};
        }
        match *vector {
            Move32 => each!(|a: u32| a),
            Move64 => each!(|a: u64| a),
            Low => each!(|a: u64| a as u32),
            ZeroExtend => each!(|a: u32| u64::from(a)),
            SignExtend => each!(|a: i32| i64::from(a)),
            Select32 => each!(|a: u32, b: u32, c: u32| a & c | b & !c),
            Add32 => each!(|a: u32, b: u32| a.wrapping_add(b)),
            Add64 => each!(|a: u64, b: u64| a.wrapping_add(b)),
            Subtract32 => each!(|a: u32, b: u32| a.wrapping_sub(b)),
            MultiplyAdd32 => each!(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
            MultiplyAddWideU32 => {
                each!(|a: u32, b: u32, c: u64| c.wrapping_add(u64::from(a) * u64::from(b)))
            }
            MultiplyAddWideS32 => {
                each!(|a: i32, b: i32, c: i64| c.wrapping_add(i64::from(a) * i64::from(b)))
            }
            ScaledAdd64 { shift } => each!(|a: u64, b: u64| a.wrapping_shl(shift).wrapping_add(b)),
            And32 => each!(|a: u32, b: u32| a & b),
            Or32 => each!(|a: u32, b: u32| a | b),
            Xor32 => each!(|a: u32, b: u32| a ^ b),
            ShiftLeft32 => each!(|a: u32, b: u32| a << (b & 31) & below(b, 32)),
            ShiftLeft64 => each!(|a: u64, b: u32| a << (b & 63) & below(b, 64) as i32 as u64),
            ShiftRightU32 => each!(|a: u32, b: u32| a >> (b & 31) & below(b, 32)),
            Compare32(Test::Equal, flip) => each!(|a: u32, b: u32| predicate(a == b, flip)),
            Compare32(Test::LessUnsigned, flip) => each!(|a: u32, b: u32| predicate(a < b, flip)),
            Compare32(Test::LessSigned, flip) => each!(|a: i32, b: i32| predicate(a < b, flip)),
            AddF32 => each!(|a: f32, b: f32| canonical(a + b)),
            SubtractF32 => each!(|a: f32, b: f32| canonical(a - b)),
            MultiplyF32 => each!(|a: f32, b: f32| canonical(a * b)),
            FusedF32 => each!(|a: f32, b: f32, c: f32| canonical(a.mul_add(b, c))),
            LessF32 { flip } => each!(|a: f32, b: f32| predicate(a < b, flip)),
            AtMostF32 { flip } => each!(|a: f32, b: f32| predicate(a <= b, flip)),
            High => each!(|a: u64| (a >> 32) as u32),
            Join => each!(|a: u32, b: u32| u64::from(b) << 32 | u64::from(a)),
            Select64 => each!(|a: i64, b: i64, c: i32| a & i64::from(c) | b & !i64::from(c)),
            Subtract64 => each!(|a: u64, b: u64| a.wrapping_sub(b)),
            MultiplyAdd64 => each!(|a: u64, b: u64, c: u64| a.wrapping_mul(b).wrapping_add(c)),
            DivideU32 { remainder } => each!(|a: u32, b: u32| divide(a, b, remainder)),
            MinU32 => each!(|a: u32, b: u32| a.min(b)),
            MinS32 => each!(|a: i32, b: i32| a.min(b)),
            MaxU32 => each!(|a: u32, b: u32| a.max(b)),
            MaxS32 => each!(|a: i32, b: i32| a.max(b)),
            And64 => each!(|a: u64, b: u64| a & b),
            Or64 => each!(|a: u64, b: u64| a | b),
            Xor64 => each!(|a: u64, b: u64| a ^ b),
            ShiftRightU64 => each!(|a: u64, b: u32| a >> (b & 63) & below(b, 64) as i32 as u64),
            ShiftRightS32 => each!(|a: i32, b: u32| a >> b.min(31)),
            ShiftRightS64 => each!(|a: i64, b: u32| a >> b.min(63)),
            FunnelShift { left, wraps } => each!(|low: u32, high: u32, by: u32| {
                let by = if wraps { by & 31 } else { by.min(32) };
                let right = if left { 32 - by } else { by };
                low.unbounded_shr(right) | high.unbounded_shl(32 - right)
            }),
            CountOnes32 => each!(|a: u32| a.count_ones()),
            Equal64 { flip } => each!(|a: u64, b: u64| predicate(a == b, flip)),
            Less64 { flip, signed } => {
                let bias = i64::from(!signed) << 63;
                each!(|a: i64, b: i64| predicate(a ^ bias < b ^ bias, flip))
            }
            AddF64 => each!(|a: f64, b: f64| a + b),
            SubtractF64 => each!(|a: f64, b: f64| a - b),
            MultiplyF64 => each!(|a: f64, b: f64| a * b),
            DivideF32 => each!(|a: f32, b: f32| canonical(a / b)),
            DivideF64 => each!(|a: f64, b: f64| a / b),
            RootF32 => each!(|a: f32| canonical(a.sqrt())),
            RootF64 => each!(|a: f64| a.sqrt()),
            FusedF64 => each!(|a: f64, b: f64, c: f64| a.mul_add(b, c)),
            FusedInModeF32 { rounding, flush: false } => {
                each!(|a: f32, b: f32, c: f32| single::fused(rounding, false, a, b, c))
            }
            FusedInModeF32 { rounding, flush: true } => {
                each!(|a: f32, b: f32, c: f32| single::fused(rounding, true, a, b, c))
            }
            ExtremeF32 { max: true } => each!(|a: f32, b: f32| single::max(a, b)),
            ExtremeF32 { max: false } => each!(|a: f32, b: f32| canonical(-single::max(-a, -b))),
            Exp2F32 => each!(|a: f32| single::exp2(a)),
            FlushF32 => each!(|a: f32| single::flushed(a)),
            SaturateF32 => each!(|a: f32| if a > 0.0 { a.min(1.0) } else { 0.0 }),
            RoundF32(rounding) => each!(|a: f32| canonical(rounding.to_integer(a.into()) as f32)),
            EqualF32 { flip } => each!(|a: f32, b: f32| predicate(a == b, flip)),
            EqualF64 { flip } => each!(|a: f64, b: f64| predicate(a == b, flip)),
            LessF64 { flip } => each!(|a: f64, b: f64| predicate(a < b, flip)),
            AtMostF64 { flip } => each!(|a: f64, b: f64| predicate(a <= b, flip)),
            S32ToF32 => each!(|a: i32| a as f32),
            U32ToF32 => each!(|a: u32| a as f32),
            F32ToF64 => each!(|a: f32| f64::from(a)),
            F64ToF32 => each!(|a: f64| canonical(a as f32)),
            F16ToF32 => each!(|a: u32| single::from_f16(a)),
            Bf16ToF32 => each!(|a: u32| canonical(f32::from_bits(a << 16))),
            F32ToF16 => each!(|a: f32| single::to_f16(a)),
            F32ToBf16 => each!(|a: f32| single::to_bf16(a)),
        }
    }
}
