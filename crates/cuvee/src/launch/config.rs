//! The shape and options of a launch.

use super::{options, refusal};
use crate::module::LoadedCode;
use crate::{Error, Result, Stream};

const DEFAULT_BLOCK: u32 = 256;

/// A size along three axes. It converts from `x`, `(x, y)` and `(x, y, z)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// The axis that varies fastest.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

impl Dim3 {
    pub(crate) fn axes(self) -> [u32; 3] {
        [self.x, self.y, self.z]
    }

    pub(crate) fn volume(self) -> u128 {
        self.axes().into_iter().map(u128::from).product()
    }
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self { x, y, z }
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// How to launch a kernel. The options combine freely, and are checked against the device.
///
/// A launch of no blocks does nothing.
///
/// ```
/// use cuvee::Launch;
///
/// let one_thread_each = Launch::for_elements(1_000_000);
/// let tiles = Launch::new((64, 64), (16, 16)).shared_bytes(100 << 10).cluster((2, 1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Launch {
    grid: GridRule,
    block: BlockRule,
    pub(super) shared_bytes: usize,
    cluster: Option<Dim3>,
    pub(super) cooperative: bool,
    pub(super) overlaps_previous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum GridRule {
    Blocks(Dim3),
    Threads(usize),
    Resident,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BlockRule {
    Exactly(Dim3),
    Default,
    FromOccupancy,
}

impl Launch {
    #[inline]
    fn with(grid: GridRule, block: BlockRule) -> Self {
        Self {
            grid,
            block,
            shared_bytes: 0,
            cluster: None,
            cooperative: false,
            overlaps_previous: false,
        }
    }

    /// A grid of blocks, and a block of threads.
    #[inline]
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self::with(GridRule::Blocks(grid.into()), BlockRule::Exactly(block.into()))
    }

    /// At least `count` threads along x, in blocks of 256 or as many as the kernel allows. The last
    /// block may have threads past the count.
    #[inline]
    pub fn for_elements(count: usize) -> Self {
        Self::with(GridRule::Threads(count), BlockRule::Default)
    }

    /// As many blocks along x as the device, or the stream's partition, runs at once, for a kernel that
    /// loops over its work. It is the largest cooperative launch.
    /// Blocks are sized as for `for_elements`.
    #[inline]
    pub fn filling_device() -> Self {
        Self::with(GridRule::Resident, BlockRule::Default)
    }

    /// Uses blocks of this many threads.
    #[inline]
    pub fn block_size(self, threads: u32) -> Self {
        Self { block: BlockRule::Exactly(threads.into()), ..self }
    }

    /// Uses the block size that keeps the most threads resident.
    #[inline]
    pub fn block_size_from_occupancy(self) -> Self {
        Self { block: BlockRule::FromOccupancy, ..self }
    }

    /// Gives each block dynamic shared memory, up to the device's limit.
    #[inline]
    pub fn shared_bytes(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// Groups the blocks in clusters of this shape, from compute capability 9.0. Every such device
    /// takes 8 blocks in a cluster, and some take more. A kernel with `__cluster_dims__` needs no
    /// such call. A grid made by `for_elements` is rounded up to whole clusters.
    #[inline]
    pub fn cluster(self, blocks: impl Into<Dim3>) -> Self {
        Self { cluster: Some(blocks.into()), ..self }
    }

    /// Runs all blocks at once, so that they can wait for each other. They must all fit.
    #[doc(alias = "cuLaunchCooperativeKernel")]
    #[inline]
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// Lets the kernel start before the previous one on its stream has ended. Before compute
    /// capability 9.0 it simply starts afterwards.
    ///
    /// The kernel must run `cudaGridDependencySynchronize` before it ends, writes any buffer, or
    /// reads one that earlier work writes. Even a new buffer may be memory that the previous kernel
    /// still uses.
    #[doc(alias = "programmatic dependent launch")]
    #[inline]
    pub fn overlap_previous(self) -> Self {
        Self { overlaps_previous: true, ..self }
    }

    #[inline]
    pub(super) fn cluster_of(&self, kernel: &LoadedCode) -> Option<Dim3> {
        self.cluster.or(kernel.attributes.cluster)
    }

    /// The grid and the block for this kernel.
    #[inline]
    pub(super) fn resolve(
        &self,
        name: &str,
        kernel: &LoadedCode,
        stream: &Stream,
    ) -> Result<(Dim3, Dim3)> {
        let block = match self.block {
            BlockRule::Exactly(block) => block,
            BlockRule::Default => DEFAULT_BLOCK.min(kernel.attributes.max_threads_per_block).into(),
            BlockRule::FromOccupancy => kernel.best_block(self.shared_bytes)?.threads.into(),
        };
        let grid = match self.grid {
            GridRule::Blocks(grid) => grid,
            GridRule::Threads(count) => self.grid_of_threads(count, kernel, block)?,
            GridRule::Resident => self.resident_grid(name, kernel, block, stream)?,
        };
        Ok((grid, block))
    }

    #[inline]
    fn grid_of_threads(&self, count: usize, kernel: &LoadedCode, block: Dim3) -> Result<Dim3> {
        let cluster = self.cluster_of(kernel).map_or(1, |cluster| cluster.x.max(1));
        let blocks = u32::try_from(count.div_ceil(block.x.max(1) as usize)).ok();
        let blocks = blocks.and_then(|blocks| blocks.checked_next_multiple_of(cluster));
        let too_many =
            || format!("{count} threads in blocks of {} are more than a grid holds", block.x);
        Ok(blocks.ok_or_else(|| Error::invalid("launching", too_many()))?.into())
    }

    #[cold]
    fn resident_grid(
        &self,
        name: &str,
        kernel: &LoadedCode,
        block: Dim3,
        stream: &Stream,
    ) -> Result<Dim3> {
        let least = self.cluster_of(kernel).unwrap_or(1.into());
        let grid =
            options::resident_blocks(kernel, (self, stream), block).and_then(
                |blocks| match blocks {
                    0 => Err(Error::invalid("launching", "not one such block fits on the device")),
                    _ => Ok(Dim3 { x: blocks / least.y / least.z, ..least }),
                },
            );
        grid.map_err(|error| refusal::explain(error, name, kernel, (self, stream), (least, block)))
    }
}
