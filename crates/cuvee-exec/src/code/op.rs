//! One operation of a decoded kernel.

use std::ops::Range;

use super::{Flip, Scalar, Slot, Task, Test, Track, Vector};
use crate::FaultKind;

pub(crate) struct Op {
    pub kind: Kind,
    /// A predicate, and whether it is negated.
    pub guard: Option<(Slot, bool)>,
    pub dst: [Slot; 4],
    pub src: [Slot; 5],
    /// The lanes that it may write even when they are not active, because nothing reads them.
    pub spare_lanes: u32,
}

impl Op {
    pub fn new(kind: Kind, guard: Option<(Slot, bool)>, dst: &[Slot], src: &[Slot]) -> Self {
        let mut op =
            Self { kind, guard, dst: [Slot::NONE; 4], src: [Slot::NONE; 5], spare_lanes: 0 };
        op.dst[..dst.len()].copy_from_slice(dst);
        op.src[..src.len()].copy_from_slice(src);
        op
    }

    /// The slots that it reads, and those that it writes.
    pub fn slots(&mut self) -> (impl Iterator<Item = &mut Slot>, impl Iterator<Item = &mut Slot>) {
        let guard = self.guard.as_mut().map(|guard| &mut guard.0);
        let (src, dst) = match &mut self.kind {
            Kind::Task(task) => (&mut task.src[..], &mut task.dst[..]),
            _ => (&mut self.src[..], &mut self.dst[..]),
        };
        (src.iter_mut().chain(guard), dst.iter_mut())
    }

    /// The operations that this one may jump to.
    pub fn targets(&mut self) -> &mut [u32] {
        match &mut self.kind {
            Kind::Branch(target) | Kind::BranchIf { target, .. } => std::slice::from_mut(target),
            Kind::BranchTable(targets) => targets,
            _ => &mut [],
        }
    }

    /// Whether other lanes of the warp may run before its own go on to the next operation.
    pub fn may_yield(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Collective(_)
                | Barrier(_)
                | Branch(_)
                | BranchIf { .. }
                | BranchTable(_)
                | Call(_)
                | Return
                | Exit
        )
    }
}

#[repr(u8)] // An explicit tag is the quickest to dispatch on.
pub(crate) enum Kind {
    /// It has no guard.
    Vector(Vector),
    Scalar(Box<Scalar>),
    Special(Special),
    Constant(u64),
    Param(Field),
    /// The local address of this offset in the frame.
    FrameAddress(u64),
    /// `src[0]` is the address in this and the next three.
    Load(Access),
    Store(Access),
    /// The same, for an ordinary access to 32 bits at a 32-bit address in shared memory.
    LoadSharedWord(Access),
    StoreSharedWord(Access),
    /// The function is given the old value, `src[1..3]`, and whether the address is in shared memory.
    Atomic(Access, Box<Scalar>),
    /// A 128-bit exchange for `src[1..3]`; if it compares, that is with `src[3..5]`.
    Exchange {
        access: Access,
        compares: bool,
    },
    Task(Box<Task>),
    Track(Track),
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
    /// Branches where a [`Vector::Compare32`] of its sources would hold.
    BranchIf {
        test: Test,
        flip: Flip,
        target: u32,
    },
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
    /// Whether it is part of an asynchronous copy or product.
    pub asynchronous: bool,
    /// An index into [`Code::sites`](super::Code::sites).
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

/// A special register. Numbers are axes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Special {
    Lane,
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
    /// Whether it is `__syncthreads()`: the whole block waits at this instruction, as barrier 0.
    pub plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BarrierAction {
    Sync,
    Arrive,
    Count,
    All,
    Any,
    /// The four warps that share a `wgmma` wait for each other.
    Warpgroup,
    ClusterArrive,
    ClusterWait,
}

/// Where a call's arguments and results are, in the frame of the caller or of the callee.
#[derive(Default)]
pub(crate) struct Call {
    pub params: Vec<Range<u32>>,
    pub results: Vec<Range<u32>>,
}
