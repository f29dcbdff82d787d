//! Floating-point arithmetic in every format and mode.
//!
//! Approximate instructions give the host's result, which is within PTX's stated error.

use super::truth;
use crate::code::{Approximation, FloatClass, FloatOp};
use crate::number::{Exact, Format, Mode};

#[inline]
pub(super) fn compute(operation: FloatOp, mode: &Mode, [a, b, c, e]: [u64; 4]) -> u64 {
    let (format, sign) = (mode.format, mode.format.sign());
    let (x, y) = (mode.input(a), mode.input(b));
    let exact = match operation {
        FloatOp::Add => Exact::from(x).plus(y, mode.rounding),
        FloatOp::Subtract => Exact::from(x).plus(-y, mode.rounding),
        FloatOp::Multiply => Exact::product(x, y),
        FloatOp::Fused => Exact::product(x, y).plus(mode.input(c), mode.rounding),
        FloatOp::Divide => Exact::quotient(x, y),
        FloatOp::Reciprocal => Exact::quotient(1.0, x),
        FloatOp::Root => Exact::root(x),
        FloatOp::AtomicAdd => {
            // Only the adder in global memory flushes single-precision subnormals.
            let mode = Mode { flush: format == Format::F32 && e == 0, ..*mode };
            return compute(FloatOp::Add, &mode, [a, b, c, e]);
        }
        FloatOp::Approximate(function) => return approximate(function, mode, a, y),
        FloatOp::Extreme { max, keeps_nan, by_magnitude } => {
            let sign = if by_magnitude { sign } else { 0 };
            let (x, y) = (mode.input(a & !sign), mode.input(b & !sign));
            let result = extreme(x, y, max);
            if result.is_nan() || keeps_nan && (x.is_nan() || y.is_nan()) {
                return format.nan();
            }
            let chosen = if result.to_bits() == x.to_bits() { a } else { b };
            return format.flushed(chosen, mode.flush) & !sign | (a ^ b) & sign;
        }
        FloatOp::Absolute => return format.flushed(a, mode.flush) & !sign,
        FloatOp::Negate => return format.flushed(a, mode.flush) ^ sign,
        FloatOp::CopySign => return a & sign | b & !sign,
        FloatOp::Compare(relation) => return truth(relation.holds(x, y)),
        FloatOp::Test(class) => {
            return truth(match class {
                FloatClass::Finite => x.is_finite(),
                FloatClass::Infinite => x.is_infinite(),
                FloatClass::Number => !x.is_nan(),
                FloatClass::NotANumber => x.is_nan(),
                // PTX counts zeros as normal.
                FloatClass::Normal => x.is_finite() && !format.is_subnormal(a),
                FloatClass::Subnormal => format.is_subnormal(a),
            });
        }
    };
    mode.output(exact)
}

/// The lesser or greater, where -0 is below +0 and a NaN gives way to a number.
fn extreme(a: f64, b: f64, max: bool) -> f64 {
    let a_is_less = (a < b) | (a == b) & a.is_sign_negative();
    if a.is_nan() | !b.is_nan() & (a_is_less == max) { b } else { a }
}

fn approximate(function: Approximation, mode: &Mode, bits: u64, b: f64) -> u64 {
    // The `.ftz.f64` forms read and write only the upper word.
    let used = if mode.format == Format::F64 && mode.flush { u64::MAX << 32 } else { u64::MAX };
    let a = mode.input(bits & used);
    let value = match function {
        // It multiplies by the reciprocal, which is flushed to zero for the largest divisors.
        Approximation::Divide if b.abs() > 2f64.powi(126) => a * 0f64.copysign(b),
        Approximation::Divide => a / b,
        Approximation::Reciprocal => a.recip(),
        Approximation::Root => a.sqrt(),
        Approximation::ReciprocalRoot => a.sqrt().recip(),
        Approximation::Sine => a.sin(),
        Approximation::Cosine => a.cos(),
        Approximation::Log2 => a.log2(),
        Approximation::Exp2 => a.exp2(),
        Approximation::Tanh => a.tanh(),
    };
    match mode.format {
        Format::F32 if value.is_nan() => Format::F32.nan(),
        Format::F32 => Format::F32.flushed((value as f32).to_bits().into(), mode.flush),
        _ => mode.output(value.into()) & used,
    }
}
