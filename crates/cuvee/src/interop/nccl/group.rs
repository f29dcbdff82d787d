//! Operations that start together.

use super::api::{Api, Handle};
use super::operation::{Operation, Reduction, Span};
use crate::interop::{DataType, Numeric};
use crate::{DeviceSlice, Pod, Result, Uses, sys::CUstream};

/// Operations that run as one, for [`Communicator::run`](super::Communicator::run) and
/// [`enqueue`](super::Communicator::enqueue). Each does what the communicator's method of the same
/// name does.
///
/// A send waits for its receive, so two ranks that exchange data each need both in one group.
///
/// ```no_run
/// # use cuvee::{DeviceBuffer, Stream, interop::nccl::{Communicator, Group}};
/// # fn pass_on(ring: &mut Communicator, stream: &Stream, out: &DeviceBuffer<f32>, into: &mut DeviceBuffer<f32>) -> cuvee::Result<()> {
/// let (rank, ranks) = (ring.rank(), ring.ranks());
/// let (next, previous) = ((rank + 1) % ranks, (rank + ranks - 1) % ranks);
/// ring.run(stream, Group::new().send(out, next).receive(into, previous))
/// # }
/// ```
#[derive(Debug, Default)]
#[doc(alias = "ncclGroupStart")]
pub struct Group<'a> {
    pub(super) uses: Uses<'a>,
    operations: Vec<Operation>,
}

impl<'a> Group<'a> {
    /// No operations yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an all-reduce in place.
    pub fn all_reduce<T: Numeric>(
        &mut self,
        data: &'a mut DeviceSlice<T>,
        reduction: Reduction,
    ) -> &mut Self {
        let data = self.writes(data);
        self.push(Operation::AllReduce(data, DataType::of::<T>(), reduction))
    }

    /// Adds a reduce-scatter.
    pub fn reduce_scatter<T: Numeric>(
        &mut self,
        whole: &'a DeviceSlice<T>,
        part: &'a mut DeviceSlice<T>,
        reduction: Reduction,
    ) -> &mut Self {
        let (whole, part, data_type) = (self.reads(whole), self.writes(part), DataType::of::<T>());
        self.push(Operation::ReduceScatter { whole, part, data_type, reduction })
    }

    /// Adds an all-gather.
    pub fn all_gather<T: Pod>(
        &mut self,
        part: &'a DeviceSlice<T>,
        whole: &'a mut DeviceSlice<T>,
    ) -> &mut Self {
        let (part, whole) = (self.reads(part), self.writes(whole));
        self.push(Operation::AllGather { part, whole })
    }

    /// Adds a broadcast in place.
    pub fn broadcast<T: Pod>(&mut self, data: &'a mut DeviceSlice<T>, root: usize) -> &mut Self {
        let data = self.writes(data);
        self.push(Operation::Broadcast(data, root))
    }

    /// Adds a send.
    pub fn send<T: Pod>(&mut self, data: &'a DeviceSlice<T>, to: usize) -> &mut Self {
        let data = self.reads(data);
        self.push(Operation::Send(data, to))
    }

    /// Adds a receive.
    pub fn receive<T: Pod>(&mut self, data: &'a mut DeviceSlice<T>, from: usize) -> &mut Self {
        let data = self.writes(data);
        self.push(Operation::Receive(data, from))
    }

    fn reads<T>(&mut self, slice: &'a DeviceSlice<T>) -> Span {
        self.uses.reads(slice);
        Span::of(slice)
    }

    fn writes<T>(&mut self, slice: &'a mut DeviceSlice<T>) -> Span {
        let span = Span::of(slice);
        self.uses.writes(slice);
        span
    }

    fn push(&mut self, operation: Operation) -> &mut Self {
        self.operations.push(operation);
        self
    }

    /// Finds bad arguments before NCCL does, as its refusal would end the communicator.
    pub(super) fn check(&self, ranks: usize) -> Result<()> {
        self.operations.iter().try_for_each(|operation| operation.check(ranks))
    }

    /// # Safety
    ///
    /// The group has been checked, its uses are lent to `stream`, and the communicator is live.
    pub(super) unsafe fn submit(
        &self,
        api: &Api,
        handle: Handle,
        stream: CUstream,
    ) -> Result<bool> {
        // SAFETY: the caller's promise. The group is ended whatever happens in it.
        unsafe {
            api.check("ncclGroupStart", (api.group_start)())?;
            let added = self.operations.iter().try_for_each(|operation| {
                api.check("communicating", operation.submit(api, handle, stream)).map(drop)
            });
            added.and(api.check("communicating", (api.group_end)()))
        }
    }
}
