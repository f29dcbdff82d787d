//! The map of a chain that searches. Its blocks loop, so that each samples the tables only once.

use crate::algorithm::kernel::{Budget, Frame, Geometry, Tile};

const BUDGET: Budget = Budget { items: 16, bytes: 32, holds_items: false };

pub(in crate::algorithm::kernel) fn generate_map(frame: &Frame<'_>) -> Geometry {
    let (kernel, tile) = (frame.kernel, Tile::fit(frame, BUDGET));
    // Wider items are stored through more shared memory than the largest block can have.
    let item_bytes: u32 = frame.outputs().iter().map(|output| output.shape.bytes).sum();
    let threads = if item_bytes <= BUDGET.bytes { 1024 } else { 512 };
    kernel.launch_bounds(threads, 1);
    frame.publish_length();
    frame.sample_tables(threads);
    kernel.sync_block();
    let step = kernel.grid_size().mul_wide(threads * tile.items_per_thread());
    kernel.for_range(tile.of_warp(frame, threads).start, frame.len, step, |start| {
        let window = tile.at(frame, start);
        window.store(frame, threads, &window.items(frame));
        kernel.sync_warp();
    });
    Geometry {
        blocks_per_multiprocessor: Some(1),
        shared_bytes: frame.sample_bytes(),
        ..Geometry::tiled(threads, tile)
    }
}
