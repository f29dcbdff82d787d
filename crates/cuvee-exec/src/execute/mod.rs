//! Runs decoded kernels.
//!
//! A host thread ([`worker`]) holds a few [`cluster`]s of blocks and runs their [`warp`]s in turn.
//! The [`machine`] interprets one warp, all 32 lanes at once, until it has to wait.

mod atomic;
mod barrier;
mod builtin;
mod call;
mod cells;
mod cluster;
mod collective;
mod global;
mod grid;
mod heap;
mod locate;
mod machine;
mod printf;
mod prologue;
mod registers;
mod row;
mod shared;
mod simd;
mod special;
mod spin;
mod stack;
mod survey;
mod transfer;
mod warp;
pub(crate) mod window;
mod worker;

pub use heap::Heap;
pub(crate) use row::{Lane, Row};
pub(crate) use simd::{RowFn, row_fn};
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

/// Like a loop over `lanes(mask)`, but with a plain one for a whole warp.
#[inline(always)]
pub(crate) fn for_lanes(mask: u32, mut f: impl FnMut(usize)) {
    if mask == u32::MAX {
        for lane in 0..32 {
            f(lane);
        }
    } else {
        for lane in lanes(mask) {
            f(lane);
        }
    }
}

/// The mask of the lanes that pass `test`.
#[inline(always)]
fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
    let mut mask = 0;
    for lane in 0..32 {
        mask |= u32::from(test(lane)).wrapping_neg() & 1 << lane;
    }
    mask
}
