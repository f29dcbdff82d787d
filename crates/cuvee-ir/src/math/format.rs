//! What the functions need to know of `f32` and `f64`, so that each is written once for both.

use crate::build::{self, Value};
use crate::{Target, Type};

/// The layout of a float type.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub fraction_bits: u32,
    /// The exponent of the largest finite value, which is also the bias.
    pub max_exponent: i32,
    /// The signed integer of the same size.
    pub integer: Type,
}

impl Format {
    pub fn of(x: Value) -> Self {
        let (fraction_bits, max_exponent, integer) =
            pick(x, (23, 127, Type::I32), (52, 1023, Type::I64));
        Self { fraction_bits, max_exponent, integer }
    }
}

/// `single` if `x` is an `f32`, and `double` if it is an `f64`.
pub(super) fn pick<T>(x: Value, single: T, double: T) -> T {
    if x.ty() == Type::F32 { single } else { double }
}

/// A number of the same type as `like`.
pub(super) fn number(like: Value, value: f64) -> Value {
    build::constant(like.ty(), value)
}

pub(super) fn is_sign_negative(x: Value) -> Value {
    x.bitcast(Format::of(x).integer).lt(0)
}

/// `x`, negated where `condition` holds.
pub(super) fn negate_if(condition: Value, x: Value) -> Value {
    condition.select(-x, x)
}

/// `x` held between two bounds. NaN stays NaN.
pub(super) fn clamp(x: Value, low: f64, high: f64) -> Value {
    if x.ty() == Type::F32 && build::target() >= Target::Sm80 {
        let both = "max.NaN.f32 {0}, {1}, {2}; min.NaN.f32 {0}, {0}, {3};";
        return build::ptx(both, &[Type::F32], &[x, number(x, low), number(x, high)])[0];
    }
    x.is_nan().select(x, x.max(low).min(high))
}

/// The whole number nearest to a small `x`, as a float and as an `I32`.
pub(super) fn nearest_whole(x: Value) -> (Value, Value) {
    // The sum has no bits below one, and this runs faster than a conversion.
    let shifter = 1.5 * 2f64.powi(Format::of(x).fraction_bits as i32);
    let shifted = x + shifter;
    let low_bits = |float| Value::to_bits(float).cast(Type::I32);
    (shifted - shifter, low_bits(shifted) - low_bits(number(x, shifter)))
}

/// Two to the power of an `I32` that is the exponent of a normal number.
pub(super) fn power_of_two(like: Value, exponent: Value) -> Value {
    let format = Format::of(like);
    let unit = 1_i64 << format.fraction_bits;
    let one = unit * i64::from(format.max_exponent);
    exponent.cast(format.integer).mul_add(unit, one).bitcast(like.ty())
}

/// The first `terms` terms of the power series in `x` that has these coefficients.
pub(super) fn series(x: Value, terms: i32, coefficient: impl Fn(i32) -> f64) -> Value {
    let last = number(x, coefficient(terms - 1));
    (0..terms - 1).rev().fold(last, |sum, term| sum.mul_add(x, coefficient(term)))
}

pub(super) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// A real number, as the sum of three `f64`s of falling size.
#[derive(Clone, Copy)]
pub(super) struct Real(pub [f64; 3]);

impl Real {
    /// The same sum in three floats of the type of `like`.
    pub fn parts(self, like: Value) -> [Value; 3] {
        let Self([first, second, _]) = self;
        let single = |x: f64| f64::from(x as f32);
        let high = single(first);
        let middle = single(first - high);
        pick(like, [high, middle, first - high - middle + second], self.0).map(|x| number(like, x))
    }
}
