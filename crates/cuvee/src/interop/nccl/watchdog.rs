//! The thread that ends a communicator: when a rank fails, when time runs out, or after its drop.
//!
//! A kernel that waits for a dead rank never ends, and a thread that then loads code or frees memory
//! blocks other threads inside the driver. So the watchdog asks the driver nothing. Each operation
//! writes a counter in pinned memory, odd at its start and even at its end, and the watchdog reads that.

use super::api::{Api, Handle};
use super::exit;
use crate::background::fork;
use crate::interop::lock;
use crate::{Device, Error, ErrorKind, PinnedHostBuffer, Result};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How often it looks while an operation is unfinished. Otherwise it sleeps.
const PERIOD: Duration = Duration::from_millis(10);
/// How long a caller spins for NCCL's thread to queue an operation, before it sleeps between looks.
const SPIN: Duration = Duration::from_millis(1);

/// Joining counts as the first operation, and the host writes its counts.
const JOINING: u32 = 1;
const JOINED: u32 = 2;

pub(super) struct Watchdog {
    watched: Arc<Watched>,
    thread: Option<JoinHandle<()>>,
}

pub(super) struct Watched {
    api: &'static Api,
    time_limit: Duration,
    counter: Mutex<PinnedHostBuffer<u32>>,
    /// Where the host sees the counter.
    counter_address: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// NCCL is called only under this lock, or by the watchdog once it has taken the handle out.
    /// So no call under it may wait for a rank or the device: see `blocking.rs`.
    handle: Option<Handle>,
    failure: Option<Error>,
    /// What the counter reads when every operation has ended.
    goal: u32,
    is_dropped: bool,
    has_ended: bool,
}

impl Watchdog {
    pub fn start(api: &'static Api, device: &Arc<Device>, time_limit: Duration) -> Result<Self> {
        let mut counter = PinnedHostBuffer::from_slice(device, &[0])?;
        let counter_address = counter.try_as_mut_slice()?.as_mut_ptr().expose_provenance();
        let (counter, state, changed) = (Mutex::new(counter), Mutex::default(), Condvar::new());
        let watched =
            Arc::new(Watched { api, time_limit, counter, counter_address, state, changed });
        let (own, device) = (watched.clone(), device.clone());
        let thread = thread::Builder::new().name("cuvee-nccl".into()).spawn(move || {
            // Without the context, which only a lost device lacks, NCCL still has to be stopped.
            device.with_context(|| own.watch()).unwrap_or_else(|_| own.watch());
        });
        let thread = thread.map_err(|error| {
            Error::new(ErrorKind::Io, "starting a thread", &error).caused_by(error)
        })?;
        Ok(Self { watched, thread: Some(thread) })
    }

    pub fn watched(&self) -> &Arc<Watched> {
        &self.watched
    }

    /// Takes a communicator over that NCCL has `begun` to make, and waits until it is ready.
    pub fn see_joined(&self, handle: Handle, begun: Result<bool>) -> Result<()> {
        self.count().store(JOINING, Release);
        self.update(|state| {
            state.handle = Some(handle).filter(|handle| !handle.0.is_null());
            state.goal = JOINED;
        });
        begun.map_err(|error| self.fail_and_wait(error))?;
        self.call(|_, _| Ok(false))?;
        self.count().store(JOINED, Release);
        Ok(())
    }
}

impl std::ops::Deref for Watchdog {
    type Target = Watched;

    fn deref(&self) -> &Watched {
        &self.watched
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if fork::is_child() {
            return std::mem::forget(self.thread.take());
        }
        self.update(|state| state.is_dropped = true);
        self.thread.take().into_iter().for_each(exit::wait_for);
    }
}

