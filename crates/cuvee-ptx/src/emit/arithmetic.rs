//! Arithmetic, logic and comparisons. Integers wrap; floats round to nearest and never fuse.

use cuvee_ir::{Approximate, Binary, Comparison, Rounding, Type, Unary};

use super::Emitter;
use super::operand::{Operand, bits_suffix, move_suffix, suffix, wide_suffix, widened};

impl Emitter<'_> {
    /// Applies the integer or the float form of an instruction, in the widened type.
    pub(super) fn arithmetic(&self, integer: &str, float: &str, operands: &[Operand]) -> Operand {
        let ty = operands[0].ty;
        let opcode = if ty.is_float() { float } else { integer };
        let wide: Vec<_> = operands.iter().map(|&it| self.cast(it, widened(ty))).collect();
        let result = self.compute(widened(ty), format_args!("{opcode}.{}", wide_suffix(ty)), &wide);
        self.cast(result, ty)
    }

    pub(super) fn unary(&self, unary: Unary, a: Operand) -> Operand {
        let ty = a.ty;
        let sign = 1 << (ty.bits() - 1);
        // The bits of the register that lie above the value's own.
        let padding = Operand::u32(32u32.saturating_sub(ty.bits()));
        let without_padding =
            |binary, x| if ty.bytes() < 4 { self.binary(binary, x, padding) } else { x };
        let on_bits = |result, opcode: &str| {
            self.compute(result, format_args!("{opcode}.{}", bits_suffix(ty)), &[self.to_bits(a)])
        };
        // PTX's `neg` and `abs` need not keep the payload of a NaN, as Rust's do.
        let on_sign = |binary, mask| {
            let bits = self.to_bits(a);
            self.bitcast(self.binary(binary, bits, bits.peer(mask)), ty)
        };
        match unary {
            Unary::Neg if ty.is_float() => on_sign(Binary::Xor, sign),
            Unary::Abs if ty.is_float() => on_sign(Binary::And, sign - 1),
            Unary::Neg => self.binary(Binary::Sub, a.peer(0), a),
            Unary::Abs if ty.is_signed() => self.arithmetic("abs", "", &[a]),
            Unary::Abs => a,
            Unary::Not if ty == Type::Bool => self.compute(ty, "not.pred", &[a]),
            Unary::Not => self.binary(Binary::Xor, a, a.peer(u64::MAX)),
            Unary::Sqrt => self.arithmetic("", "sqrt.rn", &[a]),
            Unary::Round(rounding) => {
                let mode = match rounding {
                    Rounding::TiesEven => ".rni",
                    Rounding::Trunc => ".rzi",
                    Rounding::Floor => ".rmi",
                    Rounding::Ceil => ".rpi",
                };
                self.cast(self.convert(mode, self.cast(a, widened(ty)), widened(ty)), ty)
            }
            Unary::CountOnes => on_bits(Type::U32, "popc"),
            Unary::LeadingZeros => without_padding(Binary::Sub, on_bits(Type::U32, "clz")),
            Unary::HighestBit => {
                let bits = self.to_bits(a);
                self.compute(Type::U32, format_args!("bfind.{}", wide_suffix(bits.ty)), &[bits])
            }
            Unary::ReverseBits => {
                let reversed = on_bits(Type::unsigned(ty.bytes().max(4)), "brev");
                self.cast(without_padding(Binary::Shr, reversed), ty)
            }
            Unary::Low => self.cast(a, Type::U32),
            Unary::High => self.split(a)[1],
        }
    }

    /// A float's `Neg` or `Abs` where nothing can see a NaN's bits. The assembler folds this form
    /// into the arithmetic that takes it.
    pub(super) fn sign_of_number(&self, unary: Unary, a: Operand) -> Operand {
        self.arithmetic("", if unary == Unary::Neg { "neg" } else { "abs" }, &[a])
    }

    pub(super) fn binary(&self, binary: Binary, a: Operand, b: Operand) -> Operand {
        let ty = a.ty;
        let plain = |result, opcode: &str, suffix: &str| {
            self.compute(result, format_args!("{opcode}.{suffix}"), &[a, b])
        };
        match binary {
            Binary::Add => self.arithmetic("add", "add.rn", &[a, b]),
            Binary::Sub => self.arithmetic("sub", "sub.rn", &[a, b]),
            Binary::Mul => self.arithmetic("mul.lo", "mul.rn", &[a, b]),
            Binary::Div if ty.is_float() => self.arithmetic("", "div.rn", &[a, b]),
            Binary::Div | Binary::Rem => self.divide(binary, a, b),
            Binary::Min => self.arithmetic("min", "min", &[a, b]),
            Binary::Max => self.arithmetic("max", "max", &[a, b]),
            Binary::And => plain(ty, "and", bits_suffix(ty)),
            Binary::Or => plain(ty, "or", bits_suffix(ty)),
            Binary::Xor => plain(ty, "xor", bits_suffix(ty)),
            Binary::Shl => self.cast(plain(widened(ty), "shl", bits_suffix(ty)), ty),
            Binary::Shr => plain(ty, "shr", wide_suffix(ty)),
            Binary::SaturatingAdd => self.saturating_add(a, b),
            Binary::MulHigh => plain(ty, "mul.hi", suffix(ty)),
            Binary::MulWide => {
                plain(if ty.is_signed() { Type::I64 } else { Type::U64 }, "mul.wide", suffix(ty))
            }
            Binary::Join => self.join(a, b),
        }
    }

    fn saturating_add(&self, a: Operand, b: Operand) -> Operand {
        use Binary::{Add, And, Min, Shr, Xor};
        match a.ty {
            Type::I8 | Type::I16 => {
                let [x, y] = [a, b].map(|it| it.retyped(Type::I32));
                self.clamp_to(self.binary(Add, x, y), a.ty)
            }
            Type::I32 => self.compute(a.ty, "add.sat.s32", &[a, b]),
            Type::I64 => {
                let sum = self.binary(Add, a, b);
                let flips = self.binary(And, self.binary(Xor, sum, a), self.binary(Xor, sum, b));
                let sign = self.binary(Shr, a, Operand::u32(63));
                let limit = self.binary(Xor, sign, a.peer(i64::MAX as u64));
                self.select(self.compare(Comparison::Lt, flips, a.peer(0)), limit, sum)
            }
            _ => {
                let room = b.bits().map_or_else(|| self.unary(Unary::Not, b), |bits| b.peer(!bits));
                self.binary(Add, self.binary(Min, a, room), b)
            }
        }
    }

    pub(super) fn compare(&self, comparison: Comparison, a: Operand, b: Operand) -> Operand {
        let wide = if a.ty == Type::Bool { Type::U32 } else { widened(a.ty) };
        let relation = match comparison {
            Comparison::Eq => "eq",
            Comparison::Ne if wide.is_float() => "neu",
            Comparison::Ne => "ne",
            Comparison::Lt => "lt",
            Comparison::Le => "le",
            Comparison::Gt => "gt",
            Comparison::Ge => "ge",
        };
        let operands = [a, b].map(|it| self.cast(it, wide));
        self.compute(Type::Bool, format_args!("setp.{relation}.{}", suffix(wide)), &operands)
    }

    pub(super) fn select(&self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        if then.ty == Type::Bool {
            let otherwise = self.binary(Binary::And, self.unary(Unary::Not, condition), otherwise);
            return self.binary(Binary::Or, self.binary(Binary::And, condition, then), otherwise);
        }
        let opcode = format_args!("selp.{}", move_suffix(then.ty));
        self.compute(then.ty, opcode, &[then, otherwise, condition])
    }

    pub(super) fn approximate(&self, function: Approximate, operands: &[Operand]) -> Operand {
        let opcode = match function {
            Approximate::Exp2 => "ex2.approx.ftz.f32",
            Approximate::Log2 => "lg2.approx.ftz.f32",
            Approximate::Sin => "sin.approx.ftz.f32",
            Approximate::Cos => "cos.approx.ftz.f32",
            Approximate::Tanh => "tanh.approx.f32",
            Approximate::Sqrt => "sqrt.approx.ftz.f32",
            Approximate::Rsqrt => "rsqrt.approx.ftz.f32",
            Approximate::Recip => "rcp.approx.ftz.f32",
            Approximate::Div => "div.approx.ftz.f32",
        };
        self.compute(Type::F32, opcode, operands)
    }
}
