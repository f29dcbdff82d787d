//! The pieces that the kernels of chains and those of sorts are both built from.

mod block;
mod bytes;
mod operation;
mod partial;
pub(super) mod tagged;
mod tile;
mod values;

pub(super) use block::WarpTotals;
pub(super) use bytes::{Unaligned, VECTOR_BYTES, access_width, load_bytes, pieces, recut};
pub(super) use bytes::{size_of_all, store_bytes};
pub(super) use operation::{Operation, running_sum};
pub(super) use partial::{Accumulator, Partial};
pub(super) use tile::Tile;
pub(super) use values::{Variables, both, branch, choose, types_of, word};
