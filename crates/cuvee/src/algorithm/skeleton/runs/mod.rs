//! Reduces each run of equal keys, in one pass.
//!
//! An item is a flag that says whether it starts a run, its value, and its key. A scan counts the
//! starts and combines the values since the last one, so each start learns the number of its own
//! run and the total of the run before it. The outputs are the keys and the totals.
//!
//! A look-back costs as much as a tile, so a warp stages as many tiles as shared memory holds before
//! it looks back once.

mod stage;

use self::stage::Stage;
use super::grouped::{Grouped, by_group};
use super::lookback::{THREADS, dismiss_idle_blocks, lookback_geometry};
use super::store::LARGEST_STAGED_ITEM;
use super::{Budget, Elements, Frame, Geometry, Item};
use crate::algorithm::parts::{
    Accumulator, Operation, Partial, Tile, VECTOR_BYTES, running_sum, size_of_all, word,
};
use crate::kernel::raw::build::{self, if_then, lane, reserve_shared, warp_index};
use crate::kernel::raw::{Shuffle, Type, Value, Variable, WARP_SIZE};

const BUDGET: Budget = Budget { items: 16, bytes: 128, holds_items: false };
const MOST_TILES: u32 = 4;

pub(super) fn generate(frame: &Frame) -> Geometry {
    let lane = lane();
    let tile = frame.fit_tile(BUDGET).flattened();
    let operation = frame.operation();
    let [keys, totals] = Elements::of(&frame.outputs()).split_off(operation.types.len());
    let item_bytes = size_of_all(&keys.types()) + size_of_all(&operation.types);
    // Wide items make short tiles and a dear look-back, and gain more from room than from warps.
    let resident = if item_bytes <= VECTOR_BYTES { 3 } else { 2 };
    frame.launch_bounds(THREADS, resident);
    let is_staged = item_bytes <= LARGEST_STAGED_ITEM;
    let [staged_keys, staged_totals] = [&keys.types(), &operation.types]
        .map(|types| Stage::new(types, build::dynamic_shared(), tile.run));
    let stage_bytes = |slots| staged_keys.bytes(slots) + staged_totals.bytes(slots);
    let room = if is_staged { frame.trace.most_shared_bytes / resident } else { 0 };
    let rows = (room / stage_bytes(THREADS * tile.run).max(1)).clamp(1, MOST_TILES);
    let share = Tile { rows, ..tile };
    // Each warp has a spare slot, for the total of the last run.
    let first_slot = warp_index() * (share.items() + 1);
    let slots = THREADS / WARP_SIZE * (share.items() + 1);
    let shared_bytes = if is_staged { stage_bytes(slots) } else { 0 };
    let staged_totals = staged_totals.offset(staged_keys.bytes(slots));

    dismiss_idle_blocks(frame, share);
    frame.publish(frame.is_first_thread() & frame.len.eq(0), &[frame.len]);
    let warp_start = frame.window_of_warp(share, THREADS).start;
    let warp_end = (warp_start + share.items()).min(frame.len);
    let [tile_start, next_slot, first_bits] =
        [warp_start, first_slot, first_slot].map(|initial| Variable::new(initial));
    let carried = Accumulator::new(operation.nothing());
    let scan_tile = || {
        let start = tile_start.get();
        let scanned = ScannedTile::new(frame, &operation, tile, start, next_slot.get(), &carried);
        first_bits.set(start.eq(warp_start).select(scanned.start_bits, first_bits.get()));
        next_slot.set(scanned.slots[1].shuffle(Shuffle::Index, WARP_SIZE - 1));
        if is_staged {
            let places = |slot| [staged_keys.slot(slot), staged_totals.slot(slot)];
            scanned.write(&operation, &scanned.before_lane, places);
        }
        tile_start.set(start + tile.items());
        scanned
    };
    let only_tile = (rows == 1).then(scan_tile);
    if rows > 1 {
        build::repeat(|tiles| {
            scan_tile();
            tiles.break_if(tile_start.get().ge(warp_end));
        });
    }

    let starts = next_slot.get() - first_slot;
    let (first_run, before_warp) =
        frame.look_back_by_group(&operation, starts, carried.get().values);
    let is_last_warp = warp_start.lt(frame.len) & warp_end.eq(frame.len);
    frame.publish(is_last_warp & lane.eq(0), &[first_run + starts.cast(Type::U64)]);
    let places = |slot: Value| {
        let run = first_run + (slot - first_slot).cast(Type::U64);
        [keys.index(run), totals.index(run - 1).when(run.ne(0))]
    };
    if is_staged {
        let ends = starts + is_last_warp.cast(Type::U32);
        if_then(ends.gt(0), || {
            // The first total is of a run that earlier warps began, and may have all the items of.
            let rest =
                operation.widen(&staged_totals.read(first_slot, lane.eq(0))).only_if(lane.eq(0));
            let total =
                operation.combine(&before_warp, &rest.only_if((first_bits.get() & 1).eq(0)));
            places(first_slot)[1].when(lane.eq(0)).store(&total.values);
            staged_keys.copy_out(first_slot, &keys, first_run, starts);
            staged_totals.copy_out(first_slot + 1, &totals, first_run, ends - 1);
        });
    } else {
        let only_tile = only_tile.expect("without a stage there is room for one");
        let before_warp = before_warp.only_if(only_tile.slots[0].eq(first_slot));
        let before_lane = operation.combine(&before_warp, &only_tile.before_lane);
        only_tile.write(&operation, &before_lane, places);
    }
    reserve_shared(shared_bytes);
    lookback_geometry(&by_group(&operation), share)
}

