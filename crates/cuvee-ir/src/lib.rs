//! GPU kernels as data.
//!
//! A [`Function`] is a list of [`Instruction`]s in static single assignment form, with the
//! structured control flow of WebAssembly. [`build`] records one from ordinary Rust code, and
//! `Display` prints it. It knows no driver and no instruction set: `cuvee-ptx` turns it into PTX.
//!
//! ```
//! use cuvee_ir::{Target, Type, build};
//!
//! let double = build::function("double", Target::Sm75, || {
//!     let x = build::pointer_parameter().index(build::thread_index(), 4);
//!     x.store(x.load(Type::F32) * 2.0);
//! });
//! assert!(double.unwrap().to_string().contains("mul"));
//! ```

pub mod build;
pub mod checked;
mod evaluate;
mod function;
mod math;
mod memory;
mod op;
mod print;
mod refusal;
mod rewrite;
mod slice;
mod target;
mod types;
mod unroll;

pub use evaluate::evaluate;
pub use function::{Function, Id, Instruction, LaunchBounds, Parameter, Storage};
pub use function::{StorageId, TextId};
pub use math::expand_math;
pub use memory::{Access, Atomic, Memory, MemoryId, MemoryKind, Scope, Space, SurfaceAxes};
pub use op::{Approximate, Axis, Barrier, Binary, Comparison, IN_PLACE, Math, Op, Rounding};
pub use op::{Shuffle, Special, Unary, Unroll, Vote, WarpReduction};
pub use refusal::{Line, Refusal};
pub use rewrite::Rewriter;
pub use target::Target;
pub use types::Type;
pub use unroll::unroll_loops;

/// The number of threads in a warp.
pub const WARP_SIZE: u32 = 32;
