//! The quickest way for a kernel to hand the host a small result.

use super::copy::staging;
use super::{Region, SharedAllocation};
use crate::background::fork;
use crate::status::Reading;
use crate::stream::{Finished, Timeline};
use crate::sync::Mutex;
use crate::{Error, Result, Stream, attributes, sys};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::task::Poll;
use std::time::{Duration, Instant};

/// For this long, `wait` looks only at the slot. Later it also asks the driver about faults.
const SPIN: Duration = Duration::from_micros(100);

/// A slot in pinned memory that a kernel writes and the host polls.
///
/// That saves a copy and the wait for the kernel's end. The slot is 32 `u64`s, all zero at first.
/// It counts as written once the words that it was made to expect are all non-zero. So a kernel
/// either tags each word that it stores, or stores a flag last, with release order at system scope.
/// It must not touch the slot afterwards, nor before the stream's earlier kernels have finished.
///
/// Queue that kernel on the stream that the mailbox was made for, before you wait or drop it.
pub struct Mailbox {
    slot: SharedAllocation,
    expected: usize,
    timeline: Arc<Timeline>,
    /// The position after which its kernel is queued.
    start: u64,
    spare: Arc<Mutex<Vec<SharedAllocation>>>,
}

/// A stream's used mailboxes, which no kernel will write again.
#[derive(Default)]
struct Spare(Arc<Mutex<Vec<SharedAllocation>>>);

impl Mailbox {
    /// The `u64`s in the slot.
    pub const WORDS: usize = 32;
    const BYTES: usize = Self::WORDS * 8;

    /// An empty mailbox for a kernel on `stream` that will set its first `expected` words. A capture
    /// cannot have one.
    #[inline]
    pub fn new(stream: &Stream, expected: usize) -> Result<Self> {
        stream.refuse_capture("reading a result on the host")?;
        if !(1..=Self::WORDS).contains(&expected) {
            return Err(Error::invalid(
                "Mailbox::new",
                format!("it holds from 1 to 32 words, not {expected}"),
            ));
        }
        // This refuses the child of a `fork`, so it must come before any lock is taken.
        let timeline = stream.timeline()?.into_owned();
        let spare = stream.local::<Spare>().0.clone();
        let reused = spare.lock().pop();
        let slot = reused.map_or_else(|| staging(stream, Self::BYTES), Ok)?;
        let mailbox = Self { slot, expected, start: timeline.queued(), timeline, spare };
        mailbox.words().iter().for_each(|word| word.store(0, Relaxed));
        Ok(mailbox)
    }

    fn region(&self) -> Region<'_> {
        self.slot.first(Self::BYTES)
    }

    /// The slot's device address, aligned to 256 bytes.
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.region().address()
    }

    #[inline]
    fn words(&self) -> &[AtomicU64; Self::WORDS] {
        // SAFETY: the slot is this long and aligned, and the kernel's stores are atomic.
        unsafe { &*self.region().host_pointer().cast() }
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.words()[..self.expected].iter().all(|word| word.load(Acquire) != 0)
    }

    #[inline]
    fn contents(&self, reading: &Reading) -> Result<[u64; Self::WORDS]> {
        reading.finish(&self.timeline.backend.ledger)?;
        if !self.is_full() {
            return Err(Error::invalid("Mailbox::wait", "the stream finished without writing it"));
        }
        Ok(self.words().each_ref().map(|word| word.load(Relaxed)))
    }

    #[inline]
    fn begin_reading(&self) -> Result<Reading> {
        fork::refuse_in_child()?;
        Ok(self.timeline.backend.ledger.begin_reading(self.start, self.timeline.queued()))
    }

    /// Blocks until the kernel has written the slot, and returns it. That is a wait on the stream, so
    /// a fault is an error, and so is what this kernel or an earlier one reported.
    #[inline]
    pub fn wait(self) -> Result<[u64; Self::WORDS]> {
        let reading = self.begin_reading()?;
        if reading.needs_end {
            self.timeline.block_on(reading.end)?;
        } else {
            self.spin_until_full(reading.end)?;
        }
        self.contents(&reading)
    }

    /// Like [`wait`](Self::wait), for a kernel that may write more of the slot until it ends. It
    /// waits for all of the stream's work.
    pub fn wait_for_end(self, stream: &Stream) -> Result<[u64; Self::WORDS]> {
        let reading = self.begin_reading()?;
        stream.drain()?;
        self.timeline.block_on(reading.end)?;
        self.contents(&reading)
    }

    #[inline]
    fn spin_until_full(&self, end: u64) -> Result<()> {
        let context = &self.timeline.backend.context;
        // Under WDDM, which serves Windows and WSL, the driver holds launches back until it is asked
        // about them. No attribute names WDDM, but it never has this one.
        if !attributes::CONCURRENT_MANAGED_ACCESS.of(context)? {
            self.timeline.poll(end)?;
        }
        let start = Instant::now();
        while !self.is_full() {
            if start.elapsed() < SPIN {
                std::hint::spin_loop();
            } else if context.sleeps.load(Relaxed) {
                return self.timeline.block_on(end);
            } else if self.timeline.poll(end)? {
                break;
            } else {
                std::thread::yield_now();
            }
        }
        Ok(())
    }
}

impl IntoFuture for Mailbox {
    type Output = Result<[u64; Self::WORDS]>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send + Sync>>;

    fn into_future(self) -> Self::IntoFuture {
        let reading = match self.begin_reading() {
            Ok(reading) => reading,
            Err(error) => return Box::pin(std::future::ready(Err(error))),
        };
        let end = self.timeline.at(reading.end);
        // The first look records the event, while the kernel is still the stream's last work.
        let mut finished = Finished::at(end.poll().map(|_| end));
        Box::pin(std::future::poll_fn(move |context| {
            if reading.needs_end || fork::is_child() || !self.is_full() {
                std::task::ready!(finished.poll_device(context))?;
            }
            Poll::Ready(self.contents(&reading))
        }))
    }
}

impl Drop for Mailbox {
    #[inline]
    fn drop(&mut self) {
        if fork::is_child() {
            return;
        }
        self.slot.tracker().note_queued_write(&self.timeline);
        if self.is_full() {
            self.spare.lock().push(self.slot.clone());
        }
    }
}

impl std::fmt::Debug for Mailbox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mailbox({:#x})", self.address())
    }
}
