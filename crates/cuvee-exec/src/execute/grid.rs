//! What all host threads of a launch share.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::children::Children;
use crate::check::GlobalRaces;
use crate::code::{Code, Field};
use crate::number::extend;
use crate::{Kernel, Launch, Permission, Program, Region};

pub(super) struct Grid<'g> {
    pub program: &'g Program,
    pub kernel_index: usize,
    pub kernel: &'g Kernel,
    pub code: &'g Code,
    pub launch: &'g Launch<'g>,
    pub cluster_shape: [u32; 3],
    pub cluster_counts: [u32; 3],
    pub clusters: u64,
    pub blocks_per_cluster: usize,
    pub threads_per_block: u32,
    pub warps_per_block: usize,
    /// `%tid`, by warp and axis.
    pub thread_indices: Vec<[[u32; 32]; 3]>,
    /// The parameters, aligned, and padded because compilers widen the load of a struct's tail.
    pub params: Vec<u64>,
    /// Where `cooperative_groups` keeps the grid's barrier.
    workspace: [AtomicU64; 8],
    pub races: GlobalRaces,
    pub children: Mutex<Children>,
    pub stopped: AtomicBool,
}

/// The position of element `index` in a box of this shape, `x` varying fastest.
pub(super) fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    if index < x {
        [index as u32, 0, 0]
    } else {
        [index % x, index / x % y, index / x / y].map(|n| n as u32)
    }
}

impl<'g> Grid<'g> {
    pub fn new(
        program: &'g Program,
        kernel_index: usize,
        code: &'g Code,
        launch: &'g Launch<'g>,
    ) -> Self {
        let kernel = &program.module().kernels()[kernel_index];
        let cluster_shape = launch.cluster_of(kernel);
        let cluster_counts: [u32; 3] =
            std::array::from_fn(|axis| launch.grid[axis] / cluster_shape[axis]);
        let clusters = cluster_counts.map(u64::from).iter().product();
        let threads_per_block: u32 = launch.block.iter().product();
        let mut thread_indices = vec![[[0; 32]; 3]; threads_per_block.div_ceil(32) as usize];
        for thread in 0..threads_per_block as usize {
            let indices = coordinates(thread as u64, launch.block);
            (0..3).for_each(|axis| thread_indices[thread / 32][axis][thread % 32] = indices[axis]);
        }
        let mut params = vec![0; kernel.param_bytes.next_multiple_of(16) / 8 + 1];
        let given = &launch.params[..kernel.param_bytes];
        bytemuck::cast_slice_mut(&mut params)[..given.len()].copy_from_slice(given);
        Self {
            program,
            kernel_index,
            kernel,
            code,
            launch,
            cluster_shape,
            cluster_counts,
            clusters,
            blocks_per_cluster: cluster_shape.iter().product::<u32>() as usize,
            threads_per_block,
            warps_per_block: thread_indices.len(),
            thread_indices,
            params,
            workspace: Default::default(),
            races: GlobalRaces::new(clusters),
            children: Mutex::default(),
            stopped: AtomicBool::new(false),
        }
    }

    #[inline]
    pub fn param(&self, field: Field) -> u64 {
        let bytes = &bytemuck::cast_slice(&self.params)[field.offset as usize..][..8];
        extend(bytemuck::pod_read_unaligned(bytes), field.bits, field.signed)
    }

    pub fn workspace(&self) -> Option<Region> {
        let (start, len) =
            (self.workspace.as_ptr().expose_provenance(), size_of_val(&self.workspace));
        self.launch
            .cooperative
            .then(|| Region::new(start as u64, len as u64, Permission::ReadWrite))
    }

    /// The index in the grid of a cluster's block.
    pub fn block_index(&self, cluster: u64, rank: usize) -> [u32; 3] {
        let corner = coordinates(cluster, self.cluster_counts);
        let within = coordinates(rank as u64, self.cluster_shape);
        std::array::from_fn(|axis| corner[axis] * self.cluster_shape[axis] + within[axis])
    }

    /// The lines of an operation, for a report.
    pub fn line(&self, pc: u32) -> String {
        self.program.describe(self.code.positions[pc as usize])
    }

    /// " at" and the lines of an access, or nothing if they are not known.
    pub fn site(&self, site: u16) -> String {
        let position = self.code.sites.get(usize::from(site));
        position.map_or(String::new(), |&at| format!(" at {}", self.program.describe(at)))
    }

    pub fn is_cancelled(&self) -> bool {
        self.launch.cancel.is_some_and(|flag| flag.load(Relaxed))
    }

    /// The addresses of the shared variable at or before `address`, and its name.
    #[inline]
    pub fn shared_variable(&self, address: u64) -> (std::ops::Range<u64>, &str) {
        let (start, fixed) = (self.code.dynamic_shared_start, &self.code.shared);
        let after = fixed.partition_point(|(range, _)| range.start <= address);
        match fixed.get(after.saturating_sub(1)) {
            Some((range, name)) if address < start => (range.clone(), name),
            _ => (
                start..start + u64::from(self.launch.dynamic_shared_bytes),
                "dynamic shared memory",
            ),
        }
    }
}
