//! Copies between slices of every kind.

mod download;
mod memset;
mod on_host;
mod pitched;
mod plan;
mod relay;
mod rows;
mod streaming;
mod upload;
mod workers;

pub(crate) use download::download_whole;
pub(super) use on_host::{copy_for_device, touch_pages};
pub use pitched::Pitched;
pub(crate) use upload::upload_whole;

use super::{
    AsDeviceSlice, DeviceSlice, Element, HostUser, PinnedHostBuffer, Region, SharedAllocation, Use,
};
use crate::driver::call;
use crate::ordering::Kind;
use crate::stream::{Operation, UseList};
use crate::{Error, Result, Stream};
use bytemuck::Pod;
use download::{download, finish_download};
use rows::Rows;
use std::mem::MaybeUninit;
use upload::upload;

/// Up to this size a copy of ordinary memory is one piece, staged by the calling thread.
const SMALL_BYTES: usize = 256 << 10;

/// Pinned memory that the host may write at once.
pub(crate) fn staging(stream: &Stream, bytes: usize) -> Result<SharedAllocation> {
    let staging = SharedAllocation::new(
        stream.device().pinned_memory().erased(),
        bytes,
        None,
        HostUser::RUNTIME,
    )?;
    staging.first(bytes).settle(Kind::Write)?;
    Ok(staging)
}

#[inline]
fn copying<'a>(from: Region<'a>, to: Use<'a>) -> Operation<'a, impl UseList<'a>> {
    let is_download = to.allocation().is_host_visible();
    Operation { is_download, ..Operation::using([from.used_as(Kind::Read), to]) }
}

/// Queues a copy between regions of one size, and returns its position.
#[inline]
fn transfer(stream: &Stream, to: Region<'_>, from: Region<'_>) -> Result<u64> {
    // A ring's slots are written many times, and the host asks about failures once, at the end.
    let overwrites = to.allocation.host_user() != HostUser::RUNTIME;
    let operation = copying(from, Use { overwrites, ..to.used_as(Kind::Write) });
    let (target, source, bytes) = (to.address(), from.address(), to.bytes);
    match [to, from].map(|region| region.allocation.get().owning_context()) {
        [Some(there), Some(here)] if there.raw() != here.raw() => {
            // SAFETY: both ranges are in bounds, and their uses keep them alive and ordered.
            stream.submit(Operation { reaches_any_device: true, ..operation }, |raw| unsafe {
                call!(cuMemcpyPeerAsync(target, there.raw(), source, here.raw(), bytes, raw))
            })
        }
        // SAFETY: both ranges are in bounds, and their uses keep them alive and ordered.
        _ => stream
            .submit(operation, |raw| unsafe { call!(cuMemcpyAsync(target, source, bytes, raw)) }),
    }
}

fn check_lengths(unit: &str, from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    Err(Error::invalid(
        "copying",
        format!("the source has {from} {unit}, and the destination {to}"),
    ))
}

impl<E> DeviceSlice<E> {
    /// Copies `from`, which is free to change once this returns.
    ///
    /// Up to 256 KiB it never waits for the stream. A larger copy goes through pinned memory on
    /// several threads, and waits only when it would otherwise pin too much.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ. Nothing is copied
    /// then.
    #[doc(alias = "cuMemcpyHtoDAsync")]
    pub fn copy_from_slice<T: Pod>(&mut self, stream: &Stream, from: &[T]) -> Result<()>
    where
        E: Element<T>,
    {
        check_lengths("elements", from.len(), self.len())?;
        let bytes = if size_of::<T>() == 0 { &[] } else { bytemuck::cast_slice(from) };
        upload(stream, self.region(), bytes, Rows::ONE)
    }

    /// Like [`copy_from_slice`](Self::copy_from_slice), from bytes of any alignment.
    pub fn copy_from_bytes<T: Pod>(&mut self, stream: &Stream, from: &[u8]) -> Result<()>
    where
        E: Element<T>,
    {
        check_lengths("bytes", from.len(), self.num_bytes())?;
        upload(stream, self.region(), from, Rows::ONE)
    }

