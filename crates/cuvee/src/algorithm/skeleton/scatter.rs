//! Scatters so that the last item with an index wins, in two launches of one kernel.
//!
//! In the first, each item raises its slot's mark to its own position plus one. In the second, each
//! slot evaluates the item that its mark names. So the output is written in order, and only the
//! marks are written at random.
//!
//! An item is its index and its value. `Settings` tells whether the marks have
//! 64 bits. They are the sink, and the output has the slots.

use super::evaluate::Place;
use super::{Budget, Frame, Geometry};
use crate::algorithm::parts::{Tile, both, store_bytes};
use crate::algorithm::scratch::FIRST_TAG;
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{self, block_index, constant, if_then, return_if, thread_index};
use crate::kernel::raw::{Address, Atomic, Type, Value};

const THREADS: u32 = 256;
const BUDGET: Budget = Budget { items: 4, bytes: 32, holds_items: false };

/// A mark for each slot, zero at first.
struct Winners {
    start: Address,
    are_wide: Value,
}

impl Winners {
    /// The mark of `slot` in 32 bits and in 64. Only the one that exists is accessed.
    fn of(&self, slot: Value, guard: Value) -> [(Address, Type); 2] {
        [(!self.are_wide, Type::U32), (self.are_wide, Type::U64)]
            .map(|(exists, ty)| (self.start.index(slot, ty.bytes()).when(guard & exists), ty))
    }
}

pub(super) fn generate(frame: &Frame) -> Geometry {
    build::most_threads(THREADS);
    let tile = frame.fit_tile(BUDGET).into_striped();
    let marks = Winners { start: frame.sink().start, are_wide: frame.call(Role::Settings, &[])[0] };
    if_then(frame.tag.ne(FIRST_TAG), || write_winners(frame, tile, &marks));

    frame.publish_length(frame.len);
    for item in frame.window_of_warp(tile, THREADS).items(frame) {
        let counts =
            both(item.present, item.failed.map(|failed| !failed)).expect("the index is checked");
        let mark = item.place.base + (item.place.offset + 1);
        for (at, ty) in marks.of(item.values[0], counts) {
            at.fetch(Atomic::Max, mark.cast(ty));
        }
    }
    Geometry::tiled(THREADS, tile)
}

/// Takes a tile's worth of slots for each warp, and ends the kernel.
fn write_winners(frame: &Frame, tile: Tile, marks: &Winners) {
    let output = frame.outputs()[0];
    let first =
        block_index().mul_wide(THREADS * tile.items_per_thread()) + thread_index().cast(Type::U64);
    let winner = |turn| {
        let slot = first + turn * THREADS;
        let [narrow, wide] = marks.of(slot, slot.lt(output.len)).map(|(at, ty)| at.load(ty));
        let mark = narrow.cast(Type::U64) | wide;
        let place = Place::at(mark - 1, Some(mark.ne(0)));
        (output.element(slot).when(mark.ne(0)), (frame.fields_at(place), place))
    };
    // All the loads come before the first store, so that they overlap.
    let (places, loaded): (Vec<_>, Vec<_>) = (0..tile.items_per_thread()).map(winner).unzip();
    for (at, item) in places.into_iter().zip(frame.chain(loaded, 1)) {
        store_bytes(at, &item.values[1..], output.layout.align);
    }
    // Nothing is left to report, and saying so lets the assembler drop the loads of the indices.
    return_if(constant(Type::Bool, true));
}
