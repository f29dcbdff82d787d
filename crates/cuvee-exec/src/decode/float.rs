//! Floating-point arithmetic.
//!
//! Approximate instructions give the host's result, which is within PTX's stated error.

use super::integer::each_half;
use super::lowering::Lowering;
use super::modifiers::Modifiers;
use super::{LaneFn, Lowered, Slot, unsupported};
use crate::number::{Exact, Format, Rounding};
use crate::parse::Type;

pub(super) const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2";

/// How an instruction reads its operands and finishes its result.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    /// `.ftz`
    pub flush: bool,
    /// `.sat`: clamp to the range from 0 to 1.
    pub saturate: bool,
    pub relu: bool,
}

impl Mode {
    pub fn plain(format: Format) -> Self {
        Self { format, rounding: Rounding::NearestEven, flush: false, saturate: false, relu: false }
    }

    pub fn read(ty: Type, modifiers: &mut Modifiers<'_>) -> Self {
        Self {
            format: ty.format().unwrap_or(Format::F32),
            rounding: modifiers.rounding().unwrap_or(Rounding::NearestEven),
            flush: modifiers.take("ftz"),
            saturate: modifiers.take("sat"),
            relu: modifiers.take("relu"),
        }
    }

    #[inline(never)]
    pub fn input(&self, bits: u64) -> f64 {
        self.format.decode(self.format.flushed(bits, self.flush))
    }

    #[inline(never)]
    pub fn output(&self, value: Exact) -> u64 {
        let format = self.format;
        let bits = format.flushed(format.encode(value, self.rounding), self.flush);
        if !self.saturate && !self.relu {
            return bits;
        }
        match format.decode(bits) {
            value if value.is_nan() && self.relu => bits,
            value if value > 1.0 && self.saturate => format.nearest(1.0),
            value if value > 0.0 => bits,
            _ => 0,
        }
    }

    pub fn add(&self, a: u64, b: u64) -> u64 {
        self.output(Exact::from(self.input(a)).plus(self.input(b), self.rounding))
    }
}

/// The GPU has one single-precision NaN.
#[inline]
fn canonical(value: f32) -> f32 {
    if value.is_nan() { f32::from_bits(0x7fff_ffff) } else { value }
}

/// The lesser or greater, where -0 is below +0 and a NaN gives way to a number.
#[inline]
pub(super) fn extreme(a: f64, b: f64, max: bool) -> f64 {
    let a_is_less = a < b || a == b && a.is_sign_negative();
    if a.is_nan() || !b.is_nan() && a_is_less == max { b } else { a }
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
            "min" | "max" => self.float_extreme(mode, operation == "max"),
            "abs" | "neg" | "copysign" => return Ok(self.set_sign(operation, d, src, ty, mode)),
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

    /// Emits the host's own instruction, if it has one that rounds as asked.
    fn host_arithmetic(&mut self, operation: &str, d: Slot, src: [Slot; 3], mode: Mode) -> bool {
        macro_rules! emit {
            ($t:ty, $finish:expr) => {
                match operation {
                    "add" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a + b)),
                    "sub" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a - b)),
                    "mul" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a * b)),
                    "div" => self.ternary(d, src, |a: $t, b: $t, ()| $finish(a / b)),
                    "fma" | "mad" => {
                        self.ternary(d, src, |a: $t, b: $t, c: $t| $finish(a.mul_add(b, c)))
                    }
                    "sqrt" => self.ternary(d, src, |a: $t, (), ()| $finish(a.sqrt())),
                    _ => return false,
                }
            };
        }
        match mode.format {
            _ if mode.rounding != Rounding::NearestEven
                || mode.flush
                || mode.saturate
                || mode.relu =>
            {
                return false;
            }
            Format::F32 => emit!(f32, canonical),
            Format::F64 => emit!(f64, std::convert::identity),
            _ => return false,
        }
        true
    }

    fn set_sign(&mut self, operation: &str, d: Slot, src: [Slot; 3], ty: Type, mode: Mode) {
        let (format, sign) = (mode.format, mode.format.sign());
        let (keep, flip) = if operation == "abs" { (!sign, 0) } else { (u64::MAX, sign) };
        let f: LaneFn = match operation {
            "copysign" => Box::new(move |[from, magnitude, ..]| from & sign | magnitude & !sign),
            _ => Box::new(move |[a, ..]| format.flushed(a, mode.flush) & keep ^ flip),
        };
        self.boxed_lanes(d, &src, each_half(ty, f));
    }

    fn float_extreme(&mut self, mode: Mode, max: bool) -> LaneFn {
        let keep_nan = self.modifiers.take("NaN");
        let by_magnitude = self.modifiers.take("xorsign") && self.modifiers.take("abs");
        let sign = if by_magnitude { mode.format.sign() } else { 0 };
        Box::new(move |[a, b, ..]| {
            let (x, y) = (mode.input(a & !sign), mode.input(b & !sign));
            let result = extreme(x, y, max);
            if result.is_nan() || keep_nan && (x.is_nan() || y.is_nan()) {
                return mode.format.nan();
            }
            let chosen = if result.to_bits() == x.to_bits() { a } else { b };
            mode.format.flushed(chosen, mode.flush) & !sign | (a ^ b) & sign
        })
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
    // The `.ftz.f64` forms read and write only the upper word.
    let used = if mode.format == Format::F64 && mode.flush { u64::MAX << 32 } else { u64::MAX };
    Box::new(move |[a, b, ..]| mode.output(f(mode.input(a & used), mode.input(b)).into()) & used)
}
