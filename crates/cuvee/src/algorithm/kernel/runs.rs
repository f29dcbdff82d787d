//! Reduces each run of equal keys, in one pass.
//!
//! An item is a flag that says whether it starts a run, its value, and its key. A scan counts the
//! starts and combines the values since the last one, so each start learns the number of its own
//! run and the total of the run before it. The outputs are the keys and the totals.

use cuvee_ptx::{Shuffle, Type, Value, WARP_SIZE};

use super::bytes::{VECTOR_BYTES, store_bytes};
use super::lookback::{THREADS, dismiss_idle_blocks};
use super::operation::Operation;
use super::partial::choose;
use super::store::{LARGEST_STAGED_ITEM, copy_out, staging_area};
use super::{Budget, Frame, Geometry, Item, Tile};

const RESIDENT_BLOCKS: u32 = 4;
const BUDGET: Budget = Budget { items: 16, bytes: 128, holds_items: false };

pub(crate) fn generate<'k>(frame: &Frame<'k>) -> Geometry {
    let kernel = frame.kernel;
    frame.launch_bounds(THREADS, RESIDENT_BLOCKS);
    let tile = Tile::fit(frame, BUDGET).flattened();
    dismiss_idle_blocks(frame, tile);
    frame.publish(frame.is_first_thread() & frame.len.eq(0), &[frame.len]);
    let window = tile.of_warp(frame, THREADS);
    let items = window.items_after(frame, || window.prefetch_ahead(frame));

    let operation = Operation::traced(frame);
    let key_start = 1 + operation.types.len();
    // A bit for each of the lane's items that starts a run.
    let flag = |bits: Value<'k>, (i, item): (usize, &Item<'k>)| {
        item.values[0].select(bits | 1u32 << i, bits)
    };
    let live_items =
        (frame.len - window.lane_start.min(frame.len)).min(tile.run + 1).cast(Type::U32);
    let live_bits = (kernel.constant(Type::U32, 1) << live_items) - 1;
    let start_bits = items.iter().enumerate().fold(kernel.constant(Type::U32, 0), flag) & live_bits;
    let starts = |i: usize| (start_bits & 1u32 << i).ne(0);
    let value = |i: usize| &items[i].values[1..key_start];
    let extend = |total: &[Value<'k>], restarts: Value<'k>, value: &[Value<'k>]| {
        choose(restarts, value, &(operation.apply)(total, value))
    };
    let step = |total: Vec<Value<'k>>, i: usize| extend(&total, starts(i), value(i));
    // Combines a number of starts, and the total since the last of them.
    let by_run = Operation {
        frame,
        types: [&[Type::U64], &operation.types[..]].concat(),
        identity: None,
        adds: false,
        apply: Box::new(|a, b| [vec![a[0] + b[0]], extend(&a[1..], b[0].ne(0), &b[1..])].concat()),
    };

    let own_starts = start_bits.count_ones();
    let own_total = (1..items.len()).fold(value(0).to_vec(), step);
    let up_to_lane =
        by_run.scan_lanes([vec![own_starts.cast(Type::U64)], own_total].concat(), WARP_SIZE);
    let of_warp = up_to_lane.shuffle(Shuffle::Index, WARP_SIZE - 1).values;
    let (before_warp, ()) = by_run.look_back(&of_warp, || {});
    let before_lane = up_to_lane.shuffle(Shuffle::Up, 1).only_if(frame.lane.gt(0));
    let follows_a_run = before_warp.present.expect("there is no seed");
    let first_run = follows_a_run.select(before_warp.values[0], 0);

    let [keys, totals] = frame.outputs()[..] else { unreachable!() };
    let is_staged = keys.shape.bytes + totals.shape.bytes <= LARGEST_STAGED_ITEM;
    // Slot n has the key of the warp's start n, and the total of the run before that start.
    let [key_slots, total_slots] =
        [(keys, first_run), (totals, first_run - 1)].map(|(output, first)| match is_staged {
            true => (staging_area(frame, THREADS, tile.items() * output.shape.bytes), VECTOR_BYTES),
            false => (output.element(first), output.shape.align),
        });
    let mut slot = up_to_lane.values[0].cast(Type::U32) - own_starts;
    let carried = by_run.combine(&before_warp, &before_lane).values.split_off(1);
    let mut total = carried.clone();
    for (i, item) in items.iter().enumerate() {
        let key_slot = key_slots.0.index(slot, keys.shape.bytes).when(starts(i));
        store_bytes(key_slot, &item.values[key_start..], key_slots.1);
        let ends_a_run = if i == 0 { starts(i) & window.lane_start.ne(0) } else { starts(i) };
        store_bytes(
            total_slots.0.index(slot, totals.shape.bytes).when(ends_a_run),
            &total,
            total_slots.1,
        );
        (slot, total) = (starts(i).select(slot + 1, slot), step(total, i));
    }

    // No start follows the last run, so the lane with the last item ends it.
    kernel.if_then(live_items.gt(0) & live_items.le(tile.run), || {
        let live_step =
            |total: Vec<_>, i| choose(live_items.gt(i), &step(total.clone(), i), &total);
        let (total, runs) =
            ((0..items.len()).fold(carried, live_step), first_run + slot.cast(Type::U64));
        store_bytes(totals.element(runs - 1), &total, totals.shape.align);
        frame.publish(kernel.constant(Type::Bool, true), &[runs]);
    });
    if is_staged {
        kernel.sync_warp();
        let filled = of_warp[0].cast(Type::U32);
        kernel.if_then(filled.gt(0), || {
            copy_out(frame, key_slots.0, keys, first_run, filled);
            let skipped = (!follows_a_run).cast(Type::U32);
            let from = total_slots.0.index(skipped, totals.shape.bytes);
            copy_out(
                frame,
                from,
                totals,
                first_run + skipped.cast(Type::U64) - 1,
                filled - skipped,
            );
        });
    }
    by_run.lookback_geometry(tile)
}
