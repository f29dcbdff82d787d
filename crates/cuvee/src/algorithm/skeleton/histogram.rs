//! Counts items into bins.
//!
//! A block counts a range of bins in shared memory. If it takes several ranges to cover the bins,
//! as many neighbouring blocks read the same items, and all but one find them in the L2 cache. With
//! too many ranges for that, items go to the output, and shared memory only caches common bins.

use super::frame::Binding;
use super::{Budget, Frame, Geometry, Window};
use crate::algorithm::parts::{Tile, both, word};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{
    self, ballot, block_index, for_range, grid_size, if_else, if_then, lane, reserve_shared,
    sync_block, thread_index, warp_index,
};
use crate::kernel::raw::{Address, Atomic, Shuffle, Type, Value, Variable, WARP_SIZE};

const THREADS: u32 = 1024;
const LEAST_PER_THREAD: u32 = 8;
const BUDGET: Budget = Budget { items: 32, bytes: 64, holds_items: false };

/// Past this, reading the items once more for each range costs more than atomics in global memory.
const MOST_RANGES: usize = 10;

/// Few bins get up to a copy for each lane, in different banks, within this many counters.
const MOST_COPIED_COUNTERS: u32 = 8 << 10;

/// Each slot of the cache is a bin and its count.
const CACHE_SLOTS: u32 = 4 << 10;

/// How a launch divides its work.
pub(crate) struct BinLayout {
    pub blocks: usize,
    pub shared_bytes: u32,
    /// The number of ranges, the bins of each or zero for the cache, and the copies of each bin.
    pub settings: [u32; 3],
}

impl BinLayout {
    pub fn new(items: usize, bins: usize, multiprocessors: u32, most_shared_bytes: u32) -> Self {
        let ranges = bins.div_ceil((most_shared_bytes / 4 - WARP_SIZE) as usize).max(1);
        let (ranges, width) = match ranges <= MOST_RANGES && bins <= items.max(CACHE_SLOTS as usize)
        {
            true => (ranges, bins.div_ceil(ranges) as u32),
            false => (1, 0),
        };
        let copies = 1 << (MOST_COPIED_COUNTERS / width.max(1)).clamp(1, WARP_SIZE).ilog2();
        let words = if width == 0 { 2 * CACHE_SLOTS } else { (width + WARP_SIZE) * copies };
        let wanted = items.div_ceil((THREADS * LEAST_PER_THREAD) as usize);
        // No block may see enough items to overflow a counter.
        let teams = wanted.min(multiprocessors as usize / ranges).max(items / (1 << 31) + 1);
        let settings = [ranges as u32, width, copies];
        Self { blocks: teams * ranges, shared_bytes: 4 * words, settings }
    }
}

/// The chain gives a bin and whether to count it, and the sink holds the totals. `Settings` gives
/// those of the [`BinLayout`].
pub(super) fn generate(frame: &Frame) -> Geometry {
    let thread = thread_index();
    build::launch_bounds(THREADS, 1);
    let [ranges, width, copies] = frame.call(Role::Settings, &[])[..] else { unreachable!() };
    let bins = frame.sink().len;
    frame.publish_length(bins);
    frame.sample_tables(THREADS);
    let (team, teams) = (block_index() / ranges, grid_size() / ranges);
    let counts = Counts {
        totals: frame.sink(),
        // The launch gives the room for these.
        shared: reserve_shared(0),
        first: (block_index() - team * ranges) * width,
        width,
        copies,
    };
    let (is_cached, zero) = (width.eq(0), word(0));
    let words = (!is_cached).select(width * copies, 2 * CACHE_SLOTS);
    for_range(thread, words, THREADS, |i| counts.shared.index(i, 4).store(zero));
    sync_block();

    let count = |window: Window| {
        let items = window.items(frame).into_iter().map(|item| {
            (item.values[0], both(item.present, Some(item.values[1])).expect("one is given"))
        });
        let items: Vec<_> = items.collect();
        if frame.trace.fallible {
            let is_bad = |&(bin, wanted): &(Value, Value)| wanted & bin.ge(bins);
            let any = items.iter().map(is_bad).reduce(|a, b| a | b).expect("a tile has items");
            if_then(any, || {
                items.iter().for_each(|item| frame.note_bad_index(is_bad(item), item.0, bins));
            });
        }
        if_else(
            is_cached,
            || items.iter().for_each(|&(bin, wanted)| counts.add_through_cache(bin, wanted)),
            || items.iter().for_each(|&(bin, wanted)| counts.add_in_range(bin, wanted)),
        );
    };
    let tile = frame.fit_tile(BUDGET);
    let (step, whole_end) =
        (THREADS * tile.items_per_thread(), frame.len & !u64::from(tile.items() - 1));
    let first = team.mul_wide(step) + warp_index().mul_wide(tile.items());
    for_range(first, whole_end, teams.mul_wide(step), |start| count(Window::whole(tile, start)));
    // Less than a tile is left, which is at most an item for each thread.
    let rest =
        frame.window(Tile::striped(WARP_SIZE, 1), whole_end + warp_index().mul_wide(WARP_SIZE));
    if_then(team.eq(0), || count(rest));

    sync_block();
    if_else(is_cached, || counts.flush_cache(), || counts.flush_range());
    Geometry::tiled(THREADS, tile)
}

