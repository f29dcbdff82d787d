//! Keeps memory busy while blocks wait for each other.
//!
//! A block that looks back has no loads in flight, and waits for the slowest load before it. So
//! each warp asks for a tile further on to be brought into the L2 cache, where its own warp then
//! finds it at once.

use super::{Frame, Window};
use crate::algorithm::parts::VECTOR_BYTES;
use crate::algorithm::trace::BufferUse;
use crate::kernel::raw::Target;
use crate::kernel::raw::build::{self, if_then, lane};

/// How far ahead to ask, given the size of the cache. Much further, and the data would be pushed
/// out again by what is written meanwhile.
pub(crate) fn prefetch_distance(cache_bytes: usize) -> u32 {
    (cache_bytes / 12) as u32
}

impl Window {
    pub fn prefetch_ahead(self, frame: &Frame) {
        let items = self.tile.items();
        let mut columns = frame.columns();
        columns.retain(|column| column.layout.bytes > 0);
        if build::target() < Target::Sm90 || columns.is_empty() {
            return;
        }
        let item_bytes: u32 = columns.iter().map(|column| column.layout.bytes).sum();
        let tiles_ahead =
            frame.prefetch_distance >> (items * item_bytes).next_power_of_two().ilog2();
        let start = self.start + tiles_ahead.mul_wide(items);
        if_then((start + items).le(frame.len) & lane().eq(0), || {
            for column in columns {
                let is_reversed = column.layout.usage == BufferUse::ReversedColumn;
                let first =
                    column.element(if is_reversed { frame.len - start - items } else { start });
                let aligned = first.value() & !u64::from(VECTOR_BYTES - 1);
                let bytes = items * column.layout.bytes;
                build::ptx(
                    &format!("cp.async.bulk.prefetch.L2.global [{{0}}], {bytes};"),
                    &[],
                    &[aligned],
                );
            }
        });
    }
}
