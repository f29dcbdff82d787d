//! Random numbers that are a function of a seed and a counter.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Math, Type};

use super::val::{from_each, leaves};
use super::{Carrier, Carry, Float, Integer, IntoIndex, IntoVal, Number, Steps, Val, at_caller};

// The constants of Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as
// 1, 2, 3" (2011).
const MULTIPLIERS: [u32; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];
const ROUNDS: usize = 10;

/// A generator of random numbers, for kernels and the closures of algorithms.
///
/// It is Philox4x32-10, which keeps no state in memory. A seed has 2^64 independent *sequences*, each
/// of 2^64 *blocks* of 128 bits. Give each item its own sequence, and the results are the same, bit for
/// bit, on any device and with any grid. It is not for cryptography.
///
/// Each draw starts a new block, so drawing an array costs less than drawing its numbers singly.
///
/// ```
/// # use cuvee::{Device, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let (seed, darts) = (7, 100_000u32);
/// let hits = range(0..darts).filter(|dart| {
///     let [x, y] = Philox::new(seed, dart).uniforms::<f32, 2>();
///     (x * x + y * y).lt(1.0)
/// });
/// let pi = 4.0 * hits.count(&stream)? as f64 / f64::from(darts);
/// assert!((pi - std::f64::consts::PI).abs() < 0.02);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "curand", alias = "Rng")]
pub struct Philox {
    seed: Val<u64>,
    sequence: Val<u64>,
    block: Val<u64>,
}

impl Philox {
    /// The start of one of a seed's sequences.
    #[track_caller]
    pub fn new(seed: impl IntoVal<u64>, sequence: impl IntoIndex) -> Self {
        Self {
            seed: seed.into_val(),
            sequence: sequence.into_index().cast(),
            block: Val::default(),
        }
    }

    /// The same sequence, so many blocks further on. It costs one addition.
    #[must_use]
    #[track_caller]
    pub fn skip(self, blocks: impl IntoIndex) -> Self {
        Self { block: self.block + blocks.into_index().cast::<u64>(), ..self }
    }

    /// The next block. The counter is its number and then the sequence, and the key is the seed.
    #[track_caller]
    pub fn bits(&mut self) -> [Val<u32>; 4] {
        at_caller(|| {
            let [[mut a, mut b], [mut c, mut d], mut key] =
                [self.block, self.sequence, self.seed].map(|wide| wide.value().split());
            for _ in 0..ROUNDS {
                let [[a_low, a_high], [c_low, c_high]] =
                    [a.mul_wide(MULTIPLIERS[0]), c.mul_wide(MULTIPLIERS[1])].map(Value::split);
                [a, b, c, d] = [c_high ^ b ^ key[0], c_low, a_high ^ d ^ key[1], a_low];
                key = [key[0] + KEY_STEPS[0], key[1] + KEY_STEPS[1]];
            }
            self.block += Val::constant(1);
            from_each([a, b, c, d])
        })
    }

    /// A number from 0 up to, and not including, 1. It is any multiple of half the type's `EPSILON`
    /// with equal chance.
    #[track_caller]
    pub fn uniform<T: Float>(&mut self) -> Val<T> {
        self.uniforms::<T, 1>()[0]
    }

    /// Several [`uniform`](Self::uniform) numbers. A block gives four, or two of `f64`.
    #[track_caller]
    pub fn uniforms<T: Float, const N: usize>(&mut self) -> [Val<T>; N] {
        at_caller(|| from_each(self.words(word_for::<T>(), N).into_iter().map(fraction::<T>)))
    }

    /// A normally distributed number, with a mean of 0 and a variance of 1. Its magnitude is at most
    /// 6.8, or 9.5 for `f64`.
    #[track_caller]
    pub fn normal<T: Float>(&mut self) -> Val<T> {
        self.normals::<T, 1>()[0]
    }

    /// Several independent [`normal`](Self::normal) numbers. A block gives four, or two of `f64`.
    #[track_caller]
    pub fn normals<T: Float, const N: usize>(&mut self) -> [Val<T>; N] {
        at_caller(|| {
            let words = self.words(word_for::<T>(), N.next_multiple_of(2));
            let normals = words.chunks(2).flat_map(|pair| box_muller(pair[0], pair[1]));
            from_each(normals.map(|normal| normal.cast(T::TYPE)))
        })
    }

    /// An integer in a range, or its start if it is empty. No value is likelier than another by more
    /// than one part in 2^32.
    #[track_caller]
    pub fn integer<T: Integer>(&mut self, range: impl Into<Steps<T>>) -> Val<T> {
        self.integers::<T, 1>(range)[0]
    }

    /// Several of [`integer`](Self::integer). A block gives two, or one of 64 bits.
    #[track_caller]
    pub fn integers<T: Integer, const N: usize>(
        &mut self,
        range: impl Into<Steps<T>>,
    ) -> [Val<T>; N] {
        at_caller(|| {
            let range = range.into();
            let (start, step) = (range.start(), range.step());
            let span = range.end().max(start).abs_diff(start);
            let count = span.div_ceil(step.cast::<T::Unsigned>()).value().cast(Type::U64);
            // The value is the whole part of the count times a fraction with far more bits than it has.
            let words_each = 1 + usize::from(size_of::<T>() == 8);
            let scale = |fraction: &[Value]| match *fraction {
                [high, low] => {
                    let carries = (high * count).gt(!low.mul_high(count));
                    high.mul_high(count) + carries.cast(Type::U64)
                }
                _ => fraction[0].mul_high(count),
            };
            let words = self.words(Type::U64, N * words_each);
            let pick = |words| start.value() + scale(words).cast(T::TYPE) * step.value();
            from_each(words.chunks(words_each).map(pick))
        })
    }