struct Counts {
    totals: Binding,
    shared: Address,
    /// The block's range of bins.
    first: Value,
    width: Value,
    copies: Value,
}

impl Counts {
    fn add_to_total(&self, bin: Value, count: Value, guard: Value) {
        let total = self.totals.element(bin).when(guard & bin.lt(self.totals.len));
        total.fetch(Atomic::Add, count.cast(Type::U64));
    }

    /// Adding to a spare counter after the range is quicker than a branch around the addition.
    fn add_in_range(&self, bin: Value, wanted: Value) {
        let spare = self.width + lane();
        let row = wanted.select((bin.cast(Type::U32) - self.first).min(spare), spare);
        let own_copy = self.shared.index(lane() & (self.copies - 1), 4).value();
        Address::shared(row.mul_add(self.copies * 4, own_copy)).fetch(Atomic::Add, word(1));
    }

    fn flush_range(&self) {
        let copies = self.copies;
        for_range(thread_index(), self.width, THREADS, |row| {
            let sum = Variable::new(word(0));
            for_range(row, row + copies, 1, |turn| {
                let counter = row.mul_add(copies, turn & (copies - 1));
                sum.set(sum.get() + self.shared.index(counter, 4).load(Type::U32));
            });
            self.add_to_total((self.first + row).cast(Type::U64), sum.get(), sum.get().ne(0));
        });
    }

    /// A slot belongs to the first bin that asks for it, which a common bin is likely to be. Its
    /// atomics in global memory would hold up the whole device.
    fn add_through_cache(&self, bin: Value, wanted: Value) {
        let lane = lane();
        // Of neighbouring lanes with one bin, the last adds for all.
        let bin = wanted.select(bin, u64::MAX);
        let is_last = bin.ne(bin.shuffle(Shuffle::Down, 1)) | lane.eq(WARP_SIZE - 1);
        let count = lane - (ballot(is_last) & build::lanes_before()).highest_bit();

        let (owner, zero) = (bin.cast(Type::U32) + 1, word(0));
        let slot = self.shared.index((owner * 0x9e37_79b1u32) >> (32 - CACHE_SLOTS.ilog2()), 4);
        let asks = is_last & bin.lt(u32::MAX);
        let found = slot.when(asks).compare_exchange(zero, owner);
        let is_hit = asks & (found.eq(0) | found.eq(owner));
        slot.offset(4 * CACHE_SLOTS).when(is_hit).fetch(Atomic::Add, count);
        self.add_to_total(bin, count, is_last & !is_hit);
    }

    fn flush_cache(&self) {
        for_range(thread_index(), CACHE_SLOTS, THREADS, |slot| {
            let [owner, count] = [0, 4 * CACHE_SLOTS]
                .map(|bytes| self.shared.index(slot, 4).offset(bytes).load(Type::U32));
            self.add_to_total((owner - 1).cast(Type::U64), count, owner.ne(0));
        });
    }
}