/// One lane's part of a tile.
struct ScannedTile {
    items: Vec<Item>,
    /// How many of the items are in range, or one more than all if others follow them.
    live_items: Value,
    start_bits: Value,
    /// The slot of the lane's first start, and the one after its last.
    slots: [Value; 2],
    /// The total since the warp's latest start.
    before_lane: Partial,
}

impl ScannedTile {
    /// Loads and scans the tile from `start`, and carries its last total on.
    fn new(
        frame: &Frame,
        operation: &Operation<'_>,
        tile: Tile,
        start: Value,
        first_slot: Value,
        carried: &Accumulator,
    ) -> Self {
        let window = frame.window(tile, start);
        let mut items = window.items_after(frame, || window.prefetch_ahead(frame));
        frame.make_real(&mut items);
        for item in &mut items {
            let widened = operation.widen(&item.values[1..]).values;
            item.values[1..=widened.len()].copy_from_slice(&widened);
        }
        let live_items =
            (frame.len - window.lane_start.min(frame.len)).min(tile.run + 1).cast(Type::U32);
        let flag =
            |bits: Value, (i, item): (usize, &Item)| item.values[0].select(bits | 1u32 << i, bits);
        let flags = items.iter().enumerate().fold(word(0), flag);
        let start_bits = flags & ((word(1) << live_items) - 1);

        let (before_lane, after_tile) = runs(operation, &items, start_bits).scan(&carried.get());
        carried.set(&Partial::certain(after_tile));
        let starts = start_bits.count_ones();
        let end_slot = first_slot + running_sum(starts);
        Self { items, live_items, start_bits, slots: [end_slot - starts, end_slot], before_lane }
    }

    /// Writes the key of each start, and the total before it, to the places of its slot.
    fn write(
        &self,
        operation: &Operation<'_>,
        before_lane: &Partial,
        places: impl Fn(Value) -> [Elements; 2],
    ) {
        let [mut slot, end_slot] = self.slots;
        let runs = runs(operation, &self.items, self.start_bits);
        if_then(self.start_bits.ne(0), || {
            runs.walk(before_lane, |i, starts, total| {
                let [key_at, total_at] = places(slot).map(|place| place.when(starts));
                key_at.store(&self.items[i].values[1 + total.len()..]);
                total_at.store(total);
                slot = starts.select(slot + 1, slot);
            });
        });
        // No start follows the last run, so the lane with the last item ends it.
        if_then(self.live_items.gt(0) & self.live_items.le(self.items.len()), || {
            let after = |items: usize| places(end_slot)[1].when(self.live_items.eq(items));
            let total = runs.walk(before_lane, |i, _, total| after(i).store(total));
            after(self.items.len()).store(&total);
        });
    }
}

fn runs<'a>(operation: &'a Operation<'_>, items: &'a [Item], start_bits: Value) -> Grouped<'a> {
    let values = items.iter().map(|item| &item.values[1..=operation.types.len()]).collect();
    Grouped { operation, start_bits, values }
}
