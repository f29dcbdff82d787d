//! `#[device]` on functions, structs, `impl` blocks and traits.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use cuvee::kernel::{Float, Traceable, device};
use half::f16;

use super::assert_agree;

/// Declares the same items twice: as they are in `host`, and for the device in `gpu`.
macro_rules! twice {
    ($($item:item)*) => {
        mod host {
            use super::*;
            $($item)*
        }

        mod gpu {
            use super::*;
            $(#[device] $item)*
        }
    };
}

twice! {
    #[derive(Clone, Copy, Default)]
    pub struct Tally {
        count: u32,
        most: [u32; 2],
    }

    pub trait Measure {
        fn size(&self) -> u32;

        fn is_small(&self) -> bool {
            self.size() < 3
        }
    }

    impl Measure for Tally {
        fn size(&self) -> u32 {
            self.count
        }
    }

    impl Mul<u32> for Tally {
        type Output = u32;

        fn mul(self, factor: u32) -> u32 {
            self.most[0].wrapping_mul(factor) ^ self.most[1]
        }
    }

    impl Tally {
        fn note(&mut self, mut x: u32) {
            if x == 3 {
                return;
            }
            self.count += 1;
            x &= 63;
            if x > self.most[0] {
                self.most = [x, self.most[0]];
            }
        }
    }

    fn note_bits(tally: &mut Tally, bits: u32, change: impl Fn(u32) -> u32) {
        for i in 0..4 {
            if bits >> i & 1 == 1 {
                tally.note(change(i));
            }
        }
    }

    pub fn tally(a: u32, b: u32) -> [u32; 2] {
        let mut tally = if a > 5 { Tally { count: 1, most: [2, b & 1] } } else { Tally::default() };
        if b > 1 {
            note_bits(&mut tally, a, |i| if i == 0 { b } else { i });
            tally.note(7);
        }
        [tally * 3, tally.is_small() as u32]
    }

    pub fn power<const N: u32>(x: u32, exponent: u32) -> u32 {
        if exponent == 0 { N } else { x.wrapping_mul(power::<N>(x, exponent - 1)) }
    }
}

#[test]
fn methods_change_a_struct_under_conditions() {
    assert_agree("", host::tally, gpu::tally);
}

#[test]
fn a_function_recurses_until_a_constant_ends_it() {
    let five = || cuvee::kernel::Val::constant(5);
    assert_agree("", |a, _| host::power::<2>(a, 5), |a, _| gpu::power::<2>(a, five()));
}

#[test]
#[should_panic(expected = "can recurse only until a constant ends it")]
fn recursion_that_the_device_would_end_is_refused() {
    let _ = super::run::<u32>(gpu::power::<1>);
}

#[test]
fn a_generic_number_has_constants_and_casts() {
    #[device]
    fn top<T: Float, const N: usize>(row: [T; N]) -> T {
        let mut top = -T::INFINITY;
        for i in 0..N {
            if row[i] > top && row[i] != T::ONE {
                top = row[i];
            }
        }
        T::MIN.max(top * (0.5 as T))
    }
    #[device]
    fn both(a: u32, b: u32) -> [f32; 2] {
        let (x, y) = (a as u8, b as u8);
        [top([x as f32, y as f32]), top([x as f16, f16::from_f32(y as f32)]).to_f32()]
    }
    let on_host = |a, b| {
        let top = [a as u8, b as u8].into_iter().filter(|&x| x != 1).max();
        [f32::MIN, f16::MIN.into()].map(|least| top.map_or(least, |top| f32::from(top) / 2.0))
    };
    assert_agree("", on_host, both);
}

#[derive(Clone, Copy, Debug, Pod, Zeroable, Traceable)]
#[repr(C)]
struct Span {
    low: u32,
    high: [u32; 2],
}

#[test]
fn a_derived_struct_is_a_value_on_the_device() {
    const EMPTY: Span = Span { low: 9, high: [0, 0] };
    #[device]
    fn on_device(a: u32, b: u32) -> SpanVal {
        let mut span = EMPTY;
        if a < b {
            span = SpanVal { low: a, high: [b, 1] };
        }
        span
    }
    assert_agree("", |a, b| if a < b { Span { low: a, high: [b, 1] } } else { EMPTY }, on_device);
}
