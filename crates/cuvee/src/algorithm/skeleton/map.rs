//! Evaluates the chain at every position, for its results or its effects.

use super::evaluate::Place;
use super::{Budget, Frame, Geometry};
use crate::algorithm::parts::Tile;
use crate::algorithm::trace::{BufferUse, Role};
use crate::kernel::raw::{Type, WARP_SIZE, build};

const THREADS: u32 = 256;
const BUDGET: Budget = Budget { items: 16, bytes: 16, holds_items: false };

pub(super) fn generate(frame: &Frame) -> Geometry {
    if frame.sample_bytes() > 0 {
        return super::search::generate_map(frame);
    }
    build::most_threads(THREADS);
    frame.publish_length(frame.len);
    // Random numbers are bound by arithmetic, of which more items in a thread share more.
    let group_len = frame.trace.group_len();
    let tile = frame.fit_tile(Budget { bytes: BUDGET.bytes * group_len, ..BUDGET });
    // Neighbouring items often write neighbouring elements, which one store can then cover.
    let writes_tables = frame.trace.buffers.iter().any(|buffer| buffer.usage == BufferUse::Sink);
    let tile = if writes_tables { tile.into_striped() } else { tile };
    let window = frame.window_of_warp(tile, THREADS);
    window.store(frame, THREADS, &window.items(frame));
    Geometry::tiled(THREADS, tile)
}

pub(super) fn generate_single(frame: &Frame) -> Geometry {
    build::most_threads(WARP_SIZE);
    // The item may write a record that every lane has read.
    build::sync_warp();
    let live = frame.is_first_thread() & frame.len.ne(0);
    let item =
        frame.call_at(Role::Chain, &[], Place::at(build::constant(Type::U64, 0), Some(live)));
    frame.publish(frame.is_first_thread(), &item.values);
    Geometry::tiled(WARP_SIZE, Tile::striped(WARP_SIZE, 1))
}
