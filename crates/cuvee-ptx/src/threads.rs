//! Where a thread is in its launch, and how threads wait for each other.

use crate::{Kernel, Scope, Target, Type, Value, WARP_SIZE};

macro_rules! special_registers {
    ($($(#[$doc:meta])* $method:ident $register:literal;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self) -> Value<'_> {
            self.compute(Type::U32, "mov.u32", &[&$register])
        }
    )*};
}

impl Kernel {
    special_registers! {
        /// The thread's place in its block along x, as a `U32`.
        thread_index "%tid.x";
        /// The number of threads in a block along x, as a `U32`.
        block_size "%ntid.x";
        /// The block's place in the grid along x, as a `U32`.
        block_index "%ctaid.x";
        /// The number of blocks in the grid along x, as a `U32`.
        grid_size "%nctaid.x";
        /// The thread's place in its warp, as a `U32`.
        lane "%laneid";
        /// A `U32` with a bit for each lane before this thread's.
        lanes_before "%lanemask_lt";
    }

    /// The warp's place in a one-dimensional block, as a `U32`.
    pub fn warp_index(&self) -> Value<'_> {
        self.thread_index() >> WARP_SIZE.ilog2()
    }

    /// Waits for every thread of the block, and orders their memory accesses.
    pub fn sync_block(&self) {
        self.emit("bar.sync 0");
    }

    /// Like [`sync_block`](Self::sync_block), and tells whether `condition` holds in any thread.
    #[track_caller]
    pub fn sync_block_any<'k>(&'k self, condition: Value<'k>) -> Value<'k> {
        self.compute(Type::Bool, "bar.red.or.pred", &[&0, &condition.expect(Type::Bool)])
    }

    /// Like [`sync_block`](Self::sync_block), and counts the threads where `condition` holds.
    #[track_caller]
    pub fn sync_block_count<'k>(&'k self, condition: Value<'k>) -> Value<'k> {
        self.compute(Type::U32, "bar.red.popc.u32", &[&0, &condition.expect(Type::Bool)])
    }

    /// Waits for every lane of the warp, and orders their memory accesses.
    pub fn sync_warp(&self) {
        self.emit("bar.warp.sync 0xffffffff");
    }

    /// An acquire and release fence towards the threads in `scope`.
    pub fn fence(&self, scope: Scope) {
        self.emit(format_args!("fence.acq_rel.{scope}"));
    }

    /// Lets a following launch that overlaps this one start, once every block has called this.
    pub fn release_next_grid(&self) {
        if self.target() >= Target::Sm90 {
            self.emit("griddepcontrol.launch_dependents");
        }
    }

    /// Waits until the launch that this one overlaps has ended, and its writes can be read.
    /// Launches never overlap on the targets where this does nothing.
    pub fn await_previous_grid(&self) {
        if self.target() >= Target::Sm90 {
            self.emit("griddepcontrol.wait");
        }
    }

    /// Waits for this thread's [`copy_async`](crate::Address::copy_async) calls.
    pub fn await_copies(&self) {
        self.emit("cp.async.wait_all");
    }

    /// Suspends the thread for up to twice this time.
    pub fn sleep(&self, nanoseconds: u32) {
        self.emit(format_args!("nanosleep.u32 {nanoseconds}"));
    }
}
