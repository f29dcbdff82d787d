//! The values of special registers.

use std::sync::LazyLock;
use std::time::Instant;

use super::machine::Machine;
use crate::code::{Slot, Special};

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

impl Machine<'_, '_> {
    #[inline(always)]
    pub fn read_special(&mut self, special: Special, d: Slot, mask: u32) {
        let (grid, place, launch) = (self.grid, self.place, self.grid.launch);
        let value = match special {
            Special::Lane => return self.warp.registers.write(d, mask, |lane| lane as u64),
            Special::Thread(axis) => {
                let indices = &grid.thread_indices[self.index][axis];
                return self.warp.registers.write(d, mask, |lane| indices[lane].into());
            }
            Special::BlockSize(axis) => launch.block[axis].into(),
            Special::Block(axis) => place.block[axis].into(),
            Special::GridSize(axis) => launch.grid[axis].into(),
            Special::Cluster(axis) => (place.block[axis] / grid.cluster_shape[axis]).into(),
            Special::Clusters(axis) => grid.cluster_counts[axis].into(),
            Special::BlockInCluster(axis) => (place.block[axis] % grid.cluster_shape[axis]).into(),
            Special::ClusterSize(axis) => grid.cluster_shape[axis].into(),
            Special::Rank => place.rank as u64,
            Special::Ranks => grid.blocks_per_cluster as u64,
            Special::ExplicitCluster => {
                let explicit = launch.cluster.or(grid.kernel.required_cluster).is_some();
                u64::from(explicit).wrapping_neg()
            }
            Special::Warp => self.index as u64,
            Special::Multiprocessor => place.cluster % u64::from(launch.multiprocessors.max(1)),
            Special::Multiprocessors => launch.multiprocessors.into(),
            Special::DynamicShared => launch.dynamic_shared_bytes.into(),
            Special::TotalShared => {
                grid.kernel.static_shared_bytes as u64 + u64::from(launch.dynamic_shared_bytes)
            }
            Special::Time(shift) => EPOCH.elapsed().as_nanos() as u64 >> shift,
            Special::Workspace(shift) => grid.workspace().map_or(0, |region| region.start >> shift),
        };
        self.warp.registers.broadcast(d, mask, value);
    }
}
