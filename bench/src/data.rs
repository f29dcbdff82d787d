//! Seeded inputs, and what the checks of large results share.

use rayon::prelude::*;

/// SplitMix64: the `index`-th of a fixed sequence of well-mixed words.
pub fn scramble(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// `len` values, each made from a random word.
pub fn random<T: Send>(len: usize, from_word: impl Fn(u64) -> T + Sync) -> Vec<T> {
    (0..len).into_par_iter().map(|index| from_word(scramble(index as u64))).collect()
}

/// A float from 0 to 1.
pub fn fraction(word: u64) -> f32 {
    word as u16 as f32 / 65536.0
}

/// How keys are spread.
#[derive(Clone, Copy)]
pub enum Spread {
    Uniform,
    /// Zipf's law: the `k`-th of 2^24 keys occurs `1 / k` as often as the first.
    Zipf,
    /// 16 keys.
    Few,
    /// Uniform, in rising order.
    Sorted,
}

impl Spread {
    /// `len` keys, each the top bits of a word.
    pub fn keys<T: Send>(self, len: usize, from_word: impl Fn(u64) -> T + Sync) -> Vec<T> {
        let word = |index: usize| {
            let random = scramble(index as u64);
            match self {
                Self::Uniform => random,
                Self::Zipf => scramble((random as f64 / u64::MAX as f64 * 24.0).exp2() as u64),
                Self::Few => scramble(random % 16),
                Self::Sorted => index as u64 * (u64::MAX / len as u64),
            }
        };
        (0..len).into_par_iter().map(|index| from_word(word(index))).collect()
    }
}

/// `len` copies of `value`, with every page already faulted in.
pub fn resident<T: Copy + Send>(len: usize, value: T) -> Vec<T> {
    rayon::iter::repeat_n(value, len).collect()
}

/// Equal for two slices that hold the same values, of up to 8 bytes, in any order.
pub fn fingerprint<T: bytemuck::Pod + Sync>(values: &[T]) -> u64 {
    let bits = |x| bytemuck::bytes_of(x).iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    values.par_iter().map(|value| scramble(bits(value))).reduce(|| 0, u64::wrapping_add)
}
