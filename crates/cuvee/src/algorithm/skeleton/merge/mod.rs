//! Merges two sorted chains, and may keep only some of the items, as a set operation does.
//!
//! One launch finds where the [`path`] crosses the edge of each tile. In a second, each block loads its
//! two shares into shared memory, and each thread merges a few items.
//!
//! `Chain` and `Second` give the items, `Settings` the two lengths, and `Finish` what is stored.

pub(super) mod path;
mod sets;

use self::path::{Cursor, Slots, shares};
pub(crate) use self::sets::Keeps;
use super::evaluate::Place;
use super::lookback::{THREADS, lookback_geometry};
use super::{Elements, Frame, Geometry};
use crate::algorithm::arrangement::Launches;
use crate::algorithm::parts::{Operation, Tile, partition_point, running_sum, word};
use crate::algorithm::trace::{ChainTrace, Role};
use crate::kernel::raw::build::{
    self, block_index, constant, for_range, grid_size, if_else, if_then, lane, reserve_shared,
    sync_block, sync_warp, thread_index, warp_index,
};
use crate::kernel::raw::{Address, Shuffle, Type, Unary, Value, WARP_SIZE};

const SPLIT_TAG: u32 = 1;
const MERGE_TAG: u32 = 2;

/// The registers that a thread spends on items. A set operation does more for each tile, and so gains
/// from longer ones. A word has a bit for each of its thread's items, and for the next.
const WORDS: u32 = 23;
const WORDS_FOR_SETS: u32 = 29;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MergePlan {
    pub(crate) keeps: Keeps,
    tile: Tile,
}

/// The two chains.
struct Sources<'f> {
    frame: &'f Frame,
    lens: [Value; 2],
}

impl Sources<'_> {
    const ROLES: [Role; 2] = [Role::Chain, Role::Second];

    /// An item of the first chain or of the second, where `guard` holds and it has one.
    fn get(&self, side: usize, index: Value, guard: Value) -> (Vec<Value>, Value) {
        let exists = guard & index.lt(self.lens[side]);
        (self.frame.item_at(Self::ROLES[side], Place::at(index, Some(exists))), exists)
    }
}

impl MergePlan {
    pub(crate) fn new(trace: &ChainTrace, keeps: Keeps) -> Self {
        // With an odd number, the threads' items start in different banks.
        let words =
            if keeps.drops_items() && trace.item_words() <= 1 { WORDS_FOR_SETS } else { WORDS };
        let items = (words / trace.item_words().max(1)) | 1;
        Self { keeps, tile: Tile::striped(THREADS, items) }
    }

    /// The scratch has the splits after the words that blocks look back through, which the first launch clears.
    pub(crate) fn launches(self, items: usize, geometry: Geometry) -> Launches {
        let tiles = items.div_ceil(self.tile.items() as usize);
        if tiles <= 1 {
            return Launches { steps: vec![(MERGE_TAG, 1)], ..Launches::default() };
        }
        Launches {
            steps: vec![(SPLIT_TAG, tiles.div_ceil(THREADS as usize)), (MERGE_TAG, tiles)],
            words: tiles * (1 + geometry.scratch_words_per_block as usize),
            needs_zeros: false,
        }
    }

    pub(super) fn generate(self, frame: &Frame) -> Geometry {
        build::launch_bounds(THREADS, 4);
        let counting = Operation::addition(vec![Type::U64]);
        let geometry = match self.keeps.drops_items() {
            true => lookback_geometry(&counting, self.tile),
            false => Geometry::tiled(THREADS, self.tile),
        };
        let [first, second, most] = frame.call(Role::Settings, &[])[..] else { unreachable!() };
        let sources =
            Sources { frame, lens: [first, second].map(|len| frame.is_sound.select(len, 0)) };
        let tiles = (most + (self.tile.items() - 1)) / self.tile.items();
        let words = tiles * geometry.scratch_words_per_block;
        let splits = frame.scratch.index(words, 8);
        let prepare = || {
            let own = block_index().mul_add(THREADS, thread_index());
            for_range(own.cast(Type::U64), words, grid_size().mul_wide(THREADS), |word| {
                frame.scratch.index(word, 8).store(constant(Type::U64, 0));
            });
            self.find_split(&sources, own, splits);
        };
        if_else(frame.tag.eq(SPLIT_TAG), prepare, || self.merge_tile(&sources, splits, &counting));
        geometry
    }

    /// Each probe fetches two scattered lines of memory, so a plain search would add a tenth to a long
    /// merge. This one starts among items a whole tile apart, which the other tiles' searches share.
    fn find_split(self, sources: &Sources<'_>, tile: Value, splits: Address) {
        let (len, [first, second]) = (self.tile.items(), sources.lens);
        let (taken, always) = (tile.mul_wide(len), constant(Type::Bool, true));
        let is_taken = |index: Value| {
            let [(a, _), (b, _)] = [(0, index), (1, taken - 1 - index)]
                .map(|(side, at)| sources.get(side, at, always));
            !sources.frame.is_less(&b, &a, always)
        };
        if_then(taken.lt(first + second), || {
            let [fewest, most] = path::split_bounds(taken, sources.lens);
            let [low, high] = [fewest, most].map(|it| (it + (len - 1)) / len);
            let most = most.min(partition_point(low, high, |it| is_taken(it * len)) * len);
            let fewest = fewest.max(most - most.min(len - 1));
            splits.index(tile, 8).store(partition_point(fewest, most, is_taken));
        });
    }

