//! Keeping replays out of the middle of a call that queues several operations.
//!
//! A borrow keeps other threads away from a buffer, but a graph needs no borrow to be replayed. So
//! such a call takes a hold on the memory, which a replay waits for. It keeps every hold until it
//! ends, and a replay takes none, so each replay comes wholly before the call or wholly after it.

use super::UseList;
use crate::memory::{SharedAllocation, Use};
use crate::ordering::Kind;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// How long a thread sleeps before it looks again at a hold or a waiting replay.
const PAUSE: Duration = Duration::from_micros(20);

/// A thread gives way to a waiting replay for no longer, since the replay may be waiting for a
/// third thread that in turn waits for this one.
const PATIENCE: Duration = Duration::from_secs(1);

thread_local! {
    static OPEN_STEPS: Cell<usize> = const { Cell::new(0) };
    /// What this thread's open steps have used.
    static STEP_HOLDS: RefCell<Vec<Hold>> = const { RefCell::new(Vec::new()) };
    static OPEN_SEQUENCES: Cell<usize> = const { Cell::new(0) };
}

/// An allocation's holds, and the replays that wait for holds to end, by kind of use.
#[derive(Default)]
pub(crate) struct Holds {
    held: [AtomicU32; 3],
    wanted: [AtomicU32; 3],
}

fn any_conflicts(counts: &[AtomicU32; 3], kind: Kind) -> bool {
    [Kind::Read, Kind::Write, Kind::SharedWrite]
        .into_iter()
        .any(|other| other.conflicts_with(kind) && counts[other as usize].load(Acquire) > 0)
}

struct Hold(SharedAllocation, Kind);

impl Hold {
    fn new(allocation: SharedAllocation, kind: Kind) -> Self {
        allocation.holds.held[kind as usize].fetch_add(1, Relaxed);
        Self(allocation, kind)
    }

    fn delays_a_replay(&self) -> bool {
        any_conflicts(&self.0.holds.wanted, self.1)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.holds.held[self.1 as usize].fetch_sub(1, Release);
    }
}

/// While it lives, all that this thread queues is one step, as far as graphs go.
///
/// Another thread can replay a graph that writes a buffer, although this thread has borrowed it.
/// That matters when one operation relies on what an earlier one saw there, as the passes of a sort
/// do. A replay that conflicts with what a step has used blocks until the step ends, or fails if it
/// is on this thread. Each of cuvee's own calls is one step already.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, graph::Step};
///
/// let stream = Device::new(0)?.new_stream()?;
/// let mut data = DeviceBuffer::from_slice(&stream, &[1, 2])?;
/// let step = Step::begin();
/// let first = data[..1].to_vec(&stream)?;
/// data[1..].copy_from_slice(&stream, &first)?;
/// drop(step);
/// assert_eq!(data.to_vec(&stream)?, [1, 1]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the step ends when this is dropped"]
pub struct Step(PhantomData<*const ()>);

impl Step {
    /// Begins a step. One inside another is a part of that.
    #[inline]
    pub fn begin() -> Self {
        OPEN_STEPS.set(OPEN_STEPS.get() + 1);
        Self(PhantomData)
    }

    #[inline]
    pub(super) fn is_open() -> bool {
        OPEN_STEPS.get() > 0
    }

    /// Holds what an operation of an open step uses. The caller has claimed it, and still has the
    /// queue, which a conflicting replay needs before it looks at the holds.
    #[inline(never)]
    pub(super) fn hold<'a>(uses: impl UseList<'a>) {
        for Use { region, kind, .. } in
            uses.filter(|use_| use_.allocation().tenancy.is_in_a_graph())
        {
            _ = STEP_HOLDS.try_with(|holds| {
                let mut holds = holds.borrow_mut();
                if !holds.iter().any(|hold| hold.0.id() == region.allocation.id() && hold.1 == kind)
                {
                    holds.push(Hold::new(SharedAllocation::from_borrow(region.allocation), kind));
                }
            });
        }
    }
}

