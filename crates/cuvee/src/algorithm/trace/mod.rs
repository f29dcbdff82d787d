//! What a call's closures did, written down.
//!
//! Running the closures fills a [`Shape`], which is both the recipe of the kernel and its key in
//! the cache. Host values are kept beside it, so they never cause a second kernel.

mod limits;
mod recorder;
mod routine;
mod shape;

pub(crate) use limits::FIXED_POINTERS;
pub use recorder::Leaf;
pub(crate) use recorder::{HEADER_WORDS, Session, record};
pub(crate) use routine::{close, length, open, position, routine};
pub(crate) use shape::{BufferShape, BufferUse, Generate, Lower, Node, Op, Role, Routine, Shape};
