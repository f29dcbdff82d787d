//! The passes over global memory, all in one launch.
//!
//! Blocks draw tickets, each for one tile of one pass. A tile waits only for tiles with earlier
//! tickets, whose blocks are running, so the grid need not fit on the device.

mod lookback;
mod pass;

use cuvee_ptx::{Access, Atomic, Kernel, Scope, Target, Type, Value};
pub(super) use lookback::COUNT_BITS;
use pass::Pass;

use super::parts::{Block, Parameters, SharedLayout};
use super::shape::{Items, Scale, THREADS, Tile};
use crate::algorithm::cache::Generator;

/// It takes the number of its round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sweep {
    pub items: Items,
    pub scale: Scale,
    pub tile: Tile,
    /// The bits of a position that a status word keeps.
    pub count_bits: u32,
}

impl Generator for Sweep {
    /// The bytes of shared memory.
    type Facts = u32;

    fn generate(&self, target: Target) -> (Kernel, u32) {
        let kernel = Kernel::new("cuvee_sort_sweep", target);
        let (block, mut shared) =
            (Block::new(&kernel, self.tile.resident), SharedLayout::new(&kernel));
        let parameters = Parameters::new(block, self.items);
        let number = kernel.parameter(Type::U64).cast(Type::U32);
        kernel.return_if(number.ne(0) & parameters.header.failed.load(Type::U32).eq(0));

        let round = parameters.header.round(number);
        let [passes, places, earlier_passes, copies_back] =
            [round.passes, round.places, round.earlier_passes, round.copies_back]
                .map(|at| at.load(Type::U32));
        let tiles = ((parameters.len + (self.tile.len() - 1)) / self.tile.len()).cast(Type::U32);
        kernel.return_if(passes.eq(0));
        let pass = Pass::new(self, block, &mut shared, &parameters, round.tickets, tiles);
        let ticket = kernel.variable(pass.draw_ticket(|| {}));
        let written = kernel.variable(block.word(0));
        kernel.repeat(|all_passes| {
            let current = (ticket.get() / tiles).min(passes);
            let is_over = current.eq(passes);
            kernel.sync_block();
            kernel.if_then(block.thread.eq(0) & current.ne(0), || {
                kernel.fence(Scope::Device);
                round.written.update(Atomic::Add, written.get());
                let seen = || round.written.with(Access::Acquire(Scope::Device)).load(Type::U32);
                let must_wait = !is_over | copies_back.ne(0);
                kernel.while_loop(|| must_wait & seen().lt(current * tiles), || {});
            });
            kernel.sync_block();
            all_passes.break_if(is_over);
            let (place, first_ticket) = (places >> (current * 4) & 15, current * tiles);
            written.set(pass.run(ticket, first_ticket, place, earlier_passes + current));
        });
        kernel.if_then(copies_back.ne(0), || copy_back(block, &parameters));
        let bytes = shared.bytes;
        (kernel, bytes)
    }
}

fn copy_back<'k>(block: Block<'k>, parameters: &Parameters<'k>) {
    let (kernel, items) = (block.kernel, parameters.home.items);
    let at_once =
        16 / (items.key.code().bytes() / 4 + items.value.bytes / items.value.width.min(4)).min(16);
    let first = kernel.block_index().mul_wide(at_once * THREADS) + block.thread.cast(Type::U64);
    kernel.for_range(
        first,
        parameters.len,
        kernel.grid_size().mul_wide(at_once * THREADS),
        |index: Value<'k>| {
            let left = (parameters.len - index).min(at_once * THREADS).cast(Type::U32);
            let guards: Vec<_> = (0..at_once).map(|i| left.gt(i * THREADS)).collect();
            parameters.spare.index(index).copy_to(parameters.home.index(index), &guards);
        },
    );
}
