//! What went wrong in a kernel, and where.

use std::fmt;

/// The class of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// An access outside every buffer and variable.
    OutOfBounds,
    /// An access to freed memory, or a bad `free`.
    UseAfterFree,
    /// A store to memory that the launch may only read.
    ReadOnlyStore,
    /// A read of memory that nothing has written.
    UnwrittenRead,
    /// An address that is not a multiple of the access's size.
    Misaligned,
    /// A failed `assert`.
    Assert,
    /// A `trap` instruction.
    Trap,
    /// A barrier that some of its threads do not reach.
    DivergentBarrier,
    /// Two accesses to shared memory, one a write, that nothing orders.
    SharedRace,
    /// Two accesses to global memory in one launch, one a write, that nothing orders.
    GlobalRace,
    /// An access that comes before the wait or the fence that an asynchronous copy or product needs.
    AsyncHazard,
    /// Calls nested too deeply, or too much local memory.
    StackOverflow,
    /// A call or jump to something that is not a valid target.
    BadCall,
    /// An instruction that the CPU device lacks.
    Unsupported,
    /// PTX that is well formed but makes no sense.
    Invalid,
    /// A launch whose shape or parameters do not fit the kernel.
    BadLaunch,
    /// The caller stopped the launch.
    Cancelled,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "out of bounds",
            Self::UseAfterFree => "use after free",
            Self::ReadOnlyStore => "store to read-only memory",
            Self::UnwrittenRead => "read of unwritten memory",
            Self::Misaligned => "misaligned address",
            Self::Assert => "assertion failed",
            Self::Trap => "trap",
            Self::DivergentBarrier => "divergent barrier",
            Self::SharedRace => "shared-memory race",
            Self::GlobalRace => "global-memory race",
            Self::AsyncHazard => "missing wait or fence",
            Self::StackOverflow => "stack overflow",
            Self::BadCall => "bad call",
            Self::Unsupported => "not supported on the CPU device",
            Self::Invalid => "invalid PTX",
            Self::BadLaunch => "bad launch",
            Self::Cancelled => "cancelled",
        })
    }
}

/// Why a kernel stopped, or could not start. `Display` gives the whole report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The class of fault.
    pub kind: FaultKind,
    /// What happened, without the place.
    pub message: String,
    /// The kernel's name.
    pub kernel: String,
    /// The block's index, if a thread was running.
    pub block: Option<[u32; 3]>,
    /// The thread's index in its block, if one was running.
    pub thread: Option<[u32; 3]>,
    /// The line in the PTX text, from 1.
    pub ptx_line: u32,
    /// The source file and line, where the PTX has `.loc` directives.
    pub source: Option<(String, u32)>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; in kernel `{}`", self.kind, self.message, self.kernel)?;
        for (name, index) in [("block", self.block), ("thread", self.thread)] {
            if let Some([x, y, z]) = index {
                write!(f, ", {name} ({x}, {y}, {z})")?;
            }
        }
        write!(f, ", at PTX line {}", self.ptx_line)?;
        match &self.source {
            Some((file, line)) => write!(f, " ({file}:{line})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Fault {}

/// A fault whose place is not known yet: whoever catches it adds that.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub kind: FaultKind,
    pub message: String,
    pub lane: usize,
}

pub(crate) type Checked<T = ()> = Result<T, Box<Problem>>;

#[cold]
pub(crate) fn problem(kind: FaultKind, lane: usize, message: impl Into<String>) -> Box<Problem> {
    Box::new(Problem { kind, message: message.into(), lane })
}
