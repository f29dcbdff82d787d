//! Registers and immediates, and PTX's names for types.
//!
//! Integers of 8 and 16 bits live in 32-bit registers, extended by their sign or by zeros.

use std::fmt::{self, Display};

use cuvee_ir::Type;

/// Each kind of register: its declared type and the prefix of its name.
pub(super) const REGISTER_CLASSES: [(&str, &str); 4] =
    [("pred", "%p"), ("b16", "%h"), ("b32", "%r"), ("b64", "%rd")];

/// What an instruction reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub ty: Type,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Register(u32),
    /// The bits that the whole register would hold.
    Immediate(u64),
}

impl Operand {
    pub fn register(ty: Type, number: u32) -> Self {
        Self { ty, place: Place::Register(number) }
    }

    /// The value that has the low bits of `bits`.
    pub fn immediate(ty: Type, bits: u64) -> Self {
        let bits = bits & ty.mask();
        let extended =
            if ty.is_signed() { ty.number(bits) as u64 & widened(ty).mask() } else { bits };
        Self { ty, place: Place::Immediate(extended) }
    }

    pub fn u32(number: u32) -> Self {
        Self::immediate(Type::U32, number.into())
    }

    /// An immediate of the same type.
    pub fn peer(self, bits: u64) -> Self {
        Self::immediate(self.ty, bits)
    }

    /// The bits of an immediate.
    pub fn bits(self) -> Option<u64> {
        match self.place {
            Place::Register(_) => None,
            Place::Immediate(bits) => Some(bits & self.ty.mask()),
        }
    }

    /// The same register or bits under another type.
    pub fn retyped(self, ty: Type) -> Self {
        debug_assert_eq!(class(self.ty), class(ty));
        Self { ty, ..self }
    }

    pub fn is_same_place(self, other: Self) -> bool {
        (class(self.ty), self.place) == (class(other.ty), other.place)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.place, self.ty) {
            (Place::Register(number), ty) => write!(f, "{}{number}", REGISTER_CLASSES[class(ty)].1),
            (Place::Immediate(bits), Type::F32) => write!(f, "0f{bits:08X}"),
            (Place::Immediate(bits), Type::F64) => write!(f, "0d{bits:016X}"),
            (Place::Immediate(bits @ ..0x1_0000), _) => write!(f, "{bits}"),
            (Place::Immediate(bits), _) => write!(f, "{bits:#x}"),
        }
    }
}

/// The type that instructions compute in.
pub(super) fn widened(ty: Type) -> Type {
    match ty {
        Type::U8 | Type::U16 => Type::U32,
        Type::I8 | Type::I16 => Type::I32,
        Type::F16 | Type::BF16 => Type::F32,
        other => other,
    }
}

/// An index into [`REGISTER_CLASSES`].
pub(super) fn class(ty: Type) -> usize {
    match ty {
        Type::Bool => 0,
        Type::F16 | Type::BF16 => 1,
        Type::U64 | Type::I64 | Type::F64 => 3,
        _ => 2,
    }
}

/// PTX's name for a type, such as `s32`.
pub(super) fn suffix(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "pred",
        Type::U8 => "u8",
        Type::U16 => "u16",
        Type::U32 => "u32",
        Type::U64 => "u64",
        Type::I8 => "s8",
        Type::I16 => "s16",
        Type::I32 => "s32",
        Type::I64 => "s64",
        Type::F16 => "f16",
        Type::BF16 => "bf16",
        Type::F32 => "f32",
        Type::F64 => "f64",
    }
}

/// The suffix of arithmetic on a type.
pub(super) fn wide_suffix(ty: Type) -> &'static str {
    suffix(widened(ty))
}

/// The suffix of an instruction that treats a whole register as bits.
pub(super) fn bits_suffix(ty: Type) -> &'static str {
    REGISTER_CLASSES[class(ty)].0
}

/// The suffix of an instruction that moves a whole register, or an immediate of this type.
pub(super) fn move_suffix(ty: Type) -> &'static str {
    if matches!(ty, Type::F32 | Type::F64) { suffix(ty) } else { bits_suffix(ty) }
}

/// The suffix of a load or store.
pub(super) fn memory_suffix(ty: Type) -> &'static str {
    if ty.is_half() { "b16" } else { suffix(ty) }
}
