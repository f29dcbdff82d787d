//! Each operation by itself. All of them block until their result is there, or a rank has failed.

use super::{Communicator, Group, Reduction};
use crate::interop::Numeric;
use crate::{DeviceSlice, Pod, Result, Stream};

impl Communicator {
    /// Replaces each element with that element of all ranks, combined.
    #[doc(alias = "ncclAllReduce")]
    pub fn all_reduce<T: Numeric>(
        &mut self,
        stream: &Stream,
        data: &mut DeviceSlice<T>,
        reduction: Reduction,
    ) -> Result<()> {
        self.run(stream, Group::new().all_reduce(data, reduction))
    }

    /// Combines all ranks' `whole`, and gives rank `i` the `i`-th of its equal parts.
    #[doc(alias = "ncclReduceScatter")]
    pub fn reduce_scatter<T: Numeric>(
        &mut self,
        stream: &Stream,
        whole: &DeviceSlice<T>,
        part: &mut DeviceSlice<T>,
        reduction: Reduction,
    ) -> Result<()> {
        self.run(stream, Group::new().reduce_scatter(whole, part, reduction))
    }

    /// Fills `whole` with all ranks' `part`, in the order of their ranks.
    #[doc(alias = "ncclAllGather")]
    pub fn all_gather<T: Pod>(
        &mut self,
        stream: &Stream,
        part: &DeviceSlice<T>,
        whole: &mut DeviceSlice<T>,
    ) -> Result<()> {
        self.run(stream, Group::new().all_gather(part, whole))
    }

    /// Replaces `data` with that of rank `root`.
    #[doc(alias = "ncclBroadcast")]
    pub fn broadcast<T: Pod>(
        &mut self,
        stream: &Stream,
        data: &mut DeviceSlice<T>,
        root: usize,
    ) -> Result<()> {
        self.run(stream, Group::new().broadcast(data, root))
    }

    /// Sends `data` to a rank that receives it. To send and receive at once, use a [`Group`].
    #[doc(alias = "ncclSend")]
    pub fn send<T: Pod>(
        &mut self,
        stream: &Stream,
        data: &DeviceSlice<T>,
        to: usize,
    ) -> Result<()> {
        self.run(stream, Group::new().send(data, to))
    }

    /// Fills `data` with what a rank sends.
    #[doc(alias = "ncclRecv")]
    pub fn receive<T: Pod>(
        &mut self,
        stream: &Stream,
        data: &mut DeviceSlice<T>,
        from: usize,
    ) -> Result<()> {
        self.run(stream, Group::new().receive(data, from))
    }
}
