//! Reduces each run of equal keys, in one pass.
//!
//! An item is a flag that says whether it starts a run, its value, and its key. A scan counts the
//! starts and combines the values since the last one, so each start learns the number of its own
//! run and the total of the run before it. The outputs are the keys and the totals.
//!
//! A look-back costs as much as a tile, so a warp stages as many tiles as shared memory holds before
//! it looks back once.

mod stage;

use cuvee_ptx::{Address, Shuffle, Type, Value, WARP_SIZE};

use self::stage::Stage;
use super::bytes::{VECTOR_BYTES, store_bytes};
use super::grouped::Grouped;
use super::lookback::{THREADS, dismiss_idle_blocks};
use super::operation::Operation;
use super::partial::{Accumulator, Partial};
use super::store::LARGEST_STAGED_ITEM;
use super::{Budget, Frame, Geometry, Item, Tile};

const BUDGET: Budget = Budget { items: 16, bytes: 128, holds_items: false };
const MOST_TILES: u32 = 4;

pub(crate) fn generate<'k>(frame: &Frame<'k>) -> Geometry {
    let (kernel, lane) = (frame.kernel, frame.lane);
    let tile = Tile::fit(frame, BUDGET).flattened();
    let [keys, totals] = frame.outputs()[..] else { unreachable!() };
    let item_bytes = keys.shape.bytes + totals.shape.bytes;
    // Wide items make short tiles and a dear look-back, and gain more from room than from warps.
    let resident = if item_bytes <= VECTOR_BYTES { 3 } else { 2 };
    frame.launch_bounds(THREADS, resident);
    let is_staged = item_bytes <= LARGEST_STAGED_ITEM;
    let [staged_keys, staged_totals] =
        [keys, totals].map(|output| Stage::new(output, kernel.dynamic_shared(), tile.run));
    let stage_bytes = |slots| staged_keys.bytes(slots) + staged_totals.bytes(slots);
    let room = if is_staged { frame.shape.most_shared_bytes / resident } else { 0 };
    let rows = (room / stage_bytes(THREADS * tile.run).max(1)).clamp(1, MOST_TILES);
    let share = Tile { rows, ..tile };
    // Each warp has a spare slot, for the total of the last run.
    let first_slot = kernel.warp_index() * (share.items() + 1);
    let slots = THREADS / WARP_SIZE * (share.items() + 1);
    let staged_totals = staged_totals.offset(staged_keys.bytes(slots));

    dismiss_idle_blocks(frame, share);
    frame.publish(frame.is_first_thread() & frame.len.eq(0), &[frame.len]);
    let operation = Operation::traced(frame);
    let warp_start = share.of_warp(frame, THREADS).start;
    let warp_end = (warp_start + share.items()).min(frame.len);
    let [tile_start, next_slot, first_bits] =
        [warp_start, first_slot, first_slot].map(|initial| kernel.variable(initial));
    let carried = Accumulator::new(kernel, operation.nothing());
    let mut last_tile = None;
    kernel.repeat(|tiles| {
        let start = tile_start.get();
        let scanned = Scanned::new(&operation, tile, start, next_slot.get(), &carried);
        first_bits.set(start.eq(warp_start).select(scanned.start_bits, first_bits.get()));
        next_slot.set(scanned.slots[1].shuffle(Shuffle::Index, WARP_SIZE - 1));
        if is_staged {
            let places = |slot| [staged_keys.slot(slot), staged_totals.slot(slot)];
            scanned.write(&operation, &scanned.before_lane, places);
        }
        last_tile = Some(scanned);
        tile_start.set(start + tile.items());
        tiles.break_if(tile_start.get().ge(warp_end) | (rows == 1));
    });

    let starts = next_slot.get() - first_slot;
    let (first_run, before_warp) = operation.look_back_by_group(starts, carried.get().values);
    let is_last_warp = warp_start.lt(frame.len) & warp_end.eq(frame.len);
    frame.publish(is_last_warp & lane.eq(0), &[first_run + starts.cast(Type::U64)]);
    let places = |slot: Value<'k>| {
        let run = first_run + (slot - first_slot).cast(Type::U64);
        [keys.element(run), totals.element(run - 1).when(run.ne(0))]
    };
    if is_staged {
        let ends = starts + is_last_warp.cast(Type::U32);
        kernel.if_then(ends.gt(0), || {
            // The first total is of a run that earlier warps began, and may have all the items of.
            let rest = Partial::certain(staged_totals.read(first_slot, lane.eq(0)));
            let total =
                operation.combine(&before_warp, &rest.only_if((first_bits.get() & 1).eq(0)));
            store_bytes(places(first_slot)[1].when(lane.eq(0)), &total.values, totals.shape.align);
            staged_keys.copy_out(first_slot, first_run, starts);
            staged_totals.copy_out(first_slot + 1, first_run, ends - 1);
        });
    } else {
        let only_tile = last_tile.expect("the loop has been written");
        let before_warp = before_warp.only_if(only_tile.slots[0].eq(first_slot));
        let before_lane = operation.combine(&before_warp, &only_tile.before_lane);
        only_tile.write(&operation, &before_lane, places);
    }
    let shared_bytes = if is_staged { stage_bytes(slots) } else { 0 };
    Geometry { shared_bytes, ..operation.by_group().lookback_geometry(share) }
}

