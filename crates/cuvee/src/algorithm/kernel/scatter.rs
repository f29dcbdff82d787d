//! Scatters so that the last item with an index wins, in two launches of one kernel.
//!
//! In the first, each item raises its slot's mark to its own position plus one. In the second, each
//! slot evaluates the item that its mark names. So the output is written in order, and only the
//! marks are written at random.
//!
//! An item is its index, whether it counts, and its value. `Settings` gives the number of slots, and
//! whether their marks have 64 bits.

use cuvee_ptx::{Address, Atomic, Type, Value};

use super::bytes::store_bytes;
use super::evaluate::{Place, both};
use super::{Budget, Frame, Geometry, Tile};
use crate::algorithm::scratch::FIRST_TAG;
use crate::algorithm::trace::Role;

const THREADS: u32 = 256;
const BUDGET: Budget = Budget { items: 4, bytes: 32, holds_items: false };

/// A mark for each slot, zero at first.
struct Marks<'k> {
    start: Address<'k>,
    are_wide: Value<'k>,
}

impl<'k> Marks<'k> {
    /// The mark of `slot` in 32 bits and in 64. Only the one that exists is accessed.
    fn of(&self, slot: Value<'k>, guard: Value<'k>) -> [(Address<'k>, Type); 2] {
        [(!self.are_wide, Type::U32), (self.are_wide, Type::U64)]
            .map(|(exists, ty)| (self.start.index(slot, ty.bytes()).when(guard & exists), ty))
    }
}

pub(crate) fn generate(frame: &Frame<'_>) -> Geometry {
    let kernel = frame.kernel;
    kernel.most_threads(THREADS);
    let tile = Tile::fit(frame, BUDGET).striped();
    let [slots, are_wide] = frame.call(Role::Settings, &[])[..] else { unreachable!() };
    // The marks are the last buffer.
    let marks = Marks { start: frame.buffer(frame.shape.buffers.len() as u32 - 1).start, are_wide };
    kernel.if_then(frame.tag.ne(FIRST_TAG), || write_winners(frame, tile, &marks, slots));

    frame.publish_length();
    for item in tile.of_warp(frame, THREADS).items(frame) {
        let counts = both(item.present, Some(item.values[1])).expect("one of them is there");
        let mark = item.place.base + (item.place.offset + 1);
        for (at, ty) in marks.of(item.values[0], counts) {
            at.update(Atomic::Max, mark.cast(ty));
        }
    }
    Geometry::tiled(THREADS, tile)
}

/// Takes a tile's worth of slots for each warp, and ends the kernel.
fn write_winners<'k>(frame: &Frame<'k>, tile: Tile, marks: &Marks<'k>, slots: Value<'k>) {
    let (kernel, output) = (frame.kernel, frame.outputs()[0]);
    let first = kernel.block_index().mul_wide(THREADS * tile.items_per_thread())
        + kernel.thread_index().cast(Type::U64);
    let winner = |turn| {
        let slot = first + turn * THREADS;
        let [narrow, wide] = marks.of(slot, slot.lt(slots)).map(|(at, ty)| at.load(ty));
        let mark = narrow.cast(Type::U64) | wide;
        let place = Place { base: mark - 1, offset: 0, live: Some(mark.ne(0)) };
        (output.element(slot).when(mark.ne(0)), (frame.fields_at(place), place))
    };
    // All the loads come before the first store, so that they overlap.
    let (places, loaded): (Vec<_>, Vec<_>) = (0..tile.items_per_thread()).map(winner).unzip();
    for (at, item) in places.into_iter().zip(frame.chain(&loaded, 1)) {
        store_bytes(at, &item.values[2..], output.shape.align);
    }
    // Nothing is left to report, and saying so lets the assembler drop the loads of the indices.
    kernel.emit("ret");
}
