//! `cvt`.

use super::lowering::{Lowering, by_width};
use super::mode::Mode;
use super::{LaneFn, Lowered, Slot, unsupported};
use crate::number::{Exact, Format, Rounding, extend, low_bits};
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
            return self.lanes(d, &[a], move |[a, ..]| to.clamp(from.integer(a)) as u64);
        }
        match (d.is_wide(), to.bits, from.name) {
            (true, 64, "s32") => self.unary(d, a, |a: i32| i64::from(a)),
            (true, 64, "u32" | "u64" | "s64") => self.copy(d, a),
            (false, 32, _) if from.bits >= 32 => self.copy(d, a),
            _ => {
                let steps = [from, to]
                    .map(|ty| (low_bits(ty.bits), u64::from(ty.is_signed()) << (ty.bits - 1)));
                let convert = move |a: u64| {
                    steps.iter().fold(a, |a, (kept, sign)| (a & kept ^ sign).wrapping_sub(*sign))
                };
                by_width!(a, A => by_width!(d, D => self.unary(d, a, move |a: A| convert(a as _) as D)));
            }
        }
    }

    fn integer_to_float(&mut self, d: Slot, a: Slot, to: Type, from: Type) {
        let mode = Mode::read(to, &mut self.modifiers);
        let plain = mode.is_plain() && !d.is_wide();
        match (to.name, from.name) {
            ("f32", "s32") if plain => self.unary(d, a, |a: i32| a as f32),
            ("f32", "u32") if plain => self.unary(d, a, |a: u32| a as f32),
            _ => self.lanes(d, &[a], move |[a, ..]| mode.output(Exact::integer(from.integer(a)))),
        }
    }

    fn float_to_integer(&mut self, d: Slot, a: Slot, to: Type, format: Format) -> Lowered {
        let Some(rounding) = self.modifiers.integer_rounding() else {
            return unsupported("it needs an integer rounding mode");
        };
        let mode = Mode { flush: self.modifiers.take("ftz"), ..Mode::plain(format) };
        self.modifiers.ignore("sat");
        let top_bit = format == Format::F64 || to.bits == 64;
        let from_nan =
            if top_bit { extend(1 << (to.bits - 1), to.bits, to.is_signed()) } else { 0 };
        self.lanes(d, &[a], move |[a, ..]| match rounding.to_integer(mode.input(a)) {
            value if value.is_nan() => from_nan,
            value if to.is_signed() => to.clamp((value as i64).into()) as u64,
            value => to.clamp((value as u64).into()) as u64,
        });
        Ok(())
    }

    fn between_floats(
        &mut self,
        d: Slot,
        a: Slot,
        [to, from]: [Type; 2],
        format: Format,
    ) -> Lowered {
        let whole = self.modifiers.integer_rounding();

        let mut output = Mode::read(to, &mut self.modifiers);
        if self.host_conversion(d, a, format, whole, output) {
            return Ok(());
        }
        // `.ftz` applies only to single-precision values, and the GPU ignores it for half-precision results.
        let input = Mode {
            flush: output.flush && format == Format::F32 && to.bits >= 32,
            ..Mode::plain(format)
        };
        output.flush &= output.format == Format::F32;
        let one: LaneFn = Box::new(move |[a, ..]| {
            // This one cuts a NaN's payload like any other fraction, which can leave an infinity.
            let cuts = output.rounding == Rounding::NearestAway && input.input(a).is_nan();
            let value = input.input(if cuts { a >> 13 << 13 } else { a });
            output.output(whole.map_or(value, |whole| whole.to_integer(value)).into())
        });
        let (to_bits, from_bits) = (output.format.bits(), format.bits());
        match (to.is_packed(), from.is_packed()) {
            (false, false) if to.name == "tf32" => {
                self.lanes(d, &[a], move |values| one(values) << 13)
            }
            (false, false) => self.boxed_lanes(d, &[a], one),
            (true, false) => {
                let src = [a, self.src(2, from)?];
                self.lanes(d, &src, move |[high, low, ..]| {
                    one([high; 4]) << to_bits | one([low; 4])
                });
            }
            (true, true) => {
                self.lanes(d, &[a], move |[a, ..]| {
                    one([a >> from_bits; 4]) << to_bits | one([a; 4])
                });
            }
            (false, true) => return unsupported("these types cannot be converted"),
        }
        Ok(())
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
        self.lanes(d, &[a, b, rest], move |[a, b, rest, _]| {
            let field = |value| to.clamp(from.integer(value)) as u64 & low_bits(to.bits);
            (rest << to.bits | field(a)) << to.bits | field(b)
        });
        Ok(())
    }
}
