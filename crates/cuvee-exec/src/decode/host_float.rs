//! Vector forms of the floating-point instructions that kernels use most. Each gives the same bits as
//! the general rule, which serves whatever is not here.

use super::Slot;
use super::float::extreme;
use super::lowering::Lowering;
use super::mode::Mode;
use crate::number::{Format, Rounding};

/// The GPU has one single-precision NaN.
#[inline(always)]
fn canonical(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fff_ffff) } else { value }
}

/// `a * b + c` in any mode, with subnormals flushed if `mode` says so.
#[inline(always)]
fn fused(mode: Mode, a: f32, b: f32, c: f32) -> f32 {
    let input = |x: f32| {
        f64::from(if mode.flush & (x.abs() < f32::MIN_POSITIVE) { 0f32.copysign(x) } else { x })
    };
    // The product is exact in double precision, and so is the error of the sum.
    let (product, c) = (input(a) * input(b), input(c));
    let sum = if mode.rounding == Rounding::Down { -(-product - c) } else { product + c };
    let error = (product - (sum - (sum - product))) + (c - (sum - product));
    // Rounding to odd first makes rounding twice the same as rounding once.
    let inward = u64::from((error < 0.0) != (sum < 0.0));
    let odd = if error.abs() > 0.0 { f64::from_bits((sum.to_bits() - inward) | 1) } else { sum };
    let outward = mode.rounding == if odd < 0.0 { Rounding::Down } else { Rounding::Up };
    let directed = mode.rounding != Rounding::NearestEven;
    let narrow = |exact: f64| {
        let nearest = exact as f32;
        let beyond = f64::from(nearest).abs() - exact.abs();
        let step =
            i32::from(outward & (beyond < 0.0)) - i32::from(directed & !outward & (beyond > 0.0));
        f32::from_bits(nearest.to_bits().wrapping_add_signed(step))
    };
    let tiny = mode.flush & (narrow(2.0 * odd).abs() < 2.0 * f32::MIN_POSITIVE);
    canonical(if tiny { 0f32.copysign(odd as f32) } else { narrow(odd) })
}

impl Lowering<'_, '_, '_> {
    /// Returns false if the instruction has no vector form.
    pub fn host_arithmetic(
        &mut self,
        operation: &str,
        d: Slot,
        src: [Slot; 3],
        mode: Mode,
    ) -> bool {
        macro_rules! nearest {
            ($t:ty, $finish:expr) => {
                match operation {
                    "add" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a + b)),
                    "sub" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a - b)),
                    "mul" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a * b)),
                    "div" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a / b)),
                    "rcp" => self.ternary(d, src, |a: $t, (), ()| $finish(1.0 / a)),
                    "sqrt" => self.ternary(d, src, |a: $t, (), ()| $finish(a.sqrt())),
                    "fma" | "mad" => {
                        self.ternary(d, src, |a: $t, b: $t, c: $t| $finish(a.mul_add(b, c)))
                    }
                    _ => return false,
                }
            };
        }
        match mode.format {
            _ if mode.is_clamped() => return false,
            Format::F32 if mode.is_plain() => nearest!(f32, canonical),
            Format::F64 if mode.is_plain() => nearest!(f64, std::convert::identity),
            Format::F32 => {
                let [a, b, _] = src;
                let mut constant = |value: f32| self.constant(value.to_bits().into(), false);
                let src = match operation {
                    "add" => [b, constant(1.0), a],
                    "sub" => [b, constant(-1.0), a],
                    // The zero that leaves the sign of either zero as it is.
                    "mul" => {
                        [a, b, constant(if mode.rounding == Rounding::Down { 0.0 } else { -0.0 })]
                    }
                    "fma" | "mad" => src,
                    _ => return false,
                };
                self.ternary(d, src, move |a, b, c| fused(mode, a, b, c));
            }
            _ => return false,
        }
        true
    }

    pub fn host_extreme(&mut self, d: Slot, [a, b, _]: [Slot; 3], max: bool) {
        self.binary(d, [a, b], move |a: f32, b: f32| {
            canonical(extreme(a.into(), b.into(), max) as f32)
        });
    }

    /// Returns false if the conversion, which rounds to a `whole` number if asked, has no vector form.
    pub fn host_conversion(
        &mut self,
        d: Slot,
        a: Slot,
        from: Format,
        whole: Option<Rounding>,
        mode: Mode,
    ) -> bool {
        let only_saturates = Mode { saturate: false, ..mode }.is_plain();
        match (mode.format, from, whole) {
            _ if d.is_wide() != (mode.format == Format::F64) => return false,
            (Format::F64, Format::F32, None) if mode.is_plain() => {
                self.unary(d, a, |a: f32| f64::from(a))
            }
            (Format::F32, Format::F64, None) if mode.is_plain() => {
                self.unary(d, a, |a: f64| canonical(a as f32))
            }
            (Format::F32, Format::F32, None) if mode.saturate && only_saturates => {
                self.unary(d, a, |a: f32| if a > 0.0 { a.min(1.0) } else { 0.0 });
            }
            (Format::F32, Format::F32, Some(whole)) if mode.is_plain() => {
                self.unary(d, a, move |a: f32| canonical(whole.to_integer(a.into()) as f32));
            }
            _ => return false,
        }
        true
    }
}
