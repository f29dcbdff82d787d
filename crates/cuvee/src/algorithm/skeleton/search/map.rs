//! The map of a chain that searches. Its blocks loop, so that each samples the tables only once.

use crate::algorithm::skeleton::{Budget, Frame, Geometry};
use crate::kernel::raw::build::{self, for_range, grid_size, sync_block, sync_warp};

const BUDGET: Budget = Budget { items: 16, bytes: 32, holds_items: false };

pub(in crate::algorithm::skeleton) fn generate_map(frame: &Frame) -> Geometry {
    let tile = frame.fit_tile(BUDGET);
    // Wider items are stored through more shared memory than the largest block can have.
    let item_bytes: u32 = frame.outputs().iter().map(|output| output.layout.bytes).sum();
    let threads = if item_bytes <= BUDGET.bytes { 1024 } else { 512 };
    build::launch_bounds(threads, 1);
    frame.publish_length(frame.len);
    frame.sample_tables(threads);
    sync_block();
    let step = grid_size().mul_wide(threads * tile.items_per_thread());
    for_range(frame.window_of_warp(tile, threads).start, frame.len, step, |start| {
        let window = frame.window(tile, start);
        window.store(frame, threads, &window.items(frame));
        sync_warp();
    });
    Geometry { blocks_per_multiprocessor: Some(1), ..Geometry::tiled(threads, tile) }
}
