//! The passes over global memory, all in one launch.
//!
//! Blocks draw tickets, each for one tile of one pass. A tile waits only for tiles with earlier
//! tickets, whose blocks are running, so the grid need not fit on the device.

mod lookback;
mod pass;

pub(super) use lookback::COUNT_BITS;
use std::sync::Arc;

use pass::Pass;

use super::parts::{DeviceArrays, start_kernel};
use super::radix::RadixParameters;
use super::sizes::{Items, Scale, THREADS};
use crate::algorithm::parts::{Tile, word};
use crate::kernel::raw::build::{
    self, block_index, for_range, grid_size, if_then, return_if, sync_block, thread_index,
    while_loop,
};
use crate::kernel::raw::{Access, Atomic, Kernel, Scope, Type, Value, Variable};
use crate::{Device, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sweep {
    pub items: Items,
    pub scale: Scale,
    pub tile: Tile,
    /// How many blocks share a multiprocessor.
    pub resident: u32,
    /// The bits of a position that a status word keeps.
    pub count_bits: u32,
}

impl Sweep {
    pub fn load(self, device: &Arc<Device>) -> Result<Kernel<RadixParameters>> {
        Kernel::load(device, &self, "cuvee_sort_sweep", |parameters| self.generate(parameters))
    }

    fn generate(&self, RadixParameters { arrays, round: number, .. }: RadixParameters) {
        start_kernel(THREADS, self.resident);
        let arrays = DeviceArrays::new(arrays, self.items);
        return_if(number.ne(0) & arrays.header.failed.load(Type::U32).eq(0));

        let round = arrays.header.round(number);
        let [passes, places, earlier_passes, copies_back] =
            [round.passes, round.places, round.earlier_passes, round.copies_back]
                .map(|at| at.load(Type::U32));
        let tiles = ((arrays.len + (self.tile.items() - 1)) / self.tile.items()).cast(Type::U32);
        return_if(passes.eq(0));
        let pass = Pass::new(self, &arrays, round.tickets, tiles);
        let ticket = Variable::new(pass.draw_ticket(|| {}));
        let written = Variable::new(word(0));
        build::repeat(|all_passes| {
            let current = (ticket.get() / tiles).min(passes);
            let is_over = current.eq(passes);
            sync_block();
            if_then(thread_index().eq(0) & current.ne(0), || {
                build::fence(Scope::Device);
                round.written.fetch(Atomic::Add, written.get());
                let seen = || round.written.with(Access::Acquire(Scope::Device)).load(Type::U32);
                let must_wait = !is_over | copies_back.ne(0);
                while_loop(|| must_wait & seen().lt(current * tiles), || {});
            });
            sync_block();
            all_passes.break_if(is_over);
            let (place, first_ticket) = (places >> (current * 4) & 15, current * tiles);
            written.set(pass.run(
                ticket,
                first_ticket,
                [places & 15, place],
                earlier_passes + current,
            ));
        });
        if_then(copies_back.ne(0), || copy_back(&arrays));
    }
}

fn copy_back(arrays: &DeviceArrays) {
    let items = arrays.home.items;
    let at_once =
        16 / (items.key.code().bytes() / 4 + items.value.bytes / items.value.width.min(4)).min(16);
    let first = block_index().mul_wide(at_once * THREADS) + thread_index().cast(Type::U64);
    for_range(first, arrays.len, grid_size().mul_wide(at_once * THREADS), |index: Value| {
        let left = (arrays.len - index).min(at_once * THREADS).cast(Type::U32);
        let guards: Vec<_> = (0..at_once).map(|i| left.gt(i * THREADS)).collect();
        arrays.spare.index(index).copy_to(arrays.home.index(index), &guards);
    });
}
