//! Each block sorts one run in shared memory, by merging pairs of ever longer parts.

use std::sync::Arc;

use super::{Bound, MergeParameters, Task, steps};
use crate::algorithm::sort::parts::{ItemAddress, either, start_kernel};
use crate::algorithm::sort::sizes::{Items, Limits};
use crate::kernel::raw::build::{
    block_index, for_range, from_bits, grid_size, if_else, if_then, reserve_shared, return_if,
    sync_block, thread_index,
};
use crate::kernel::raw::{Address, Kernel, Type, Value};
use crate::{Device, Result};

pub(super) const MOST_THREADS: u32 = 1024;
pub(super) const LONGEST_RUN: u32 = 2048;

/// It writes the start of each run to the spare side as codes, padded with the greatest code. A
/// lone run goes home instead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Runs {
    items: Items,
    pub longest: u32,
}

/// The codes of a run, and for each the `U16` index of its item if there are values.
#[derive(Clone, Copy)]
struct SharedRun {
    items: Items,
    codes: Address,
    indices: Address,
}

impl SharedRun {
    fn bytes(items: Items) -> [u32; 2] {
        [items.key.code().bytes(), if items.has_values() { 2 } else { 0 }]
    }

    fn get(self, position: Value) -> (Value, Value) {
        let ty = self.items.key.code();
        let index = match self.items.has_values() {
            true => self.indices.index(position, 2).load(Type::U16).cast(Type::U32),
            false => position,
        };
        (self.codes.index(position, ty.bytes()).load(ty), index)
    }

    fn put(self, position: Value, (code, index): (Value, Value)) {
        self.codes.index(position, code.ty().bytes()).store(code);
        if self.items.has_values() {
            self.indices.index(position, 2).store(index.cast(Type::U16));
        }
    }

    /// Where the code at `position` goes when its part is merged with the neighbouring one.
    fn merged_position(self, position: Value, code: Value, part: u32) -> Value {
        let (ty, bound) = (code.ty(), Bound::new(code, (position & part).eq(0)));
        let other = self.codes.index(position & !(part - 1) ^ part, ty.bytes()).value();
        let end = steps(part).fold(other, |at, step| {
            let probe = Address::shared(at).offset((step - 1) * ty.bytes()).load(ty);
            probe.le(bound.greatest).select(at + step * ty.bytes(), at)
        });
        (position & !part) + bound.count((end - other) >> ty.bytes().ilog2())
    }
}

impl Runs {
    pub fn new(limits: Limits, items: Items) -> Self {
        let item_bytes = 2 * SharedRun::bytes(items).iter().sum::<u32>() + items.value.bytes;
        Self {
            items,
            longest: LONGEST_RUN.min(1 << (limits.shared_per_block / item_bytes).ilog2()),
        }
    }

    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<MergeParameters>> {
        Kernel::load(device, &self, "cuvee_sort_runs", |parameters| self.generate(parameters))
    }

    fn generate(&self, parameters: MergeParameters) {
        let Self { items, longest } = *self;
        start_kernel(MOST_THREADS, 1);
        let Task { arrays, chosen, len, wanted, run, reach } = Task::new(parameters, items);
        let copies = [(); 2].map(|()| {
            let [codes, indices] =
                SharedRun::bytes(items).map(|bytes| reserve_shared(longest * bytes));
            SharedRun { items, codes, indices }
        });
        let values = reserve_shared(longest * items.value.bytes);
        let start = block_index() * run;
        return_if(start.ge(len));
        let len = (len - start).min(run);

        let padding = from_bits(items.key.code(), items.key.greatest_code());
        for_range(thread_index(), run, MOST_THREADS, |index| {
            let (exists, to) = (index.lt(len), values.index(index, items.value.bytes));
            let place = (start + index.min(len - 1)).cast(Type::U64);
            let place = if items.is_numbered { chosen.place(place) } else { place };
            let from = arrays.source.index(place).when(exists);
            match items.is_numbered {
                true => from.stage_number(place, to),
                false => from.stage_value(to),
            }
            let code = exists.select(from.code(), padding);
            copies.iter().for_each(|copy| copy.put(index, (code, index)));
        });
        sync_block();
        // Padding stays behind the items, so it need not move.
        for level in 0..longest.ilog2() as usize {
            let (from, to, part) = (copies[level % 2], copies[1 - level % 2], 1 << level);
            if_then(run.gt(part), || {
                for_range(thread_index(), len, MOST_THREADS, |position| {
                    let item = from.get(position);
                    to.put(from.merged_position(position, item.0, part), item);
                });
                sync_block();
            });
        }
        arrays.source.await_staged();
        sync_block();

        let is_odd = (run.highest_bit() & 1).ne(0);
        let sorted = SharedRun {
            codes: either(is_odd, copies[1].codes, copies[0].codes),
            indices: either(is_odd, copies[1].indices, copies[0].indices),
            items,
        };
        let write = |output, count| {
            for_range(thread_index(), count, MOST_THREADS, |position| {
                let (code, index) = sorted.get(position);
                let value = values.index(index.min(len - 1), items.value.bytes);
                ItemAddress::index(output, position).write(code, value);
            });
        };
        if_else(
            grid_size().eq(1),
            || write(arrays.home, wanted),
            || write(arrays.spare.of_codes().index(block_index() * reach), reach),
        );
    }
}
