//! Keys that lead a sort down each of its paths, and the order that `std` gives them.

use std::cmp::Ordering;
use std::fmt::Debug;

use cuvee::algorithm::Number;
use fastrand::Rng;
use half::{bf16, f16};

pub trait Key: Number + Debug {
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! keys {
    ($method:ident: $($ty:ty),*) => {$(
        impl Key for $ty {
            fn order(&self, other: &Self) -> Ordering {
                self.$method(other)
            }
        }
    )*};
}
keys!(cmp: u8, i8, u16, i16, u32, i32, u64, i64, usize);
keys!(total_cmp: f16, bf16, f32, f64);

#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    Random,
    Sorted,
    Reversed,
    AllEqual,
    /// Long segments of equal keys.
    FewDistinct,
    /// Every key about this many times, which crowds the bins of the finish.
    Repeated(usize),
    /// Few bits are set, so every digit is needed.
    Sparse,
    /// Only the lowest bits vary.
    Small(u32),
    /// The top digit has two values, so that the sweep needs two passes.
    TwoHalves,
    /// The top digits are the same as each other, so segments are longer than their counts suggest.
    Clustered,
    /// Half the keys are one value.
    OneCommon,
    /// Few distinct keys, and one near the end that has the lowest byte of another, which no
    /// count can show.
    OneStray,
    /// The least and the greatest bit patterns, which must not be mistaken for padding.
    Extremes,
}

impl Distribution {
    pub const ALL: [Self; 15] = [
        Self::Random,
        Self::Sorted,
        Self::Reversed,
        Self::AllEqual,
        Self::FewDistinct,
        Self::Repeated(6),
        Self::Repeated(90),
        Self::Sparse,
        Self::Small(7),
        Self::Small(21),
        Self::TwoHalves,
        Self::Clustered,
        Self::OneCommon,
        Self::OneStray,
        Self::Extremes,
    ];

    pub fn keys<T: Key>(self, rng: &mut Rng, len: usize) -> Vec<T> {
        let bits = 8 * size_of::<T>() as u32;
        let (salt, top) = (rng.u64(..), |byte: u64| byte << (bits - 8));
        let named = |name: usize| Rng::with_seed(salt ^ name as u64).u64(..);
        let word = |i: usize| match self {
            Self::Random | Self::Sorted | Self::Reversed => rng.u64(..),
            Self::AllEqual => salt,
            Self::FewDistinct => named(rng.usize(..3)),
            Self::Repeated(times) => named(rng.usize(..=len / times)),
            Self::Sparse => rng.u64(..) & rng.u64(..) & rng.u64(..) & rng.u64(..) & rng.u64(..),
            Self::Small(bits) => rng.u64(..1 << bits),
            Self::TwoHalves => rng.u64(..top(2).max(2)),
            Self::Clustered => (rng.u64(1..4) * 0x0101_0101_0101_0101) ^ rng.u64(..256),
            Self::OneCommon if rng.bool() => salt,
            Self::OneCommon => rng.u64(..),
            Self::OneStray if i + 2 == len => named(0) & !0xff | named(1) & 0xff,
            Self::OneStray => named(i % 3),
            Self::Extremes => [0, top(0x80), !top(0x80), u64::MAX, rng.u64(..)][rng.usize(..5)],
        };
        let key = |word: u64| bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<T>()]);
        let mut keys: Vec<T> = (0..len).map(word).map(key).collect();
        match self {
            Self::Sorted => keys.sort_by(T::order),
            Self::Reversed => keys.sort_by(|a, b| b.order(a)),
            _ => {}
        }
        keys
    }
}

/// The indices of the keys in stable order.
pub fn sorted_indices<T: Key>(keys: &[T], is_descending: bool) -> Vec<usize> {
    let mut indices: Vec<_> = (0..keys.len()).collect();
    indices.sort_by(
        |&a, &b| if is_descending { keys[b].order(&keys[a]) } else { keys[a].order(&keys[b]) },
    );
    indices
}
