//! A decoded kernel: small operations over rows of 32 lanes.

use std::collections::HashMap;
use std::ops::Range;

use crate::FaultKind;
use crate::execute::{Row, RowFn};
use crate::parse::Position;

/// A row of registers or of constants, holding 32 or 64 bits a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u32);

impl Slot {
    const CONSTANT: u32 = 1 << 31;
    const WIDE: u32 = 1 << 30;
    /// Reads as zero, and drops what is written to it.
    pub const NONE: Self = Self::constant(0, true);

    pub const fn register(index: usize, wide: bool) -> Self {
        Self(index as u32 | if wide { Self::WIDE } else { 0 })
    }

    pub const fn constant(index: usize, wide: bool) -> Self {
        Self(Self::register(index, wide).0 | Self::CONSTANT)
    }

    pub fn index(self) -> usize {
        (self.0 & (Self::WIDE - 1)) as usize
    }

    pub fn is_wide(self) -> bool {
        self.0 & Self::WIDE != 0
    }

    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }
}

/// Computes one lane. Bits of a source above its type's size may hold anything.
pub(crate) type LaneFn = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

pub(crate) struct Op {
    pub kind: Kind,
    /// A predicate, and whether it is negated.
    pub guard: Option<(Slot, bool)>,
    pub dst: [Slot; 4],
    pub src: [Slot; 5],
}

#[repr(u8)] // An explicit tag is the quickest to dispatch on.
pub(crate) enum Kind {
    /// Computes all lanes at once, with the host's vector instructions.
    Rows(RowFn),
    /// Copies between slots of one width.
    Move,
    /// Computes the active lanes one by one.
    Lanes(LaneFn),
    Special(Special),
    Param(Field),
    /// The local address of this offset in the frame.
    FrameAddress(u64),
    /// `src[0]` is the address in this and the next three.
    Load(Access),
    Store(Access),
    /// The function is given the old value and `src[1..3]`.
    Atomic(Access, LaneFn),
    /// A 128-bit exchange for `src[1..3]`; if it compares, that is with `src[3..5]`.
    Exchange {
        access: Access,
        compares: bool,
    },
    /// Writes `src[3]` bytes at `src[0]`: `src[2]` from `src[1]`, and then zeros.
    Copy(Box<[Access; 2]>),
    Fence {
        whole_grid: bool,
    },
    Sleep,
    ActiveMask,
    /// Grows the frame by `src[0]` bytes at this alignment.
    Allocate(u32),
    /// `src[0]` is the member mask.
    Collective(Collective),
    /// `src` is the barrier's number, its thread count or 0, and a predicate.
    Barrier(Barrier),
    Branch(u32),
    BranchTable(Box<[u32]>),
    /// `src[0]` is the function's address.
    Call(Box<Call>),
    Return,
    Exit,
    Fail(FaultKind, Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Shared,
    Local,
    /// Local memory, counted from the start of the call's frame.
    Frame,
    /// A parameter whose address was taken: a kernel's or a function's.
    Param,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Order {
    Weak,
    /// Weak, but past the caches, so a loop may be waiting on it.
    Uncached,
    /// Volatile, relaxed or acquiring.
    Strong,
    /// A compare-and-swap, whose first guess is by custom an ordinary load.
    Swap,
    Release,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub space: Space,
    pub order: Order,
    pub offset: u64,
    /// Bytes in an element, and elements in the vector.
    pub element: u8,
    pub count: u8,
    pub signed: bool,
    /// An index into [`Code::sites`].
    pub site: u16,
}

impl Access {
    pub fn bytes(&self) -> usize {
        usize::from(self.element) * usize::from(self.count)
    }
}

/// A value among the kernel's parameter bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub offset: u32,
    pub bits: u32,
    pub signed: bool,
}

/// A special register that is not the same in every launch. Numbers are axes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Cluster(usize),
    Clusters(usize),
    BlockInCluster(usize),
    ClusterSize(usize),
    Rank,
    Ranks,
    ExplicitCluster,
    Warp,
    Multiprocessor,
    Multiprocessors,
    DynamicShared,
    TotalShared,
    /// Nanoseconds, shifted right.
    Time(u32),
    /// The address of the cooperative launch's workspace, shifted right.
    Workspace(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Sync,
    Elect,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    ShuffleIndex,
    All,
    Any,
    Uniform,
    Ballot,
    MatchAny,
    MatchAll,
    Reduce(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    Add,
    Min { signed: bool },
    Max { signed: bool },
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub action: BarrierAction,
    /// Whether all threads must reach this very instruction.
    pub aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BarrierAction {
    Sync,
    Arrive,
    Count,
    All,
    Any,
    ClusterArrive,
    ClusterWait,
}

/// Where a call's arguments and results are, in the frame of the caller or of the callee.
#[derive(Default)]
pub(crate) struct Call {
    pub params: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}

#[derive(Default)]
pub(crate) struct Routine {
    pub entry: u32,
    pub rows: usize,
    pub frame_bytes: u32,
    pub frame_align: u32,
    pub signature: Call,
}

/// A function that the driver supplies on a GPU.
#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    Print,
    AssertFailed,
    Malloc,
    Free,
}

pub(crate) enum Callee {
    Routine(Routine),
    Builtin(Builtin),
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    pub positions: Vec<Position>,
    pub constants: Vec<Row>,
    /// Fills in the constants that depend on the launch.
    pub prologue: Vec<Op>,
    pub kernel: Routine,
    /// By address.
    pub callees: HashMap<u64, Callee>,
    /// Each static shared variable's addresses and name, in order.
    pub shared: Vec<(Range<u64>, String)>,
    pub dynamic_shared_start: u64,
    /// The place of each access to global or shared memory, for reports.
    pub sites: Vec<Position>,
    /// Log2 of the narrowest access that may be to shared memory, at most 2.
    pub granule: u32,
    /// Whether a thread may wait for another block.
    pub polls: bool,
}
