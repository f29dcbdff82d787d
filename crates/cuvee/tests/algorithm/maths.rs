//! Holds the transcendental functions to the bounds in `docs/maths.md`.

use std::fmt::Debug;

use cuvee::algorithm::Float;
use cuvee::algorithm::prelude::*;
use fastrand::Rng;
use half::{bf16, f16};

use crate::support::{random, stream, upload};

trait Measured: Float + Debug {
    const MANTISSA_DIGITS: u32;
    const MIN_POSITIVE: f64;
    const LARGEST: f64;

    fn narrow(wide: f64) -> Self;
    fn wide(self) -> f64;
}

macro_rules! measured {
    ($($ty:ty: $narrow:expr, $wide:expr;)*) => {$(
        impl Measured for $ty {
            const MANTISSA_DIGITS: u32 = <$ty>::MANTISSA_DIGITS;
            const MIN_POSITIVE: f64 = f64::from_bits(((1022 + <$ty>::MIN_EXP) as u64) << 52);
            const LARGEST: f64 = (2.0 - 1.0 / (1u64 << (<$ty>::MANTISSA_DIGITS - 1)) as f64)
                * f64::from_bits(((1022 + <$ty>::MAX_EXP) as u64) << 52);

            fn narrow(wide: f64) -> Self {
                $narrow(wide)
            }

            fn wide(self) -> f64 {
                $wide(self)
            }
        }
    )*};
}
measured! {
    f16: f16::from_f64, f64::from;
    bf16: bf16::from_f64, f64::from;
    f32: |wide| wide as f32, f64::from;
    f64: |wide| wide, |wide| wide;
}

/// The distance in units in the last place. A wrong sign, NaN or infinity is infinitely far.
fn error<T: Measured>(found: T, expected: f64) -> f64 {
    let (found, rounded) = (found.wide(), T::narrow(expected).wide());
    if found.to_bits() == rounded.to_bits() && !found.is_finite()
        || found.is_nan() && expected.is_nan()
    {
        return 0.0;
    }
    if !found.is_finite() || !expected.is_finite() || found.signum() != expected.signum() {
        return f64::INFINITY;
    }
    let binade =
        f64::from_bits(expected.abs().clamp(T::MIN_POSITIVE, T::LARGEST).to_bits() >> 52 << 52);
    (found - expected).abs() / (binade / (1u64 << (T::MANTISSA_DIGITS - 1)) as f64)
}

fn edges<T: Measured>() -> Vec<T> {
    let subnormal = T::MIN_POSITIVE / 64.0;
    let special = [
        0.0,
        subnormal,
        T::MIN_POSITIVE,
        0.5,
        1.0,
        2.0,
        3.0,
        1000.0,
        T::LARGEST,
        f64::INFINITY,
        f64::NAN,
    ];
    special.into_iter().flat_map(|x| [x, -x]).map(T::narrow).collect()
}

/// Any bits, everyday sizes, and the neighbourhoods where results cancel, overflow or vanish.
fn arguments<T: Measured>(rng: &mut Rng, each: usize) -> Vec<T> {
    let mut all = random::<T>(rng, each);
    let mut add = |make: &dyn Fn(f64, f64) -> f64| {
        all.extend((0..each).map(|_| T::narrow(make(2.0 * rng.f64() - 1.0, rng.f64()))));
    };
    add(&|x, _| x);
    add(&|x, size| x * 2f64.powf(60.0 * size - 25.0));
    add(&|x, size| 1.0 + x * 2f64.powf(-30.0 * size));
    add(&|x, _| 4.0 * x);
    add(&|x, _| 1.2 * T::LARGEST.ln() * x);
    add(&|x, size| (x * 2f64.powf(34.0 * size)).round() * std::f64::consts::FRAC_PI_2);
    all
}

type OnDevice<T> = fn(Val<T>, Val<T>) -> Val<T>;

fn check<T: Measured>(
    name: &str,
    bound: f64,
    each: usize,
    on_device: OnDevice<T>,
    exact: fn(f64, f64) -> f64,
) {
    let (stream, mut rng, edges) = (stream(), Rng::with_seed(7), edges::<T>());
    let (mut x, mut y) = (arguments::<T>(&mut rng, each), arguments::<T>(&mut rng, each));
    rng.shuffle(&mut y);
    // Powers whose results span the whole range of the type.
    for (x, y) in x.iter().zip(&mut y).step_by(3) {
        *y = T::narrow((2.0 * rng.f64() - 1.0) * T::LARGEST.ln() / x.wide().abs().ln());
    }
    x.extend(edges.iter().flat_map(|&edge| vec![edge; edges.len()]));
    y.extend(edges.repeat(edges.len()));

    let (xs, ys) = (upload(&stream, &x), upload(&stream, &y));
    let found = xs.iter().zip(&ys).map(|(x, y)| on_device(x, y)).collect(&stream).unwrap();
    let cases = x.into_iter().zip(y).zip(found.to_vec(&stream).unwrap());
    let errors =
        cases.map(|((x, y), found)| (error(found, exact(x.wide(), y.wide())), x, y, found));
    let (worst, x, y, found) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let report = format!(
        "{name} of {}: {worst:.2} ulp at {x:?} (and {y:?}), where it gives {found:?}",
        std::any::type_name::<T>()
    );
    println!("{report}");
    assert!(worst <= bound, "{report}");
}

