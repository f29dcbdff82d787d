//! Counts items into bins: in shared memory if the bins fit there, and else straight in the output.

use cuvee_ptx::{Atomic, Type, Value, WARP_SIZE};

use super::evaluate::both;
use super::{Budget, Frame, Geometry, Tile};
use crate::algorithm::trace::Role;

const THREADS: u32 = 512;
const RESIDENT: u32 = 2;
const LEAST_PER_THREAD: u32 = 16;
const BUDGET: Budget = Budget { items: 32, bytes: 64, holds_items: false };

/// With a spare for each lane, these fill the static shared memory that a block can have.
const COUNTERS: u32 = (12 << 10) - WARP_SIZE;

/// The size of the grid. No block sees enough items to overflow a counter.
pub(crate) fn blocks(items: usize, multiprocessors: u32) -> usize {
    let wanted = items.div_ceil((THREADS * LEAST_PER_THREAD) as usize);
    wanted.min((RESIDENT * multiprocessors) as usize).max(items.div_ceil(1 << 31))
}

/// The chain gives a bin and whether to count it, and the last buffer holds the totals.
pub(crate) fn generate<'k>(frame: &Frame<'k>) -> Geometry {
    let (kernel, thread) = (frame.kernel, frame.kernel.thread_index());
    kernel.launch_bounds(THREADS, RESIDENT);
    let bins = frame.call(Role::Settings, &[])[0];
    if frame.shape.fallible {
        frame.publish(frame.is_first_thread(), &[bins]);
    }
    let totals = frame.buffer(frame.shape.buffers.len() as u32 - 1);
    let (counters, one) =
        (kernel.shared(4 * (COUNTERS + WARP_SIZE)), kernel.constant(Type::U32, 1));

    // Lanes that use different copies of a counter use different banks.
    let fits = bins.le(COUNTERS);
    let shared_bins = fits.select(bins.cast(Type::U32), 0);
    let room = kernel.constant(Type::U32, COUNTERS) / shared_bins.max(1);
    let copies = one << room.min(WARP_SIZE).highest_bit();
    kernel
        .for_range(thread, shared_bins * copies, THREADS, |i| counters.index(i, 4).store(one - 1));
    kernel.sync_block();

    let tile = Tile::fit(frame, BUDGET);
    let step = THREADS * tile.items_per_thread();
    let first = kernel.block_index().mul_wide(step) + kernel.warp_index().mul_wide(tile.items());
    kernel.for_range(first, frame.len, kernel.grid_size().mul_wide(step), |start| {
        let items = tile.at(frame, start).items(frame);
        let counted = |count: &dyn Fn(Value<'k>, Value<'k>)| {
            for item in &items {
                count(
                    item.values[0],
                    both(item.present, Some(item.values[1])).expect("one is given"),
                );
            }
        };
        // Adding to a spare counter is quicker than a branch around the addition.
        let in_shared = |bin: Value<'k>, wanted: Value<'k>| {
            let counter = bin.cast(Type::U32).mul_add(copies, frame.lane & (copies - 1));
            counters
                .index(wanted.select(counter, frame.lane + COUNTERS), 4)
                .update(Atomic::Add, one);
        };
        // One lane adds for all that share its bin, as a common bin would hold up the whole device.
        let in_global = |bin: Value<'k>, wanted| {
            let peers = bin.match_any() & kernel.ballot(wanted);
            let total = totals.element(bin).when(peers.highest_bit().eq(frame.lane));
            total.update(Atomic::Add, peers.count_ones().cast(Type::U64));
        };
        kernel.if_else(fits, || counted(&in_shared), || counted(&in_global));
    });

    kernel.sync_block();
    kernel.for_range(thread, shared_bins, THREADS, |bin| {
        let sum = kernel.variable(one - 1);
        kernel.for_range(bin, bin + copies, 1, |turn| {
            let counter = bin.mul_add(copies, turn & (copies - 1));
            sum.set(sum.get() + counters.index(counter, 4).load(Type::U32));
        });
        totals.element(bin).when(sum.get().ne(0)).update(Atomic::Add, sum.get().cast(Type::U64));
    });
    Geometry::tiled(THREADS, tile)
}
