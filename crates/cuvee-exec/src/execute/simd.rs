//! Uses the host's wider vector instructions where it has them. Stock x86-64 builds assume only SSE2.

use super::{Lane, Row};

/// Computes every lane of the first row from the other three.
pub(crate) type RowFn = Box<dyn Fn(&mut Row, &Row, &Row, &Row) + Send + Sync>;

/// Evaluates `$body` twice over: once in a function built for AVX2, and once as it is.
/// Only what is inlined into the body, or is a closure written in it, gains the instructions.
macro_rules! for_the_host {
    (fn <$($generic:ident: $bound:path),*>($f:ident: $ty:ty) -> $result:ty $body:block) => {{
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx2,fma,bmi1,bmi2,popcnt")]
            fn with_avx2<$($generic: $bound),*>($f: $ty) -> $result $body
            if has_avx2() {
                // SAFETY: the processor has the features that the function is built for.
                return unsafe { with_avx2($f) };
            }
        }
        $body
    }};
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn has_avx2() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("popcnt")
}

pub(crate) fn row_fn<A: Lane, B: Lane, C: Lane, D: Lane>(
    f: impl Fn(A, B, C) -> D + Copy + Send + Sync + 'static,
) -> RowFn {
    for_the_host!(fn <A: Lane, B: Lane, C: Lane, D: Lane>(f: impl Fn(A, B, C) -> D + Copy + Send + Sync + 'static) -> RowFn {
        Box::new(move |d: &mut Row, a: &Row, b: &Row, c: &Row| {
            for lane in 0..32 {
                f(A::get(a, lane), B::get(b, lane), C::get(c, lane)).set(d, lane);
            }
        })
    })
}

/// Calls `f`, which must be marked `#[inline(always)]`.
#[inline(always)]
pub(super) fn vectorized<R>(f: impl FnOnce() -> R) -> R {
    for_the_host!(fn <R: Sized>(f: impl FnOnce() -> R) -> R { f() })
}

/// Asks for the two cache lines at `address`, which need not be valid.
#[inline(always)]
pub(super) fn prefetch(address: u64) {
    #[cfg(target_arch = "x86_64")]
    for line in [address, address.wrapping_add(64)] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(line as usize)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
