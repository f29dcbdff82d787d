//! Casts, literals and the methods of numbers.

use cuvee::kernel::{Val, device};

use super::run;

const SCALE: f32 = 0.25;

agree! {
    fn casts_mean_what_as_means(a: u32, b: u32) -> [i64; 5] {
        let x = f32::from_bits(a);
        [x as u8 as i64, x as i64, (b as i8) as i64, (a < b) as i64, -1i32 as u16 as i64]
    }

    fn host_numbers_stand_on_either_side(a: u32, b: u32) -> [f32; 4] {
        let (x, half) = ((a & 255) as f32, 0.5f32);
        [2.0 * x - SCALE, half.max(x), 1.0f32.min(x) / 3.0, (1 << (b & 7)) as f32]
    }

    fn functions_of_number_types_work(a: u32, b: u32) -> [u64; 4] {
        let wide: u64 = b.into();
        let most = f32::max(a as f32, 3.0);
        [u64::from(a) + wide, most.to_bits() as u64, u32::min(a, b) as u64, f64::from(most).to_bits()]
    }

    fn unsigned_methods_agree(a: u32, b: u32) -> [u32; 10] {
        let (small, divisor) = (a >> 2, (b & 31) + 1);
        [
            a.div_ceil(divisor), a.wrapping_pow(b), (a & 7).pow(5), a.abs_diff(b), (a | 1).ilog2(),
            a.is_multiple_of(b) as u32, small.next_multiple_of(divisor), a.is_power_of_two() as u32,
            small.next_power_of_two(), a.leading_ones() + a.trailing_ones() + a.count_zeros(),
        ]
    }

    fn signed_methods_agree(a: u32, b: u32) -> [i32; 8] {
        let (x, y) = (a as i32, b as i32);
        let divisor = if y == 0 || y == -1 { -3 } else { y };
        [
            x.rem_euclid(divisor), x.div_euclid(divisor), x.abs_diff(y) as i32, x.signum(),
            x.unsigned_abs() as i32, x.wrapping_neg().wrapping_abs(), x.wrapping_shl(b),
            x.is_negative() as i32 - y.is_positive() as i32,
        ]
    }

    fn float_methods_agree(a: u32, b: u32) -> [f32; 4] {
        let (x, y) = (a as i8 as f32 * SCALE, (b & 7) as f32 - 3.5);
        [x.rem_euclid(y), x.div_euclid(y), x.to_radians(), x.is_sign_positive() as u8 as f32]
    }

    fn any_integer_shifts_and_bools_compare(a: u32, b: u32) -> [u64; 3] {
        let mut x = a as u64;
        x <<= b as u8 & 31;
        [x >> (b as i64 & 63), ((a > 3) == (b > 3)) as u64, ((a > 3) & (true != (b > 3))) as u64]
    }
}

#[test]
fn the_fast_functions_are_near_the_accurate_ones() {
    #[device]
    fn errors(a: u32, _: u32) -> [f32; 11] {
        let x = (a % 1000 + 1) as f32 / 400.0;
        let pairs = [
            (x.fast_exp(), x.exp()),
            (x.fast_exp2(), x.exp2()),
            (x.fast_ln(), x.ln()),
            (x.fast_log2(), x.log2()),
            (x.fast_sin(), x.sin()),
            (x.fast_cos(), x.cos()),
            (x.fast_sqrt(), x.sqrt()),
            (x.fast_rsqrt(), x.sqrt().recip()),
            (x.fast_recip(), x.recip()),
            (x.fast_div(3.0), x / 3.0),
            (x.fast_tanh(), x.tanh()),
        ];
        pairs.map(|(fast, exact)| (fast - exact).abs() / exact.abs().max(1.0))
    }
    for errors in run::<[f32; 11]>(errors).unwrap() {
        assert!(errors[..10].iter().all(|&error| error < 2e-6) && errors[10] < 5e-4, "{errors:?}");
    }
    let difference = |a: Val<u32>, _| a.cast::<f64>().fast_sin() - a.cast::<f64>().sin();
    assert!(run::<f64>(difference).unwrap().iter().all(|&difference| difference == 0.0));
}

/// For each type, a test of its quotients and remainders by constants, which become multiplications.
macro_rules! by_constants {
    ($($name:ident: $ty:ty, $($divisor:expr),*;)*) => {agree! {$(
        fn $name(a: u32, b: u32) -> [[$ty; 2]; 9] {
            let x = ((a as u64) << 32 | b as u64).rotate_left(a & 32) as $ty;
            let x = if a == 1 { <$ty>::MIN } else if a == 2 { <$ty>::MAX } else { x };
            [$([x / $divisor, x % $divisor]),*]
        }
    )*}};
}

by_constants! {
    u8_divides_by_constants: u8, 1, 2, 3, 7, 10, 127, 128, 129, 255;
    i8_divides_by_constants: i8, 1, 2, 3, -2, -7, 64, 127, -127, -128;
    i16_divides_by_constants: i16, 1, 2, 7, -3, -16, 1000, 32767, -32767, -32768;
    u32_divides_by_constants: u32, 1, 3, 7, 14, 32, 641, 0x7fff_ffff, 0x8000_0001, u32::MAX;
    i32_divides_by_constants: i32, 1, 2, 7, -3, -32, 641, i32::MAX, -i32::MAX, i32::MIN;
    u64_divides_by_constants: u64, 1, 3, 7, 14, 1 << 40, 274_177, (1 << 63) - 1, (1 << 63) + 1, u64::MAX;
    i64_divides_by_constants: i64, 1, 2, 7, -3, -(1 << 40), 1_000_000_007, i64::MAX, -i64::MAX, i64::MIN;
}
