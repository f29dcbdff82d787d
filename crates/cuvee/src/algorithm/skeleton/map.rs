//! Evaluates the chain at every position, for its results or its effects.

use super::{Budget, Frame, Geometry};
use crate::algorithm::trace::BufferUse;
use crate::kernel::raw::build;

const THREADS: u32 = 256;
const BUDGET: Budget = Budget { items: 16, bytes: 16, holds_items: false };

pub(super) fn generate(frame: &Frame) -> Geometry {
    if frame.sample_bytes() > 0 {
        return super::search::generate_map(frame);
    }
    build::most_threads(THREADS);
    frame.publish_length(frame.len);
    let tile = frame.fit_tile(BUDGET);
    // Neighbouring items often write neighbouring elements, which one store can then cover.
    let writes_tables = frame.trace.buffers.iter().any(|buffer| buffer.usage == BufferUse::Sink);
    let tile = if writes_tables { tile.into_striped() } else { tile };
    let window = frame.window_of_warp(tile, THREADS);
    window.store(frame, THREADS, &window.items(frame));
    Geometry::tiled(THREADS, tile)
}
