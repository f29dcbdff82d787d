//! Keeping replays out of the middle of a sequence of operations.
//!
//! A borrow keeps other threads away from a buffer, but a graph needs no borrow to be replayed.

use super::Standing;
use crate::Uses;
use crate::memory::SharedAllocation;
use crate::ordering::Kind;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{cell::Cell, fmt, marker::PhantomData};

thread_local! {
    static OPEN: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn is_open_on_this_thread() -> bool {
    OPEN.get() > 0
}

/// While it lives, replays that conflict with its memory wait. [`Uses::exclude_replays`] makes it.
#[must_use = "replays are excluded only until it drops"]
pub struct Sequence {
    uses: SmallVec<[(SharedAllocation, Kind); 4]>,
    on_one_thread: PhantomData<*const ()>,
}

impl Uses<'_> {
    /// Makes several operations on this memory one step, as far as graphs go.
    ///
    /// Another thread can replay a graph that writes a buffer, although this thread has borrowed it.
    /// That matters when one kernel relies on what an earlier one saw there, as the passes of a
    /// sort do. Until the result drops, such a replay blocks, or fails if it is on this thread.
    pub fn exclude_replays(&self) -> Sequence {
        OPEN.set(OPEN.get() + 1);
        let uses = self.iter().map(|use_| {
            // A replay claims the memory before it looks, and the first operation claims it after
            // this. Both take the history's lock.
            use_.allocation().standing.sequences[use_.kind as usize].fetch_add(1, Relaxed);
            (SharedAllocation::from_borrow(use_.region.allocation), use_.kind)
        });
        Sequence { uses: uses.collect(), on_one_thread: PhantomData }
    }
}

impl Standing {
    pub(super) fn is_in_sequence_against(&self, kind: Kind) -> bool {
        [Kind::Read, Kind::Write, Kind::SharedWrite].into_iter().any(|open| {
            open.conflicts_with(kind) && self.sequences[open as usize].load(Acquire) > 0
        })
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        for (allocation, kind) in &self.uses {
            allocation.standing.sequences[*kind as usize].fetch_sub(1, Release);
        }
        OPEN.set(OPEN.get() - 1);
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sequence").finish_non_exhaustive()
    }
}
