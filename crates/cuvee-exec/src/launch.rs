//! What a launch is given, and what it gives back.

use std::sync::atomic::AtomicBool;

use crate::{ByteSet, Fault, Findings, Heap, Kernel, Region, Textures, limits};

/// One run of a kernel.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// Blocks in a cluster. `None` takes what the kernel requires, or one.
    pub cluster: Option<[u32; 3]>,
    /// The size of the kernel's `extern` shared array.
    pub dynamic_shared_bytes: u32,
    /// The parameters, laid out as [`Kernel::params`] says.
    pub params: &'a [u8],
    /// Whether all blocks may wait for each other.
    pub cooperative: bool,
    /// The number of multiprocessors that the kernel sees.
    pub multiprocessors: u32,
    /// The most host threads to use; 0 means one for each core. A short launch uses only the caller's.
    pub threads: usize,
    /// Whether to report races in shared and global memory.
    pub check_races: bool,
    /// Whether to report reads of unwritten shared, local and heap memory.
    pub check_unwritten: bool,
    /// Whether to fill in [`Outcome::footprints`].
    pub track_accesses: bool,
    /// With this, races and reads of unwritten memory go there, and the kernel goes on.
    pub findings: Option<&'a Findings>,
    /// Where `malloc` allocates. Without one it returns null.
    pub heap: Option<&'a Heap>,
    /// The texture and surface objects that the kernel may use.
    pub textures: Option<&'a Textures>,
    /// Serves `cudaGraphSetConditional(handle, value)`, and says whether it knows the handle.
    pub set_conditional: Option<&'a (dyn Fn(u64, u32) -> bool + Sync)>,
    /// Answers a kernel's queries of its device, or gives the runtime's status for a wrong one.
    pub answer: Option<&'a (dyn Fn(Question) -> Result<u64, u32> + Sync)>,
    /// Setting this flag ends the launch with [`FaultKind::Cancelled`](crate::FaultKind::Cancelled).
    pub cancel: Option<&'a AtomicBool>,
}

impl<'a> Launch<'a> {
    /// An ordinary launch with the default checks.
    pub fn new(grid: [u32; 3], block: [u32; 3], params: &'a [u8]) -> Self {
        Self {
            grid,
            block,
            cluster: None,
            dynamic_shared_bytes: 0,
            params,
            cooperative: false,
            multiprocessors: 4,
            threads: 0,
            check_races: true,
            check_unwritten: false,
            track_accesses: true,
            findings: None,
            heap: None,
            textures: None,
            set_conditional: None,
            answer: None,
            cancel: None,
        }
    }

    pub(crate) fn cluster_of(&self, kernel: &Kernel) -> [u32; 3] {
        self.cluster.or(kernel.required_cluster).unwrap_or([1; 3])
    }

    /// Why this launch does not fit `kernel`, if it does not.
    pub(crate) fn misfit(&self, kernel: &Kernel) -> Option<String> {
        let volume = |shape: [u32; 3]| shape.iter().map(|&n| u128::from(n)).product::<u128>();
        let (grid, block, cluster) = (self.grid, self.block, self.cluster_of(kernel));
        let most_threads = kernel.max_threads.map_or(u128::MAX, volume);
        let most_threads = most_threads.min(limits::BLOCK_THREADS.into());
        let most_blocks = if self.cooperative { limits::COOPERATIVE_BLOCKS } else { u64::MAX / 2 };
        let shared = kernel.static_shared_bytes + self.dynamic_shared_bytes as usize;
        Some(if !(1..=most_threads).contains(&volume(block)) {
            format!("a block of {block:?} must have 1 to {most_threads} threads")
        } else if let Some(required) = kernel.required_threads.filter(|&shape| shape != block) {
            format!("the kernel requires a block of {required:?}, not {block:?}")
        } else if !(1..=most_blocks.into()).contains(&volume(grid)) {
            format!("a grid of {grid:?} must have 1 to {most_blocks} blocks")
        } else if !(1..=limits::CLUSTER_BLOCKS.into()).contains(&volume(cluster)) {
            format!("a cluster of {cluster:?} must have 1 to {} blocks", limits::CLUSTER_BLOCKS)
        } else if (0..3).any(|axis| grid[axis] % cluster[axis] != 0) {
            format!("a grid of {grid:?} is not a whole number of clusters of {cluster:?}")
        } else if shared > limits::SHARED_BYTES {
            format!("{shared} bytes of shared memory exceed the limit of {}", limits::SHARED_BYTES)
        } else if self.params.len() < kernel.param_bytes {
            format!("the parameters take {} bytes, not {}", kernel.param_bytes, self.params.len())
        } else {
            return None;
        })
    }
}

/// What a kernel can ask the device's runtime.
#[derive(Clone, Copy, Debug)]
pub enum Question {
    /// `cudaGetDevice`
    Device,
    /// `cudaGetDeviceCount`
    DeviceCount,
    /// `cudaDeviceGetLimit`
    Limit(u32),
    /// `cudaDeviceGetAttribute`
    Attribute {
        /// A `cudaDeviceAttr`.
        attribute: u32,
        /// The device's ordinal.
        device: i32,
    },
}

/// What a launch did.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Why it stopped early, if it did.
    pub fault: Option<Fault>,
    /// The bytes that it touched, for each region, in order of address.
    pub footprints: Vec<Footprint>,
    /// What it printed, in order of block.
    pub printed: Vec<u8>,
}

/// The bytes of one region that a launch touched.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// The region, as [`Memory`](crate::Memory) gave it.
    pub region: Region,
    /// Bytes read by ordinary loads.
    pub read: ByteSet,
    /// Bytes written by ordinary stores.
    pub written: ByteSet,
    /// Bytes touched by atomics, and by volatile, relaxed, acquiring and releasing loads and stores.
    pub atomic: ByteSet,
}
