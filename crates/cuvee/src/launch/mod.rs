//! Launching kernels: their shape, their arguments and the memory that they use.

mod argument;
mod arguments;
mod config;
mod enqueue;
mod refusal;
mod signature;
mod uses;
mod writable;

pub use argument::{Address, Argument};
pub use arguments::Arguments;
pub use config::{Dim3, Launch};
pub(crate) use signature::check_signature;
pub use signature::{ArgumentList, Signature};
pub use uses::Uses;
pub use writable::Writable;
