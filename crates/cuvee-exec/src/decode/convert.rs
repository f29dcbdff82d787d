//! `cvt`.

use super::bits::{SHIFT_LEFT, SHIFT_RIGHT};
use super::lowering::Lowering;
use super::{Conversion, Lowered, Scalar, Slot, Vector, unsupported};
use crate::number::{Format, Mode, Rounding};
use crate::parse::{Class, Type};

impl Lowering<'_, '_, '_> {
    pub fn convert(&mut self) -> Lowered {
        if self.modifiers.take("pack") {
            return self.pack_saturated();
        }
        let (to, from) = (self.modifiers.ty()?, self.modifiers.ty()?);
        let convertible = |ty: Type| match ty.class {
            Class::Float(_) => true,
            Class::Signed | Class::Unsigned => !ty.is_packed(),
            _ => false,
        };
        if !convertible(to) || !convertible(from) || from.name == "tf32" {
            return unsupported("these types cannot be converted");
        }
        let target = self.operand(0)?;
        let (d, a) = (self.roomy_target(target, to)?, self.src(1, from)?);
        match (to.format(), from.format()) {
            (None, None) => self.between_integers(d, a, to, from),
            (Some(_), None) => self.integer_to_float(d, a, to, from),
            (None, Some(format)) => self.float_to_integer(d, a, to, format)?,
            (Some(_), Some(format)) => self.between_floats(d, a, [to, from], format)?,
        }
        Ok(())
    }

    fn between_integers(&mut self, d: Slot, a: Slot, to: Type, from: Type) {
        if self.modifiers.take("sat") {
            return self.scalar(Scalar::Convert(Conversion::Saturate { to, from }), d, &[a]);
        }
        let mut value = if to.bits > from.bits { self.extended(a, from) } else { a };
        if d.is_wide() && !value.is_wide() && from.is_signed() {
            let wide = self.temp(true);
            self.vector(Vector::SignExtend, wide, &[value]);
            value = wide;
        }
        let value = self.resized(value, d.is_wide());
        let value = self.extended(value, to);
        self.copy(d, value);
    }

    fn integer_to_float(&mut self, d: Slot, a: Slot, to: Type, from: Type) {
        let to = self.modifiers.mode(to);
        if to.format == Format::F32 && to.is_plain() && !d.is_wide() && from.bits <= 32 {
            let a = self.extended(a, from);
            self.vector(
                if from.is_signed() { Vector::S32ToF32 } else { Vector::U32ToF32 },
                d,
                &[a],
            );
        } else {
            self.scalar(Scalar::Convert(Conversion::IntegerToFloat { to, from }), d, &[a]);
        }
    }

    fn float_to_integer(&mut self, d: Slot, a: Slot, to: Type, format: Format) -> Lowered {
        let Some(rounding) = self.modifiers.integer_rounding() else {
            return unsupported("it needs an integer rounding mode");
        };
        let from = Mode { flush: self.modifiers.take("ftz"), ..Mode::plain(format) };
        self.modifiers.ignore("sat");
        self.scalar(Scalar::Convert(Conversion::FloatToInteger { to, from, rounding }), d, &[a]);
        Ok(())
    }

    fn between_floats(
        &mut self,
        d: Slot,
        a: Slot,
        [to, from]: [Type; 2],
        format: Format,
    ) -> Lowered {
        let (whole, mut output) = (self.modifiers.integer_rounding(), self.modifiers.mode(to));
        // `.ftz` applies only to single-precision values, and the GPU ignores it for half-precision results.
        let flush = output.flush && format == Format::F32 && to.bits >= 32;
        let input = Mode { flush, ..Mode::plain(format) };
        output.flush &= output.format == Format::F32;
        let sources = match (to.is_packed(), from.is_packed()) {
            (false, false) => vec![a],
            (true, false) => vec![self.src(2, from)?, a],
            (true, true) => {
                let shift = self.constant(format.bits().into(), false);
                vec![a, self.derived(SHIFT_RIGHT, &[a, shift])]
            }
            (false, true) => return unsupported("these types cannot be converted"),
        };
        let convert = |a| self.converted(a, output, input, whole);
        match sources.into_iter().map(convert).collect::<Vec<_>>()[..] {
            [result] if to.name == "tf32" => {
                let shift = self.constant(13, false);
                let shifted = self.derived(SHIFT_LEFT, &[result, shift]);
                self.copy(d, shifted);
            }
            [result] => self.copy(d, result),
            ref halves => self.concatenate(d, halves, output.format.bits()),
        }
        Ok(())
    }

    /// One float in another format, rounded to a `whole` number if asked.
    fn converted(&mut self, a: Slot, to: Mode, from: Mode, whole: Option<Rounding>) -> Slot {
        let d = self.temp(to.format == Format::F64);
        let plain = Mode { saturate: false, ..to }.is_plain() && !from.flush;
        let vector = match (to.format, from.format, whole, to.saturate) {
            _ if !plain => None,
            (Format::F32, Format::F32, None, true) => Some(Vector::SaturateF32),
            (Format::F32, Format::F32, Some(whole), false) => Some(Vector::RoundF32(whole)),
            (Format::F64, Format::F32, None, false) => Some(Vector::F32ToF64),
            (Format::F32, Format::F64, None, false) => Some(Vector::F64ToF32),
            (Format::F32, Format::F16, None, false) => Some(Vector::F16ToF32),
            (Format::F32, Format::BF16, None, false) => Some(Vector::Bf16ToF32),
            (Format::F16, Format::F32, None, false) => Some(Vector::F32ToF16),
            (Format::BF16, Format::F32, None, false) => Some(Vector::F32ToBf16),
            _ => None,
        };
        match vector {
            Some(vector) => self.vector(vector, d, &[a]),
            None => {
                self.scalar(Scalar::Convert(Conversion::BetweenFloats { to, from, whole }), d, &[a])
            }
        }
        d
    }

    /// `cvt.pack.sat`: two clamped integers, below what is kept of a third operand.
    fn pack_saturated(&mut self) -> Lowered {
        let name = self.modifiers.one_of("u16 s16 u8 s8 u4 s4 u2 s2")?;
        let class = if name.starts_with('s') { Class::Signed } else { Class::Unsigned };
        let to = Type { name, class, bits: name[1..].parse().unwrap_or(16) };
        let from = self.modifiers.ty_in("s32")?;
        self.modifiers.ignore("sat b32");
        let (d, [a, b]) = self.uniform(from)?;
        let rest = if to.bits == 16 { Slot::NONE } else { self.src(3, Type::U32)? };
        self.scalar(Scalar::Convert(Conversion::PackSaturated { to, from }), d, &[a, b, rest]);
        Ok(())
    }
}