/// One lane's part of a tile.
struct Scanned<'k> {
    items: Vec<Item<'k>>,
    /// How many of the items are in range, or one more than all if others follow them.
    live_items: Value<'k>,
    start_bits: Value<'k>,
    /// The slot of the lane's first start, and the one after its last.
    slots: [Value<'k>; 2],
    /// The total since the warp's latest start.
    before_lane: Partial<'k>,
}

impl<'k> Scanned<'k> {
    /// Loads and scans the tile from `start`, and carries its last total on.
    fn new(
        operation: &Operation<'_, 'k>,
        tile: Tile,
        start: Value<'k>,
        first_slot: Value<'k>,
        carried: &Accumulator<'k>,
    ) -> Self {
        let (frame, kernel) = (operation.frame, operation.frame.kernel);
        let window = tile.at(frame, start);
        let items = window.items_after(frame, || window.prefetch_ahead(frame));
        let live_items =
            (frame.len - window.lane_start.min(frame.len)).min(tile.run + 1).cast(Type::U32);
        let flag = |bits: Value<'k>, (i, item): (usize, &Item<'k>)| {
            item.values[0].select(bits | 1u32 << i, bits)
        };
        let flags = items.iter().enumerate().fold(kernel.constant(Type::U32, 0), flag);
        let start_bits = flags & ((kernel.constant(Type::U32, 1) << live_items) - 1);

        let (before_lane, after_tile) = runs(operation, &items, start_bits).scan(&carried.get());
        carried.set(&Partial::certain(after_tile));
        let (addition, starts) =
            (Operation::addition(frame, vec![Type::U32]), start_bits.count_ones());
        let end_slot = first_slot + addition.scan_lanes(vec![starts], WARP_SIZE).values[0];
        Self { items, live_items, start_bits, slots: [end_slot - starts, end_slot], before_lane }
    }

    /// Writes the key of each start, and the total before it, to the places of its slot.
    fn write(
        &self,
        operation: &Operation<'_, 'k>,
        before_lane: &Partial<'k>,
        places: impl Fn(Value<'k>) -> [Address<'k>; 2],
    ) {
        let (kernel, [mut slot, end_slot]) = (operation.frame.kernel, self.slots);
        let [keys, totals] = operation.frame.outputs()[..] else { unreachable!() };
        let write_total = |at, total: &[Value<'k>]| store_bytes(at, total, totals.shape.align);
        let runs = runs(operation, &self.items, self.start_bits);
        kernel.if_then(self.start_bits.ne(0), || {
            runs.walk(before_lane, |i, starts, total| {
                let [key_at, total_at] = places(slot).map(|place| place.when(starts));
                store_bytes(key_at, &self.items[i].values[1 + total.len()..], keys.shape.align);
                write_total(total_at, total);
                slot = starts.select(slot + 1, slot);
            });
        });
        // No start follows the last run, so the lane with the last item ends it.
        kernel.if_then(self.live_items.gt(0) & self.live_items.le(self.items.len()), || {
            let after = |items: usize| places(end_slot)[1].when(self.live_items.eq(items));
            let total = runs.walk(before_lane, |i, _, total| write_total(after(i), total));
            write_total(after(self.items.len()), &total);
        });
    }
}

fn runs<'a, 'k>(
    operation: &'a Operation<'_, 'k>,
    items: &'a [Item<'k>],
    start_bits: Value<'k>,
) -> Grouped<'a, 'k> {
    let values = items.iter().map(|item| &item.values[1..=operation.types.len()]).collect();
    Grouped { operation, start_bits, values }
}
