//! What the blocks of a sort's kernels do together.

use crate::algorithm::parts::{Operation, WarpTotals, word};
use crate::algorithm::sort::sizes::{THREADS, WARPS};
use crate::kernel::raw::build::{
    self, constant, grid_size, if_then, return_if, sync_block, sync_block_any, thread_index,
};
use crate::kernel::raw::{Address, Atomic, Scope, Type, Variable, WarpReduction};

/// Starts a kernel, which may be launched before the one ahead of it has ended. `resident` blocks
/// should share a multiprocessor.
pub(crate) fn start_kernel(threads: u32, resident: u32) {
    build::launch_bounds(threads, resident);
    build::release_next_grid();
    build::await_previous_grid();
    // Read here, they are read once, and not in each branch and loop that uses them.
    let _ = (thread_index(), build::lane());
}

/// Clears a multiple of four words of shared memory, with a block of [`THREADS`].
pub(crate) fn clear_shared(start: Address, words: u32) {
    let (mine, vectors) = (start.index(thread_index(), 16), words / 4);
    for first in (0..vectors).step_by(THREADS as usize) {
        let at = mine.offset(16 * first).when(thread_index().lt(vectors - first));
        at.store_vector(&[word(0); 4]);
    }
}

/// Ends every block but the last to get here, which then sees what all the others wrote.
pub(crate) fn keep_last_block(arrivals: Address) {
    let is_last = Variable::new(constant(Type::Bool, false));
    sync_block();
    if_then(thread_index().eq(0), || {
        build::fence(Scope::Device);
        is_last.set((arrivals.fetch(Atomic::Add, word(1)) + 1).eq(grid_size()));
        build::fence(Scope::Device);
    });
    return_if(!sync_block_any(is_last.get()));
}

/// Room for an unsigned integer from each warp of a block of [`THREADS`].
pub(crate) fn warp_totals(ty: Type, reduction: WarpReduction) -> WarpTotals<'static> {
    let operation = Operation::of_unsigned(ty, reduction);
    WarpTotals::new(&operation, &operation.nothing(), WARPS)
}
