//! What an instruction can do.

use crate::{Access, Atomic, Id, MemoryId, Scope, Space, StorageId, TextId};

/// At the start of an [`Op::Ptx`], says that each result starts as the input of the same number, and
/// that the statements name only the former.
pub const IN_PLACE: &str = "{=}";

/// The operation of an [`Instruction`](crate::Instruction). Its operands are given in brackets.
///
/// Control flow is made of three kinds of region. Each ends in a [`Jump`](Op::Jump) and then an
/// [`End`](Op::End), and a value that is made in a region leaves it only through a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Does nothing, and gives nothing.
    Nop,
    /// These bits.
    Constant(u64),
    /// The bytes at an offset in a parameter of the kernel.
    Parameter {
        /// Which parameter.
        number: u32,
        /// Where in it.
        offset: u32,
    },
    /// Something that the hardware tells a thread, as a `U32`.
    Special(Special),
    /// The address of storage that the kernel declares.
    AddressOf(StorageId),
    /// `[a]`: the same value.
    Copy,
    /// `[a]`.
    Unary(Unary),
    /// `[a, b]`.
    Binary(Binary),
    /// `[a, b]`: a `Bool`.
    Compare(Comparison),
    /// `[a, b, c]`: `a * b + c`, rounded once for `F32` and `F64`.
    MulAdd,
    /// `[condition, then, otherwise]`.
    Select,
    /// `[a]`: Rust's `as`. Any value but zero is a true `Bool`, and 16-bit floats pass through `F32`.
    Cast,
    /// `[a]`: the same bits as another type of the same size.
    Bitcast,
    /// `[a, start, len]`: that many bits of an unsigned integer.
    BitField,
    /// `[low, high, selector]`: four of the eight bytes of two `U32`s.
    PermuteBytes,
    /// `[a]` or `[a, b]`: a function that is replaced by arithmetic before PTX is written.
    Math(Math),
    /// `[a]` or `[a, b]`: the hardware's approximation, for `F32`.
    Approximate(Approximate),
    /// `[source]`: one result of an instruction that has several. The parts follow it directly.
    Part(u32),

    /// Starts a region. A jump to it goes on after its end, where its [`Phi`](Op::Phi)s are.
    Block {
        /// Its `End`.
        end: Id,
    },
    /// `[first values...]`: starts a region. A jump to it goes back here, where its phis are.
    Loop {
        /// Its `End`.
        end: Id,
        /// Whether its body is written out several times.
        unroll: Unroll,
    },
    /// `[condition]`: starts a region that runs only where the condition holds.
    If {
        /// Its `End`.
        end: Id,
    },
    /// Ends the innermost region.
    End,
    /// `[values...]`: goes to a `Block` or `Loop` around it, and gives each of its phis a value.
    Jump(Id),
    /// What the jump to a region brought.
    Phi {
        /// The `Block` or `Loop`.
        region: Id,
        /// Which operand of the jump.
        number: u32,
    },

    /// `[]` or `[condition]`: waits for other threads, and orders their memory accesses.
    Barrier(Barrier),
    /// `[value, lane]`: the value as another lane of the warp has it.
    Shuffle(Shuffle),
    /// `[condition]`: what the lanes of the warp say.
    Vote(Vote),
    /// `[value]`: a `U32` with a bit for each lane that has the same bits.
    MatchAny,
    /// `[value]`: the values of all lanes, combined.
    WarpReduce(WarpReduction),

    /// `[address, lengths..., strides...]`: a checked array with that many axes, all as `U64`s.
    /// Strides count elements. Only global memory has an address, and the others give zero.
    Array(MemoryId),
    /// `[index, len]`: whether `index + span <= len`, for `U64`s. If not, the launch fails.
    Check {
        /// How many consecutive indices are checked.
        span: u32,
        /// What the message calls the array.
        name: TextId,
    },
    /// `[condition]`: if it does not hold, the launch fails with this message. The thread goes on.
    Assert(TextId),
    /// `[array, guard, checks...]`: as parts, the scalars at the indices that the checks are of.
    /// Where the guard or a check fails they are zeros. Axes that have no check are read whole.
    Read {
        /// Whether it is a relaxed atomic access.
        is_atomic: bool,
    },
    /// `[array, guard, checks..., values...]`: the counterpart of `Read`.
    Write {
        /// How many checks there are.
        axes: u8,
        /// Whether it is a relaxed atomic access.
        is_atomic: bool,
        /// How many of the scalars there come before the first that is written.
        skipped: u32,
    },
    /// `[array, guard, checks..., operands...]`: a relaxed atomic, which gives the old value.
    Update(Atomic),
    /// `[blocks]`: asks for a grid of so many blocks, a `U64`, if the launch names none.
    RequestBlocks(Axis),
    /// `[values...]`: prints them by a format of C's `printf`.
    Print(TextId),

    /// `[address, guard]`: as parts, adjacent values of the instruction's type, or else zeros.
    Load {
        /// Where the address points.
        space: Space,
        /// The order or hint.
        access: Access,
        /// 1, 2 or 4.
        count: u8,
        /// Bytes to add to the address.
        offset: i32,
    },
    /// `[address, guard, values...]`: writes 1, 2 or 4 adjacent values.
    Store {
        /// Where the address points.
        space: Space,
        /// The order or hint.
        access: Access,
        /// Bytes to add to the address.
        offset: i32,
    },
    /// `[address, guard, operands...]`: gives the old value, or zero where the guard fails.
    Atomic {
        /// What it does.
        operation: Atomic,
        /// Where the address points.
        space: Space,
        /// The order.
        access: Access,
        /// Bytes to add to the address.
        offset: i32,
    },
    /// An acquire and release fence.
    Fence(Scope),
    /// `[inputs...]`: PTX statements. `{0}`, `{1}` and so on stand for its parts and then its
    /// inputs, and `{{` and `}}` for braces. It may start with [`IN_PLACE`].
    Ptx(TextId),
    /// `[values...]`: a step that a block takes together, with the same values in every thread. The
    /// checks demand that, and whoever recorded it replaces it afterwards. The number is theirs.
    /// If it has operands, it gives the same value in every thread too.
    Collective(u32),
    /// `[anything...]`: a hole, which whoever inlines the function fills. The numbers are theirs.
    External(u8, u32, u32),
}

