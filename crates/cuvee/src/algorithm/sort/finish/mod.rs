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

use cuvee_ptx::{Access, Kernel, Scope, Target, Type, Value, WarpReduction};
use window::{Held, Window};

use super::parts::{Block, Parameters, SharedLayout, Side, WarpSlots, load_codes};
use super::shape::{Items, THREADS, Tile};
use crate::algorithm::cache::Generator;

/// A block's range has at least this many items.
pub(super) const SHORTEST_RANGE: u32 = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Finish {
    pub items: Items,
    pub tile: Tile,
}

/// The items as the sweep has left them.
struct Input<'a, 'k> {
    block: Block<'k>,
    parameters: &'a Parameters<'k>,
    side: Side<'k>,
    /// Whether that is the spare side.
    is_away: Value<'k>,
    /// The bits of a code that are not sorted yet.
    low_bits: Value<'k>,
    /// Where this block's range ends.
    end: Value<'k>,
}

impl<'k> Input<'_, 'k> {
    /// The greatest code that the segment of this item can have.
    fn segment(&self, item: Side<'k>) -> Value<'k> {
        item.code() | self.low_bits
    }

    /// How many items there are from `position` on, as a `U32` of at most `most`.
    fn available(&self, position: Value<'k>, most: u32) -> Value<'k> {
        (self.parameters.len - position).min(most).cast(Type::U32)
    }
}

impl Generator for Finish {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let (kernel, key) = (Kernel::new("cuvee_sort_finish", target), self.items.key);
        let (block, mut shared) =
            (Block::new(&kernel, self.tile.resident), SharedLayout::new(&kernel));
        let parameters = Parameters::new(block, self.items);
        let header = parameters.header;
        let [unsorted_bits, passes] = [header.unsorted_bits, header.round(block.word(0)).passes]
            .map(|field| field.load(Type::U32));
        kernel.return_if(unsorted_bits.eq(0));

        let low_bits = (kernel.constant(key.code(), 1) << unsorted_bits) - 1;
        let blocks = kernel.grid_size().cast(Type::U64);
        let range = ((parameters.len + blocks - 1) / blocks).max(SHORTEST_RANGE);
        let start = kernel.block_index().cast(Type::U64) * range;
        kernel.return_if(start.ge(parameters.len));
        let input = Input {
            block,
            parameters: &parameters,
            side: parameters.side_after(passes).relaxed(),
            is_away: (passes & 1).ne(0),
            low_bits,
            end: (start + range).min(parameters.len),
        };
        self.sort_range(&input, &mut shared, start);
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}

impl Finish {
    fn sort_range<'k>(
        &self,
        input: &Input<'_, 'k>,
        shared: &mut SharedLayout<'k>,
        start: Value<'k>,
    ) {
        let Input { block, parameters, side, .. } = *input;
        let (kernel, key, capacity) = (block.kernel, self.items.key, self.tile.len());
        let window = Window::new(*self, block, shared);
        let [least, greatest, counts] = [
            (key.code(), WarpReduction::Min),
            (key.code(), WarpReduction::Max),
            (Type::U32, WarpReduction::Add),
        ]
        .map(|(ty, reduction)| WarpSlots::new(block, shared, ty, reduction));
        let failed = parameters.header.failed.with(Access::Relaxed(Scope::Device));

        // The block owns the codes from `lowest` to `highest`, unless there are none.
        let highest = input.segment(side.index(input.end - 1));
        let foreign = input.segment(side.index(start - 1).when(start.ne(0)));
        let (lowest, owns_any) =
            (start.ne(0).select(foreign + 1, 0), start.eq(0) | foreign.ne(highest));
        let padding = side.index(parameters.len - 1).code();

        let position = kernel.variable(start);
        kernel.repeat(|range| {
            let (first, available) =
                (side.index(position.get()), input.available(position.get(), capacity + 1));
            let (has_more, len) = (available.gt(capacity), available.min(capacity));
            let (this_segment, cut_segment) =
                (input.segment(first), input.segment(first.offset(capacity).when(has_more)));
            let has_failed = failed.when(block.thread.eq(0)).load(Type::U32).ne(0);
            let own_available = (len - block.thread).cast(Type::I32);
            let codes = load_codes(
                key,
                first.index(block.thread).keys,
                (self.tile.per_thread, THREADS),
                own_available,
                padding,
            );
            // With values the memory is busy enough already.
            if !self.items.has_values() {
                self.prefetch_after(input, position.get());
            }
            let is_long = has_more & this_segment.eq(cut_segment);
            range.break_if(kernel.sync_block_any(has_failed) | !owns_any & !is_long);
            kernel.if_else(
                is_long,
                || long::pass_over(input, position, capacity, counts),
                || {
                    let last =
                        has_more.select(highest.min((cut_segment ^ input.low_bits) - 1), highest);
                    let codes: Vec<_> = codes.iter().map(|&code| code - lowest).collect();
                    let (low, high, tally) = survey(&codes, lowest, last - lowest);
                    window.clear();
                    least.post(low);
                    greatest.post(high);
                    let tally = counts.reduce(tally);
                    let skipped = tally >> 16;
                    let count = last.ge(lowest).select((tally & 0xffff).min(len - skipped), 0);
                    let held = Held {
                        codes,
                        origin: lowest,
                        least: least.total(),
                        greatest: greatest.total(),
                        skipped,
                        count,
                    };
                    let output = parameters.home.relaxed().index(position.get()).index(skipped);
                    kernel.if_then(count.ne(0), || window.sort(&held, first, output));
                    position.set(position.get() + (skipped + count).cast(Type::U64));
                },
            );
            range.break_if(position.get().ge(input.end));
        });
    }

    /// Asks the cache for the keys of the next window.
    fn prefetch_after<'k>(&self, input: &Input<'_, 'k>, position: Value<'k>) {
        let (kernel, capacity) = (input.block.kernel, self.tile.len());
        let ahead = input.block.thread * (128 / self.items.key.bytes());
        let item = position + (ahead + capacity).cast(Type::U64);
        kernel.if_then(ahead.lt(capacity) & item.lt(input.end), || {
            kernel.emit(format_args!("prefetch.global.L2 {}", input.side.index(item).keys));
        });
    }
}

/// Of the codes up to `span`: the least, the greatest, and their number. The upper half of that
/// last word counts the codes that wrapped around when `origin` was taken from them.
fn survey<'k>(
    codes: &[Value<'k>],
    origin: Value<'k>,
    span: Value<'k>,
) -> (Value<'k>, Value<'k>, Value<'k>) {
    let kernel = span.kernel();
    let start = (codes[0], kernel.constant(span.ty(), 0), kernel.constant(Type::U32, 0));
    codes.iter().fold(start, |(least, greatest, tally), &code| {
        let is_taken = code.le(span);
        let counted =
            code.gt(!origin).select(kernel.constant(Type::U32, 1 << 16), is_taken.cast(Type::U32));
        (least.min(code), is_taken.select(greatest.max(code), greatest), tally + counted)
    })
}
