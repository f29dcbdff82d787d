//! Floating-point arithmetic.

use super::bits::{AND, XOR};
use super::lowering::Lowering;
use super::{Approximation, FloatClass, FloatOp, Lowered, Scalar, Slot, Vector, unsupported};
use crate::number::{Format, Mode, Rounding};
use crate::parse::Type;

const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2";

impl Lowering<'_, '_, '_> {
    pub fn float(&mut self, name: &str) -> Lowered {
        let ty = self.modifiers.ty_in(FLOATS)?;
        let (mode, operation) = (self.modifiers.mode(ty), self.float_operation(name)?);
        let arity = match name {
            "fma" | "mad" => 3,
            "add" | "sub" | "mul" | "div" | "min" | "max" | "copysign" => 2,
            _ => 1,
        };
        let d = self.dst(if name == "testp" { Type::PREDICATE } else { ty })?;
        let mut src = [Slot::NONE; 3];
        self.sources(ty, &mut src[..arity])?;
        if mode.is_clamped() || ty.is_packed() || !self.vector_float(operation, mode, d, src) {
            self.scalar(Scalar::Float(operation, mode).for_type(ty), d, &src);
        }
        Ok(())
    }

    fn float_operation(&mut self, name: &str) -> Lowered<FloatOp> {
        let approximate = self.modifiers.any_of("approx full") == Some("approx");
        Ok(match name {
            "add" => FloatOp::Add,
            "sub" => FloatOp::Subtract,
            "mul" => FloatOp::Multiply,
            "fma" | "mad" => FloatOp::Fused,
            "abs" => FloatOp::Absolute,
            "neg" => FloatOp::Negate,
            "copysign" => FloatOp::CopySign,
            "min" | "max" => FloatOp::Extreme {
                max: name == "max",
                keeps_nan: self.modifiers.take("NaN"),
                by_magnitude: self.modifiers.take("xorsign") && self.modifiers.take("abs"),
            },
            "testp" => FloatOp::Test(
                match self.modifiers.one_of("finite infinite number notanumber normal subnormal")? {
                    "finite" => FloatClass::Finite,
                    "infinite" => FloatClass::Infinite,
                    "number" => FloatClass::Number,
                    "notanumber" => FloatClass::NotANumber,
                    "normal" => FloatClass::Normal,
                    _ => FloatClass::Subnormal,
                },
            ),
            _ if approximate => FloatOp::Approximate(match name {
                "div" => Approximation::Divide,
                "rcp" => Approximation::Reciprocal,
                "sqrt" => Approximation::Root,
                "rsqrt" => Approximation::ReciprocalRoot,
                "sin" => Approximation::Sine,
                "cos" => Approximation::Cosine,
                "lg2" => Approximation::Log2,
                "ex2" => Approximation::Exp2,
                _ => Approximation::Tanh,
            }),
            "div" => FloatOp::Divide,
            "rcp" => FloatOp::Reciprocal,
            "sqrt" => FloatOp::Root,
            _ => return unsupported("it needs .approx"),
        })
    }

    /// A single-precision value, with subnormals flushed if asked.
    pub fn flushed(&mut self, a: Slot, flush: bool) -> Slot {
        if flush { self.derived([Vector::FlushF32; 2], &[a]) } else { a }
    }

    /// Emits the operation as vector operations that give the same bits, or else returns false.
    fn vector_float(&mut self, operation: FloatOp, mode: Mode, d: Slot, src: [Slot; 3]) -> bool {
        use Vector::*;
        let ([a, b, _], format, sign) = (src, mode.format, mode.format.sign());
        let (single, nearest) = (format == Format::F32, mode.is_plain() && format.bits() >= 32);
        let mut constant = |value: f64| self.constant(format.nearest(value), d.is_wide());
        let in_mode = [FusedInModeF32 { rounding: mode.rounding, flush: mode.flush }; 2];
        let (vectors, src) = match operation {
            FloatOp::Add if nearest => ([AddF32, AddF64], src),
            FloatOp::Subtract if nearest => ([SubtractF32, SubtractF64], src),
            FloatOp::Multiply if nearest => ([MultiplyF32, MultiplyF64], src),
            FloatOp::Fused if nearest => ([FusedF32, FusedF64], src),
            FloatOp::Divide if nearest => ([DivideF32, DivideF64], src),
            FloatOp::Reciprocal if nearest => ([DivideF32, DivideF64], [constant(1.0), a, b]),
            FloatOp::Root if nearest => ([RootF32, RootF64], src),
            FloatOp::Add if single => (in_mode, [b, constant(1.0), a]),
            FloatOp::Subtract if single => (in_mode, [b, constant(-1.0), a]),
            FloatOp::Multiply if single => {
                // The zero that leaves the sign of either zero as it is.
                (
                    in_mode,
                    [a, b, constant(if mode.rounding == Rounding::Down { 0.0 } else { -0.0 })],
                )
            }
            FloatOp::Fused if single => (in_mode, src),
            FloatOp::Absolute if !mode.flush => (AND, [a, self.constant(!sign, d.is_wide()), b]),
            FloatOp::Negate if !mode.flush => (XOR, [a, self.constant(sign, d.is_wide()), b]),
            _ => return single && self.vector_single(operation, mode.flush, d, [a, b]),
        };
        self.by_width(vectors, d, &src);
        true
    }

    /// The same for the operations in which `.ftz` just flushes the operands and the result.
    fn vector_single(
        &mut self,
        operation: FloatOp,
        flush: bool,
        d: Slot,
        [a, b]: [Slot; 2],
    ) -> bool {
        let (vector, src) = match operation {
            FloatOp::Extreme { max, keeps_nan: false, by_magnitude: false } => {
                (Vector::ExtremeF32 { max }, [self.flushed(a, flush), self.flushed(b, flush)])
            }
            FloatOp::Approximate(Approximation::Reciprocal) => {
                let one = self.constant(1f32.to_bits().into(), false);
                (Vector::DivideF32, [one, self.flushed(a, flush)])
            }
            FloatOp::Approximate(Approximation::Root) => {
                (Vector::RootF32, [self.flushed(a, flush), b])
            }
            FloatOp::Approximate(Approximation::Exp2) => (Vector::Exp2F32, [a, b]),
            _ => return false,
        };
        let result = self.derived([vector; 2], &src);
        let result = self.flushed(result, flush);
        self.copy(d, result);
        true
    }
}
