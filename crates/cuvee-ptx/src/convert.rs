//! Conversions of values and of bits.

use crate::{Target, Type, Value};

/// How a float is rounded to a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, and from halfway to the even one.
    TiesEven,
    /// Towards zero.
    Trunc,
    /// Down.
    Floor,
    /// Up.
    Ceil,
}

impl<'k> Value<'k> {
    /// Converts as Rust's `as` does: integers truncate or extend, floats round to nearest, and a
    /// float saturates to an integer, with NaN as zero. Any value but zero is a true `Bool`.
    /// Conversions to and from 16-bit floats pass through `F32`.
    pub fn cast(self, to: Type) -> Self {
        let (kernel, from) = (self.kernel, self.ty);
        match (from, to) {
            _ if from == to => self,
            (_, Type::Bool) => self.ne(0),
            (Type::Bool, _) => self.select(kernel.constant(to, 1), 0),
            (Type::F16, _) => self.convert("", Type::F32).cast(to),
            (Type::BF16, _) => (self.to_bits().cast(Type::U32) << 16).bitcast(Type::F32).cast(to),
            (_, Type::BF16) if kernel.target() < Target::Sm80 => {
                self.cast(Type::F32).round_to_bf16()
            }
            (_, Type::F16 | Type::BF16) => self.cast(Type::F32).convert(".rn", to),
            (Type::F32, Type::F64) => self.convert("", to),
            (_, Type::F32 | Type::F64) => self.widened().convert(".rn", to),
            (Type::F32 | Type::F64, _) => self.saturate_to(to),
            _ => self.resize(to),
        }
    }

    fn convert(self, rounding: &str, to: Type) -> Self {
        self.kernel.compute(to, format_args!("cvt{rounding}.{to}.{}", self.ty), &[&self])
    }

    fn resize(self, to: Type) -> Self {
        let wide = self.retyped(self.ty.widened());
        if to.bytes() >= 4 {
            let same_size = wide.ty.bytes() == to.bytes();
            return if same_size { wide.retyped(to) } else { wide.convert("", to) };
        }
        let word = wide.resize(to.widened());
        match to.is_signed() {
            true => self.kernel.compute(to, format_args!("cvt.s32.{to}"), &[&word]),
            false => (word & ((1u32 << to.bits()) - 1)).retyped(to),
        }
    }

    fn saturate_to(self, to: Type) -> Self {
        // PTX turns NaN into zero only from `f32` to 32 bits.
        let whole = (!self.is_nan()).select(self.convert(".rzi", to.widened()), 0);
        match (to.bytes(), to.is_signed()) {
            (4.., _) => whole,
            (_, true) => whole.min((1 << (to.bits() - 1)) - 1).max(-1 << (to.bits() - 1)),
            (_, false) => whole.min((1 << to.bits()) - 1),
        }
        .retyped(to)
    }

    fn round_to_bf16(self) -> Self {
        let bits = self.to_bits();
        let rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
        (!self.is_nan()).select(rounded, 0x7fff).cast(Type::U16).bitcast(Type::BF16)
    }

    /// Rounds a float to a whole number of the same type.
    #[track_caller]
    pub fn round(self, rounding: Rounding) -> Self {
        assert!(self.ty.is_float(), "round does not apply to {:?}", self.ty);
        let mode = match rounding {
            Rounding::TiesEven => ".rni",
            Rounding::Trunc => ".rzi",
            Rounding::Floor => ".rmi",
            Rounding::Ceil => ".rpi",
        };
        self.widened().convert(mode, self.ty.widened()).cast(self.ty)
    }

    /// The same bits as another type of the same size.
    #[track_caller]
    pub fn bitcast(self, to: Type) -> Self {
        let from = self.ty;
        assert!(from.bytes() == to.bytes(), "{from:?} and {to:?} differ in size");
        match (from.is_half(), to.is_half()) {
            (true, false) => self.kernel.compute(Type::U16, "cvt.u32.u16", &[&self]).cast(to),
            (false, true) => self.kernel.compute(to, "cvt.u16.u32", &[&self]),
            (false, false) if from.bytes() < 4 => self.cast(to),
            _ => self.retyped(to),
        }
    }

    /// The same bits as an unsigned integer.
    pub fn to_bits(self) -> Self {
        self.bitcast(Type::unsigned(self.ty.bytes()))
    }

    /// The low and the high `U32` of a 64-bit value.
    #[track_caller]
    pub fn split(self) -> [Self; 2] {
        let bits = self.to_bits().expect(Type::U64);
        let [low, high] = [(); 2].map(|()| self.kernel.register(Type::U32));
        self.kernel.emit(format_args!("mov.b64 {{{low}, {high}}}, {bits}"));
        [low, high]
    }

    /// The `U64` whose low half is this `U32`.
    #[track_caller]
    pub fn join(self, high: Self) -> Self {
        let halves = format!("{{{}, {}}}", self.expect(Type::U32), high.expect(Type::U32));
        self.kernel.compute(Type::U64, "mov.b64", &[&halves])
    }
}
