//! Where the lines of a matrix lie among the items of a chain, and in its outputs.

use crate::algorithm::skeleton::Frame;
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::trace::Role;
use crate::algorithm::{Val, val};
use crate::kernel::raw::build::{constant, from_bits};
use crate::kernel::raw::{Type, Value, WARP_SIZE};

/// So many threads keep the memory of any device busy.
const BUSY_THREADS: usize = 1 << 17;
const MOST_PARTS: usize = 4096;

/// What a thread loads at once, in a line that is cut into parts.
pub(super) const ITEMS_IN_FLIGHT: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub count: usize,
    pub len: usize,
    /// The distances between lines and between the items of one, in the chain and in the outputs.
    pub from: [usize; 2],
    pub to: [usize; 2],
}

impl Shape {
    /// The first `len` items, as one line.
    pub fn single(len: usize) -> Self {
        Self { count: 1, len, from: [0, 1], to: [0, 1] }
    }

    /// The results of the `Settings` routine. The device may find fewer lines or items than the host
    /// allows for. Only the first `wanted` items of each line are stored.
    pub fn settings(
        self,
        count: Val<usize>,
        len: Val<usize>,
        wanted: usize,
    ) -> [[Val<usize>; 2]; 5] {
        let part_len = self.part_len();
        let parts = [part_len, self.len.div_ceil(part_len)];
        [[count, len], val(self.from), val(self.to), val(parts), val([wanted, self.len])]
    }

    pub fn is_contiguous(self) -> bool {
        self.from[1] == 1 && self.to[1] == 1
    }

    /// Whether neighbouring threads read nearer to each other if they take neighbouring lines.
    pub fn lies_across(self) -> bool {
        self.from[0] < self.from[1] && self.count >= WARP_SIZE as usize / 2
    }

    /// The threads that go through a part together.
    pub fn lanes_of_part(self) -> u32 {
        if self.lies_across() { 1 } else { WARP_SIZE }
    }

    /// The length of the parts, if the lines are cut. It depends on nothing but the shape, and so
    /// neither does the order of a float sum.
    fn part_len(self) -> usize {
        let lanes = self.lanes_of_part() as usize;
        let parts = (BUSY_THREADS / lanes / self.count.max(1)).clamp(1, MOST_PARTS);
        self.len.div_ceil(parts).max(1).next_multiple_of(lanes * ITEMS_IN_FLIGHT as usize)
    }

    pub fn parts(self) -> usize {
        self.len.div_ceil(self.part_len())
    }
}

/// A [`Shape`] as a kernel sees it, in `U64`s.
#[derive(Clone, Copy)]
pub(in crate::algorithm::skeleton) struct Matrix {
    pub count: Value,
    pub len: Value,
    /// The length that the host allowed for.
    pub most_len: Value,
    pub wanted: Value,
    pub part_len: Value,
    pub parts: Value,
    /// Where the first line starts.
    pub origin: Value,
    pub from: [Value; 2],
    pub to: [Value; 2],
    pub is_contiguous: bool,
}

impl Matrix {
    pub fn new(frame: &Frame, is_contiguous: bool) -> Self {
        let settings = frame.call(Role::Settings, &[]);
        let [count, len, from_0, from_1, to_0, to_1, part_len, parts, wanted, most_len] =
            settings[..]
        else {
            unreachable!()
        };
        let (count, from, to) = (frame.is_sound.select(count, 0), [from_0, from_1], [to_0, to_1]);
        let origin = constant(Type::U64, 0);
        Self { count, len, most_len, wanted, part_len, parts, origin, from, to, is_contiguous }
    }

    /// A matrix in which any line is the `len` items from `origin` on.
    pub fn of_segment(origin: Value, len: Value) -> Self {
        let [zero, one, count] = [0, 1, u64::MAX].map(|bits| from_bits(Type::U64, bits));
        let (from, to) = ([zero, one], [zero, one]);
        let (most_len, wanted, part_len, parts) = (len, len, len, one);
        Self {
            count,
            len,
            most_len,
            wanted,
            part_len,
            parts,
            origin,
            from,
            to,
            is_contiguous: true,
        }
    }

    /// How many items a line has from index `first` on, as an `I32` of at most `most`.
    pub fn left(self, line: Value, first: Value, most: u32) -> Value {
        let left = (self.len - first.min(self.len)).min(most).cast(Type::I32);
        line.lt(self.count).select(left, 0)
    }

    /// Has this thread ask the cache for up to `most` items of a line, from index `first` on.
    pub fn prefetch(self, frame: &Frame, line: Value, first: Value, most: u32) {
        if self.is_contiguous {
            let count = self.left(line, first, most).cast(Type::U32);
            frame.prefetch(Role::Chain, self.origin + line * self.from[0] + first, count);
        }
    }

    /// The places in the chain, and in the outputs, of the items from index `first` of a line on.
    pub fn places(self, line: Value, first: Value) -> [impl Fn(u32, Value) -> Place; 2] {
        [self.from, self.to].map(|[between_lines, between_items]| {
            let start = self.origin
                + line * between_lines
                + if self.is_contiguous { first } else { first * between_items };
            move |offset, live| match self.is_contiguous {
                true => Place { offset, ..Place::at(start, Some(live)) },
                false => Place::at(between_items.mul_add(offset, start), Some(live)),
            }
        })
    }
}
