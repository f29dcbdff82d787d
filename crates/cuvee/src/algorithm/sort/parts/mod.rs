//! The pieces that several kernels of the sort are built from.

mod arrays;
mod block;
mod counters;
mod header;
mod rank;

pub(super) use arrays::{DeviceArrays, ItemAddress, either, load_codes};
pub(super) use block::{clear_shared, keep_last_block, start_kernel, warp_totals};
pub(super) use counters::Counters;
pub(super) use header::Header;
pub(super) use rank::{Digits, Ranker, in_batches};
