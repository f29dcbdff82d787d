//! The computations that run on all 32 lanes at once, with the host's vector instructions.

use crate::number::Rounding;

/// What a comparison's result is XORed with: all ones to negate it. Given a `bool`, compilers would
/// narrow every lane to one bit and widen it again.
#[derive(Clone, Copy)]
pub(crate) struct Flip(pub i32);

impl Flip {
    /// Its opposite if `negate` is set, and otherwise itself.
    pub fn negated(self, negate: bool) -> Self {
        Self(self.0 ^ Self::from(negate).0)
    }
}

impl From<bool> for Flip {
    fn from(negated: bool) -> Self {
        Self(-i32::from(negated))
    }
}

/// A comparison of two 32-bit integers.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    Equal,
    LessUnsigned,
    LessSigned,
}

/// What kernels do most. Each variant costs build time, so the rest is left to
/// [`Scalar`](super::Scalar). The widths of the slots must be those in the name.
///
/// The sources are called `a`, `b` and `c`.
#[derive(Clone, Copy)]
#[rustfmt::skip]
#[repr(u8)] // An explicit tag is the quickest to dispatch on.
pub(crate) enum Vector {
    Move32,
    Move64,
    /// The lower half of 64 bits.
    Low,
    High,
    /// 64 bits from the lower half `a` and the upper half `b`.
    Join,
    ZeroExtend,
    SignExtend,
    /// `a` where the predicate `c` holds, and otherwise `b`.
    Select32,
    Select64,

    Add32,
    Add64,
    Subtract32,
    Subtract64,
    /// `a * b + c`
    MultiplyAdd32,
    MultiplyAdd64,
    /// `a * b + c`, where `c` and the result have 64 bits.
    MultiplyAddWideU32,
    MultiplyAddWideS32,
    /// `(a << shift) + b`, as in most 64-bit addresses.
    ScaledAdd64 { shift: u32 },
    DivideU32 { remainder: bool },
    MinU32,
    MinS32,
    MaxU32,
    MaxS32,
    And32,
    And64,
    Or32,
    Or64,
    Xor32,
    Xor64,
    /// A shift's count has 32 bits, and may exceed the width.
    ShiftLeft32,
    ShiftLeft64,
    ShiftRightU32,
    ShiftRightU64,
    ShiftRightS32,
    ShiftRightS64,
    /// Shifts `b:a` by `c`, which is taken modulo 32 if it `wraps`.
    FunnelShift { left: bool, wraps: bool },
    CountOnes32,
    Compare32(Test, Flip),
    Equal64 { flip: Flip },
    Less64 { flip: Flip, signed: bool },

    AddF32,
    AddF64,
    SubtractF32,
    SubtractF64,
    MultiplyF32,
    MultiplyF64,
    DivideF32,
    DivideF64,
    RootF32,
    RootF64,
    FusedF32,
    FusedF64,
    /// `a * b + c` in a directed rounding mode, or with subnormals flushed, or both.
    FusedInModeF32 { rounding: Rounding, flush: bool },
    ExtremeF32 { max: bool },
    /// Two to the power of `a`, to within a unit in the last place.
    Exp2F32,
    /// Turns a subnormal into the zero of its sign.
    FlushF32,
    /// Clamps to the range from 0 to 1.
    SaturateF32,
    /// Rounds to a whole number.
    RoundF32(Rounding),
    EqualF32 { flip: Flip },
    LessF32 { flip: Flip },
    AtMostF32 { flip: Flip },
    EqualF64 { flip: Flip },
    LessF64 { flip: Flip },
    AtMostF64 { flip: Flip },
    S32ToF32,
    U32ToF32,
    F32ToF64,
    F64ToF32,
    F16ToF32,
    Bf16ToF32,
    F32ToF16,
    F32ToBf16,
}