impl Op {
    /// Whether the result depends only on the operands and the thread, and nothing else happens.
    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(self, Constant(_) | Parameter { .. } | Special(_) | AddressOf(_))
            || self.is_arithmetic()
    }

    /// Whether the result is a function of the operands alone.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, Copy | Unary(_) | Binary(_) | Compare(_) | MulAdd | Select | Cast | Bitcast)
            || matches!(self, BitField | PermuteBytes | Math(_) | Approximate(_))
    }

    /// Whether all 32 lanes of a warp must run it together.
    pub fn needs_whole_warps(self) -> bool {
        use Op::*;
        matches!(self, Shuffle(_) | Vote(_) | MatchAny | WarpReduce(_))
            || self == Barrier(self::Barrier::Warp)
    }

    /// Whether it may wait for other threads.
    pub fn is_collective(self) -> bool {
        self.needs_whole_warps()
            || matches!(self, Self::Barrier(_) | Self::Collective(_) | Self::Ptx(_))
    }

    /// Whether it can make the launch fail.
    pub fn can_fail(self) -> bool {
        matches!(self, Self::Check { .. } | Self::Assert(_))
    }

    /// The `End` of the region that this starts, if it starts one.
    pub fn region_end(self) -> Option<Id> {
        match self {
            Self::Block { end } | Self::Loop { end, .. } | Self::If { end } => Some(end),
            _ => None,
        }
    }
}

/// How far [`unroll_loops`](crate::unroll_loops) goes with a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unroll {
    /// It stays as it is.
    Never,
    /// As far as is likely to pay.
    Auto,
    /// So many rounds go into one, which is at least two.
    By(u8),
}

