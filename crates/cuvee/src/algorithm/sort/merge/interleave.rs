//! Merges all the runs at once: an item's place is the number of items before it in each run.
//!
//! A block places one row of neighbouring items, whose searches read much the same codes. Its
//! warps share out the runs.

use std::sync::Arc;

use super::runs::LONGEST_RUN;
use super::{Bound, MergeParameters, Task, steps};
use crate::algorithm::parts::word;
use crate::algorithm::sort::parts::{ItemAddress, start_kernel};
use crate::algorithm::sort::sizes::Items;
use crate::kernel::raw::build::{
    block_index, for_range, if_then, lane, reserve_shared, return_if, sync_block, warp_index,
};
use crate::kernel::raw::{Atomic, Kernel, Type, Value, Variable, WARP_SIZE};
use crate::{Device, Result};

const WARPS: u32 = 4;
const THREADS: u32 = WARPS * WARP_SIZE;

/// How many runs a warp searches side by side, to hide the time of each load.
const AT_ONCE: u32 = 4;

/// It moves the items from the spare side home.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Interleave(pub Items);

impl Interleave {
    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<MergeParameters>> {
        Kernel::load(device, &self, "cuvee_sort_interleave", |parameters| self.generate(parameters))
    }

    fn generate(&self, parameters: MergeParameters) {
        start_kernel(THREADS, 8);
        let Task { arrays, len, wanted, run, reach, .. } = Task::new(parameters, self.0);
        let spare = arrays.spare.of_codes();
        let place = reserve_shared(4 * WARP_SIZE).index(lane(), 4);
        let runs = (len + run - 1) >> run.highest_bit();
        let item = block_index().mul_add(WARP_SIZE, lane());
        let (own_run, position) = (item >> reach.highest_bit(), item & (reach - 1));
        return_if(own_run.ge(runs));
        let code = spare.index(item).code();
        place.when(warp_index().eq(0)).store(position);
        sync_block();

        for_range(warp_index(), runs, WARPS * AT_ONCE, |first| {
            let search = |i: u32| {
                let other = first + i * WARPS;
                let bound = Bound::new(code, other.gt(own_run));
                let exists = bound.exists & other.ne(own_run) & other.lt(runs);
                (other.min(runs - 1) * reach, Bound { exists, ..bound })
            };
            let searches: Vec<_> = (0..AT_ONCE).map(search).collect();
            place.fetch(Atomic::Add, count_before(spare, reach, &searches));
        });
        sync_block();
        return_if(warp_index().ne(0));
        // Padding comes after every item.
        let place = place.load(Type::U32);
        let to = arrays.home.index(place).when(place.lt(wanted));
        to.write(code, spare.index(item).values);
    }
}

/// Each search is the start of a run of `reach` items, and what to count in it.
fn count_before(runs: ItemAddress, reach: Value, searches: &[(Value, Bound)]) -> Value {
    let ends: Vec<_> = searches.iter().map(|&(start, _)| Variable::new(start)).collect();
    for step in steps(LONGEST_RUN) {
        let advance = || {
            for (end, (_, bound)) in ends.iter().zip(searches) {
                let probe = runs.index(end.get()).offset(step - 1).code();
                end.set(probe.le(bound.greatest).select(end.get() + step, end.get()));
            }
        };
        if step < WARP_SIZE { advance() } else { if_then(reach.gt(step), advance) }
    }
    let counts =
        ends.iter().zip(searches).map(|(end, &(start, bound))| bound.count(end.get() - start));
    counts.fold(word(0), |sum, count| sum + count)
}
