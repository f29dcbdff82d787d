use std::fmt;

/// The type of a [`Value`](crate::Value).
///
/// Integers of 8 and 16 bits live in 32-bit registers, extended by their sign or by zeros, and
/// arithmetic on them wraps at their own width. Arithmetic on 16-bit floats is done in `f32` and
/// rounded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are Rust's own type names")]
pub enum Type {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

/// Each kind of register: its declared type and the prefix of its name.
pub(crate) const REGISTER_CLASSES: [(&str, &str); 4] =
    [("pred", "%p"), ("b16", "%h"), ("b32", "%r"), ("b64", "%rd")];

impl Type {
    /// The unsigned integer of 1, 2, 4 or 8 bytes.
    #[track_caller]
    pub const fn unsigned(bytes: u32) -> Self {
        match bytes {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            8 => Self::U64,
            _ => panic!("integers have 1, 2, 4 or 8 bytes"),
        }
    }

    /// The size in memory. A `Bool` counts as one byte.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The size in memory, in bits.
    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// Whether this is one of the four floating-point types.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// Whether this is `F16` or `BF16`.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    /// Whether this is an integer, signed or not.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The type that instructions compute in.
    pub(crate) const fn widened(self) -> Self {
        match self {
            Self::U8 | Self::U16 => Self::U32,
            Self::I8 | Self::I16 => Self::I32,
            Self::F16 | Self::BF16 => Self::F32,
            other => other,
        }
    }

    /// An index into [`REGISTER_CLASSES`].
    pub(crate) const fn class(self) -> usize {
        match self {
            Self::Bool => 0,
            Self::F16 | Self::BF16 => 1,
            Self::U64 | Self::I64 | Self::F64 => 3,
            _ => 2,
        }
    }

    /// The suffix of an instruction that moves a whole register.
    pub(crate) const fn register_suffix(self) -> &'static str {
        REGISTER_CLASSES[self.class()].0
    }

    /// The suffix of a load or store.
    #[track_caller]
    pub(crate) fn memory_suffix(self) -> String {
        assert!(self != Self::Bool, "a Bool has no form in memory: cast it to U8");
        if self.is_half() { "b16".into() } else { self.to_string() }
    }
}

/// Writes PTX's name for the type, such as `s32`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("pred"),
            Self::BF16 => f.write_str("bf16"),
            ty if ty.is_float() => write!(f, "f{}", ty.bits()),
            ty if ty.is_signed() => write!(f, "s{}", ty.bits()),
            ty => write!(f, "u{}", ty.bits()),
        }
    }
}
