//! The computations that run lane by lane.

use std::ops::Range;
use std::sync::Arc;

use super::Space;
use crate::number::{Mode, Relation, Rounding};
use crate::parse::Type;

/// A function of up to four sources of any width, called `a`, `b`, `c` and `e`. Bits of a source above
/// its type's size may hold anything.
pub(crate) enum Scalar {
    Integer(IntegerOp, Type),
    Bits(BitOp),
    Float(FloatOp, Mode),
    Convert(Conversion),
    Video(Video),
    WordVideo(Box<ScalarVideo>),
    Address(AddressOp),
    Mbarrier(MbarrierOp),
    /// Applies a 16-bit function to both halves of its sources.
    EachHalf(Box<Scalar>),
}

impl Scalar {
    /// This for each half of a packed type, or for the whole of another.
    pub fn for_type(self, ty: Type) -> Self {
        if ty.is_packed() { Self::EachHalf(Box::new(self)) } else { self }
    }
}

/// An operation on integers of one type. In an atomic, `a` is what the memory holds.
#[derive(Clone, Copy)]
pub(crate) enum IntegerOp {
    Add {
        subtract: bool,
        saturate: bool,
    },
    /// The bits from `shift` up of `a + b + c`, where `c` is a carry and `b` may be complemented.
    AddWithCarry {
        complement: bool,
        shift: u32,
    },
    /// The bits from `shift` up of the product.
    Multiply {
        shift: u32,
    },
    Divide,
    Remainder,
    Extreme {
        max: bool,
        relu: bool,
    },
    /// `|a - b| + c`
    Difference,
    IsZero,
    CountOnes,
    LeadingZeros,
    Reverse,
    /// The position of the highest bit that is not a sign bit, or the shift that moves it to the top.
    FindTop {
        as_shift: bool,
    },
    /// `c` bits of `a`, from bit `b`.
    ExtractField,
    /// `b`, with `e` bits of `a` from bit `c`.
    InsertField,
    /// Extends the lowest `b` bits of `a`.
    Extend {
        wraps: bool,
    },
    And,
    Or,
    Xor,
    /// Counts up, and from `b` to 0.
    Increment,
    /// Counts down, and from 0 to `b`.
    Decrement,
    Exchange,
    /// `c` if `a` equals `b`, and otherwise `a`.
    CompareAndSwap,
}

#[derive(Clone, Copy)]
pub(crate) enum BitOp {
    /// The function of three bits that has this truth table.
    LookUp(u8),
    /// The position of the `c`-th set bit of `a` from bit `b`, downwards if `c` is negative.
    NthSet,
    /// `b` ones, from bit `a`.
    Mask { wraps: bool },
    /// Picks bytes of `b:a`, by `c` or by the selector that `c` picks from a table.
    Permute(Option<[u16; 4]>),
    /// `c` plus the products of the parts of `a` with the bytes of `b`.
    DotProduct { terms: u32, first_byte: u32, signed: [bool; 2] },
}

#[derive(Clone, Copy)]
pub(crate) enum FloatOp {
    Add,
    /// Adds as the memory does. `e` is 1 in shared memory.
    AtomicAdd,
    Subtract,
    Multiply,
    Fused,
    Divide,
    Reciprocal,
    Root,
    Approximate(Approximation),
    Extreme {
        max: bool,
        keeps_nan: bool,
        by_magnitude: bool,
    },
    Absolute,
    Negate,
    /// `b` with the sign of `a`.
    CopySign,
    Compare(Relation),
    Test(FloatClass),
}

#[derive(Clone, Copy)]
pub(crate) enum Approximation {
    Divide,
    Reciprocal,
    Root,
    ReciprocalRoot,
    Sine,
    Cosine,
    Log2,
    Exp2,
    Tanh,
}

#[derive(Clone, Copy)]
pub(crate) enum FloatClass {
    Finite,
    Infinite,
    Number,
    NotANumber,
    Normal,
    Subnormal,
}

#[derive(Clone, Copy)]
pub(crate) enum Conversion {
    /// Clamps one integer type to another.
    Saturate {
        to: Type,
        from: Type,
    },
    /// Two clamped integers, below what is kept of `c`.
    PackSaturated {
        to: Type,
        from: Type,
    },
    IntegerToFloat {
        to: Mode,
        from: Type,
    },
    FloatToInteger {
        to: Type,
        from: Mode,
        rounding: Rounding,
    },
    /// It first rounds to a `whole` number if asked.
    BetweenFloats {
        to: Mode,
        from: Mode,
        whole: Option<Rounding>,
    },
}

/// A SIMD video instruction. Elements are numbered through `b:a`.
pub(crate) struct Video {
    pub operation: VideoOp,
    /// Of the result, and of the two operands.
    pub types: [Type; 3],
    /// The elements of the result that are computed, each with those of its two operands.
    pub elements: Vec<[u32; 3]>,
    pub saturate: bool,
    /// Whether the results are added to `c`, rather than merged with it.
    pub accumulate: bool,
}

/// A video instruction on one value of each operand.
pub(crate) struct ScalarVideo {
    pub operation: VideoOp,
    pub result_ty: Type,
    pub fields: [Subword; 2],
    pub saturate: bool,
    /// What then combines the result with `c`.
    pub second: Option<VideoOp>,
}

/// A byte or a half of a word, or all of it.
#[derive(Clone, Copy)]
pub(crate) struct Subword {
    pub ty: Type,
    pub shift: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum VideoOp {
    Shift { left: bool, wraps: bool },
    Add,
    Subtract,
    Average,
    Difference,
    Min,
    Max,
    Compare(Relation),
}

/// A question about the address `a`.
pub(crate) enum AddressOp {
    /// The same address in the shared memory of block `b` of the cluster.
    InBlock,
    /// The block of the cluster that it is in, where the thread's own is `b`.
    Rank,
    IsIn(Space),
    IsInOwnBlock,
    /// Whether it is global and `inside` these ranges of constant memory, or global and outside them.
    IsConstant {
        inside: bool,
        ranges: Arc<[Range<u64>]>,
    },
}

/// An operation on the `mbarrier` object `a`.
#[derive(Clone, Copy)]
pub(crate) enum MbarrierOp {
    /// Here `a` is the count of arrivals to expect.
    Init,
    /// Counts `b` arrivals, for good if they `leave`, and adds `c` to the bytes awaited.
    Update {
        leave: bool,
    },
    Pending,
    /// Whether the phase is over whose parity is this bit of `b`.
    HasPassed {
        bit: u32,
    },
}
