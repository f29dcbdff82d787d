//! A block's threads and shared memory, and the ways in which its warps pool values.

use cuvee_ptx::{Address, Atomic, Kernel, Scope, Shuffle, Type, Value, WARP_SIZE, WarpReduction};

use crate::algorithm::sort::shape::{THREADS, WARPS};

#[derive(Clone, Copy)]
pub(crate) struct Block<'k> {
    pub kernel: &'k Kernel,
    pub thread: Value<'k>,
    pub lane: Value<'k>,
    pub warp: Value<'k>,
}

impl<'k> Block<'k> {
    /// Starts a kernel, which may be launched before the one ahead of it has ended.
    pub fn new(kernel: &'k Kernel, resident: u32) -> Self {
        Self::sized(kernel, THREADS, resident)
    }

    /// The same for a block of another size, which cannot clear memory or use [`WarpSlots`].
    pub fn sized(kernel: &'k Kernel, threads: u32, resident: u32) -> Self {
        kernel.launch_bounds(threads, resident);
        kernel.release_next_grid();
        kernel.await_previous_grid();
        let thread = kernel.thread_index();
        Self { kernel, thread, lane: thread & (WARP_SIZE - 1), warp: kernel.warp_index() }
    }

    pub fn word(self, value: u32) -> Value<'k> {
        self.kernel.constant(Type::U32, value)
    }

    /// Clears a multiple of four words of shared memory.
    pub fn clear(self, start: Address<'k>, words: u32) {
        let (mine, vectors) = (start.index(self.thread, 16), words / 4);
        for first in (0..vectors).step_by(THREADS as usize) {
            let at = mine.offset(16 * first).when(self.thread.lt(vectors - first));
            at.store_vector(&[self.word(0); 4]);
        }
    }

    /// Ends every block but the last to get here, which then sees what all the others wrote.
    pub fn keep_last(self, arrivals: Address<'k>) {
        let kernel = self.kernel;
        let is_last = kernel.variable(kernel.constant(Type::Bool, false));
        kernel.sync_block();
        kernel.if_then(self.thread.eq(0), || {
            kernel.fence(Scope::Device);
            is_last.set((arrivals.fetch(Atomic::Add, self.word(1)) + 1).eq(kernel.grid_size()));
            kernel.fence(Scope::Device);
        });
        kernel.return_if(!kernel.sync_block_any(is_last.get()));
    }
}

/// The sum of this lane's value and those of the lanes before it.
pub(crate) fn scan_warp<'k>(block: Block<'k>, value: Value<'k>) -> Value<'k> {
    (0..WARP_SIZE.ilog2()).fold(value, |sum, step| {
        block.lane.ge(1 << step).select(sum + sum.shuffle(Shuffle::Up, 1 << step), sum)
    })
}

/// Hands out a kernel's dynamic shared memory.
pub(crate) struct SharedLayout<'k> {
    start: Address<'k>,
    pub bytes: u32,
}

impl<'k> SharedLayout<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        Self { start: kernel.dynamic_shared(), bytes: 0 }
    }

    pub fn take(&mut self, bytes: u32) -> Address<'k> {
        let at = self.start.offset(self.bytes);
        self.bytes += bytes.next_multiple_of(16);
        at
    }
}

/// One value from each warp. A barrier must stand between writing and reading, both ways.
#[derive(Clone, Copy)]
pub(crate) struct WarpSlots<'k> {
    block: Block<'k>,
    start: Address<'k>,
    ty: Type,
    reduction: WarpReduction,
}

impl<'k> WarpSlots<'k> {
    pub fn new(
        block: Block<'k>,
        shared: &mut SharedLayout<'k>,
        ty: Type,
        reduction: WarpReduction,
    ) -> Self {
        Self { block, start: shared.take(WARPS * ty.bytes()), ty, reduction }
    }

    fn own(self) -> Address<'k> {
        self.start.index(self.block.warp, self.ty.bytes()).when(self.block.lane.eq(WARP_SIZE - 1))
    }

    /// The values of the first `warps` warps, combined.
    fn of_first(self, warps: Value<'k>) -> Value<'k> {
        let lane = self.block.lane;
        let slot = match self.reduction {
            WarpReduction::Min => self.start.index(lane.min(warps - 1), self.ty.bytes()),
            _ => self.start.index(lane, self.ty.bytes()).when(lane.lt(warps)),
        };
        slot.load(self.ty).reduce_warp(self.reduction)
    }

    pub fn post(self, value: Value<'k>) {
        self.own().store(value.reduce_warp(self.reduction));
    }

    /// What all threads posted, combined.
    pub fn total(self) -> Value<'k> {
        self.of_first(self.block.word(WARPS))
    }

    /// Posts a value, waits for the block, and gives the total.
    pub fn reduce(self, value: Value<'k>) -> Value<'k> {
        self.post(value);
        self.block.kernel.sync_block();
        self.total()
    }

    /// Posts a value for a scan, and gives the sum of those of the earlier lanes.
    pub fn post_scan(self, value: Value<'k>) -> Value<'k> {
        let through = scan_warp(self.block, value);
        self.own().store(through);
        through - value
    }

    /// The sum of what the earlier warps posted.
    pub fn earlier(self) -> Value<'k> {
        self.of_first(self.block.warp)
    }
}