    /// Queues a copy of any buffer or slice: device, pinned or managed, on any GPU.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ. Nothing is copied
    /// then.
    #[doc(alias = "cuMemcpyAsync", alias = "cuMemcpyDtoDAsync", alias = "cuMemcpyPeerAsync")]
    pub fn copy_from<T: Pod>(
        &mut self,
        stream: &Stream,
        from: &(impl AsDeviceSlice<Element = T> + ?Sized),
    ) -> Result<()>
    where
        E: Element<T>,
    {
        let from = from.as_device_slice();
        check_lengths("elements", from.len(), self.len())?;
        if from.num_bytes() > 0 {
            transfer(stream, self.region(), from.region())?;
        }
        Ok(())
    }

    /// Queues a copy of `from`. Changing `from` on the host waits for it.
    pub fn copy_from_pinned_host_async<T: Pod>(
        &mut self,
        stream: &Stream,
        from: &PinnedHostBuffer<T>,
    ) -> Result<()>
    where
        E: Element<T>,
    {
        self.copy_from(stream, from)
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// Copies the elements to the host, and blocks until they are there.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ, and otherwise as for
    /// [`to_vec`](Self::to_vec).
    #[doc(alias = "cuMemcpyDtoH")]
    pub fn copy_to_slice(&self, stream: &Stream, to: &mut [T]) -> Result<()> {
        check_lengths("elements", self.len(), to.len())?;
        // SAFETY: `to` has the slice's bytes, and any bytes are a valid `T`.
        unsafe { download(stream, self.region(), to.as_mut_ptr().cast(), Rows::ONE, false) }
    }

    /// The elements, in a new `Vec`. It blocks until they are there.
    ///
    /// # Errors
    ///
    /// Any error that nobody has read of the work that wrote the elements,
    /// [`ContextLost`](crate::ErrorKind::ContextLost) after a kernel's fault, and
    /// [`Capture`](crate::ErrorKind::Capture) on a stream that is being captured.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        let mut vec = download::new_vec::<T>(self.len())?;
        // SAFETY: the vector has room for the slice, and `download` writes all of it.
        unsafe {
            download(stream, self.region(), vec.as_mut_ptr().cast(), Rows::ONE, true)?;
            vec.set_len(self.len());
        }
        Ok(vec)
    }

    /// Queues a copy to new pinned memory, and returns a future of that.
    pub fn to_pinned_async(
        &self,
        stream: &Stream,
    ) -> impl Future<Output = Result<PinnedHostBuffer<T>>> + Send + use<T>
    where
        T: Send,
    {
        let queued = stream.refuse_capture("awaiting a download").and_then(|()| {
            let pinned: PinnedHostBuffer<MaybeUninit<T>> =
                PinnedHostBuffer::uninit(stream.device(), self.len())?;
            Ok((pinned.into_copy_of(stream, self)?, stream.finished()))
        });
        async move {
            let (pinned, finished) = queued?;
            finished.await_then(|| pinned.try_as_slice().map(drop).map(|()| pinned)).await
        }
    }

    /// Queues a copy to the host, and returns a future of the elements. For large data
    /// [`to_pinned_async`](Self::to_pinned_async) spares the executor's thread a copy.
    pub fn to_vec_async(
        &self,
        stream: &Stream,
    ) -> impl Future<Output = Result<Vec<T>>> + Send + use<T>
    where
        T: Send,
    {
        let pinned = self.to_pinned_async(stream);
        async move { download::vec_of(pinned.await?.try_as_slice()?) }
    }

    /// Queues a copy to `to`. Reading `to` on the host waits for it.
    pub fn copy_to_pinned_host_async(
        &self,
        stream: &Stream,
        to: &mut PinnedHostBuffer<T>,
    ) -> Result<()> {
        to.on_device_mut().copy_from(stream, self)
    }

    /// Copies to `to`, and blocks until that is done.
    pub fn copy_to_pinned_host(&self, stream: &Stream, to: &mut PinnedHostBuffer<T>) -> Result<()> {
        self.copy_to_pinned_host_async(stream, to)?;
        finish_download(stream, to.on_device().region())
    }
}
