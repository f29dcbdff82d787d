//! Roots, whole powers and the remainder.

use super::exponential::exp;
use super::format::{Format, is_sign_negative, negate_if, number};
use super::logarithm::ln;
use crate::Rounding;
use crate::build::{self, Value, Variable};

pub(super) fn cbrt(x: Value) -> Value {
    let estimate = negate_if(x.lt(0), exp(ln(x.abs()) * (1.0 / 3.0)));
    // One step of Newton's method.
    let root = (x / (estimate * estimate) - estimate).mul_add(1.0 / 3.0, estimate);
    (x.ne(0) & x.abs().lt(f64::INFINITY)).select(root, x)
}

pub(super) fn hypot(x: Value, y: Value) -> Value {
    // Sides whose squares would overflow or vanish move by a power of two, which is exact.
    let range = Format::of(x).max_exponent;
    let (edge, shift) = (2f64.powi(range / 3), 2f64.powi(range * 3 / 4));
    let longer = x.abs().max(y.abs());
    let factor = |if_long: f64| {
        let if_short = longer.lt(edge.recip()).select(number(x, if_long.recip()), 1);
        longer.gt(edge).select(number(x, if_long), if_short)
    };
    let (a, b) = (x * factor(shift.recip()), y * factor(shift.recip()));
    longer.eq(f64::INFINITY).select(longer, a.mul_add(a, b * b).sqrt() * factor(shift))
}

pub(super) fn powi(x: Value, exponent: Value) -> Value {
    let (product, square) = (Variable::new(number(x, 1.0)), Variable::new(x));
    let bits = Variable::new(exponent.abs().to_bits());
    build::while_loop(
        || bits.get().ne(0),
        || {
            product.set(product.get() * (bits.get() & 1).ne(0).select(square.get(), 1));
            square.set(square.get() * square.get());
            bits.set(bits.get() >> 1);
        },
    );
    exponent.lt(0).select(number(x, 1.0) / product.get(), product.get())
}

/// Long division, in digits small enough that every step is exact.
pub(super) fn remainder(a: Value, b: Value) -> Value {
    let radix = 2f64.powi(Format::of(a).fraction_bits as i32);
    let (rest, divisor) = (Variable::new(a.abs()), Variable::new(b.abs()));
    build::while_loop(
        || b.ne(0) & a.abs().gt(divisor.get() * radix),
        || divisor.set(divisor.get() * radix),
    );
    build::repeat(|digits| {
        let digit = (rest.get() / divisor.get()).round(Rounding::Trunc);
        let left = digit.mul_add(-divisor.get(), rest.get());
        // The quotient may have been rounded up to the next digit.
        rest.set(left.lt(0).select(left + divisor.get(), left));
        digits.break_if(!divisor.get().gt(b.abs()));
        divisor.set(divisor.get() * radix.recip());
    });
    a.abs().lt(b.abs()).select(a, negate_if(is_sign_negative(a), rest.get()))
}
