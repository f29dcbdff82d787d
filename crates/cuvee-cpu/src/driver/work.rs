//! The kinds of work that a stream runs.

use super::wait::{pause, wait_until};
use super::{
    Allocation, Condition, Conditional, Event, Graph, Id, Kind, Launch, Locked, State, Stream,
    Transfer, UserObject, thread,
};
use crate::check::{Access, Bounds, Clock, Stamp};
use crate::status::{ILLEGAL_ADDRESS, Result};
use cuvee_sys::*;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

/// Work, and the bounds that buffers had when it was queued or captured.
pub struct Task {
    pub work: Work,
    pub bounds: Bounds,
}

pub enum Work {
    /// A point that events and waits refer to.
    Nothing,
    Transfer(Transfer),
    Kernel(Launch),
    Host(HostFunction),
    WaitValue {
        address: u64,
        value: u32,
        test: CUstreamWaitValue_flags,
    },
    WriteValue {
        address: u64,
        value: u32,
    },
    Hold(Arc<AtomicBool>),
    /// A graph makes the same allocation at every launch, so this keeps a copy to make it from.
    Allocate(Allocation),
    Free(u64),
    /// A free that is a node of the graph that allocates.
    CapturedFree(u64),
    /// Keeps a graph's user objects alive until its launch is over.
    Keep(#[expect(dead_code, reason = "they are only dropped")] Vec<Arc<UserObject>>),
    /// Gives a graph's conditions their defaults, as its launch starts.
    Reset(Vec<Arc<Condition>>),
    /// A conditional node within an instance.
    Decide(Conditional<Graph>),
    // The rest are nodes, which a graph's launch turns into other work.
    Record(Id<Event>),
    Wait(Id<Event>),
    Child(Id<Graph>),
    Conditional(Conditional<Id<Graph>>),
    /// A child within an instance, which has no handle.
    Embedded(Graph),
}

pub enum HostFunction {
    /// A function of the program's, and the pointer to give it.
    Plain(unsafe extern "C" fn(*mut c_void), usize),
    /// A closure that takes the context's status.
    Closure { call: Box<dyn Fn(CUresult) + Send + Sync>, runs_after_errors: bool },
}

impl Work {
    pub fn name(&self) -> String {
        match self {
            Self::Kernel(launch) => return format!("kernel `{}`", launch.kernel().name),
            Self::Transfer(transfer) => transfer.name(),
            Self::Nothing | Self::Keep(_) | Self::Reset(_) | Self::Record(_) => "an event",
            Self::Wait(_) => "a wait for an event",
            Self::Child(_) | Self::Embedded(_) => "a graph",
            Self::Conditional(_) | Self::Decide(_) => "a conditional",
            Self::Host(_) => "a host function",
            Self::WaitValue { .. } => "a wait for a value",
            Self::WriteValue { .. } => "a write of a value",
            Self::Hold(_) => "a hold",
            Self::Allocate(_) => "the allocation",
            Self::Free(_) | Self::CapturedFree(_) => "the free",
        }
        .into()
    }

    pub fn waits_for_host(&self) -> bool {
        matches!(self, Self::Host(_) | Self::WaitValue { .. } | Self::Hold(_))
    }
}

impl Task {
    /// Work that touches no buffer.
    pub fn unbounded(work: Work) -> Arc<Self> {
        Arc::new(Self { work, bounds: Bounds::default() })
    }

