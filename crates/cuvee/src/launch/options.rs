//! A launch's options, as the driver takes them.

use super::{Dim3, Launch};
use crate::driver::{self, Version, ask, call};
use crate::module::LoadedCode;
use crate::{Error, ErrorKind, Result, Stream, attributes, sys};
use smallvec::SmallVec;

/// The most blocks in a cluster that every device with clusters takes.
const PORTABLE_CLUSTER: u128 = 8;

/// The first driver whose graphs can hold a launch that overlaps the previous one.
const OVERLAP_IN_GRAPHS: Version = Version { major: 12, minor: 3 };

pub(super) struct Options {
    list: SmallVec<[sys::CUlaunchAttribute; 3]>,
    shared_bytes: u32,
}

impl Options {
    #[inline]
    pub fn none(launch: &Launch) -> Self {
        Self { list: SmallVec::new(), shared_bytes: launch.shared_bytes as u32 }
    }

    /// Refuses options that the device lacks, which some drivers would ignore.
    pub fn new(kernel: &LoadedCode, launch: &Launch, is_captured: bool) -> Result<Self> {
        let require = |support: crate::Attribute<bool>, message| match support.of(&kernel.context)?
        {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Unsupported, "launching", message)),
        };
        let mut options = Self::none(launch);
        if let Some(cluster @ Dim3 { x, y, z }) = launch.cluster_of(kernel) {
            let message = "this device has no clusters; they need compute capability 9.0";
            require(attributes::CLUSTER_LAUNCH, message)?;
            if cluster.volume() == 0 {
                let message = format!("the cluster {:?} has no blocks", cluster.axes());
                return Err(Error::invalid("launching", message));
            }
            if cluster.volume() > PORTABLE_CLUSTER {
                allow_large_clusters(kernel)?;
            }
            let id = sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            options.add(id).clusterDim =
                sys::CUlaunchAttributeValue_union__bindgen_ty_1 { x, y, z };
        }
        if launch.cooperative {
            require(attributes::COOPERATIVE_LAUNCH, "this device has no cooperative launches")?;
            options
                .add(sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
                .cooperative = 1;
        }
        if launch.overlaps_previous
            && kernel.context.compute_capability()? >= (9, 0)
            && (!is_captured || driver::version()? >= OVERLAP_IN_GRAPHS)
        {
            let id =
                sys::CUlaunchAttributeID_enum_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            options.add(id).programmaticStreamSerializationAllowed = 1;
        }
        Ok(options)
    }

    fn add(&mut self, id: sys::CUlaunchAttributeID) -> &mut sys::CUlaunchAttributeValue {
        let index = self.list.len();
        self.list.push(sys::CUlaunchAttribute { id, ..Default::default() });
        &mut self.list[index].value
    }

    /// It points into `self`.
    #[inline]
    pub fn config(&mut self, grid: Dim3, block: Dim3, on: sys::CUstream) -> sys::CUlaunchConfig {
        sys::CUlaunchConfig {
            gridDimX: grid.x,
            gridDimY: grid.y,
            gridDimZ: grid.z,
            blockDimX: block.x,
            blockDimY: block.y,
            blockDimZ: block.z,
            sharedMemBytes: self.shared_bytes,
            hStream: on,
            numAttrs: self.list.len() as u32,
            attrs: self.list.as_mut_ptr(),
        }
    }
}

fn allow_large_clusters(kernel: &LoadedCode) -> Result<()> {
    let _entered = kernel.context.enter()?;
    let id = sys::CUfunction_attribute_enum_CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
    // SAFETY: the function is live.
    unsafe { call!(cuFuncSetAttribute(kernel.raw.get(), id, 1)) }
}

/// The most blocks that a cluster of this launch can have.
pub(super) fn largest_cluster(kernel: &LoadedCode, launch: &Launch, block: Dim3) -> Result<u32> {
    allow_large_clusters(kernel)?;
    let _entered = kernel.context.enter()?;
    let mut options = Options::none(launch);
    let config = options.config(1.into(), block, std::ptr::null_mut());
    // SAFETY: the function and the options are live, and the call writes its answer.
    let size: i32 = unsafe { ask!(cuOccupancyMaxPotentialClusterSize(kernel.raw.get(), &config)) }?;
    Ok(size as u32)
}

/// How many blocks of this launch the stream's multiprocessors run at once.
pub(super) fn resident_blocks(
    kernel: &LoadedCode,
    (launch, stream): (&Launch, &Stream),
    block: Dim3,
) -> Result<u32> {
    let Some(cluster) = launch.cluster_of(kernel) else {
        let threads = block.volume().try_into().unwrap_or(u32::MAX);
        let each = kernel.max_active_blocks(threads, launch.shared_bytes)?;
        return Ok(each * stream.multiprocessor_count()?);
    };
    kernel.allow_shared_bytes(launch.shared_bytes)?;
    let mut options = Options::new(kernel, launch, false)?;
    let on = stream.green().map_or(std::ptr::null_mut(), |_| stream.cu_stream());
    let config = options.config(cluster, block, on);
    let _entered = kernel.context.enter()?;
    // SAFETY: the function and the options are live, and the call writes its answer.
    let clusters: i32 = unsafe { ask!(cuOccupancyMaxActiveClusters(kernel.raw.get(), &config)) }?;
    Ok(clusters as u32 * cluster.volume() as u32)
}
