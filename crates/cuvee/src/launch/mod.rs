//! Launching kernels: their shape, their arguments and the memory that they use.

mod argument;
mod arguments;
mod config;
mod enqueue;
mod lend;
mod options;
mod refusal;
mod repeats;
mod signature;
mod tensor_map;
mod tiling;
mod uses;
mod writable;

pub use argument::{Address, Argument};
pub use arguments::Arguments;
pub use config::{Dim3, Launch};
pub(crate) use repeats::{LaunchCount, Repeats};
pub(crate) use signature::check_signature;
pub use signature::{ArgumentList, Signature};
pub(crate) use tensor_map::encode_untyped;
pub use tensor_map::{TensorElement, TensorIn, TensorMap, TensorOut};
pub use tiling::{L2Fetch, Swizzle, Tiling};
pub use uses::Uses;
pub use writable::Writable;
