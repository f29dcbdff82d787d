//! Kernels that are written in Rust.

mod cache;
pub mod control;
mod launch;
pub mod raw;
mod team;
mod val;
mod view;

pub use control::{Carrier, Carry, Loops, Sequence, Steps};
pub use cuvee_ir::Target;
pub use launch::{Argument, Definition, Packed, Parameter, Report, Signature};
pub use launch::{LaunchOptions, Offsets, Queue, Segmented, Strided, Unwritten};
pub use team::{Block, Grid, Group, Portion, Team, Warp, Xyz};
pub(crate) use val::leaves;
#[doc(hidden)]
pub use val::structs::macro_support;
pub use val::{AnyInteger, Float, Integer, IntoVal, Number, Scalar};
pub use val::{Maybe, Symbolic, Traceable, Val, val};
pub use view::{Access, Atomic, Cell, IntoIndex, ReadOnly, ReadWrite, Readable, Subscript, local};
pub use view::{
    AtomicSlice, Matrix, MatrixMut, SegmentsMut, Slice, SliceMut, Tensor, TensorMut, View,
};

/// Puts all that `record` records down to the caller's line, which a closure cannot pass on.
#[track_caller]
fn at_caller<R>(record: impl FnOnce() -> R) -> R {
    raw::build::at_line(raw::build::here(), record)
}