/// An axis of a block or a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they are CUDA's names")]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// The three axes, from the one that varies fastest.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];
}

/// What the hardware tells a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// The thread's place in its block.
    ThreadIndex(Axis),
    /// The number of threads in a block.
    BlockSize(Axis),
    /// The block's place in the grid.
    BlockIndex(Axis),
    /// The number of blocks in the grid.
    GridSize(Axis),
    /// The thread's place in its warp.
    Lane,
    /// A bit for each lane before this thread's.
    LanesBefore,
    /// The block's place among all blocks, as a `U64`. Only a checked kernel has it.
    BlockRank,
    /// The number of all blocks, as a `U64`. Only a checked kernel has it.
    BlockCount,
}

/// An operation on one value. The result has the same type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// An integer wraps, and a float changes only its sign bit.
    Neg,
    /// Of each bit, or of a `Bool`.
    Not,
    /// The least signed integer stays as it is, and a float changes only its sign bit.
    Abs,
    /// Correctly rounded.
    Sqrt,
    /// To a whole number.
    Round(Rounding),
    /// A `U32`.
    CountOnes,
    /// A `U32`.
    LeadingZeros,
    /// The place of the highest one as a `U32`, or `u32::MAX` if there is none.
    HighestBit,
    /// The bits in the opposite order.
    ReverseBits,
    /// The low `U32` of a `U64`.
    Low,
    /// The high `U32` of a `U64`.
    High,
}

/// An operation on two values of one type. Integers wrap; floats round to nearest and never fuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// An integer divided by zero is zero, and `MIN / -1` is `MIN`.
    Div,
    /// Of integers. The remainder of `a` by zero is `a`.
    Rem,
    /// A NaN loses to a number.
    Min,
    /// A NaN loses to a number.
    Max,
    /// Of each bit, or of `Bool`s.
    And,
    /// Of each bit, or of `Bool`s.
    Or,
    /// Of each bit, or of `Bool`s.
    Xor,
    /// The amount is a `U32`. Shifting by the width or more gives zero.
    Shl,
    /// The amount is a `U32`. Shifting by the width or more leaves only the sign.
    Shr,
    /// Of integers: the sum, or the nearest number that the type has.
    SaturatingAdd,
    /// The upper half of the full product of 32-bit or 64-bit integers.
    MulHigh,
    /// The 64-bit product of 32-bit integers.
    MulWide,
    /// The `U64` that has these low and high `U32`s.
    Join,
}

/// A relation between two values. As in Rust, only `Ne` holds when either is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the methods of PartialEq and PartialOrd")]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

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

/// A function of floats that is built from IEEE arithmetic alone, so that every device agrees.
/// The second operand of `Powi` is an `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the methods of Rust's floats")]
pub enum Math {
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Cbrt,
    Erf,
    Powf,
    Powi,
    Atan2,
    Hypot,
    Remainder,
}

/// A function that the hardware approximates in an instruction. Subnormal numbers count as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the names of the functions")]
pub enum Approximate {
    Exp2,
    Log2,
    Sin,
    Cos,
    Tanh,
    Sqrt,
    Rsqrt,
    Recip,
    Div,
}

/// Whom a barrier waits for, and what it tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// The lanes of the warp.
    Warp,
    /// The threads of the block.
    Block,
    /// The block, and gives whether the condition holds in any thread.
    Any,
    /// The block, and gives the number of threads where the condition holds, as a `U32`.
    Count,
}

/// Which lane a shuffle reads. Only the low five bits of the `U32` operand count, and a lane whose
/// source is outside the warp keeps its own value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    /// The given lane.
    Index,
    /// The lane that many before.
    Up,
    /// The lane that many after.
    Down,
    /// The lane whose number differs in the given bits.
    Xor,
}

/// What a vote gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vote {
    /// Whether the condition holds in any lane.
    Any,
    /// Whether it holds in every lane.
    All,
    /// A `U32` with a bit for each lane where it holds.
    Ballot,
}

/// An operation that a warp applies across its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are those of Binary")]
pub enum WarpReduction {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}
