//! The elements that chains are timed on. `peers/chains.h` has the same.

use bytemuck::Pod;
use cuvee::algorithm::{Traceable, Val};

use crate::data::scramble;

/// An unsigned integer, or an array of them that adds lane by lane.
pub trait Element: Traceable + Pod + Default + PartialEq {
    fn from_word(word: u64) -> Self;
    fn plus(self, other: Self) -> Self;
    /// Of an array, whether the first lane is.
    fn is_odd(self) -> bool;
    fn traced_twice(x: Self::Val) -> Self::Val;
    fn traced_is_odd(x: Self::Val) -> Val<bool>;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Element for $integer {
            fn from_word(word: u64) -> Self {
                word as Self
            }

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn is_odd(self) -> bool {
                self & 1 == 1
            }

            fn traced_twice(x: Val<Self>) -> Val<Self> {
                x + x
            }

            fn traced_is_odd(x: Val<Self>) -> Val<bool> {
                (x & 1).eq(1)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64);

impl<T: Element, const N: usize> Element for [T; N]
where
    Self: Default,
{
    fn from_word(word: u64) -> Self {
        std::array::from_fn(|lane| T::from_word(scramble(word ^ lane as u64)))
    }

    fn plus(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane].plus(other[lane]))
    }

    fn is_odd(self) -> bool {
        self[0].is_odd()
    }

    fn traced_twice(x: Self::Val) -> Self::Val {
        x.map(T::traced_twice)
    }

    fn traced_is_odd(x: Self::Val) -> Val<bool> {
        T::traced_is_odd(x[0])
    }
}

/// The map `x * scale + shift` with an odd scale, in the low half of a word. Composing these is
/// associative, and does not commute.
pub mod affine {
    use super::Val;

    pub fn from_word(word: u64) -> [u32; 2] {
        [word as u32 | 1, (word >> 32) as u32]
    }

    pub fn then(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
        [a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1])]
    }

    pub fn traced_then(a: [Val<u32>; 2], b: [Val<u32>; 2]) -> [Val<u32>; 2] {
        [a[0] * b[0], a[1] * b[0] + b[1]]
    }
}

/// Whether a positive result is as near to the exact one as rounding leaves it.
pub fn is_near(result: f32, exact: f64) -> bool {
    (f64::from(result) - exact).abs() <= exact * 1e-5
}
