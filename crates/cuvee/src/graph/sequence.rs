//! Keeping replays out of the middle of a sequence of operations.
//!
//! A borrow keeps other threads away from a buffer, but a graph needs no borrow to be replayed.

use super::Standing;
use crate::Uses;
use crate::memory::{SharedAllocation, Use};
use crate::ordering::Kind;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{cell::Cell, fmt, sync::atomic::AtomicU32};

thread_local! {
    static OPEN: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn is_open_on_this_thread() -> bool {
    OPEN.get() > 0
}

/// Makes several operations on some memory one step, as far as graphs go.
///
/// Another thread can replay a graph that writes a buffer, although this thread has borrowed it.
/// That matters when one kernel relies on what an earlier one saw there, as the passes of a sort do.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, Uses};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let mut data = DeviceBuffer::from_slice(&stream, &[1, 2])?;
/// Uses::new().writes(&mut data).sequence().run(|| {
///     let first = data[..1].to_vec(&stream)?;
///     data[1..].copy_from_slice(&stream, &first)
/// })?;
/// assert_eq!(data.to_vec(&stream)?, [1, 1]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[must_use = "it does nothing until it is run"]
pub struct Sequence {
    uses: SmallVec<[(SharedAllocation, Kind); 4]>,
}

impl Uses<'_> {
    /// A [`Sequence`] on this memory, which borrows none of it.
    pub fn sequence(&self) -> Sequence {
        Sequence::of(self.iter())
    }
}

impl Sequence {
    pub(crate) fn of<'a>(uses: impl IntoIterator<Item = Use<'a>>) -> Self {
        let uses = uses
            .into_iter()
            .map(|use_| (SharedAllocation::from_borrow(use_.region.allocation), use_.kind));
        Self { uses: uses.collect() }
    }

    /// Runs `steps`. Meanwhile a replay that conflicts with the memory blocks, or fails if it is on
    /// this thread.
    pub fn run<R>(&self, steps: impl FnOnce() -> R) -> R {
        OPEN.set(OPEN.get() + 1);
        // A replay claims the memory before it looks, and the first step claims it after this. Both
        // take the history's lock.
        self.counters().for_each(|counter| _ = counter.fetch_add(1, Relaxed));
        let _running = Running(self);
        steps()
    }

    fn counters(&self) -> impl Iterator<Item = &AtomicU32> {
        self.uses.iter().map(|(allocation, kind)| &allocation.standing.sequences[*kind as usize])
    }
}

struct Running<'a>(&'a Sequence);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.counters().for_each(|counter| _ = counter.fetch_sub(1, Release));
        OPEN.set(OPEN.get() - 1);
    }
}

impl Standing {
    pub(super) fn is_in_sequence_against(&self, kind: Kind) -> bool {
        [Kind::Read, Kind::Write, Kind::SharedWrite].into_iter().any(|open| {
            open.conflicts_with(kind) && self.sequences[open as usize].load(Acquire) > 0
        })
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sequence").finish_non_exhaustive()
    }
}
