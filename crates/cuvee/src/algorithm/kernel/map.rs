//! Evaluates the chain at every position, for its results or its effects.

use super::{Budget, Frame, Geometry, Tile};
use crate::algorithm::trace::Op;

const THREADS: u32 = 256;
const BUDGET: Budget = Budget { items: 16, bytes: 16, holds_items: false };

pub(crate) fn generate(frame: &Frame<'_>) -> Geometry {
    if frame.sample_bytes() > 0 {
        return super::search::generate_map(frame);
    }
    frame.kernel.most_threads(THREADS);
    frame.publish_length();
    let tile = Tile::fit(frame, BUDGET);
    // Neighbouring items often write neighbouring elements, which one store can then cover.
    let writes_tables = frame.shape.nodes.iter().any(|node| matches!(node.op, Op::Write { .. }));
    let tile = if writes_tables { tile.striped() } else { tile };
    let window = tile.of_warp(frame, THREADS);
    window.store(frame, THREADS, &window.items(frame));
    Geometry::tiled(THREADS, tile)
}