    /// Puts the two shares into `slots`, one after the other. Each warp takes consecutive items, so
    /// all but one read only one chain.
    fn load(self, frame: &Frame, slots: &Slots, starts: [Value; 2], shares: [Value; 2]) {
        let (rows, in_warp) = (self.tile.rows, WARP_SIZE * self.tile.rows);
        let of_warp = warp_index() * in_warp;
        let (own, borders) = (of_warp + lane(), [word(0), shares[0], shares[0] + shares[1]]);
        for (side, role) in Sources::ROLES.into_iter().enumerate() {
            let (from, to) = (borders[side], borders[side + 1]);
            let first = starts[side] + own.cast(Type::U64) - from.cast(Type::U64);
            let copy = |is_live: &dyn Fn(u32) -> Value| {
                let load = |offset| {
                    let place = Place { offset, ..Place::at(first, Some(is_live(offset))) };
                    (offset, frame.item_at(role, place))
                };
                for (offset, item) in Vec::from_iter((0..rows).map(|row| load(row * WARP_SIZE))) {
                    slots.skip(own).write(offset, is_live(offset), &item);
                }
            };
            let partly = || {
                let reaches = of_warp.lt(to) & (of_warp + in_warp).gt(from);
                if_then(reaches, || copy(&|offset| (own - from + offset).lt(shares[side])));
            };
            let is_whole = of_warp.ge(from) & (of_warp + in_warp).le(to);
            if_else(is_whole, || copy(&|_| constant(Type::Bool, true)), partly);
        }
    }

    fn merge_tile(self, sources: &Sources<'_>, splits: Address, counting: &Operation<'_>) {
        let (&Sources { frame, lens }, tile, thread) = (sources, self.tile, thread_index());
        let total = lens[0] + lens[1];
        let split_at = |number: Value| {
            let taken = number.mul_wide(tile.items()).min(total);
            let found = splits.index(number, 8).when(taken.ne(0) & taken.lt(total)).load(Type::U64);
            (taken, taken.eq(total).select(lens[0], found))
        };
        let shares_of = |number: Value| {
            let [(start, first), (end, after)] = [number, number + 1].map(split_at);
            let (len, starts) = ((end - start).cast(Type::U32), [first, start - first]);
            (starts, shares(starts, [after, end - after], len), len)
        };
        let (starts, shares, len) = shares_of(block_index());

        let types = frame.trace.result_types(Role::Chain);
        let mut slots = Slots { start: build::dynamic_shared(), types };
        slots.start = reserve_shared(tile.items() * slots.item_bytes());
        let always = constant(Type::Bool, true);
        let ahead = frame.prefetch_distance / (tile.items() * slots.item_bytes().max(1));
        if_then(thread.eq(0), || {
            let (starts, shares, _) = shares_of(block_index() + ahead);
            (0..2).for_each(|i| frame.prefetch(Sources::ROLES[i], starts[i], shares[i]));
        });
        self.load(frame, &slots, starts, shares);
        sync_block();

        let (taken, less) =
            ((thread * tile.rows).min(len), |a: &_, b: &_, real| frame.is_less(a, b, real));
        let cursor = Cursor::new(&slots, shares, taken, &less);
        // Whether an item is matched also depends on the one after it.
        let count = tile.rows + u32::from(self.keeps.drops_items());
        let stretch = cursor.take_in_warp(count);
        let items = || (0..tile.rows).zip(&stretch.items);
        let outputs = Elements::of(&frame.outputs());
        let store = |item: Vec<Value>, place| {
            outputs.at(place).store(&frame.call_at(Role::Finish, &item, place).values)
        };
        if !self.keeps.drops_items() {
            frame.publish_length(total);
            sync_block();
            items().for_each(|(i, item)| slots.skip(thread * tile.rows).write(i, always, item));
            // Each warp stores what it has merged.
            sync_warp();
            let own = warp_index().mul_add(WARP_SIZE * tile.rows, lane());
            let (first, left) =
                (starts[0] + starts[1] + own.cast(Type::U64), (len - own).cast(Type::I32));
            for offset in (0..tile.rows).map(|row| row * WARP_SIZE) {
                let place = Place { offset, ..Place::at(first, Some(left.gt(offset))) };
                store(slots.skip(own).read(offset, always), place);
            }
            return;
        }

        let kept = self.keeps.decide(sources, (starts, &cursor), len - taken, &stretch);
        let count = kept.unary(Unary::CountOnes);
        let up_to_lane = running_sum(count);
        let of_warp = up_to_lane.shuffle(Shuffle::Index, WARP_SIZE - 1);
        // The look-back starts with a barrier, after which no thread reads the tile.
        let packed = slots.skip(warp_index() * (WARP_SIZE * tile.rows));
        let pack = || {
            items().fold(packed.skip(up_to_lane - count), |next, (i, item)| {
                let is_kept = (kept & 1 << i).ne(0);
                next.write(0, is_kept, item);
                next.skip_one_if(is_kept)
            })
        };
        let first_output = frame.look_back(counting, &counting.widen(&[of_warp]), pack).0.value();
        let is_last = (block_index() + 1).eq(grid_size()) & thread.eq(THREADS - 1);
        // Items that are out of order can make more than the outputs have room for.
        frame.publish(is_last, &[(first_output + of_warp.cast(Type::U64)).min(frame.len)]);
        sync_warp();
        for_range(lane(), of_warp, WARP_SIZE, |rank| {
            let index = first_output + rank.cast(Type::U64);
            store(packed.get(rank), Place::at(index, Some(index.lt(frame.len))));
        });
    }
}
