//! Where a thread is in its launch, and how threads wait for and talk to each other.
//!
//! All 32 lanes of a warp must reach each shuffle, vote and warp reduction together.

use super::builder::push;
use super::{Operand, Value, ptx, target, with};
use crate::{Axis, Barrier, Op, Scope, Shuffle, Special, Target, Type, Vote};
use crate::{WARP_SIZE, WarpReduction};

/// Something that the hardware tells a thread: a `U32`, unless it says otherwise.
#[track_caller]
pub fn special(special: Special) -> Value {
    let is_wide = matches!(special, Special::BlockRank | Special::BlockCount);
    push(Op::Special(special), if is_wide { Type::U64 } else { Type::U32 }, &[])
}

macro_rules! specials {
    ($($(#[$doc:meta])* $name:ident $special:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name() -> Value {
            special($special)
        }
    )*};
}

specials! {
    /// The thread's place in its block along x, as a `U32`.
    thread_index Special::ThreadIndex(Axis::X);
    /// The number of threads in a block along x, as a `U32`.
    block_size Special::BlockSize(Axis::X);
    /// The block's place in the grid along x, as a `U32`.
    block_index Special::BlockIndex(Axis::X);
    /// The number of blocks in the grid along x, as a `U32`.
    grid_size Special::GridSize(Axis::X);
    /// The thread's place in its warp, as a `U32`.
    lane Special::Lane;
    /// A `U32` with a bit for each lane before this thread's.
    lanes_before Special::LanesBefore;
    /// The block's place among all blocks of a checked kernel, as a `U64`.
    block_rank Special::BlockRank;
    /// The number of all blocks of a checked kernel, as a `U64`.
    block_count Special::BlockCount;
}

/// The warp's place in a one-dimensional block, as a `U32`.
#[track_caller]
pub fn warp_index() -> Value {
    thread_index() >> WARP_SIZE.ilog2()
}

/// Waits for every thread of the block, and orders their memory accesses.
#[track_caller]
pub fn sync_block() {
    push(Op::Barrier(Barrier::Block), Type::Bool, &[]);
}

/// Like [`sync_block`], and tells whether `condition` holds in any thread.
#[track_caller]
pub fn sync_block_any(condition: Value) -> Value {
    push(Op::Barrier(Barrier::Any), Type::Bool, &[condition.expect(Type::Bool)])
}

/// Like [`sync_block`], and counts the threads where `condition` holds.
#[track_caller]
pub fn sync_block_count(condition: Value) -> Value {
    push(Op::Barrier(Barrier::Count), Type::U32, &[condition.expect(Type::Bool)])
}

/// Waits for every lane of the warp, and orders their memory accesses.
#[track_caller]
pub fn sync_warp() {
    push(Op::Barrier(Barrier::Warp), Type::Bool, &[]);
}

/// Leaves an [`Op::Collective`] with this number, and gives its value.
#[track_caller]
pub fn collective(number: u32, ty: Type, operands: &[Value]) -> Value {
    push(Op::Collective(number), ty, operands)
}

/// An acquire and release fence towards the threads in `scope`.
#[track_caller]
pub fn fence(scope: Scope) {
    push(Op::Fence(scope), Type::Bool, &[]);
}

/// Lets a following launch that overlaps this one start, once every block has called this.
#[track_caller]
pub fn release_next_grid() {
    if target() >= Target::Sm90 {
        ptx("griddepcontrol.launch_dependents;", &[], &[]);
    }
}

/// Waits until the launch that this one overlaps has ended, and its writes can be read.
/// Launches never overlap on the targets where this does nothing.
#[track_caller]
pub fn await_previous_grid() {
    if target() >= Target::Sm90 {
        with(|builder| builder.function.bounds.overlaps_previous = true);
        ptx("griddepcontrol.wait;", &[], &[]);
    }
}

/// Waits for this thread's [`copy_async`](super::Address::copy_async) calls.
#[track_caller]
pub fn await_copies() {
    ptx("cp.async.wait_all;", &[], &[]);
}

/// Suspends the thread for up to twice this time.
#[track_caller]
pub fn sleep(nanoseconds: u32) {
    ptx(&format!("nanosleep.u32 {nanoseconds};"), &[], &[]);
}

/// A `U32` with a bit for each lane where `condition` holds.
#[track_caller]
pub fn ballot(condition: Value) -> Value {
    push(Op::Vote(Vote::Ballot), Type::U32, &[condition.expect(Type::Bool)])
}

/// Whether `condition` holds in any lane.
#[track_caller]
pub fn any_lane(condition: Value) -> Value {
    push(Op::Vote(Vote::Any), Type::Bool, &[condition.expect(Type::Bool)])
}

/// Whether `condition` holds in every lane.
#[track_caller]
pub fn all_lanes(condition: Value) -> Value {
    push(Op::Vote(Vote::All), Type::Bool, &[condition.expect(Type::Bool)])
}

impl Value {
    /// This value, of any type, as another lane has it.
    #[track_caller]
    pub fn shuffle(self, mode: Shuffle, lane: impl Operand) -> Self {
        push(Op::Shuffle(mode), self.ty(), &[self, lane.to_value(Type::U32)])
    }

    /// A `U32` with a bit for each lane that has the same bits as this one.
    #[track_caller]
    pub fn match_any(self) -> Self {
        push(Op::MatchAny, Type::U32, &[self.to_bits()])
    }

    /// Combines the values of all lanes, and gives each the same result.
    #[track_caller]
    pub fn reduce_warp(self, reduction: WarpReduction) -> Self {
        use WarpReduction::*;
        let ty = self.ty();
        let applies = ty.is_integer() || ty.is_float() && matches!(reduction, Add | Min | Max);
        assert!(applies, "{reduction:?} does not apply to {ty}");
        push(Op::WarpReduce(reduction), ty, &[self])
    }
}
