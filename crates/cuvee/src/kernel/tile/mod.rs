//! Tiles: pieces of matrices that a whole block loads, multiplies on the tensor cores, and stores.
//!
//! ```
//! use cuvee::kernel::prelude::*;
//! use cuvee::kernel::tile::{RegisterTile, Tiled, TiledMut};
//! use half::bf16;
//!
//! #[kernel(threads = 128)]
//! fn product(block: Block, a: Tiled<bf16>, b: Tiled<bf16>, c: TiledMut<f32, 64, 64>) {
//!     for tile in c.tiles(block) {
//!         let mut sum = RegisterTile::<f32, 64, 64>::zero(block);
//!         let factors = |k| (a.tile::<64, 64>(tile.row(), k), b.tile::<64, 64>(k, tile.column()));
//!         for (_, (a, b)) in block.pipeline::<3>().stream(0..a.columns().div_ceil(64), factors) {
//!             sum.add_product(a, b);
//!         }
//!         tile.store(&sum.map(|v| v.max(0.0)));
//!     }
//! }
//!
//! let stream = cuvee::Device::new(0)?.new_stream()?;
//! let ones = cuvee::DeviceBuffer::from_slice(&stream, &[bf16::ONE; 72 * 80])?;
//! let mut c = cuvee::DeviceBuffer::zeroed(&stream, 72 * 72)?;
//! let a = ones.as_matrix(72, 80)?;
//! product(&stream, a, a.transposed(), c.as_matrix_mut(72, 72)?)?;
//! assert_eq!(c.to_vec(&stream)?, [80.0; 72 * 72]);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! | A tile | Comes from | Is for |
//! |---|---|---|
//! | [`GlobalTile`] | [`Tiled::tile`] | a [`Pipeline`] to load |
//! | [`SharedTile`] | a [`Pipeline`] | products, and reads by any thread |
//! | [`RegisterTile`] | [`zero`](RegisterTile::zero), other tiles | sums, maps, row reductions, the left of a product |
//! | [`OutputTile`] | [`TiledMut::tiles`] | storing a register tile |
//!
//! Every operation means what it would if the block did it at once and waited for it, and the checks
//! demand that all its threads do it together. `docs/tiles.md` says what each GPU makes of that.

mod bulk;
mod copy;
mod encoding;
mod global;
mod output;
mod overlap;
mod pipeline;
mod plan;
mod producer;
mod product;
mod recording;
mod registers;
mod shared;

pub use encoding::{E4m3, E5m2, Encoding, Factor, Tf32};
pub use global::{GlobalTile, Tiled};
pub(super) use global::{GlobalView, LONGEST_AXIS, Order};
pub use output::{OutputTile, TiledMut};
pub use pipeline::{Load, Pipeline};
pub(super) use plan::{TensorMapShape, TilePlan};
pub use product::LeftFactor;
pub(super) use recording::{Allowance, Recording};
pub use registers::{RegisterTile, RowValues};
pub(super) use shared::PANEL_BYTES;
pub use shared::SharedTile;

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Refusal, Type};

/// The threads that issue a `wgmma` together. A block with tiles is a whole number of these.
const WARPGROUP: u32 = 128;
/// A warp holds the rows of a register tile in slabs of so many.
const SLAB_ROWS: u32 = 16;

fn word(number: u32) -> Value {
    build::constant(Type::U32, number)
}

fn refuse(problem: impl Into<String>, remedy: &str) {
    build::refuse(Refusal::new(problem, remedy).at(build::here(), "here"));
}
