//! Floating-point arithmetic.
//!
//! Approximate instructions give the host's result, which is within PTX's stated error.

use super::integer::each_half;
use super::lowering::{Lowering, by_width};
use super::mode::Mode;
use super::{LaneFn, Lowered, Slot, unsupported};
use crate::number::{Exact, Format};
use crate::parse::Type;

const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2";

/// The lesser or greater, where -0 is below +0 and a NaN gives way to a number.
#[inline]
pub(super) fn extreme(a: f64, b: f64, max: bool) -> f64 {
    let a_is_less = (a < b) | (a == b) & a.is_sign_negative();
    if a.is_nan() | !b.is_nan() & (a_is_less == max) { b } else { a }
}

impl Lowering<'_, '_, '_> {
    pub fn float(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in(FLOATS)?;
        let mode = Mode::read(ty, &mut self.modifiers);
        if operation == "testp" {
            return self.test_float(ty, mode.format);
        }
        let arity = match operation {
            "fma" | "mad" => 3,
            "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" => 2,
            _ => 1,
        };
        let (d, mut src) = (self.dst(ty)?, [Slot::NONE; 3]);
        self.sources(ty, &mut src[..arity])?;
        let approximate = self.modifiers.any_of("approx full") == Some("approx");
        let f = match operation {
            "min" | "max" => {
                self.float_extreme(d, src, ty, mode, operation == "max");
                return Ok(());
            }
            "abs" | "neg" | "copysign" => {
                self.set_sign(operation, d, src, ty, mode);
                return Ok(());
            }
            "div" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh"
                if approximate =>
            {
                approximation(operation, mode)
            }
            _ if self.host_arithmetic(operation, d, src, mode) => return Ok(()),
            _ => rounded(operation, mode)?,
        };
        self.boxed_lanes(d, &src, each_half(ty, f));
        Ok(())
    }

    fn set_sign(&mut self, operation: &str, d: Slot, src: [Slot; 3], ty: Type, mode: Mode) {
        let (format, sign) = (mode.format, mode.format.sign());
        let (keep, flip) = if operation == "abs" { (!sign, 0) } else { (u64::MAX, sign) };
        let f: LaneFn = match operation {
            "copysign" => Box::new(move |[from, magnitude, ..]| from & sign | magnitude & !sign),
            _ if !mode.flush && !ty.is_packed() => {
                return by_width!(d, T => self.unary(d, src[0], move |a: T| a & keep as T ^ flip as T));
            }
            _ => Box::new(move |[a, ..]| format.flushed(a, mode.flush) & keep ^ flip),
        };
        self.boxed_lanes(d, &src, each_half(ty, f));
    }

    fn float_extreme(&mut self, d: Slot, src: [Slot; 3], ty: Type, mode: Mode, max: bool) {
        let keep_nan = self.modifiers.take("NaN");
        let by_magnitude = self.modifiers.take("xorsign") && self.modifiers.take("abs");
        let sign = if by_magnitude { mode.format.sign() } else { 0 };
        if mode.format == Format::F32 && !(mode.flush || keep_nan || by_magnitude) {
            return self.host_extreme(d, src, max);
        }
        let f = move |[a, b, ..]: [u64; 4]| {
            let (x, y) = (mode.input(a & !sign), mode.input(b & !sign));
            let result = extreme(x, y, max);
            if result.is_nan() || keep_nan && (x.is_nan() || y.is_nan()) {
                return mode.format.nan();
            }
            let chosen = if result.to_bits() == x.to_bits() { a } else { b };
            mode.format.flushed(chosen, mode.flush) & !sign | (a ^ b) & sign
        };
        self.boxed_lanes(d, &src, each_half(ty, Box::new(f)));
    }

    fn test_float(&mut self, ty: Type, format: Format) -> Lowered {
        let test = self.modifiers.one_of("finite infinite number notanumber normal subnormal")?;
        let (d, a) = (self.dst(Type::PREDICATE)?, self.src(1, ty)?);
        self.lanes(d, &[a], move |[a, ..]| {
            let (value, subnormal) = (format.decode(a), format.is_subnormal(a));
            let holds = match test {
                "finite" => value.is_finite(),
                "infinite" => value.is_infinite(),
                "number" => !value.is_nan(),
                "notanumber" => value.is_nan(),
                // PTX counts zeros as normal.
                "normal" => value.is_finite() && !subnormal,
                _ => subnormal,
            };
            u64::from(holds).wrapping_neg()
        });
        Ok(())
    }
}

fn rounded(operation: &str, mode: Mode) -> Lowered<LaneFn> {
    let product = move |a, b| Exact::product(mode.input(a), mode.input(b));
    Ok(match operation {
        "add" => Box::new(move |[a, b, ..]| mode.add(a, b)),
        "sub" => Box::new(move |[a, b, ..]| mode.add(a, b ^ mode.format.sign())),
        "mul" => Box::new(move |[a, b, ..]| mode.output(product(a, b))),
        "fma" | "mad" => Box::new(move |[a, b, c, _]| {
            mode.output(product(a, b).plus(mode.input(c), mode.rounding))
        }),
        "div" => {
            Box::new(move |[a, b, ..]| mode.output(Exact::quotient(mode.input(a), mode.input(b))))
        }
        "rcp" => Box::new(move |[a, ..]| mode.output(Exact::quotient(1.0, mode.input(a)))),
        "sqrt" => Box::new(move |[a, ..]| mode.output(Exact::root(mode.input(a)))),
        _ => return unsupported("it needs .approx"),
    })
}

fn approximation(operation: &str, mode: Mode) -> LaneFn {
    let f: fn(f64, f64) -> f64 = match operation {
        // It multiplies by the reciprocal, which is flushed to zero for the largest divisors.
        "div" => |a, b| if b.abs() > 2f64.powi(126) { a * 0f64.copysign(b) } else { a / b },
        "rcp" => |a, _| a.recip(),
        "sqrt" => |a, _| a.sqrt(),
        "rsqrt" => |a, _| a.sqrt().recip(),
        "sin" => |a, _| a.sin(),
        "cos" => |a, _| a.cos(),
        "lg2" => |a, _| a.log2(),
        "ex2" => |a, _| a.exp2(),
        _ => |a, _| a.tanh(),
    };
    if mode.format == Format::F32 {
        return Box::new(move |[a, b, ..]| match f(mode.input(a), mode.input(b)) as f32 {
            nan if nan.is_nan() => Format::F32.nan(),
            value => Format::F32.flushed(value.to_bits().into(), mode.flush),
        });
    }
    // The `.ftz.f64` forms read and write only the upper word.
    let used = if mode.format == Format::F64 && mode.flush { u64::MAX << 32 } else { u64::MAX };
    Box::new(move |[a, b, ..]| mode.output(f(mode.input(a & used), mode.input(b)).into()) & used)
}
