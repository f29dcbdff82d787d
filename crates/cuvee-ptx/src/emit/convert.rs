//! Conversions of values and of bits.

use cuvee_ir::{Binary, Comparison, Op, Target, Type, evaluate};

use super::Emitter;
use super::operand::{Operand, suffix, widened};

impl Emitter<'_> {
    pub(super) fn cast(&self, a: Operand, to: Type) -> Operand {
        let from = a.ty;
        if let Some(bits) = a.bits().and_then(|bits| evaluate(Op::Cast, to, &[(from, bits)])) {
            return Operand::immediate(to, bits);
        }
        let single = || self.cast(a, Type::F32);
        match (from, to) {
            _ if from == to => a,
            (_, Type::Bool) => self.compare(Comparison::Ne, a, a.peer(0)),
            (Type::Bool, _) => {
                self.select(a, self.cast(Operand::u32(1), to), Operand::immediate(to, 0))
            }
            (Type::F16, _) => self.cast(self.convert("", a, Type::F32), to),
            (Type::BF16, _) => {
                let bits = self.to_bits(a).retyped(Type::U32);
                self.cast(self.binary(Binary::Shl, bits, Operand::u32(16)).retyped(Type::F32), to)
            }
            (_, Type::BF16) if self.function.target() < Target::Sm80 => {
                self.round_to_bf16(single())
            }
            (_, Type::F16 | Type::BF16) => self.convert(".rn", single(), to),
            (Type::F32, Type::F64) => self.convert("", a, to),
            (_, Type::F32 | Type::F64) => self.convert(".rn", a.retyped(widened(from)), to),
            (Type::F32 | Type::F64, _) => {
                // PTX turns NaN into zero only from `f32` to 32 bits.
                let whole = self.convert(".rzi", a, widened(to));
                let is_exact = from == Type::F32 && to.bytes() <= 4;
                let whole = if is_exact { whole } else { self.unless_nan(a, whole, 0) };
                self.clamp_to(whole, to)
            }
            _ => self.resize(a, to),
        }
    }

    pub(super) fn convert(&self, rounding: &str, a: Operand, to: Type) -> Operand {
        let opcode = format_args!("cvt{rounding}.{}.{}", suffix(to), suffix(a.ty));
        self.compute(to, opcode, &[self.in_register(a)])
    }

    fn resize(&self, a: Operand, to: Type) -> Operand {
        let wide = a.retyped(widened(a.ty));
        if to.bytes() >= 4 {
            let is_same_size = wide.ty.bytes() == to.bytes();
            return if is_same_size { wide.retyped(to) } else { self.convert("", wide, to) };
        }
        let word = self.resize(wide, widened(to));
        match to.is_signed() {
            true => self.compute(to, format_args!("cvt.s32.{}", suffix(to)), &[word]),
            false => self.binary(Binary::And, word, word.peer(to.mask())).retyped(to),
        }
    }

    /// The number of an integer type that is nearest to one of its widened type.
    pub(super) fn clamp_to(&self, wide: Operand, to: Type) -> Operand {
        let (least, most) = to.range();
        let capped = || self.binary(Binary::Min, wide, wide.peer(most as u64));
        match (to.bytes(), to.is_signed()) {
            (4.., _) => wide,
            (_, true) => self.binary(Binary::Max, capped(), wide.peer(least as u64)),
            (_, false) => capped(),
        }
        .retyped(to)
    }

    fn unless_nan(&self, float: Operand, integer: Operand, if_nan: u64) -> Operand {
        self.select(self.compare(Comparison::Eq, float, float), integer, integer.peer(if_nan))
    }

    fn round_to_bf16(&self, single: Operand) -> Operand {
        let with = |binary, a, number| self.binary(binary, a, Operand::u32(number));
        let bits = self.to_bits(single);
        let is_odd = with(Binary::And, with(Binary::Shr, bits, 16), 1);
        let biased = self.binary(Binary::Add, with(Binary::Add, bits, 0x7fff), is_odd);
        let rounded = self.unless_nan(single, with(Binary::Shr, biased, 16), 0x7fff);
        self.bitcast(rounded.retyped(Type::U16), Type::BF16)
    }

    pub(super) fn bitcast(&self, a: Operand, to: Type) -> Operand {
        match (a.bits(), a.ty.is_half(), to.is_half()) {
            (Some(bits), ..) => Operand::immediate(to, bits),
            (_, true, false) => self.cast(self.compute(Type::U16, "cvt.u32.u16", &[a]), to),
            (_, false, true) => self.compute(to, "cvt.u16.u32", &[a]),
            (_, false, false) if to.bytes() < 4 => self.cast(a, to),
            _ => a.retyped(to),
        }
    }

    /// The same bits as an unsigned integer.
    pub(super) fn to_bits(&self, a: Operand) -> Operand {
        self.bitcast(a, Type::unsigned(a.ty.bytes()))
    }

    /// The low and the high `U32` of a 64-bit value.
    pub(super) fn split(&self, a: Operand) -> [Operand; 2] {
        let (whole, [low, high]) =
            (self.in_register(a), [Type::U32; 2].map(|ty| self.register(ty)));
        self.write(format_args!("mov.b64 {{{low}, {high}}}, {whole}"));
        [low, high]
    }

    pub(super) fn join(&self, low: Operand, high: Operand) -> Operand {
        let ([low, high], whole) =
            ([low, high].map(|it| self.in_register(it)), self.register(Type::U64));
        self.write(format_args!("mov.b64 {whole}, {{{low}, {high}}}"));
        whole
    }
}
