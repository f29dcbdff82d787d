//! Streams that run nothing, and panic when conflicting work is queued with no order.

use crate::ordering::{Backend, Claim, Kind, Marking, Timeline, Tracker};
use crate::sync::atomic::AtomicUsize;
use cuvee::{Error, ErrorKind, Result};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

pub const STREAMS: usize = 4;

/// For each stream, how many of its operations are in the past.
pub type Clock = [u64; STREAMS];

fn join(clock: &mut Clock, other: Clock) {
    *clock = std::array::from_fn(|stream| clock[stream].max(other[stream]));
}

#[derive(Default)]
pub struct State {
    /// What comes before each stream's next operation.
    pub clocks: [Clock; STREAMS],
    /// What the host has seen finish.
    pub finished: Clock,
    pub is_destroyed: [bool; STREAMS],
    /// Whether work has finished whenever the host asks.
    pub is_quick: bool,
    /// How many calls succeed before one fails.
    pub calls_left: Option<usize>,
    pub waits: usize,
}

#[derive(Default)]
pub struct Gpu {
    state: Mutex<State>,
    /// Shows a model checker that calls depend on each other, and orders no memory.
    calls: AtomicUsize,
}

impl Gpu {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.calls.fetch_add(1, Relaxed);
        self.state.lock().unwrap()
    }

    fn call(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state();
        let is_due = state.calls_left == Some(0);
        state.calls_left = state.calls_left.and_then(|left| left.checked_sub(1));
        if is_due { Err(Error::new(ErrorKind::Driver, "mock", "injected")) } else { Ok(state) }
    }

    pub fn timeline<const ATTEMPTS: u32>(
        self: &Arc<Self>,
        index: usize,
        marking: Marking,
    ) -> Arc<Timeline<Mock<ATTEMPTS>>> {
        Timeline::new(Mock { gpu: self.clone(), index }, marking)
    }
}

/// With no attempts, every operation takes the path of one that is starved.
pub struct Mock<const ATTEMPTS: u32 = 3> {
    pub gpu: Arc<Gpu>,
    pub index: usize,
}

impl<const ATTEMPTS: u32> Mock<ATTEMPTS> {
    pub fn call(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.gpu.call()?;
        assert!(!state.is_destroyed[self.index], "a destroyed stream was used");
        Ok(state)
    }

    /// Queues an operation. Gives its number on this stream, and all that is sure to precede it.
    pub fn queue(&self) -> Result<(u64, Clock)> {
        let mut state = self.call()?;
        let mut past = state.clocks[self.index];
        state.clocks[self.index][self.index] += 1;
        join(&mut past, state.finished);
        Ok((state.clocks[self.index][self.index], past))
    }
}

impl<const ATTEMPTS: u32> Backend for Mock<ATTEMPTS> {
    type Event = Mutex<Clock>;
    const ATTEMPTS: u32 = ATTEMPTS;

    fn new_event(&self) -> Result<Self::Event> {
        self.gpu.call().map(|_| Mutex::default())
    }

    fn record(&self, event: &Self::Event) -> Result<()> {
        self.call().map(|state| *event.lock().unwrap() = state.clocks[self.index])
    }

    fn wait(&self, event: &Self::Event) -> Result<()> {
        let mut state = self.call()?;
        state.waits += 1;
        join(&mut state.clocks[self.index], *event.lock().unwrap());
        Ok(())
    }

    fn has_finished(&self, event: &Self::Event) -> Result<bool> {
        let (mut state, recorded) = (self.gpu.call()?, *event.lock().unwrap());
        if state.is_quick {
            join(&mut state.finished, recorded);
        }
        Ok(recorded.iter().zip(state.finished).all(|(needed, finished)| *needed <= finished))
    }

    fn block_on(&self, event: &Self::Event) -> Result<()> {
        self.gpu.call().map(|mut state| join(&mut state.finished, *event.lock().unwrap()))
    }

    fn drain(&self) -> Result<()> {
        let state = &mut *self.call()?;
        join(&mut state.finished, state.clocks[self.index]);
        Ok(())
    }
}

const KINDS: [Kind; 3] = [Kind::Read, Kind::Write, Kind::SharedWrite];

/// An allocation, with the oracle for its history: each byte's last use of each kind on each stream.
pub struct Memory<const ATTEMPTS: u32 = 3> {
    pub tracker: Tracker<Mock<ATTEMPTS>>,
    bytes: Mutex<Vec<[Clock; 3]>>,
}

impl<const ATTEMPTS: u32> Memory<ATTEMPTS> {
    pub fn new(bytes: usize) -> Self {
        Self { tracker: Tracker::default(), bytes: Mutex::new(vec![Default::default(); bytes]) }
    }

    /// All that must precede a use.
    pub fn conflicts(&self, range: &Range<usize>, kind: Kind) -> Clock {
        let (bytes, mut latest) = (self.bytes.lock().unwrap(), Clock::default());
        let conflicts = |earlier: &Kind| *earlier != kind || kind == Kind::Write;
        for byte in &bytes[range.start..range.end.min(bytes.len())] {
            KINDS.into_iter().filter(conflicts).for_each(|it| join(&mut latest, byte[it as usize]));
        }
        latest
    }

    #[track_caller]
    pub fn assert_follows(&self, past: Clock, range: &Range<usize>, kind: Kind) {
        let needed = self.conflicts(range, kind);
        let is_ordered = needed.iter().zip(past).all(|(needed, past)| *needed <= past);
        assert!(is_ordered, "a {kind:?} of {range:?} follows {past:?}, and needs {needed:?}");
    }
}

pub type Use<'a, const ATTEMPTS: u32> = (&'a Memory<ATTEMPTS>, Range<usize>, Kind);

/// Submits an operation, which checks its own place in the order.
pub fn submit<const ATTEMPTS: u32>(
    on: &Arc<Timeline<Mock<ATTEMPTS>>>,
    uses: &[Use<'_, ATTEMPTS>],
) -> Result<u64> {
    let claims =
        uses.iter().cloned().map(|(it, range, kind)| Claim { tracker: &it.tracker, range, kind });
    on.submit(claims, || {
        let (number, past) = on.backend.queue()?;
        uses.iter().for_each(|(memory, range, kind)| memory.assert_follows(past, range, *kind));
        for (memory, range, kind) in uses {
            let mut bytes = memory.bytes.lock().unwrap();
            for byte in bytes.iter_mut().take(range.end).skip(range.start) {
                byte[*kind as usize][on.backend.index] = number;
            }
        }
        Ok(false)
    })
}
