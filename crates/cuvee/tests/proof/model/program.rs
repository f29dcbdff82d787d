//! What a program can say.

use std::{fmt, ops::Range};

/// Names a buffer or a graph. None is used twice.
pub type Id = usize;

pub const STREAMS: usize = 4;

/// The streams of a capture.
pub const BRANCHES: usize = 3;

/// The buffer that `add_bias` works on. Sharing one keeps its launches, which count, in order.
pub const BIASED: Id = 0;

pub struct Program {
    pub seed: u64,
    /// Each with the thread that runs it.
    pub steps: Vec<(usize, Step)>,
    pub buffers: usize,
    pub graphs: usize,
}

#[derive(Clone)]
pub struct Span {
    pub buffer: Id,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Cache,
    CacheForAnyStream,
    SmallCache,
    Pool,
    DefaultPool,
    Plain,
    Adaptors,
    /// Another API's, or plain memory on a GPU, where none is at hand.
    Imported,
    Pinned,
    PinnedForStream,
    UncachedPinned,
    Registered,
    Managed,
    CachedManaged,
}

impl Source {
    pub fn is_on_device(self) -> bool {
        (self as u8) < Self::Pinned as u8
    }

    pub fn is_pinned(self) -> bool {
        !self.is_on_device() && (self as u8) < Self::Managed as u8
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Write {
    Upload,
    Zero,
    Fill,
    Lend,
    AddByKernel,
    AddByAlgorithm,
    /// On another stream, through a slice that borrows the lent memory.
    AddByBorrower,
    Sort,
}

#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    Copy,
    CopyByKernel,
    CopyThroughArray,
    /// The first two of every three elements.
    Rectangle,
    /// Each whole run of 7 elements goes to the place of the run that mirrors it.
    Ranges,
    Mix,
    Scan,
    /// Adds the source's sum, which stays on the device.
    AddSum,
}

/// What can be queued on a stream or in a capture.
#[derive(Clone, Debug)]
pub enum Work {
    /// With a length and a salt. A salt below 50 also picks another stream to allocate for.
    Allocate(Id, Source, usize, u32),
    Drop(Id),
    Write(Write, Span, u32),
    /// From the first span to the second, which may be parts of one buffer.
    Transfer(Transfer, Span, Span),
    SetBias(u32),
    AddBias,
    /// Only in a capture: a loop of this many rounds, or for one round or none a branch.
    Repeat(u32, Body),
}

/// Work, each with its branch of the capture.
pub type Body = Vec<(usize, Work)>;

#[derive(Clone, Copy, Debug)]
pub enum Look {
    ToVec,
    ToSlice,
    Sum,
    Filter,
    /// Sorts what a filter keeps, with its length on the device.
    SortFiltered,
    AwaitLater,
    Cancel,
    ForgetFuture,
}

#[derive(Clone, Copy, Debug)]
pub enum Pieces {
    /// Each stream's piece is written by a thread of its own.
    Threads,
    SharedWrites,
    /// More than an allocation's history keeps apart.
    Slivers,
}

#[derive(Clone, Copy, Debug)]
pub enum StreamKind {
    Owned,
    Urgent,
    Partitioned,
    Borrowed,
    Legacy,
    PerThread,
}

/// A leading number is a stream's.
#[derive(Clone, Debug)]
pub enum Step {
    Queue(usize, Work),
    Look(usize, Look, Span),
    LookAtSymbols(usize),
    Await,
    /// With the graph that has adopted the buffer, if one has.
    HostRead(Span, Option<Id>),
    HostWrite(Span, Option<Id>, u32),
    AddInPieces(Pieces, Span, u32),
    /// An update, if the graph exists.
    Capture {
        graph: Id,
        shares_scratch: bool,
        adopts: Option<Id>,
        body: Body,
    },
    /// If the flag is set, from inside another graph.
    Replay(usize, Id, Body, bool),
    /// With a graph whose launch was captured for another buffer.
    AddByEdit(usize, Span, u32),
    DropGraph(Id),
    ForgetGraph(Id),
    Forget(Id),
    DropInHostClosure(usize, Id),
    Hold(usize),
    Synchronize(usize),
    WaitForEvent(usize, usize),
    ReplaceStream(usize, StreamKind),
    Trim,
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}[{:?}]", self.buffer, self.range)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "the program with CUVEE_MODEL_SEED={}:", self.seed)?;
        let mut steps = self.steps.iter().enumerate();
        steps.try_for_each(|(index, (thread, step))| writeln!(f, "{index:3} t{thread} {step:?}"))
    }
}
