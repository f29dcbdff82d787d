//! Scans in one pass.
//!
//! `Finish` is given the combination before each item, which means something only if there is a
//! seed, and the combination with it. A scan by key starts each run from the seed.

use super::grouped::restarting;
use super::lookback::{THREADS, dismiss_idle_blocks, lookback_geometry};
use super::{Budget, Frame, Geometry, Item};
use crate::algorithm::parts::{Operation, Partial, tagged, word};
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::lane;
use crate::kernel::raw::{Binary, Shuffle, Type, WARP_SIZE};

const RESIDENT_BLOCKS: u32 = 4;
const BUDGET: Budget = Budget { items: 32, bytes: 128, holds_items: true };

pub(super) fn generate(frame: &Frame) -> Geometry {
    let (of_values, is_keyed) = (frame.operation(), frame.trace.is_keyed);
    // Keys double what an item takes, so half as many blocks hold as many items each.
    let doubling = u32::from(is_keyed);
    let tile = frame.fit_tile(Budget { bytes: BUDGET.bytes << doubling, ..BUDGET });
    dismiss_idle_blocks(frame, tile);
    frame.publish_length(frame.len);
    let operation =
        if is_keyed { restarting(&of_values, Binary::Or, Type::U32) } else { of_values.clone() };
    // Totals of several words need the registers of one block to keep from spilling.
    let is_wide = tagged::word_count(&of_values.types) > 1 && !is_keyed;
    frame.launch_bounds(THREADS, (RESIDENT_BLOCKS >> doubling) - u32::from(is_wide));
    let window = frame.window_of_warp(tile, THREADS);
    let mut items = window.items_after(frame, || window.prefetch_ahead(frame));
    frame.make_real(&mut items);
    let runs = || items.chunks(tile.run as usize);
    // Items past the end hold nothing of use, but they come after all that do.
    let state = |item: &Item| operation.widen(&item.values);

    let total_of = |run: &[Item]| operation.combine_all(&run.iter().map(state).collect::<Vec<_>>());
    let of_runs: Vec<_> = runs().map(total_of).collect();
    // Each item is combined with what precedes it in the warp first. Only that is then kept in
    // registers while the warp waits.
    let in_warp = |before_runs: Vec<Partial>| {
        let mut pairs = Vec::new();
        for (run, mut before) in runs().zip(before_runs) {
            for item in run {
                let with_item = operation.combine(&before, &state(item));
                pairs.push([std::mem::replace(&mut before, with_item.clone()), with_item]);
            }
        }
        pairs
    };
    let (before_warp, pairs) = if frame.trace.routine(Role::Combine).is_none() && !is_keyed {
        // Addition commutes, so the warp can give its total first, and scan while that travels.
        let of_warp = operation.reduce_lanes(operation.combine_all(&of_runs), WARP_SIZE);
        frame.look_back(&operation, &of_warp, || {
            in_warp(scan_rows(&operation, of_runs, WARP_SIZE).0)
        })
    } else {
        let (before_runs, of_warp) = scan_rows(&operation, of_runs, WARP_SIZE);
        frame.look_back(&operation, &of_warp, || in_warp(before_runs))
    };

    let seed = frame.seed(&of_values);
    let before_warp = if is_keyed { before_warp } else { operation.combine(&seed, &before_warp) };
    let finish = |(item, pair): (&Item, [Partial; 2])| {
        let mut totals = pair.map(|part| operation.combine(&before_warp, &part));
        if is_keyed {
            totals.iter_mut().for_each(|total| _ = total.values.remove(0));
            if frame.trace.routine(Role::Seed).is_some() {
                totals[0] = of_values.combine(&seed, &totals[0].clone().only_if(!item.values[0]));
            }
        }
        let totals = totals.map(|total| frame.narrow(&total));
        frame.call_at(Role::Finish, &totals.concat(), item.place)
    };
    let results: Vec<_> = items.iter().zip(pairs).map(finish).collect();
    window.store(frame, THREADS, &results);
    lookback_geometry(&operation, tile)
}

/// From the total of each of this lane's runs: what precedes each among so many neighbouring lanes,
/// and the total of all theirs.
pub(super) fn scan_rows(
    operation: &Operation<'_>,
    of_runs: Vec<Partial>,
    lanes: u32,
) -> (Vec<Partial>, Partial) {
    let (rank, last) = match lanes {
        WARP_SIZE => (lane(), word(WARP_SIZE - 1)),
        _ => (lane() & (lanes - 1), lane() | (lanes - 1)),
    };
    let from = |partial: &Partial, mode, lane| {
        if lanes > 1 { partial.shuffle(mode, lane) } else { partial.clone() }
    };
    let mut rows_so_far: Option<Partial> = None;
    let mut before_runs = Vec::new();
    for of_run in of_runs {
        let up_to_run = operation.scan_lanes(of_run, lanes, rank);
        let after_rows = |partial: Partial| match &rows_so_far {
            Some(rows) => operation.combine(rows, &partial),
            None => partial,
        };
        let before_run = from(&up_to_run, Shuffle::Up, word(1)).only_if(rank.gt(0));
        before_runs.push(after_rows(operation.settle(before_run)));
        rows_so_far = Some(after_rows(from(&up_to_run, Shuffle::Index, last)));
    }
    (before_runs, rows_so_far.expect("a tile has a row"))
}
