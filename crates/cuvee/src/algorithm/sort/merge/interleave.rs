//! Merges all the runs at once: an item's place is the number of items before it in each run.
//!
//! A block places one row of neighbouring items, whose searches read much the same codes. Its
//! warps share out the runs.

use cuvee_ptx::{Atomic, Kernel, Target, Type, Value, WARP_SIZE};

use super::runs::LONGEST_RUN;
use super::{Bound, Task, steps};
use crate::algorithm::cache::Generator;
use crate::algorithm::sort::parts::{Block, SharedLayout, Side};
use crate::algorithm::sort::shape::Items;

const WARPS: u32 = 4;
pub(super) const THREADS: u32 = WARPS * WARP_SIZE;

/// How many runs a warp searches side by side, to hide the time of each load.
const AT_ONCE: u32 = 4;

/// It moves the items from the spare side home.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Interleave(pub Items);

impl Generator for Interleave {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let kernel = Kernel::new("cuvee_sort_interleave", target);
        let (block, mut shared) = (Block::sized(&kernel, THREADS, 8), SharedLayout::new(&kernel));
        let Task { parameters, len, wanted, run, reach, .. } = Task::new(block, self.0);
        let spare = parameters.spare.of_codes();
        let place = shared.take(4 * WARP_SIZE).index(block.lane, 4);
        let runs = (len + run - 1) >> run.highest_bit();
        let item = kernel.block_index().mul_add(WARP_SIZE, block.lane);
        let (own_run, position) = (item >> reach.highest_bit(), item & (reach - 1));
        kernel.return_if(own_run.ge(runs));
        let code = spare.index(item).code();
        place.when(block.warp.eq(0)).store(position);
        kernel.sync_block();

        kernel.for_range(block.warp, runs, WARPS * AT_ONCE, |first| {
            let search = |i: u32| {
                let other = first + i * WARPS;
                let bound = Bound::new(code, other.gt(own_run));
                let exists = bound.exists & other.ne(own_run) & other.lt(runs);
                (other.min(runs - 1) * reach, Bound { exists, ..bound })
            };
            let searches: Vec<_> = (0..AT_ONCE).map(search).collect();
            place.update(Atomic::Add, count_before(spare, reach, &searches));
        });
        kernel.sync_block();
        kernel.return_if(block.warp.ne(0));
        // Padding comes after every item.
        let place = place.load(Type::U32);
        let to = parameters.home.index(place).when(place.lt(wanted));
        to.write(code, spare.index(item).values);
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}

/// Each search is the start of a run of `reach` items, and what to count in it.
fn count_before<'k>(
    runs: Side<'k>,
    reach: Value<'k>,
    searches: &[(Value<'k>, Bound<'k>)],
) -> Value<'k> {
    let kernel = reach.kernel();
    let ends: Vec<_> = searches.iter().map(|&(start, _)| kernel.variable(start)).collect();
    for step in steps(LONGEST_RUN) {
        let advance = || {
            for (end, (_, bound)) in ends.iter().zip(searches) {
                let probe = runs.index(end.get()).offset(step - 1).code();
                end.set(probe.le(bound.greatest).select(end.get() + step, end.get()));
            }
        };
        if step < WARP_SIZE { advance() } else { kernel.if_then(reach.gt(step), advance) }
    }
    let counts =
        ends.iter().zip(searches).map(|(end, &(start, bound))| bound.count(end.get() - start));
    counts.fold(kernel.constant(Type::U32, 0), |sum, count| sum + count)
}
