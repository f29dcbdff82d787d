//! Parts of a GPU's multiprocessors, which the driver calls green contexts.

use super::Stream;
use crate::device::Context;
use crate::driver::{self, Handle, Version, ask, call};
use crate::{Device, Error, ErrorKind, Result, background, sys};
use std::{fmt, sync::Arc};

const OPERATION: &str = "Device::partition";

/// CUDA 12.4 has green contexts too, but makes their streams only by making them current.
const LEAST_DRIVER: Version = Version { major: 12, minor: 5 };

/// Some of a GPU's multiprocessors. The kernels of its streams run only there, so a long kernel in
/// one partition cannot keep a short one in another waiting. Clones are the same partition.
///
/// Buffers, kernels and events belong to the device, and work on every partition's streams.
///
/// ```
/// use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
///
/// let parts = Device::new(0)?.partition(&[1])?;
/// let (quick, bulk) = (parts[0].new_stream()?, parts[1].new_stream()?);
/// let mut data = DeviceBuffer::from_slice(&bulk, &[3u32, 1, 2])?;
/// data.sort(&bulk)?;
/// assert_eq!(data[1..].iter().sum(&quick)?, 5);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[doc(alias = "CUgreenCtx", alias = "green context")]
#[derive(Clone)]
pub struct Partition {
    green: Arc<GreenContext>,
    device: Arc<Device>,
}

/// Each of its streams holds it, until that has been destroyed.
pub(crate) struct GreenContext {
    context: Arc<Context>,
    pub raw: Handle<sys::CUgreenCtx_st>,
    pub multiprocessors: u32,
}

fn size_of_group(group: &sys::CUdevResource) -> u32 {
    let has_any = group.type_ == sys::CUdevResourceType_CU_DEV_RESOURCE_TYPE_SM;
    // SAFETY: the type says which field is set.
    if has_any { unsafe { group.__bindgen_anon_1.sm.smCount } } else { 0 }
}

impl Device {
    /// Splits the multiprocessors into one [`Partition`] of at least each of `sizes`, and then one of
    /// all that are left, if any are. The hardware rounds sizes up, on an H100 to a multiple of 8.
    ///
    /// The partitions of one call share no multiprocessor. Those of two calls may, and the device's
    /// own streams still use them all. It needs a driver for CUDA 12.5.
    #[doc(alias = "cuGreenCtxCreate", alias = "cuDevSmResourceSplitByCount")]
    pub fn partition(self: &Arc<Self>, sizes: &[u32]) -> Result<Vec<Partition>> {
        driver::require(LEAST_DRIVER, OPERATION)?;
        if !self.context().is_primary {
            let message = "only a device's primary context can be partitioned";
            return Err(Error::new(ErrorKind::Unsupported, OPERATION, message));
        }
        let _entered = self.context().enter_relaxed()?;
        let mut groups = self.smallest_groups()?;
        let (granule, all) =
            (size_of_group(&groups[0]), groups.iter().map(size_of_group).sum::<u32>());
        let (mut left, mut shares) = (&mut groups[..], Vec::new());
        for &size in sizes {
            let mut totals = left.iter().scan(0, |total, group| {
                *total += size_of_group(group);
                Some(*total)
            });
            let Some(last) = totals.position(|total| total >= size).filter(|_| size > 0) else {
                let message = format!(
                    "the sizes {sizes:?} do not fit: each is 1 or more, and is rounded up to groups of \
                     {granule} of the device's {all} multiprocessors"
                );
                return Err(Error::invalid(OPERATION, message));
            };
            shares.extend(left.split_off_mut(..=last));
        }
        shares.extend((!left.is_empty()).then_some(left));
        shares.into_iter().map(|groups| self.partition_of(groups)).collect()
    }

    /// All the multiprocessors, in equal groups that are as small as can be, and then the rest.
    fn smallest_groups(&self) -> Result<Vec<sys::CUdevResource>> {
        let (mut all, mut rest, mut count) = (Default::default(), Default::default(), 0);
        let (kind, none) = (sys::CUdevResourceType_CU_DEV_RESOURCE_TYPE_SM, std::ptr::null_mut());
        // SAFETY: the calls only write their answers, and the list has room for `count`.
        let mut groups = unsafe {
            call!(cuDeviceGetDevResource(self.cu_device(), &mut all, kind))?;
            call!(cuDevSmResourceSplitByCount(none, &mut count, &all, none, 0, 1))?;
            let mut groups = vec![sys::CUdevResource::default(); count as usize];
            let list = groups.as_mut_ptr();
            call!(cuDevSmResourceSplitByCount(list, &mut count, &all, &mut rest, 0, 1))?;
            groups
        };
        groups.truncate(count as usize);
        groups.extend(Some(rest).filter(|rest| count == 0 || size_of_group(rest) > 0));
        Ok(groups)
    }

