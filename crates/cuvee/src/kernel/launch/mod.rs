//! The safe launch: a kernel's parameters on both sides, its grid, and its compiled variants.

mod argument;
mod definition;
mod grid;
mod offsets;
mod prefetch;
mod prepared;
mod queue;
mod report;
mod signature;
mod strided;
mod texture;
mod tiled;
mod trace;
mod unwritten;

pub use argument::{Argument, Packed};
pub use definition::Definition;
pub use offsets::{Offsets, Segmented};
pub use queue::{LaunchOptions, Queue};
pub use report::Report;
pub use signature::{Parameter, Signature};
pub use strided::Strided;
pub use unwritten::Unwritten;