    /// So many `U32`s or `U64`s, from as many blocks as that takes.
    fn words(&mut self, ty: Type, count: usize) -> Vec<Value> {
        let halves = ty.bytes() as usize / 4;
        let blocks = (0..(count * halves).div_ceil(4)).flat_map(|_| leaves(self.bits()));
        let all: Vec<_> = blocks.collect();
        let word = |parts: &[Value]| parts[1..].iter().fold(parts[0], |low, &high| low.join(high));
        all.chunks(halves).take(count).map(word).collect()
    }
}

impl Carry for Philox {
    fn carry(&mut self, carrier: &mut Carrier) {
        for part in [&mut self.seed, &mut self.sequence, &mut self.block] {
            part.carry(carrier);
        }
    }
}

/// The random integer that one float is made from.
fn word_for<T: Number>() -> Type {
    Type::unsigned(T::TYPE.bytes().max(4))
}

/// The float that a word's arithmetic is done in.
fn float_for(word: Value) -> Type {
    if word.ty() == Type::U64 { Type::F64 } else { Type::F32 }
}

/// As many of the word's top bits as a `T` has digits, as a fraction of one.
fn fraction<T: Float>(word: Value) -> Value {
    let digits = match T::TYPE {
        Type::BF16 => 8,
        Type::F16 => 11,
        Type::F32 => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    let whole = (word >> (word.ty().bits() - digits)).cast(float_for(word));
    (whole * 0.5f64.powi(digits as i32)).cast(T::TYPE)
}

/// A point whose two coordinates are normal and independent.
fn box_muller(for_radius: Value, for_angle: Value) -> [Value; 2] {
    let (ty, bits) = (float_for(for_radius), for_radius.ty().bits());
    let unit = 0.5f64.powi(bits as i32);
    // Half a unit keeps the logarithm finite.
    let chance = for_radius.cast(ty).mul_add(unit, unit / 2.0);
    let radius = match ty {
        Type::F32 => root_of_half(minus_four_ln(chance)),
        _ => (chance.math(Math::Ln, None) * -2).sqrt(),
    };

    // The top bit picks a half of the circle, so the angle is within a quarter turn of zero, where
    // short polynomials give its sine and cosine.
    let radius = (radius.to_bits() ^ for_angle & 1u64 << (bits - 1)).bitcast(ty);
    let signed = if ty == Type::F64 { Type::I64 } else { Type::I32 };
    let angle = (for_angle << 1).cast(signed).cast(ty) * (FRAC_PI_2 * 2.0 * unit);
    let [cosine, sine_by_angle] = [0, 1].map(|first_power| {
        let taylor = |term: i32| {
            f64::powi(-1.0, term) / (1..=2 * term + first_power).map(f64::from).product::<f64>()
        };
        match ty {
            Type::F32 => polynomial(angle * angle, &SHORT_SERIES[first_power as usize]),
            _ => polynomial(angle * angle, &Vec::from_iter((0..12 - first_power).map(taylor))),
        }
    });
    [radius * cosine, radius * angle * sine_by_angle]
}

/// The best quartics in `x²` for `cos(x)` and `sin(x) / x` up to a quarter turn, within 6e-8 of them.
const SHORT_SERIES: [[f64; 5]; 2] = [
    [1.0, -0.499999323, 0.0416639895, -0.00138559272, 2.31943865e-5],
    [1.0, -0.166666605, 0.00833308817, -0.000198111128, 2.60893267e-6],
];

/// The coefficients start with the constant.
fn polynomial(x: Value, coefficients: &[f64]) -> Value {
    let terms = coefficients.iter().rev().map(|&term| build::constant(x.ty(), term));
    terms.reduce(|sum, term| sum.mul_add(x, term)).expect("there are terms")
}

/// `sqrt(x / 2)` for an `F32` that is zero or normal, by Goldschmidt's iteration. The instruction has a
/// branch, which keeps a thread's numbers from being worked out together, and its approximate form
/// differs between devices.
fn root_of_half(x: Value) -> Value {
    // Halving and negating the exponent gives `1 / sqrt(x)` within 4%, and this gives that of `2 x`.
    const FIRST_GUESS: u32 = 0x5ef7_59df;
    let mut reciprocal = (-(x.bitcast(Type::U32) >> 1) + FIRST_GUESS).bitcast(Type::F32);
    let mut root = x * reciprocal;
    for _ in 0..3 {
        // Their product is a half, once they are right.
        let error = (-root).mul_add(reciprocal, 0.5);
        [root, reciprocal] = [root, reciprocal].map(|it| it.mul_add(error, it));
    }
    root
}

/// `-4 ln(x)` for a normal, positive `F32`, in a third of the steps that the general logarithm takes.
fn minus_four_ln(x: Value) -> Value {
    // These interpolate `ln(1 + f) / f` at Chebyshev's nodes, within 2e-7 of it.
    const TERMS: [f64; 8] = [
        0.999999968,
        -0.500003751,
        0.33334606,
        -0.24968907,
        0.199133479,
        -0.172782061,
        0.161262479,
        -0.0989535074,
    ];
    let (bits, places) = (x.bitcast(Type::I32), f32::MANTISSA_DIGITS - 1);
    let exponent = (bits - (FRAC_1_SQRT_2 as f32).to_bits()) >> places;
    let excess = (bits - (exponent << places)).bitcast(Type::F32) - 1;
    let factor = polynomial(excess, &TERMS.map(|term| -4.0 * term));
    excess.mul_add(factor, exponent.cast(Type::F32) * (-4.0 * LN_2))
}
