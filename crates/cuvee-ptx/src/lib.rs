//! A typed builder that writes PTX kernels. It knows no driver: the result is text.
//!
//! A [`Kernel`] collects instructions. Each [`Value`] is a register that knows its [`Type`], and
//! Rust's operators on values append instructions. Rust's own `for` and `if` run while the kernel
//! is built, so they unroll and specialise; the methods of [`Kernel`] branch on the device.
//!
//! ```
//! use cuvee_ptx::{Kernel, Target, Type};
//!
//! let kernel = Kernel::new("saxpy", Target::for_capability(9, 0).unwrap());
//! let a = kernel.parameter(Type::F32);
//! let x = kernel.pointer_parameter();
//! let y = kernel.pointer_parameter();
//! let len = kernel.parameter(Type::U32);
//!
//! let i = kernel.block_index() * kernel.block_size() + kernel.thread_index();
//! kernel.if_then(i.lt(len), || {
//!     let (x, y) = (x.index(i, 4), y.index(i, 4));
//!     y.store(a.mul_add(x.load(Type::F32), y.load(Type::F32)));
//! });
//! assert!(kernel.finish().contains("fma.rn.f32"));
//! ```
//!
//! # Panics
//!
//! Operands of the wrong type are a bug in the generator, and panic at the line that combined them.

#![forbid(unsafe_code)]

mod arithmetic;
mod atomic;
mod bits;
mod compare;
mod control;
mod convert;
mod emit;
mod kernel;
mod memory;
mod target;
mod threads;
mod types;
mod value;
mod warp;

pub use atomic::Atomic;
pub use compare::Comparison;
pub use control::Loop;
pub use convert::Rounding;
pub use emit::emit;
pub use kernel::Kernel;
pub use memory::{Access, Address, Scope};
pub use target::Target;
pub use types::Type;
pub use value::{Operand, Value, Variable};
pub use warp::{Shuffle, WARP_SIZE, WarpReduction};
