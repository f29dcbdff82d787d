//! Runs decoded kernels.
//!
//! A host thread ([`worker`]) holds a few [`cluster`]s of blocks and runs their [`warp`]s in turn.
//! The [`machine`] interprets one warp, all 32 lanes at once, until it has to wait.

mod asynchronous;
mod atomic;
mod barrier;
mod builtin;
mod call;
mod cells;
mod children;
mod cluster;
mod collective;
mod copies;
mod findings;
mod global;
mod grid;
mod heap;
mod locate;
mod machine;
mod matrix;
mod printf;
mod registers;
mod scalar;
mod shared;
mod special;
mod spin;
mod stack;
mod survey;
mod task;
mod texture;
mod transfer;
mod vector;
mod warp;
mod words;
mod worker;

pub(crate) use children::run;
pub use findings::Findings;
pub use heap::Heap;
