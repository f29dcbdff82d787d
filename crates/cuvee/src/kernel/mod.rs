//! Kernels in safe Rust, which need no toolkit and no `unsafe`.
//!
//! ```
//! use cuvee::kernel::prelude::*;
//! use cuvee::{Device, DeviceBuffer};
//!
//! #[kernel(threads = 128)]
//! fn row_sums(block: Block, x: Matrix<f32>, sums: SliceMut<f32>) {
//!     for r in block.claim(0..x.rows()) {
//!         let mut own = 0.0;
//!         for c in block.share(0..x.columns()) {
//!             own += x[(r, c)];
//!         }
//!         let total = block.sum(own);
//!         if block.rank() == 0 {
//!             sums[r] = total;
//!         }
//!     }
//! }
//!
//! let stream = Device::new(0)?.new_stream()?;
//! let x = DeviceBuffer::from_slice(&stream, &[1.0, 2.0, 3.0, 40.0, 50.0, 60.0])?;
//! let mut sums = DeviceBuffer::<f32>::zeroed(&stream, 2)?;
//! row_sums(&stream, x.as_matrix(2, 3)?, &mut sums)?;
//! assert_eq!(sums.to_vec(&stream)?, [6.0, 150.0]);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! The body runs once, on the host, over symbolic [`Val`]s, and what it does to them is the kernel.
//! That is checked before it is compiled. It is refused, with the lines at fault, if two threads
//! could race or some could miss a barrier. An index that cannot be shown to be in range is checked
//! as the kernel runs: the access is skipped, and the error comes back from the next wait or read.
//! `row_sums::check()` does all the checks with no device, and lists those that are left.
//!
//! A launch is queued, ordered and captured like any other work. It chooses its own grid from the
//! loops that hand out its work, unless it is given one.
//!
//! | For | Start at |
//! |---|---|
//! | What a kernel can take | [`Parameter`] |
//! | Buffers with shapes and strides | [`View`] and [`Cell`] in the kernel, [`Strided`] on the host |
//! | Outputs that are new, or ragged | [`Unwritten`], [`SegmentsMut`] |
//! | Thread and block indices | [`Grid`], [`Block`], [`Warp`] |
//! | Handing out work | [`Team::share`], [`ThreadGroup::claim`], [`View::cells`], [`View::tiles`] |
//! | Shared and local memory | [`Block::shared`], [`local`] |
//! | Barriers, votes, reductions, scans and sorts | [`ThreadGroup`] |
//! | Tensor cores | [`tile`] |
//! | Atomics | [`View::atomic`] |
//! | Grids, clusters and other options | [`LaunchOptions`] |
//! | The PTX, and the checks that are left | [`Report`] |
//! | Kernels that are put together as the program runs | [`Definition`] |

mod cache;
pub mod control;
mod inline;
mod launch;
mod philox;
pub mod raw;
#[doc(hidden)]
pub mod sugar;
mod team;
mod texture;
pub mod tile;
mod val;
mod view;

pub use control::{Carrier, Carry, Loops, Sequence, Steps};
pub use cuvee_ir::Target;
pub use cuvee_ir::checked::{Note, Place};
pub use cuvee_macros::{Traceable, device, kernel};
pub use inline::ptx;
pub use launch::{Argument, Definition, Packed, Parameter, Report, Signature};
pub use launch::{LaunchOptions, Offsets, Queue, Segmented, Strided, Unwritten};
pub use philox::Philox;
pub use team::{Block, Grid, Portion, Team, ThreadGroup, Warp, Xyz};
pub use texture::TextureView;
#[doc(hidden)]
pub use val::structs::macro_support;
pub use val::{AnyInteger, Float, Integer, IntoVal, Number, Scalar};
pub(crate) use val::{Bf16, leaves};
pub use val::{Maybe, Symbolic, Traceable, Val, val};
pub use view::{Access, Atomic, Cell, IntoIndex, ReadOnly, ReadWrite, Readable, Subscript, local};
pub use view::{
    AtomicSlice, Matrix, MatrixMut, SegmentsMut, Slice, SliceMut, Tensor, TensorMut, View,
};
pub use view::{Indexed, Iter, Places};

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
    pub use super::{Block, Grid, Philox, Sequence, Subscript, Team, ThreadGroup, Warp};
    pub use super::{
        Float, Integer, Maybe, Number, Traceable, Val, device, kernel, on_device, val,
    };

    // A program's own `Team` or `Sequence` hides the trait of that name, but not its methods too.
    pub use super::{Sequence as _, Subscript as _, Team as _};
}
