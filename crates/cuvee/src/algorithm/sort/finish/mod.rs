//! Sorts the segments that the sweep has left, in shared memory.
//!
//! Each block has a range of the items, and owns the segments that start in it. It looks at a
//! tile's worth of items, sorts the whole segments among them, and moves on.
//!
//! To find where its segments begin and end, a block reads keys that another may be sorting in
//! place. It uses only their sorted high bits, and those are the same all through a segment.
//! Those loads and stores are relaxed, since ordinary ones would be a data race.

mod bins;
mod long;
mod network;
mod radix;
mod window;

use std::sync::Arc;

use window::{Held, WindowSorter};

use super::parts::{DeviceArrays, ItemAddress, load_codes, start_kernel, warp_totals};
use super::radix::RadixParameters;
use super::sizes::{Items, THREADS};
use crate::algorithm::parts::{Tile, word};
use crate::kernel::raw::build::{
    self, block_index, constant, grid_size, if_else, if_then, return_if, sync_block_any,
    thread_index,
};
use crate::kernel::raw::{Access, Kernel, Scope, Type, Value, Variable, WarpReduction};
use crate::{Device, Result};

/// A block's range has at least this many items.
pub(super) const SHORTEST_RANGE: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Finish {
    pub items: Items,
    pub tile: Tile,
    /// How many blocks share a multiprocessor.
    pub resident: u32,
}

/// The items as the sweep has left them.
struct Input<'a> {
    arrays: &'a DeviceArrays,
    side: ItemAddress,
    /// Whether that is the spare side.
    is_away: Value,
    /// The bits of a code that are not sorted yet.
    low_bits: Value,
    /// Where this block's range ends.
    end: Value,
}

impl Input<'_> {
    /// The greatest code that the segment of this item can have.
    fn segment(&self, item: ItemAddress) -> Value {
        item.code() | self.low_bits
    }

    /// How many items there are from `position` on, as a `U32` of at most `most`.
    fn available(&self, position: Value, most: u32) -> Value {
        (self.arrays.len - position).min(most).cast(Type::U32)
    }
}

impl Finish {
    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<RadixParameters>> {
        Kernel::load(device, &self, "cuvee_sort_finish", |parameters| self.generate(parameters))
    }

    fn generate(&self, RadixParameters { arrays, .. }: RadixParameters) {
        let key = self.items.key;
        start_kernel(THREADS, self.resident);
        let arrays = DeviceArrays::new(arrays, self.items);
        let header = arrays.header;
        let [unsorted_bits, passes] =
            [header.unsorted_bits, header.round(word(0)).passes].map(|field| field.load(Type::U32));
        return_if(unsorted_bits.eq(0));

        let low_bits = (constant(key.code(), 1) << unsorted_bits) - 1;
        let blocks = grid_size().cast(Type::U64);
        let range = ((arrays.len + blocks - 1) / blocks).max(SHORTEST_RANGE);
        let start = block_index().cast(Type::U64) * range;
        return_if(start.ge(arrays.len));
        let input = Input {
            arrays: &arrays,
            side: arrays.side_after(passes).relaxed(),
            is_away: (passes & 1).ne(0),
            low_bits,
            end: (start + range).min(arrays.len),
        };
        self.sort_range(&input, start);
    }

    fn sort_range(&self, input: &Input<'_>, start: Value) {
        let Input { arrays, side, .. } = *input;
        let (key, capacity) = (self.items.key, self.tile.items());
        let window = WindowSorter::new(*self);
        let [least, greatest, counts] = [
            (key.code(), WarpReduction::Min),
            (key.code(), WarpReduction::Max),
            (Type::U32, WarpReduction::Add),
        ]
        .map(|(ty, reduction)| warp_totals(ty, reduction));
        let failed = arrays.header.failed.with(Access::Relaxed(Scope::Device));

        // The block owns the codes from `lowest` to `highest`, unless there are none.
        let highest = input.segment(side.index(input.end - 1));
        let foreign = input.segment(side.index(start - 1).when(start.ne(0)));
        let (lowest, owns_any) =
            (start.ne(0).select(foreign + 1, 0), start.eq(0) | foreign.ne(highest));
        let padding = side.index(arrays.len - 1).code();

        let position = Variable::new(start);
        build::repeat(|range| {
            let (first, available) =
                (side.index(position.get()), input.available(position.get(), capacity + 1));
            let (has_more, len) = (available.gt(capacity), available.min(capacity));
            let (this_segment, cut_segment) =
                (input.segment(first), input.segment(first.offset(capacity).when(has_more)));
            let has_failed = failed.when(thread_index().eq(0)).load(Type::U32).ne(0);
            let own_available = (len - thread_index()).cast(Type::I32);
            let codes = load_codes(
                key,
                first.index(thread_index()).keys,
                self.tile,
                own_available,
                padding,
            );
            // With values the memory is busy enough already.
            if !self.items.has_values() {
                self.prefetch_after(input, position.get());
            }
            let is_long = has_more & this_segment.eq(cut_segment);
            range.break_if(sync_block_any(has_failed) | !owns_any & !is_long);
            if_else(
                is_long,
                || long::pass_over(input, position, capacity, &counts),
                || {
                    let last =
                        has_more.select(highest.min((cut_segment ^ input.low_bits) - 1), highest);
                    let codes: Vec<_> = codes.iter().map(|&code| code - lowest).collect();
                    let (low, high, census) = survey(&codes, lowest, last - lowest);
                    window.clear();
                    least.post(low);
                    greatest.post(high);
                    let census = counts.reduce(census).value();
                    let skipped = census >> 16;
                    let count = last.ge(lowest).select((census & 0xffff).min(len - skipped), 0);
                    let held = Held {
                        codes,
                        origin: lowest,
                        least: least.total().value(),
                        greatest: greatest.total().value(),
                        skipped,
                        count,
                    };
                    let output = arrays.home.relaxed().index(position.get()).index(skipped);
                    if_then(count.ne(0), || window.sort(&held, first, output));
                    position.set(position.get() + (skipped + count).cast(Type::U64));
                },
            );
            range.break_if(position.get().ge(input.end));
        });
    }

    /// Asks the cache for the keys of the next window.
    fn prefetch_after(&self, input: &Input<'_>, position: Value) {
        let capacity = self.tile.items();
        let ahead = thread_index() * (128 / self.items.key.bytes());
        let item = position + (ahead + capacity).cast(Type::U64);
        if_then(ahead.lt(capacity) & item.lt(input.end), || {
            build::ptx("prefetch.global.L2 [{0}];", &[], &[input.side.index(item).keys.value()]);
        });
    }
}

/// Of the codes up to `span`: the least, the greatest, and their number. The upper half of that
/// last word counts the codes that wrapped around when `origin` was taken from them.
fn survey(codes: &[Value], origin: Value, span: Value) -> (Value, Value, Value) {
    let start = (codes[0], constant(span.ty(), 0), word(0));
    codes.iter().fold(start, |(least, greatest, census), &code| {
        let is_taken = code.le(span);
        let counted = code.gt(!origin).select(word(1 << 16), is_taken.cast(Type::U32));
        (least.min(code), is_taken.select(greatest.max(code), greatest), census + counted)
    })
}
