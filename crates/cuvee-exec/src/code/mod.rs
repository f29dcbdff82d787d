//! A decoded kernel, as plain data: small typed operations over rows of 32 lanes.
//!
//! `decode` makes it and `execute` runs it. Neither knows of the other.

mod fragment;
mod op;
mod scalar;
mod slot;
mod task;
mod texture;
mod vector;
pub(crate) mod window;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use fragment::Fragment;
pub(crate) use op::*;
pub(crate) use scalar::*;
pub(crate) use slot::{Row, Slot};
pub(crate) use task::*;
pub(crate) use texture::*;
pub(crate) use vector::{Flip, Test, Vector};

use crate::parse::Position;

#[derive(Default)]
pub(crate) struct Routine {
    /// Its first operation. From here to `body` it fills the registers that are the same in every call
    /// by one warp, so a warp that still has those starts at `body`.
    pub entry: u32,
    pub body: u32,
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
    /// The two halves of a launch from a kernel, before and after it stores the parameters.
    DescribeChild,
    LaunchChild,
    LastError {
        clears: bool,
    },
    ErrorText {
        is_name: bool,
    },
    /// A query, which this makes from the arguments after the address for the answer.
    Ask(fn([u32; 2]) -> crate::Question),
    /// Children run in the order of their launches, so a kernel's streams and events do nothing.
    CreateHandle,
    Succeed,
    SetConditional,
}

pub(crate) enum Callee {
    Routine(Routine),
    Builtin(Builtin),
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    pub positions: Vec<Position>,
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
    /// Whether it has asynchronous copies or products.
    pub is_asynchronous: bool,
    /// How many registers are [tracked](Track).
    pub tracked_registers: u32,
}