/// The largest error over every `f32`, against the device's own `f64` function.
fn check_every_f32(name: &str, bound: f64, single: OnDevice<f32>, double: OnDevice<f64>) {
    let errors = range(0..1u64 << 32).map(|bits| {
        let (x, y) = (
            bits.cast::<u32>().bitcast::<f32>(),
            (bits * 0x9e37_79b9).cast::<u32>().bitcast::<f32>(),
        );
        let (found, exact) = (single(x, y), double(x.cast(), y.cast()));
        let binade = (exact.abs().max(f64::from(f32::MIN_POSITIVE)).bitcast::<u64>() >> 52 << 52)
            .bitcast::<f64>();
        let error = (found.cast::<f64>() - exact).abs() / (binade * f64::from(f32::EPSILON));
        let is_same = found.eq(exact.cast::<f32>()) | found.is_nan() & exact.is_nan();
        is_same.select(0.0, error.is_nan().select(f64::INFINITY, error))
    });
    let worst = errors.max(&stream()).unwrap().unwrap();
    println!("{name} of every f32: {worst:.2} ulp");
    assert!(worst <= bound, "{name} is {worst} ulp off");
}

macro_rules! first {
    ($first:expr $(, $other:expr)?) => {
        $first
    };
}

macro_rules! functions {
    ($($name:ident $bound:literal: |$x:ident, $y:pat_param| $body:expr $(, $exact:expr)?;)*) => {$(
        mod $name {
            use super::*;

            fn exact($x: f64, $y: f64) -> f64 {
                first!($($exact,)? $body)
            }

            fn check_wide(each: usize) {
                check::<f32>(stringify!($name), $bound, each, |$x, $y| $body, exact);
                // The reference is an `f64` too, and may be a unit off itself.
                check::<f64>(stringify!($name), $bound + f64::min($bound, 1.0), each, |$x, $y| $body, exact);
            }

            #[test]
            fn is_within_its_bound_for_every_type() {
                check_wide(1500);
                check::<f16>(stringify!($name), 0.51, 200, |$x, $y| $body, exact);
                check::<bf16>(stringify!($name), 0.51, 200, |$x, $y| $body, exact);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn is_within_its_bound_for_every_f32_and_many_f64s() {
                check_wide(100_000);
                check_every_f32(stringify!($name), $bound, |$x, $y| $body, |$x, $y| $body);
            }
        }
    )*};
}

functions! {
    exp 1.5: |x, _| x.exp();
    exp2 1.5: |x, _| x.exp2();
    exp_m1 2.5: |x, _| x.exp_m1();
    ln 1.5: |x, _| x.ln();
    ln_1p 1.5: |x, _| x.ln_1p();
    log2 1.0: |x, _| x.log2();
    log10 1.0: |x, _| x.log10();
    powf 1.5: |x, y| x.powf(y);
    sin 2.0: |x, _| x.sin();
    cos 2.0: |x, _| x.sin_cos().1;
    tan 4.0: |x, _| x.tan();
    asin 3.0: |x, _| x.asin();
    acos 3.0: |x, _| x.acos();
    atan 3.0: |x, _| x.atan();
    atan2 3.0: |x, y| x.atan2(y);
    sinh 3.0: |x, _| x.sinh();
    cosh 2.0: |x, _| x.cosh();
    tanh 3.0: |x, _| x.tanh();
    asinh 3.0: |x, _| x.asinh(), libm::asinh(x);
    acosh 3.0: |x, _| x.acosh(), if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    atanh 3.0: |x, _| x.atanh(), libm::atanh(x);
    cbrt 1.0: |x, _| x.cbrt();
    erf 1.5: |x, _| x.erf(), libm::erf(x);
    hypot 1.5: |x, y| x.hypot(y);
    remainder 0.0: |x, y| x % y;
}

#[test]
fn whole_powers_are_exact_while_they_fit() {
    let stream = stream();
    let exponents = upload(&stream, &[0, 1, 5, 33, -2, i32::MIN, i32::MAX]);
    let powers = exponents.iter().map(|n| val(-3.0f64).powi(n)).collect(&stream).unwrap();
    let expected = [1.0, -3.0, -243.0, -5_559_060_566_555_523.0, 1.0 / 9.0, 0.0, f64::NEG_INFINITY];
    assert_eq!(powers.to_vec(&stream).unwrap(), expected);
}

#[test]
fn logarithms_of_whole_powers_are_whole() {
    let stream = stream();
    let powers =
        upload(&stream, &(0..=22).map(|n| format!("1e{n}").parse().unwrap()).collect::<Vec<f64>>());
    assert!(
        powers.iter().enumerate().all(&stream, |(n, x)| x.log10().eq(n.cast::<f64>())).unwrap()
    );
    let exponents = range(-149..128).map(|n| n.cast::<f32>());
    assert!(exponents.all(&stream, |n| n.exp2().log2().eq(n)).unwrap());
}
