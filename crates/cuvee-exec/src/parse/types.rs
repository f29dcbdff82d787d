//! PTX's scalar and packed types.

use crate::number::{self, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Bits,
    Unsigned,
    Signed,
    Float(Format),
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub name: &'static str,
    pub class: Class,
    /// The whole size: both halves of a packed type.
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { name: "pred", class: Class::Predicate, bits: 1 };
    pub const U32: Self = Self { name: "u32", class: Class::Unsigned, bits: 32 };
    pub const U64: Self = Self { name: "u64", class: Class::Unsigned, bits: 64 };

    pub fn named(name: &str) -> Option<Self> {
        use Class::{Bits, Float, Predicate, Signed, Unsigned};
        macro_rules! table {
            ($($name:literal $class:expr, $bits:literal;)*) => {
                match name {
                    $($name => Some(Self { name: $name, class: $class, bits: $bits }),)*
                    _ => None,
                }
            };
        }
        table! {
            "b8" Bits, 8; "b16" Bits, 16; "b32" Bits, 32; "b64" Bits, 64; "b128" Bits, 128;
            "u8" Unsigned, 8; "u16" Unsigned, 16; "u32" Unsigned, 32; "u64" Unsigned, 64;
            "s8" Signed, 8; "s16" Signed, 16; "s32" Signed, 32; "s64" Signed, 64;
            "u16x2" Unsigned, 32; "s16x2" Signed, 32; "pred" Predicate, 1;
            "f32" Float(Format::F32), 32; "f64" Float(Format::F64), 64; "tf32" Float(Format::TF32), 32;
            "f16" Float(Format::F16), 16; "f16x2" Float(Format::F16), 32;
            "bf16" Float(Format::BF16), 16; "bf16x2" Float(Format::BF16), 32;
            "e4m3x2" Float(Format::E4M3), 16; "e5m2x2" Float(Format::E5M2), 16;
            "texref" Bits, 64; "samplerref" Bits, 64; "surfref" Bits, 64;
        }
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_packed(self) -> bool {
        self.name.ends_with("x2")
    }

    pub fn format(self) -> Option<Format> {
        match self.class {
            Class::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The integer in the low bits of a register.
    #[inline]
    pub fn integer(self, register: u64) -> i128 {
        let extended = number::extend(register, self.bits, self.is_signed());
        if self.is_signed() { (extended as i64).into() } else { extended.into() }
    }

    /// The nearest value to `value` that this integer type holds.
    #[inline]
    pub fn clamp(self, value: i128) -> i128 {
        let most = i128::from(number::low_bits(self.bits - u32::from(self.is_signed())));
        value.max(if self.is_signed() { -most - 1 } else { 0 }).min(most)
    }
}
