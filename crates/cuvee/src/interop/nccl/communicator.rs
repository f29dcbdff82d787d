//! One rank's end of a set of GPUs.

use super::api::{Api, Config, Handle};
use super::watchdog::{Watchdog, Watched};
use super::{Group, UniqueId, library};
use crate::driver::call;
use crate::interop::invalid;
use crate::{Device, Error, ErrorKind, Result, Stream, Uses, sys};
use std::{fmt, sync::Arc, time::Duration};

/// One rank's connection to the others.
///
/// Its operations are ordered against other work on their buffers, and against each other, on any
/// streams. When one fails or passes the time limit, the communicator is aborted: that operation and
/// all later calls give an error of kind [`Communication`](ErrorKind::Communication). The device
/// stays usable, and the surviving ranks can join a new communicator.
///
/// Dropping it does not wait. Queued operations still run, and a process that then exits gives them
/// a few seconds to reach the other ranks.
pub struct Communicator {
    watchdog: Watchdog,
    device: Arc<Device>,
    rank: usize,
    ranks: usize,
}

/// Aborts a [`Communicator`] from any thread.
#[derive(Clone)]
pub struct AbortHandle(Arc<Watched>);

impl Communicator {
    /// Joins as rank `rank` of `ranks`, and blocks until all have. So in one process each rank needs
    /// a thread of its own. NCCL takes one rank for each GPU.
    ///
    /// Joining, and each operation once its stream has got to it, may take `time_limit` at most. That
    /// includes waiting for slower ranks, and connecting to them in the first operations.
    ///
    /// # Safety
    ///
    /// The ranks make matching calls: the same collectives in the same order with the same types and
    /// lengths, and a receive of the same size for each send. NCCL does not check this, and one rank
    /// may write straight into another's buffer.
    #[doc(alias = "ncclCommInitRank")]
    pub unsafe fn join(
        device: &Arc<Device>,
        id: &UniqueId,
        rank: usize,
        ranks: usize,
        time_limit: Duration,
    ) -> Result<Self> {
        let refuse = |kind, message| Err(Error::new(kind, "Communicator::join", message));
        if rank >= ranks || i32::try_from(ranks).is_err() {
            return refuse(
                ErrorKind::InvalidArgument,
                &*format!("no rank {rank} is among {ranks}"),
            );
        }
        super::blocking::refuse_if_forced()?;
        if crate::driver::is_cpu()? {
            return refuse(ErrorKind::Unsupported, "NCCL does not run on the CPU device");
        }
        if *device != Device::new(device.ordinal())? {
            return refuse(ErrorKind::Unsupported, "NCCL works only in a GPU's primary context");
        }
        Self::join_through(&library()?.api, device, id, (rank, ranks), time_limit)
    }

    pub(super) fn join_through(
        api: &'static Api,
        device: &Arc<Device>,
        id: &UniqueId,
        (rank, ranks): (usize, usize),
        time_limit: Duration,
    ) -> Result<Self> {
        let watchdog = Watchdog::start(api, device, time_limit)?;
        let (mut handle, mut config) = (Handle(std::ptr::null_mut()), Config::NON_BLOCKING);
        // SAFETY: the rank is in range, and the configuration has the size that it states.
        let join = || unsafe { (api.join)(&mut handle, ranks as _, *id, rank as _, &mut config) };
        let status = device.with_context(join)?;
        watchdog.see_joined(handle, api.check("Communicator::join", status))?;
        Ok(Self { watchdog, device: device.clone(), rank, ranks })
    }

    /// Its own number, counting from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many ranks there are.
    pub fn ranks(&self) -> usize {
        self.ranks
    }

    /// Runs a group, and blocks until its results are there or a rank has failed.
    pub fn run(&mut self, stream: &Stream, group: &Group<'_>) -> Result<()> {
        self.enqueue(stream, group)?;
        self.synchronize()
    }

    /// Queues a group and does not wait for it, so that the host can queue work that overlaps it or
    /// that uses its results.
    ///
    /// An aborted operation leaves any values in its outputs, and later work runs on those. So trust
    /// nothing that came from them before [`synchronize`](Self::synchronize) has succeeded.
    pub fn enqueue(&mut self, stream: &Stream, group: &Group<'_>) -> Result<()> {
        if stream.is_capturing() {
            let message = "a graph's replays would escape the time limit";
            return Err(Error::new(ErrorKind::Capture, "communicating", message));
        }
        if *stream.device() != self.device {
            let message =
                format!("the stream is not on this rank's device {}", self.device.ordinal());
            return Err(invalid("communicating", message));
        }
        group.check(self.ranks)?;
        self.watchdog.check()?;
        stream.lend(&group.uses, |_| self.enqueue_lent(stream, group))?
    }

    /// Queues the operations between two writes of the counter that the watchdog follows.
    fn enqueue_lent(&self, stream: &Stream, group: &Group<'_>) -> Result<()> {
        let mut counter = self.watchdog.counter();
        let address = counter.address();
        let count_to = |value, raw: sys::CUstream| {
            // SAFETY: the counter is lent to the stream.
            unsafe { call!(cuStreamWriteValue32(raw, address, value, 0)) }
        };
        let queued = stream.lend(Uses::new().writes(&mut *counter), |raw| {
            let (begun, ended) = self.watchdog.expect_operation();
            count_to(begun, raw)?;
            // SAFETY: the group has been checked and lent, and the watchdog gives a live handle.
            self.watchdog.call(|api, handle| unsafe { group.submit(api, handle, raw) })?;
            count_to(ended, raw)
        });
        queued.flatten().map_err(|error| self.watchdog.fail(error))
    }

    /// Blocks until every queued operation has finished. It is an error if any was aborted.
    pub fn synchronize(&mut self) -> Result<()> {
        let finished = self.watchdog.counter().try_as_slice().map(drop);
        finished.map_err(|error| self.watchdog.fail(error))?;
        self.watchdog.check()
    }

    /// Ends queued operations without their results, and makes every later call fail. It does not
    /// wait. The other ranks notice at their next operation, at the latest by their time limits.
    #[doc(alias = "ncclCommAbort")]
    pub fn abort(&self) {
        self.abort_handle().abort();
    }

    /// A way for another thread to abort it, while this one waits in an operation.
    pub fn abort_handle(&self) -> AbortHandle {
        AbortHandle(self.watchdog.watched().clone())
    }
}

impl AbortHandle {
    /// See [`Communicator::abort`].
    pub fn abort(&self) {
        self.0.fail(Error::new(ErrorKind::Communication, "communicating", "it was aborted"));
    }
}

impl fmt::Debug for Communicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Communicator(rank {} of {}, {:?})", self.rank, self.ranks, self.device)
    }
}

impl fmt::Debug for AbortHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AbortHandle").finish_non_exhaustive()
    }
}