impl Watched {
    pub fn counter(&self) -> MutexGuard<'_, PinnedHostBuffer<u32>> {
        lock(&self.counter)
    }

    fn count(&self) -> &AtomicU32 {
        // SAFETY: `self` keeps the counter, and the host writes it only through this.
        unsafe { AtomicU32::from_ptr(std::ptr::with_exposed_provenance_mut(self.counter_address)) }
    }

    fn update<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let answer = change(&mut lock(&self.state));
        self.changed.notify_all();
        answer
    }

    /// The counts that the next operation writes at its start and at its end.
    pub fn expect_operation(&self) -> (u32, u32) {
        self.update(|state| {
            state.goal = state.goal.wrapping_add(2);
            (state.goal.wrapping_sub(1), state.goal)
        })
    }

    pub fn check(&self) -> Result<()> {
        fork::refuse_in_child()?;
        lock(&self.state).failure.clone().map_or(Ok(()), Err)
    }

    /// Has the communicator aborted, and returns the first reason for that.
    pub fn fail(&self, error: Error) -> Error {
        if fork::is_child() {
            return error;
        }
        self.update(|state| state.failure.get_or_insert(error).clone())
    }

    fn fail_and_wait(&self, error: Error) -> Error {
        let error = self.fail(error);
        drop(self.changed.wait_while(lock(&self.state), |state| !state.has_ended));
        error
    }

    /// Makes a call that says whether it has finished, and waits until it has. Afterwards NCCL queues
    /// nothing more for it, also when it fails.
    pub fn call(&self, begin: impl FnOnce(&Api, Handle) -> Result<bool>) -> Result<()> {
        let (start, mut begin) = (Instant::now(), Some(begin));
        loop {
            let state = lock(&self.state);
            let finished = match (&state.failure, state.handle, begin.take()) {
                (Some(failure), ..) => Err(failure.clone()),
                (None, Some(handle), Some(begin)) => begin(self.api, handle),
                // SAFETY: a handle under the lock is live.
                (None, Some(handle), None) => unsafe { self.api.poll(handle) },
                (None, None, _) => unreachable!("only a failure or a drop takes the handle"),
            };
            drop(state);
            match finished.map_err(|error| self.fail_and_wait(error))? {
                true => return Ok(()),
                false if start.elapsed() < SPIN => thread::yield_now(),
                false => thread::sleep(SPIN / 10),
            }
        }
    }

    fn watch(&self) {
        let (handle, is_sound) = self.await_end();
        if let Some(handle) = handle {
            // SAFETY: this thread alone has the handle, and its last call frees it.
            unsafe {
                let end =
                    if is_sound && self.flush(handle) { self.api.destroy } else { self.api.abort };
                end(handle);
            }
        }
        self.update(|state| state.has_ended = true);
    }

    /// Waits for a failure, or for the drop and the last operation. Says which it was.
    fn await_end(&self) -> (Option<Handle>, bool) {
        let (mut state, mut seen, mut since) = (lock(&self.state), 0, Instant::now());
        loop {
            // SAFETY: a handle under the lock is live.
            let trouble = state.handle.and_then(|handle| unsafe { self.api.poll(handle) }.err());
            let count = self.count().load(Acquire);
            if count != seen {
                (seen, since) = (count, Instant::now());
            }
            let is_idle = count == state.goal;
            if !is_idle && state.failure.is_none() {
                let is_late = count % 2 == 1 && since.elapsed() > self.time_limit;
                state.failure = trouble.or_else(|| is_late.then(|| self.lateness(count)));
            }
            if state.failure.is_some() || is_idle && state.is_dropped {
                return (state.handle.take(), state.failure.is_none());
            }
            let pause = if is_idle { Duration::MAX } else { PERIOD };
            state =
                self.changed.wait_timeout(state, pause).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn lateness(&self, count: u32) -> Error {
        let operation = if count == JOINING { "Communicator::join" } else { "communicating" };
        let message = format!(
            "the time limit of {:?} has passed, so the communicator was aborted. Another rank has \
             died, is stuck, or does not make the matching call.",
            self.time_limit
        );
        Error::new(ErrorKind::Communication, operation, message)
    }

    /// Lets data that is on its way arrive, and says whether it did in time.
    ///
    /// # Safety
    ///
    /// The handle is live, and no other thread has it.
    unsafe fn flush(&self, handle: Handle) -> bool {
        let start = Instant::now();
        // SAFETY: the caller's promise.
        let mut flushed =
            self.api.check("ncclCommFinalize", unsafe { (self.api.finalize)(handle) });
        while matches!(flushed, Ok(false)) && start.elapsed() < self.time_limit {
            thread::sleep(PERIOD / 10);
            // SAFETY: the caller's promise.
            flushed = unsafe { self.api.poll(handle) };
        }
        matches!(flushed, Ok(true))
    }
}
