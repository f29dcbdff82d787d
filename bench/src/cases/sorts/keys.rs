//! The keys that the sorts are given, and the checks of their order.

use std::cmp::Ordering;
use std::f64::consts::TAU;

use cuvee::algorithm::Number;
use rayon::prelude::*;

use crate::data::{Spread, fingerprint, random, scramble};

pub trait Key: Number + Default + PartialOrd + Send + Sync {}
impl<T: Number + Default + PartialOrd + Send + Sync> Key for T {}

/// Integers made of the top bits of a word.
pub fn spread<K: Key>(spread: Spread, len: usize) -> Vec<K> {
    spread.keys(len, |word| bytemuck::pod_read_unaligned(&word.to_le_bytes()[8 - size_of::<K>()..]))
}

pub fn below_a_million(len: usize) -> Vec<u32> {
    random(len, |word| (word % 1_000_000) as u32)
}

fn fraction(word: u64) -> f64 {
    (word as f64 + 1.0) / 2f64.powi(64)
}

/// Normally distributed around zero, by the Box-Muller transform.
pub fn normal<K: Send>(len: usize, convert: fn(f64) -> K) -> Vec<K> {
    random(len, |word| {
        convert((-2.0 * fraction(word).ln()).sqrt() * (TAU * fraction(scramble(word))).cos())
    })
}

/// Nine-digit codes that occur a hundred times on average, and some far more often.
pub fn codes(len: usize) -> Vec<u32> {
    random(len, |word| {
        let product = fraction(word).powi(2) * len.div_ceil(100) as f64;
        (100_000_000 + scramble(product as u64) % 900_000_000) as u32
    })
}

/// Sixteen keys, but for one in 100,000 that differs from them in its low bits. No sample shows
/// those, and each makes a long run of keys need sorting.
pub fn strays(len: usize) -> Vec<u64> {
    random(len, |word| scramble(word % 16) ^ if word % 100_003 == 0 { word >> 40 } else { 0 })
}

/// Sixteen keys, and a last one made of two of them. No count of digits shows it, so this is the
/// input for which cuvee plans worst.
pub fn misleading(len: usize) -> Vec<u64> {
    let mut keys = spread(Spread::Few, len);
    keys[len - 1] = scramble(0) & !0xff | scramble(1) & 0xff;
    keys
}

/// Whether `sorted` has the same keys, each in that `order` to the next or equal to it.
pub fn is_sorted<K: Key>(keys: &[K], sorted: &[K], order: Ordering) -> bool {
    sorted.par_windows(2).all(|pair| pair[0].partial_cmp(&pair[1]) != Some(order.reverse()))
        && fingerprint(sorted) == fingerprint(keys)
}

/// Whether `place` gives the stable order. Pairs of a key and its place that rise strictly, and
/// are as many as the keys, can be nothing else.
pub fn is_stable_order<K: Key>(keys: &[K], place: impl Fn(usize) -> usize + Sync) -> bool {
    let pair = |i| keys.get(place(i)).map(|key| (key, place(i)));
    (0..keys.len()).into_par_iter().all(|i| pair(i).is_some() && (i == 0 || pair(i - 1) < pair(i)))
}
