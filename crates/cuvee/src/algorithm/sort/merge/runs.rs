//! Each block sorts one run in shared memory, by merging pairs of ever longer parts.

use cuvee_ptx::{Address, Kernel, Target, Type, Value};

use super::{Bound, Task, steps};
use crate::algorithm::cache::Generator;
use crate::algorithm::sort::parts::{Block, SharedLayout, Side, either};
use crate::algorithm::sort::shape::{Items, Limits};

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
struct Order<'k> {
    items: Items,
    codes: Address<'k>,
    indices: Address<'k>,
}

impl<'k> Order<'k> {
    fn bytes(items: Items) -> [u32; 2] {
        [items.key.code().bytes(), if items.has_values() { 2 } else { 0 }]
    }

    fn get(self, position: Value<'k>) -> (Value<'k>, Value<'k>) {
        let ty = self.items.key.code();
        let index = match self.items.has_values() {
            true => self.indices.index(position, 2).load(Type::U16).cast(Type::U32),
            false => position,
        };
        (self.codes.index(position, ty.bytes()).load(ty), index)
    }

    fn put(self, position: Value<'k>, (code, index): (Value<'k>, Value<'k>)) {
        self.codes.index(position, code.ty().bytes()).store(code);
        if self.items.has_values() {
            self.indices.index(position, 2).store(index.cast(Type::U16));
        }
    }

    /// Where the code at `position` goes when its part is merged with the neighbouring one.
    fn merged_position(self, position: Value<'k>, code: Value<'k>, part: u32) -> Value<'k> {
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
        let item_bytes = 2 * Order::bytes(items).iter().sum::<u32>() + items.value.bytes;
        Self {
            items,
            longest: LONGEST_RUN.min(1 << (limits.shared_per_block / item_bytes).ilog2()),
        }
    }
}

impl Generator for Runs {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let (kernel, Self { items, longest }) = (Kernel::new("cuvee_sort_runs", target), *self);
        let (block, mut shared) =
            (Block::sized(&kernel, MOST_THREADS, 1), SharedLayout::new(&kernel));
        let Task { parameters, chosen, len, wanted, run, reach } = Task::new(block, items);
        let orders = [(); 2].map(|()| {
            let [codes, indices] = Order::bytes(items).map(|bytes| shared.take(longest * bytes));
            Order { items, codes, indices }
        });
        let values = shared.take(longest * items.value.bytes);
        let start = kernel.block_index() * run;
        kernel.return_if(start.ge(len));
        let len = (len - start).min(run);

        let padding = kernel.from_bits(items.key.code(), items.key.greatest_code());
        kernel.for_range(block.thread, run, MOST_THREADS, |index| {
            let (exists, to) = (index.lt(len), values.index(index, items.value.bytes));
            let place = (start + index.min(len - 1)).cast(Type::U64);
            let place = if items.is_numbered { chosen.place(place) } else { place };
            let from = parameters.source.index(place).when(exists);
            match items.is_numbered {
                true => from.stage_number(place, to),
                false => from.stage_value(&kernel, to),
            }
            let code = exists.select(from.code(), padding);
            orders.iter().for_each(|order| order.put(index, (code, index)));
        });
        kernel.sync_block();
        // Padding stays behind the items, so it need not move.
        for level in 0..longest.ilog2() as usize {
            let (from, to, part) = (orders[level % 2], orders[1 - level % 2], 1 << level);
            kernel.if_then(run.gt(part), || {
                kernel.for_range(block.thread, len, MOST_THREADS, |position| {
                    let item = from.get(position);
                    to.put(from.merged_position(position, item.0, part), item);
                });
                kernel.sync_block();
            });
        }
        parameters.source.await_staged(&kernel);
        kernel.sync_block();

        let is_odd = (run.highest_bit() & 1).ne(0);
        let sorted = Order {
            codes: either(is_odd, orders[1].codes, orders[0].codes),
            indices: either(is_odd, orders[1].indices, orders[0].indices),
            items,
        };
        let write = |output, count| {
            kernel.for_range(block.thread, count, MOST_THREADS, |position| {
                let (code, index) = sorted.get(position);
                let value = values.index(index.min(len - 1), items.value.bytes);
                Side::index(output, position).write(code, value);
            });
        };
        kernel.if_else(
            kernel.grid_size().eq(1),
            || write(parameters.home, wanted),
            || write(parameters.spare.of_codes().index(kernel.block_index() * reach), reach),
        );
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}