    pub fn perform(&self, driver: &mut Locked, stream: Id<Stream>, stamp: &Arc<Stamp>) -> Result {
        let context = driver.streams[stream].context;
        let health = driver.check_health(context);
        match &self.work {
            Work::Host(function)
                if health.is_ok()
                    || matches!(
                        function,
                        HostFunction::Closure { runs_after_errors: true, .. }
                    ) =>
            {
                driver.flush_printed();
                // The function and the host's other threads may signal each other.
                driver.timelines.host_learns(&stamp.clock);
                Locked::unlocked(driver, || {
                    thread::IN_HOST_FUNCTION.set(true);
                    let status = health.map_or_else(|failure| failure.status, |()| 0);
                    match function {
                        // SAFETY: whoever queued the function vouched that any thread may call it.
                        HostFunction::Plain(call, data) => unsafe { call(*data as _) },
                        HostFunction::Closure { call, .. } => call(status),
                    }
                });
                let host = driver.timelines.host().clone();
                driver.streams[stream].clock.join(&host);
                Ok(())
            }
            &(Work::Free(start) | Work::CapturedFree(start)) => {
                let race = driver.note_whole(context, stamp, start);
                // A graph's next launch may have been handed the same allocation again by now.
                let is_due = driver.memory.find(start).is_some_and(|it| it.state == State::Freeing);
                if is_due || matches!(self.work, Work::CapturedFree(_)) {
                    driver.memory.discard(start);
                    driver
                        .memory
                        .get_mut(start)
                        .into_iter()
                        .for_each(|it| it.is_freed_in_order = true);
                }
                race
            }
            _ if health.is_err() => Ok(()),
            Work::Nothing | Work::Host(_) | Work::Keep(_) => Ok(()),
            Work::Record(_)
            | Work::Wait(_)
            | Work::Child(_)
            | Work::Embedded(_)
            | Work::Conditional(_) => {
                unreachable!("a graph's launch does not queue these")
            }
            Work::Reset(conditions) => {
                conditions.iter().for_each(|condition| condition.reset());
                Ok(())
            }
            Work::Decide(conditional) => conditional.perform(driver, stream),
            Work::Transfer(transfer) => transfer.perform(driver, context, stamp, &self.bounds),
            Work::Kernel(launch) => launch.perform(driver, stream, stamp, &self.bounds),
            &Work::WaitValue { address, value, test } => {
                while !passes(
                    self.word(driver, address, |word| word.load(Ordering::Acquire))?,
                    test,
                    value,
                ) {
                    driver.check_health(context)?;
                    pause(driver);
                }
                let released_by: Clock = driver.possible_writers(address);
                driver.streams[stream].clock.join(&released_by);
                Ok(())
            }
            &Work::WriteValue { address, value } => {
                let start = driver.memory.find(address).map_or(0, |allocation| allocation.start);
                driver.note(
                    context,
                    stamp,
                    start,
                    Access::Atomic,
                    (address..address + 4).into(),
                )?;
                driver.signal_if_host_memory(address, stamp);
                self.word(driver, address, |word| word.store(value, Ordering::Release))
            }
            Work::Hold(released) => {
                wait_until(driver, |driver| {
                    released.load(Ordering::Relaxed) || driver.check_health(context).is_err()
                });
                Ok(())
            }
            Work::Allocate(allocation) => {
                if driver.memory.find_live(allocation.start).is_none() {
                    if allocation.kind != Kind::Graph {
                        // The host may free what it never used, without waiting for the stream.
                        if !driver
                            .memory
                            .find(allocation.start)
                            .is_some_and(|it| it.is_freed_in_order)
                        {
                            return Ok(());
                        }
                        let place = driver.memory.describe(allocation.start);
                        let report = format!("{place} was freed before {}", stamp.name);
                        return Err(ILLEGAL_ADDRESS.because(report));
                    }
                    driver.memory.revive(allocation);
                }
                driver.note_whole(context, stamp, allocation.start)
            }
        }
    }

    fn word<T>(
        &self,
        driver: &Locked,
        address: u64,
        action: impl Fn(&AtomicU32) -> T,
    ) -> Result<T> {
        let spans = driver.memory.spans(address..address + 4, &self.bounds);
        for span in spans.map_err(|reason| ILLEGAL_ADDRESS.because(reason))? {
            span.mark_written(address..address + 4);
        }
        // SAFETY: the word is allocated, which the lock keeps so, and was checked to be aligned.
        Ok(action(unsafe { AtomicU32::from_ptr(address as *mut u32) }))
    }
}

#[allow(non_upper_case_globals)]
fn passes(found: u32, test: CUstreamWaitValue_flags, value: u32) -> bool {
    match test {
        CUstreamWaitValue_flags_enum_CU_STREAM_WAIT_VALUE_EQ => found == value,
        CUstreamWaitValue_flags_enum_CU_STREAM_WAIT_VALUE_AND => found & value != 0,
        CUstreamWaitValue_flags_enum_CU_STREAM_WAIT_VALUE_NOR => !(found | value) != 0,
        _ => found.wrapping_sub(value).cast_signed() >= 0,
    }
}
