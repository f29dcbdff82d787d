//! Keeps memory busy while blocks wait for each other.
//!
//! A block that looks back has no loads in flight, and waits for the slowest load before it. So
//! each warp asks for a tile further on to be brought into the L2 cache, where its own warp then
//! finds it at once.

use super::frame::Binding;
use super::{Frame, Window};
use crate::algorithm::parts::VECTOR_BYTES;
use crate::algorithm::trace::{BufferUse, Role};
use crate::kernel::raw::build::{self, if_then, lane};
use crate::kernel::raw::{Target, Type, Value};

/// How far ahead to ask, given the size of the cache. Much further, and the data would be pushed
/// out again by what is written meanwhile.
pub(crate) fn prefetch_distance(cache_bytes: usize) -> u32 {
    (cache_bytes / 12) as u32
}

impl Window {
    pub fn prefetch_ahead(self, frame: &Frame) {
        let items = self.tile.items();
        let item_bytes: u32 = frame.columns().iter().map(|column| column.layout.bytes).sum();
        if build::target() < Target::Sm90 || item_bytes == 0 {
            return;
        }
        let tiles_ahead =
            frame.prefetch_distance >> (items * item_bytes).next_power_of_two().ilog2();
        let start = self.start + tiles_ahead.mul_wide(items);
        if_then((start + items).le(frame.len) & lane().eq(0), || {
            frame.prefetch(Role::Chain, start, build::constant(Type::U32, items));
        });
    }
}

impl Frame {
    /// Has this thread ask for so many items of a routine's columns, which must all exist.
    pub fn prefetch(&self, role: Role, start: Value, count: Value) {
        let can_ask = |it: &Binding| build::target() >= Target::Sm90 && it.layout.bytes > 0;
        for column in self.columns_of(role).into_iter().filter(can_ask) {
            let is_reversed = column.layout.usage == BufferUse::ReversedColumn;
            let first = if is_reversed { self.len - start - count.cast(Type::U64) } else { start };
            let aligned = column.element(first).value() & !u64::from(VECTOR_BYTES - 1);
            let bytes = (count * column.layout.bytes) & !(VECTOR_BYTES - 1);
            if_then(bytes.ne(0), || {
                build::ptx("cp.async.bulk.prefetch.L2.global [{0}], {1};", &[], &[aligned, bytes]);
            });
        }
    }
}
