//! Kernels that are written in Rust.

mod cache;
pub mod control;
mod inline;
mod launch;
pub mod raw;
#[doc(hidden)]
pub mod sugar;
mod team;
mod val;
mod view;

pub use control::{Carrier, Carry, Loops, Sequence, Steps};
pub use cuvee_ir::Target;
pub use cuvee_ir::checked::{Note, Place};
pub use cuvee_macros::{Traceable, device, kernel};
pub use inline::ptx;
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

#[doc(inline)]
pub use crate::__on_device as on_device;

/// What a file of kernels needs.
pub mod prelude {
    pub use super::{
        AtomicSlice, Matrix, MatrixMut, SegmentsMut, Slice, SliceMut, Tensor, TensorMut,
    };
    pub use super::{Block, Grid, Group, Sequence, Subscript, Team, Warp};
    pub use super::{Float, Integer, Number, Traceable, Val, device, kernel, on_device, val};
}
