//! Runs decoded kernels.
//!
//! A host thread ([`worker`]) holds a few [`cluster`]s of blocks and runs their [`warp`]s in turn.
//! The [`machine`] interprets one warp, all 32 lanes at once, until it has to wait.

mod barrier;
mod builtin;
mod call;
mod cluster;
mod collective;
mod grid;
mod heap;
mod locate;
mod machine;
mod printf;
mod registers;
mod row;
mod shared;
mod special;
mod spin;
mod stack;
mod transfer;
mod warp;
pub(crate) mod window;
mod worker;

pub use heap::Heap;
pub(crate) use row::{Lane, Row, RowFn, row_fn};
pub(crate) use worker::run;

/// The lanes in `mask`, lowest first.
#[inline]
pub(crate) fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline]
fn first_lane(mask: u32) -> usize {
    mask.trailing_zeros() as usize % 32
}
