use std::f64::consts::SQRT_2;

use super::angle::{Angle, QUARTER_TURN};
use super::format::{factorial, is_sign_negative, negate_if, number, pick, series};
use crate::build::Value;

/// The sine and the cosine of the rest of an angle.
fn near_zero(x: Value) -> (Value, Value) {
    let square = x * x;
    let tail = |terms, first_power: i32| {
        series(-square, terms, |term| -factorial(2 * term + first_power).recip())
    };
    ((x * square).mul_add(tail(pick(x, 4, 8), 3), x), square.mul_add(tail(pick(x, 5, 8), 2), 1))
}

fn sine(Angle { quarters, rest }: Angle) -> Value {
    let (sine, cosine) = near_zero(rest);
    negate_if((quarters & 2).ne(0), (quarters & 1).eq(0).select(sine, cosine))
}

pub(super) fn sin(x: Value) -> Value {
    x.eq(0).select(x, sine(Angle::new(x)))
}

pub(super) fn cos(x: Value) -> Value {
    let Angle { quarters, rest } = Angle::new(x);
    sine(Angle { quarters: quarters + 1, rest })
}

pub(super) fn tan(x: Value) -> Value {
    let Angle { quarters, rest } = Angle::new(x);
    let ((sine, cosine), is_even) = (near_zero(rest), (quarters & 1).eq(0));
    x.eq(0).select(x, is_even.select(sine, -cosine) / is_even.select(cosine, sine))
}

pub(super) fn atan2(y: Value, x: Value) -> Value {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let slope = is_steep.select(run, rise) / is_steep.select(rise, run);
    // Two zeros lie on the axis, and two infinities on the diagonal.
    let slope = rise.eq(run).select(rise.ne(0).cast(x.ty()), slope);

    // The angle is a number of quarter turns, from an axis or a diagonal, plus `atan(t)`.
    let is_near_diagonal = slope.gt(SQRT_2 - 1.0);
    let t = is_near_diagonal.select((slope - 1) / (slope + 1), slope);
    let quarters = is_near_diagonal.select(number(x, 0.5), 0);
    let quarters = is_steep.select(-quarters + 1, quarters);
    let quarters = is_sign_negative(x).select(-quarters + 2, quarters);
    let t = negate_if(is_steep ^ is_sign_negative(x), t);

    let square = t * t;
    let tail = series(-square, pick(x, 9, 20), |term| -f64::from(2 * term + 3).recip());
    let [turn, turn_low, _] = QUARTER_TURN.parts(x);
    let angle = quarters.mul_add(turn, t + (t * square).mul_add(tail, quarters * turn_low));
    negate_if(is_sign_negative(y), angle)
}

pub(super) fn atan(x: Value) -> Value {
    atan2(x, number(x, 1.0))
}

/// The other leg of a right triangle whose hypotenuse is one.
fn other_leg(x: Value) -> Value {
    x.mul_add(-x, 1).sqrt()
}

pub(super) fn asin(x: Value) -> Value {
    atan2(x, other_leg(x))
}

pub(super) fn acos(x: Value) -> Value {
    atan2(other_leg(x), x)
}
