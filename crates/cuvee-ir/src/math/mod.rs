//! Replaces each [`Op::Math`] by IEEE arithmetic alone, so that every device agrees.
//!
//! It runs after the checks, which then see one instruction where there would be dozens.

mod algebraic;
mod angle;
mod error_function;
mod exponential;
mod format;
mod hyperbolic;
mod logarithm;
mod pair;
mod trigonometric;

use crate::build::Value;
use crate::{Function, Math, Op, Rewriter, Type};

/// The same function, with arithmetic in place of each [`Op::Math`].
pub fn expand_math(source: &Function) -> Function {
    let expanded = Rewriter::pass(source, |copy, id| {
        let Op::Math(function) = source[id].op else { return false };
        let operands: Vec<_> = copy.operands(id).into_iter().map(widen).collect();
        copy.define(id, apply(function, &operands).cast(source[id].ty));
        true
    });
    expanded.expect("the functions keep their values in their own regions")
}

/// The value in the type that the functions compute in.
fn widen(x: Value) -> Value {
    if x.ty().is_half() { x.cast(Type::F32) } else { x }
}

fn apply(function: Math, operands: &[Value]) -> Value {
    let x = operands[0];
    match function {
        Math::Exp => exponential::exp(x),
        Math::Exp2 => exponential::exp2(x),
        Math::ExpM1 => exponential::exp_m1(x),
        Math::Ln => logarithm::ln(x),
        Math::Ln1p => logarithm::ln_1p(x),
        Math::Log2 => logarithm::log2(x),
        Math::Log10 => logarithm::log10(x),
        Math::Sin => trigonometric::sin(x),
        Math::Cos => trigonometric::cos(x),
        Math::Tan => trigonometric::tan(x),
        Math::Asin => trigonometric::asin(x),
        Math::Acos => trigonometric::acos(x),
        Math::Atan => trigonometric::atan(x),
        Math::Sinh => hyperbolic::sinh(x),
        Math::Cosh => hyperbolic::cosh(x),
        Math::Tanh => hyperbolic::tanh(x),
        Math::Asinh => hyperbolic::asinh(x),
        Math::Acosh => hyperbolic::acosh(x),
        Math::Atanh => hyperbolic::atanh(x),
        Math::Cbrt => algebraic::cbrt(x),
        Math::Erf => error_function::erf(x),
        Math::Powf => logarithm::powf(x, operands[1]),
        Math::Powi => algebraic::powi(x, operands[1]),
        Math::Atan2 => trigonometric::atan2(x, operands[1]),
        Math::Hypot => algebraic::hypot(x, operands[1]),
        Math::Remainder => algebraic::remainder(x, operands[1]),
    }
}