impl Drop for Step {
    #[inline]
    fn drop(&mut self) {
        OPEN_STEPS.set(OPEN_STEPS.get() - 1);
        if !Self::is_open() {
            drop(STEP_HOLDS.try_with(RefCell::take));
        }
    }
}

/// Lets waiting replays go before this thread holds `uses`, so that overlapping steps cannot keep
/// them out for good. A thread that may itself be what they wait for goes on at once.
#[inline(never)]
pub(super) fn give_way<'a>(uses: impl UseList<'a>) {
    let is_wanted = |use_: Use<'_>| any_conflicts(&use_.allocation().holds.wanted, use_.kind);
    let is_awaited = || {
        OPEN_SEQUENCES.get() > 0
            || STEP_HOLDS.try_with(|holds| holds.borrow().iter().any(Hold::delays_a_replay))
                != Ok(false)
    };
    let mut start = None;
    while uses.clone().any(is_wanted)
        && !is_awaited()
        && start.get_or_insert_with(Instant::now).elapsed() < PATIENCE
    {
        thread::sleep(PAUSE);
    }
}

/// Whether a replay with these uses would come in the middle of a step.
pub(crate) fn would_interrupt<'a>(mut uses: impl UseList<'a>) -> bool {
    uses.any(|use_| any_conflicts(&use_.allocation().holds.held, use_.kind))
}

/// A replay's place in line. While it lives, steps that conflict with the replay do not begin.
pub(crate) struct WaitingReplay<'a, L: UseList<'a>>(L, PhantomData<&'a ()>);

impl<'a, L: UseList<'a>> WaitingReplay<'a, L> {
    /// None if this thread has holds of its own, which it might wait for.
    pub fn new(uses: L) -> Option<Self> {
        if Step::is_open() || OPEN_SEQUENCES.get() > 0 {
            return None;
        }
        let this = Self(uses, PhantomData);
        this.counters().for_each(|counter| _ = counter.fetch_add(1, Relaxed));
        Some(this)
    }

    fn counters(&self) -> impl Iterator<Item = &'a AtomicU32> {
        self.0.clone().map(|use_| &use_.allocation().holds.wanted[use_.kind as usize])
    }

    pub fn wait(&self) {
        while would_interrupt(self.0.clone()) {
            thread::sleep(PAUSE);
        }
    }
}

impl<'a, L: UseList<'a>> Drop for WaitingReplay<'a, L> {
    fn drop(&mut self) {
        self.counters().for_each(|counter| _ = counter.fetch_sub(1, Release));
    }
}

/// Like a [`Step`], for the memory that [`Uses::sequence`](crate::Uses::sequence) names and no
/// other. That includes memory that the work reaches without cuvee seeing it.
#[must_use = "it does nothing until it is run"]
pub struct Sequence {
    uses: SmallVec<[(SharedAllocation, Kind); 4]>,
}

impl Sequence {
    pub(crate) fn of<'a>(uses: impl UseList<'a>) -> Self {
        let uses =
            uses.map(|use_| (SharedAllocation::from_borrow(use_.region.allocation), use_.kind));
        Self { uses: uses.collect() }
    }

    /// Runs `steps`. Meanwhile a replay that conflicts with the memory blocks, or fails if it is on
    /// this thread.
    pub fn run<R>(&self, steps: impl FnOnce() -> R) -> R {
        give_way(self.uses.iter().map(|(allocation, kind)| allocation.first(0).used_as(*kind)));
        // A replay claims the memory before it looks, and the first step claims it after this. Both
        // take the history's lock.
        let holds = self.uses.iter().map(|(allocation, kind)| Hold::new(allocation.clone(), *kind));
        let _running = RunningSequence { _holds: holds.collect() };
        OPEN_SEQUENCES.set(OPEN_SEQUENCES.get() + 1);
        steps()
    }
}

struct RunningSequence {
    _holds: SmallVec<[Hold; 4]>,
}

impl Drop for RunningSequence {
    fn drop(&mut self) {
        OPEN_SEQUENCES.set(OPEN_SEQUENCES.get() - 1);
    }
}

impl fmt::Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sequence").finish_non_exhaustive()
    }
}
