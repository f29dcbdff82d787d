//! What arithmetic means. Folding, the checks and the host's share of a launch all ask here.

use std::cmp::Ordering;

use crate::{Binary, Comparison, Op, Rounding, Type, Unary};

/// The bits that an operation gives, as a value of type `ty`, for operands of these types and bits.
///
/// It is `None` for what only a device can work out, and wherever the answer would be a NaN or
/// involve a 16-bit float.
pub fn evaluate(op: Op, ty: Type, operands: &[(Type, u64)]) -> Option<u64> {
    let bits = match (op, operands) {
        (Op::Constant(bits), []) | (Op::Copy | Op::Bitcast, &[(_, bits)]) => bits,
        (Op::Select, &[(_, condition), (_, a), (_, b)]) => [b, a][condition as usize],
        (Op::Cast, &[(from, bits)]) => cast(from, bits, ty)?,
        (Op::Compare(comparison), &[(of, a), (_, b)]) => {
            let order = match of.is_float() {
                true => float(of, a)?.partial_cmp(&float(of, b)?),
                false => Some(of.number(a).cmp(&of.number(b))),
            };
            holds(comparison, order).into()
        }
        (Op::Unary(unary), &[(of, a)]) if of.is_float() => float_unary(unary, of, a)?,
        (Op::Unary(unary), &[(of, a)]) => integer_unary(unary, of, a)?,
        (Op::Binary(binary), &[(of, a), (_, b)]) if of.is_float() => {
            float_binary(binary, of, a, b)?
        }
        (Op::Binary(binary), &[(of, a), (_, b)]) => integer_binary(binary, of, a, b),
        (Op::MulAdd, &[(_, a), (_, b), (_, c)]) if ty.is_integer() => {
            a.wrapping_mul(b).wrapping_add(c)
        }
        _ => return None,
    };
    Some(bits & ty.mask())
}

fn holds(comparison: Comparison, order: Option<Ordering>) -> bool {
    order.map_or(comparison == Comparison::Ne, |order| match comparison {
        Comparison::Eq => order.is_eq(),
        Comparison::Ne => order.is_ne(),
        Comparison::Lt => order.is_lt(),
        Comparison::Le => order.is_le(),
        Comparison::Gt => order.is_gt(),
        Comparison::Ge => order.is_ge(),
    })
}

fn integer_unary(unary: Unary, ty: Type, a: u64) -> Option<u64> {
    let padding = 64 - ty.bits();
    Some(match unary {
        Unary::Neg => a.wrapping_neg(),
        Unary::Not => !a,
        Unary::Abs => ty.number(a).unsigned_abs() as u64,
        Unary::CountOnes => a.count_ones().into(),
        Unary::LeadingZeros => (a.leading_zeros() - padding).into(),
        Unary::HighestBit => a.checked_ilog2().unwrap_or(u32::MAX).into(),
        Unary::ReverseBits => a.reverse_bits() >> padding,
        Unary::Low => a,
        Unary::High => a >> 32,
        Unary::Sqrt | Unary::Round(_) => return None,
    })
}

fn integer_binary(binary: Binary, ty: Type, a: u64, b: u64) -> u64 {
    let (x, y) = (ty.number(a), ty.number(b));
    match binary {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => x.checked_div(y).unwrap_or(0) as u64,
        Binary::Rem => x.checked_rem(y).unwrap_or(x) as u64,
        Binary::Min => x.min(y) as u64,
        Binary::Max => x.max(y) as u64,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.unbounded_shl(b as u32),
        Binary::Shr => x.unbounded_shr(b as u32) as u64,
        Binary::SaturatingAdd => (x + y).clamp(ty.range().0, ty.range().1) as u64,
        Binary::MulHigh => (x.wrapping_mul(y) >> ty.bits()) as u64,
        Binary::MulWide => x.wrapping_mul(y) as u64,
        Binary::Join => a | b << 32,
    }
}

/// An `F32` or `F64`, exactly.
fn float(ty: Type, bits: u64) -> Option<f64> {
    match ty {
        Type::F32 => Some(f32::from_bits(bits as u32).into()),
        Type::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// An `f64` has more than twice the digits of an `f32`, so rounding a sum, product, quotient or
/// root a second time gives what rounding it once would.
fn rounded(ty: Type, value: f64) -> Option<u64> {
    match ty {
        _ if value.is_nan() => None,
        Type::F32 => Some((value as f32).to_bits().into()),
        Type::F64 => Some(value.to_bits()),
        _ => None,
    }
}

fn float_unary(unary: Unary, ty: Type, a: u64) -> Option<u64> {
    let sign = 1 << (ty.bits() - 1);
    let function = match unary {
        Unary::Neg => return Some(a ^ sign),
        Unary::Abs => return Some(a & !sign),
        Unary::Sqrt => f64::sqrt,
        Unary::Round(Rounding::TiesEven) => f64::round_ties_even,
        Unary::Round(Rounding::Trunc) => f64::trunc,
        Unary::Round(Rounding::Floor) => f64::floor,
        Unary::Round(Rounding::Ceil) => f64::ceil,
        _ => return None,
    };
    rounded(ty, function(float(ty, a)?))
}

fn float_binary(binary: Binary, ty: Type, a: u64, b: u64) -> Option<u64> {
    let (a, b) = (float(ty, a)?, float(ty, b)?);
    match binary {
        Binary::Add => rounded(ty, a + b),
        Binary::Sub => rounded(ty, a - b),
        Binary::Mul => rounded(ty, a * b),
        Binary::Div => rounded(ty, a / b),
        _ => None,
    }
}

fn cast(from: Type, bits: u64, to: Type) -> Option<u64> {
    if from.is_float() {
        let value = float(from, bits)?;
        return match to {
            Type::Bool => Some((value != 0.0).into()),
            _ if to.is_float() => rounded(to, value),
            _ => Some((value as i128).clamp(to.range().0, to.range().1) as u64),
        };
    }
    let number = from.number(bits);
    match to {
        Type::Bool => Some((number != 0).into()),
        Type::F32 => Some((number as f32).to_bits().into()),
        Type::F64 => Some((number as f64).to_bits()),
        Type::F16 | Type::BF16 => None,
        _ => Some(number as u64),
    }
}
