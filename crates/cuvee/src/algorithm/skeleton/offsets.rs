//! The offsets that cut a chain into segments.
//!
//! `Segments` gives the number of segments, that of the items, and the most items that the host allowed
//! for. `Offset` gives where a segment starts. All the numbers are `U64`s.

use super::Frame;
use super::evaluate::Place;
use crate::algorithm::parts::partition_point;
use crate::algorithm::results::{Failure, assertion_number};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{constant, from_bits};
use crate::kernel::raw::{Type, Value};

#[derive(Clone, Copy)]
pub(super) struct Offsets<'f> {
    frame: &'f Frame,
    pub count: Value,
    pub items: Value,
    pub most_items: Value,
}

/// Where a segment lies. One that does not exist, or whose offsets are wrong, has no items.
pub(super) struct Segment {
    pub start: Value,
    pub len: Value,
    pub is_wrong: Value,
}

impl<'f> Offsets<'f> {
    pub fn new(frame: &'f Frame) -> Self {
        let [count, items, most_items] = frame.call(Role::Segments, &[])[..] else {
            unreachable!()
        };
        let [count, items] = [count, items].map(|number| frame.is_sound.select(number, 0));
        Self { frame, count, items, most_items }
    }

    fn get(self, index: Value, exists: Value) -> Value {
        self.frame.call_at(Role::Offset, &[index], Place::at(index, Some(exists))).values[0]
    }

    /// The segment with this number. If its offsets are wrong, the kernel fails.
    pub fn segment(self, number: Value) -> Segment {
        let exists = number.lt(self.count);
        let [start, end] = [number, number + 1].map(|index| self.get(index, exists));
        let (falls, passes) = (exists & start.gt(end), exists & end.gt(self.items));
        self.frame.note_bad_index(falls, start, end);
        self.frame.note_bad_index(passes, end, self.items);
        let is_wrong = falls | passes;
        Segment { start, len: (exists & !is_wrong).select(end - start, 0), is_wrong }
    }

    /// Makes the kernel fail if the first or the last item is in no segment.
    pub fn require_all_items(self) {
        let asks = self.frame.is_first_thread() & self.count.ne(0);
        let zero = constant(Type::U64, 0);
        let [first, last] = [zero, self.count].map(|index| asks.select(self.get(index, asks), 0));
        let fails = self.frame.is_first_thread() & (first.ne(0) | last.lt(self.items));
        let message = "the offsets must start at 0, and end at the number of items";
        let message = from_bits(Type::U64, assertion_number(message.into()));
        self.frame.note_failure(fails, Failure::Assertion, [message, zero]);
    }

    /// The number of the segment that has an item, which is known to be from `low` to `high`.
    pub fn find(self, item: Value, [low, high]: [Value; 2]) -> Value {
        let always = constant(Type::Bool, true);
        partition_point(low, high, |number| self.get(number + 1, always).le(item))
    }
}
