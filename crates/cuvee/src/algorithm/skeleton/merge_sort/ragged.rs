//! Segments of different lengths. The whole chain is sorted as one line, by segment first, so the time
//! does not depend on how the items are spread over them. An item's last value is its segment's number.

use super::SortEnds;
use crate::algorithm::skeleton::Elements;
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::skeleton::offsets::{Offsets, Segment};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{
    self, block_index, constant, for_range, from_bits, grid_size, thread_index,
};
use crate::kernel::raw::{Type, Value};

/// The launch that [completes](Ragged::complete) the sort, and the most blocks that it takes.
pub(super) const TAG: u32 = u32::MAX;
pub(super) const MOST_BLOCKS: usize = 4096;

/// The segments of a sort.
#[derive(Clone, Copy)]
pub(super) struct Ragged<'f> {
    pub offsets: Offsets<'f>,
    /// Whether each has as many places in the outputs as there are wanted items.
    pub is_padded: bool,
}

impl Ragged<'_> {
    /// Checks every offset, and fills the places that short segments leave.
    pub fn complete(self, sorter: &SortEnds<'_>) {
        let (offsets, frame) = (self.offsets, sorter.frame);
        offsets.require_all_items();
        let each = if self.is_padded { sorter.matrix.wanted } else { constant(Type::U64, 1) };
        let thread = block_index().mul_wide(build::block_size()) + thread_index().cast(Type::U64);
        for_range(
            thread,
            offsets.count * each,
            grid_size().mul_wide(build::block_size()),
            |slot| {
                let Segment { len, .. } = offsets.segment(slot / each);
                if self.is_padded {
                    let place = Place::at(slot, Some((slot % each).ge(len)));
                    let types = frame.trace.result_types(Role::Chain);
                    let blank: Vec<_> = types.into_iter().map(|ty| from_bits(ty, 0)).collect();
                    let item = sorter.finish(&blank, from_bits(Type::U64, u64::MAX), place);
                    Elements::of(&frame.outputs()).at(place).store(&item);
                }
            },
        );
    }

    /// Gives the number of the segment of any item from `first` to `last`, as a `U32`.
    pub fn numbers(self, [first, last]: [Value; 2]) -> impl Fn(Value) -> Value {
        let all = [constant(Type::U64, 0), self.offsets.count.max(1) - 1];
        let near = [first, last].map(|item| self.offsets.find(item, all));
        move |item| self.offsets.find(item, near).cast(Type::U32)
    }

    /// Where a sorted item goes, from its place in the chain, and where its segment starts.
    pub fn target(self, number: Value, place: Place, wanted: Value) -> (Place, Value) {
        let (number, exists) = (number.cast(Type::U64), place.live.expect("a line ends"));
        let Segment { start, len, .. } =
            self.offsets.segment(exists.select(number, self.offsets.count));
        if !self.is_padded {
            return (place, start);
        }
        let rank = place.base + place.offset - start;
        (Place::at(number * wanted + rank, Some(rank.lt(len.min(wanted)))), start)
    }
}