    fn partition_of(self: &Arc<Self>, groups: &mut [sys::CUdevResource]) -> Result<Partition> {
        let flags = sys::CUgreenCtxCreate_flags_CU_GREEN_CTX_DEFAULT_STREAM;
        // SAFETY: the groups come from one split of this device, and the calls write their answers.
        let raw = unsafe {
            let all = ask!(cuDevResourceGenerateDesc(groups.as_mut_ptr(), groups.len() as u32))?;
            Handle::new(ask!(cuGreenCtxCreate(all, self.cu_device(), flags))?)
        };
        let multiprocessors = groups.iter().map(size_of_group).sum();
        let green = GreenContext { context: self.context().clone(), raw, multiprocessors };
        Ok(Partition { green: Arc::new(green), device: self.clone() })
    }
}

impl Partition {
    /// The device that it is a part of.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// How many multiprocessors it has.
    pub fn multiprocessor_count(&self) -> u32 {
        self.green.multiprocessors
    }

    /// A new stream whose kernels run here.
    #[doc(alias = "cuGreenCtxStreamCreate")]
    pub fn new_stream(&self) -> Result<Arc<Stream>> {
        self.new_stream_with_priority(0)
    }

    /// Like [`Device::new_stream_with_priority`], for a stream whose kernels run here.
    pub fn new_stream_with_priority(&self, priority: i32) -> Result<Arc<Stream>> {
        Stream::owning(&self.device, Some(&self.green), priority)
    }

    /// The driver's handle.
    pub fn cu_green_ctx(&self) -> sys::CUgreenCtx {
        self.green.raw.get()
    }

    pub(crate) fn green(&self) -> &Arc<GreenContext> {
        &self.green
    }
}

impl Stream {
    /// The partition that its kernels run in, if they do not have the whole device.
    pub fn partition(&self) -> Option<Partition> {
        self.green().map(|green| Partition { green: green.clone(), device: self.device.clone() })
    }

    /// How many multiprocessors its kernels can use. Size grids by this, not by the device's count.
    #[inline]
    pub fn multiprocessor_count(&self) -> Result<u32> {
        match self.green() {
            Some(green) => Ok(green.multiprocessors),
            None => self.device.multiprocessor_count(),
        }
    }

    /// Whether its kernels can count on clusters of up to 8 blocks. A partition's multiprocessors may lie
    /// too far apart for those.
    pub fn runs_clusters(&self) -> Result<bool> {
        let is_whole = self.multiprocessor_count()? == self.device.multiprocessor_count()?;
        Ok(is_whole && self.device.compute_capability()? >= (9, 0))
    }

    /// The context of its work, as a graph's nodes name it.
    pub(crate) fn context_of_work(&self) -> Result<sys::CUcontext> {
        match self.green() {
            // SAFETY: the green context is live, and the call writes its answer.
            Some(green) => unsafe { ask!(cuCtxFromGreenCtx(green.raw.get())) },
            None => Ok(self.device.cu_ctx()),
        }
    }
}

impl Drop for GreenContext {
    fn drop(&mut self) {
        let (context, raw) = (self.context.clone(), self.raw);
        // Destroying a context can wait for the device.
        background::defer_to_a_lull(Vec::new(), Some(context.device), 0, move || {
            let _entered = context.enter();
            // SAFETY: this was its only owner, and its streams and graphs are gone.
            drop(unsafe { call!(cuGreenCtxDestroy(raw.get())) });
        });
    }
}

/// Handles are equal when they come from the same element of one split.
impl PartialEq for Partition {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.green, &other.green)
    }
}

impl Eq for Partition {}

impl fmt::Debug for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Partition");
        fields.field("device", &self.device.ordinal());
        fields.field("multiprocessors", &self.multiprocessor_count()).finish()
    }
}
