//! What a `Val` does is what Rust does.

use bytemuck::Pod;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;
use half::{bf16, f16};

use crate::support::{assert_holds, random, stream, upload};

/// Every pair of the edge values and of a few random ones.
fn pairs<T: Pod>(edges: &[T]) -> Vec<[T; 2]> {
    let values = [edges, &random(&mut Rng::with_seed(1), 8)].concat();
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

/// Evaluates all the expressions in one kernel, and compares each with its host form after `same`.
macro_rules! check {
    ($pairs:expr, $same:expr, |$a:ident, $b:ident| $($device:expr => $host:expr,)*) => {{
        let (stream, pairs) = (stream(), $pairs);
        let found = upload(&stream, &pairs).iter().map(|[$a, $b]| [$($device),*]).collect(&stream);
        for (&[$a, $b], found) in pairs.iter().zip(found.unwrap().to_vec(&stream).unwrap()) {
            let expected = [$((stringify!($device), $host)),*];
            for (found, (name, expected)) in found.into_iter().zip(expected) {
                assert_eq!($same(found), $same(expected), "{name} of {:?} and {:?}", $a, $b);
            }
        }
    }};
}

macro_rules! integers {
    ($($name:ident $ty:ty,)*) => {$(
        #[test]
        fn $name() {
            let edges = [0, 1, 2, 7, 33, 64, !0, !1, <$ty>::MIN, <$ty>::MAX, <$ty>::MAX / 2 + 1];
            check!(pairs::<$ty>(&edges), |value| value, |a, b|
                a + b => a.wrapping_add(b),
                a - b => a.wrapping_sub(b),
                a * b => a.wrapping_mul(b),
                a / b => if b == 0 { 0 } else { a.wrapping_div(b) },
                a % b => if b == 0 { a } else { a.wrapping_rem(b) },
                100 - a / Val::constant(7) => <$ty>::wrapping_sub(100, a / 7),
                -a => a.wrapping_neg(),
                a.abs() => if a > 0 || <$ty>::MIN == 0 { a } else { a.wrapping_neg() },
                !a & b | a ^ 5 => !a & b | a ^ 5,
                a << b.cast::<u32>() => a.wrapping_shl(b as u32),
                a >> b.cast::<u32>() => a.wrapping_shr(b as u32),
                a.rotate_left(b.cast::<u32>()) => a.rotate_left(b as u32),
                a.rotate_right(3) => a.rotate_right(3),
                a.mul_add(b, a) => a.wrapping_mul(b).wrapping_add(a),
                a.min(b) => a.min(b),
                a.max(b) => a.max(b),
                a.clamp(3, 90) => a.clamp(3, 90),
                a.saturating_add(b) => a.saturating_add(b),
                a.saturating_sub(b) => a.saturating_sub(b),
                a.swap_bytes() => a.swap_bytes(),
                a.reverse_bits() => a.reverse_bits(),
                a.count_ones().cast() => a.count_ones() as $ty,
                a.leading_zeros().cast() => a.leading_zeros() as $ty,
                a.trailing_zeros().cast() => a.trailing_zeros() as $ty,
                (a.lt(b) ^ !a.eq(7)).cast() => ((a < b) ^ (a != 7)) as $ty,
                a.ge(b).select(a, 9) => if a >= b { a } else { 9 },
            );
            casts!(pairs::<$ty>(&edges).into_iter().step_by(19).collect::<Vec<_>>());
        }
    )*};
}

macro_rules! casts {
    ($pairs:expr) => {
        casts!($pairs, u8 i8 u16 i16 u32 i32 u64 i64)
    };
    ($pairs:expr, $($to:ty)*) => {
        check!($pairs, |value| value, |a, _b| $(a.cast::<$to>().cast::<i64>() => a as $to as i64,)*);
        check!($pairs, float_bits, |a, _b|
            a.cast::<f32>().cast::<f64>() => a as f32 as f64,
            a.cast::<f64>() => a as f64,
            a.cast::<f16>().cast::<f64>() => f16::from_f32(a as f32).into(),
            a.cast::<bf16>().cast::<f64>() => bf16::from_f32(a as f32).into(),
        );
    };
}

integers! {
    u8_arithmetic_is_rusts u8,
    i8_arithmetic_is_rusts i8,
    u16_arithmetic_is_rusts u16,
    i16_arithmetic_is_rusts i16,
    u32_arithmetic_is_rusts u32,
    i32_arithmetic_is_rusts i32,
    u64_arithmetic_is_rusts u64,
    i64_arithmetic_is_rusts i64,
}

/// The bits, with all NaNs alike: Rust does not say which one an operation gives.
fn float_bits(value: impl Into<f64>) -> Option<u64> {
    Some(value.into()).filter(|value| !value.is_nan()).map(f64::to_bits)
}

const FLOAT_EDGES: [f64; 18] = {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    [
        0.0, -0.0, 0.5, -0.5, 0.49999997, 1.0, -1.5, 2.5, 255.9, -129.0, 7e4, 3e9, -1e19, 1e-40,
        1e-310, inf, -inf, nan,
    ]
};

macro_rules! floats {
    ($($name:ident $ty:ty,)*) => {$(
        #[test]
        fn $name() {
            let pairs = pairs(&FLOAT_EDGES.map(|edge| edge as $ty));
            let flag = |holds| <$ty>::from(u8::from(holds));
            check!(&pairs, float_bits, |a, b|
                a + b => a + b,
                a - b => a - b,
                a / b => a / b,
                a * b + a => a * b + a,
                a.mul_add(b, a) => a.mul_add(b, a),
                1.5 - -a => 1.5 - -a,
                a.abs() => a.abs(),
                a.sqrt() => a.sqrt(),
                a.recip() => a.recip(),
                a.floor() => a.floor(),
                a.ceil() => a.ceil(),
                a.trunc() => a.trunc(),
                a.round() => a.round(),
                a.round_ties_even() => a.round_ties_even(),
                a.fract() => a.fract(),
                a.signum() => a.signum(),
                a.copysign(b) => a.copysign(b),
                a.clamp(-1.0, 2.0) => a.clamp(-1.0, 2.0),
                // Rust leaves the sign of a zero result open.
                a.min(b) + 0.0 => a.min(b) + 0.0,
                a.max(b) + 0.0 => a.max(b) + 0.0,
                a.eq(b).cast() => flag(a == b),
                a.ne(b).cast() => flag(a != b),
                a.le(b).cast() => flag(a <= b),
                a.gt(b).cast() => flag(a > b),
                a.is_nan().cast() => flag(a.is_nan()),
                a.is_finite().cast() => flag(a.is_finite()),
                a.is_infinite().cast() => flag(a.is_infinite()),
                a.is_sign_negative().cast() => flag(a.is_sign_negative()),
            );
            casts!(&pairs);
        }
    )*};
}

floats! {
    f32_arithmetic_is_rusts f32,
    f64_arithmetic_is_rusts f64,
}

macro_rules! halves {
    ($($name:ident $ty:ty,)*) => {$(
        #[test]
        fn $name() {
            check!(pairs(&FLOAT_EDGES.map(<$ty>::from_f64)), float_bits, |a, b|
                a + b => a + b,
                a * b - a => a * b - a,
                <$ty>::ONE / -a => <$ty>::ONE / -a,
                a.abs().sqrt() => <$ty>::from_f32(a.to_f32().abs().sqrt()),
                a.round() => <$ty>::from_f32(a.to_f32().round()),
                a.lt(b).select(a, b) => if a < b { a } else { b },
                a.cast::<i8>().cast() => <$ty>::from(a.to_f32() as i8),
            );
        }
    )*};
}

halves! {
    f16_arithmetic_is_the_half_crates f16,
    bf16_arithmetic_is_the_half_crates bf16,
}

#[test]
fn a_bitcast_keeps_every_bit() {
    let stream = stream();
    let bits = random::<u32>(&mut Rng::with_seed(2), 500);
    let x = upload(&stream, &bits);
    let flipped =
        x.iter().map(|x| (-x.bitcast::<f32>()).bitcast::<u32>()).collect(&stream).unwrap();
    assert_holds(&stream, &flipped, bits.iter().map(|bits| bits ^ 1 << 31));
}
