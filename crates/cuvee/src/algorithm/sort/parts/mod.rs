//! The pieces that several kernels of the sort are built from.

mod arrays;
mod block;
mod header;
mod rank;
mod tally;

pub(super) use arrays::{Parameters, Side, either, load_codes};
pub(super) use block::{Block, SharedLayout, WarpSlots, scan_warp};
pub(super) use header::Header;
pub(super) use rank::{Digits, Ranker, in_batches};
pub(super) use tally::Tally;
