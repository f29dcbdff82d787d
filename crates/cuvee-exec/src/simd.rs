//! Uses the host's wider vector instructions where it has them. Stock x86-64 builds assume only SSE2.

use crate::code::Test;
use crate::lanes::lanes_where;

/// Which instructions the running code may use. It is a constant in each copy of that code.
#[derive(Clone, Copy)]
pub(crate) struct Simd {
    #[cfg(target_arch = "x86_64")]
    has_avx2: bool,
}

/// Calls `f`, in a copy that is built for AVX2 if the host has it. `f` must be marked
/// `#[inline(always)]`, since only what is inlined gains the instructions.
#[inline(always)]
pub(crate) fn with_simd<R>(f: impl FnOnce(Simd) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        static HAS_AVX2: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            has!("avx2")
                && has!("fma")
                && has!("bmi1")
                && has!("bmi2")
                && has!("popcnt")
                && has!("lzcnt")
        });
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt,lzcnt")]
        #[inline(never)]
        fn with_avx2<R>(f: impl FnOnce(Simd) -> R) -> R {
            f(Simd { has_avx2: true })
        }
        if *HAS_AVX2 {
            // SAFETY: the processor has the features that the function is built for.
            return unsafe { with_avx2(f) };
        }
    }
    as_built(f)
}

#[inline(never)]
fn as_built<R>(f: impl FnOnce(Simd) -> R) -> R {
    f(Simd {
        #[cfg(target_arch = "x86_64")]
        has_avx2: false,
    })
}

/// The same, for code that leaves the choice of instructions to the compiler.
#[inline(always)]
pub(crate) fn vectorized<R>(f: impl FnOnce() -> R) -> R {
    with_simd(
        #[inline(always)]
        |_| f(),
    )
}

impl Simd {
    /// The lanes in which a comparison holds. Every branch needs such a mask, and compilers do not find
    /// the host's instruction for it.
    #[inline(always)]
    pub fn test(self, test: Test, a: &[i32; 32], b: &[i32; 32]) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            use std::arch::x86_64::*;
            let (a, b): ([__m256i; 4], [__m256i; 4]) =
                (bytemuck::must_cast(*a), bytemuck::must_cast(*b));
            macro_rules! mask_of {
                (|$a:ident, $b:ident| $holds:expr) => {{
                    let mut mask = 0;
                    for (part, ($a, $b)) in a.into_iter().zip(b).enumerate() {
                        // SAFETY: `has_avx2` is set only where the processor has these instructions.
                        mask |= unsafe { _mm256_movemask_ps(_mm256_castsi256_ps($holds)) } << (8 * part);
                    }
                    mask as u32
                }};
            }
            return match test {
                Test::Equal => mask_of!(|a, b| _mm256_cmpeq_epi32(a, b)),
                Test::LessUnsigned => {
                    !mask_of!(|a, b| _mm256_cmpeq_epi32(a, _mm256_max_epu32(a, b)))
                }
                Test::LessSigned => mask_of!(|a, b| _mm256_cmpgt_epi32(b, a)),
            };
        }
        match test {
            Test::Equal => lanes_where(|lane| a[lane] == b[lane]),
            Test::LessUnsigned => lanes_where(|lane| (a[lane] as u32) < b[lane] as u32),
            Test::LessSigned => lanes_where(|lane| a[lane] < b[lane]),
        }
    }

    /// The lanes in which a predicate holds.
    #[inline(always)]
    pub fn truth(self, predicate: &[i32; 32]) -> u32 {
        self.test(Test::LessSigned, predicate, &[0; 32])
    }
}

/// Asks for the two cache lines at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: u64) {
    #[cfg(target_arch = "x86_64")]
    for line in [address, address.wrapping_add(64)] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(line as usize)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
