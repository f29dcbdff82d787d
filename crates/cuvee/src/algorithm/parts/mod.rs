//! The pieces that the kernels of chains and those of sorts are both built from.

mod block;
mod operation;
mod partial;
pub(super) mod tagged;
mod tile;
mod unaligned;
mod values;

pub(super) use block::WarpTotals;
pub(super) use operation::{Operation, running_sum};
pub(super) use partial::{Accumulator, Partial};
pub(super) use tile::Tile;
pub(super) use unaligned::Unaligned;
pub(super) use values::{Variables, both, branch, cast_all, choose, partition_point, word};

pub(super) use crate::kernel::raw::build::bytes::*;
