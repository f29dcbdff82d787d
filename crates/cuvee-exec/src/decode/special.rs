//! Special registers.

use super::lowering::Lowering;
use super::{Kind, Lowered, Slot, Special, unsupported};
use crate::execute::window;

impl Lowering<'_, '_, '_> {
    pub fn special(&mut self, name: &str, wide: bool) -> Lowered<Slot> {
        let by_lane = |f: fn(u32) -> u32| std::array::from_fn(|lane| f(lane as u32).into());
        let fixed: [u64; 32] = match name {
            "%laneid" => by_lane(|lane| lane),
            "%lanemask_eq" => by_lane(|lane| 1 << lane),
            "%lanemask_lt" => by_lane(|lane| !(u32::MAX << lane)),
            "%lanemask_le" => by_lane(|lane| !(u32::MAX << lane << 1)),
            "%lanemask_ge" => by_lane(|lane| u32::MAX << lane),
            "%lanemask_gt" => by_lane(|lane| u32::MAX << lane << 1),
            "%nwarpid" => [64; 32],
            "%gridid" => [1; 32],
            "%envreg0" | "%current_graph_exec" => [0; 32],
            // Cooperative groups keep the state of tiles larger than a warp here.
            "%reserved_smem_offset_1" => {
                let shared = &mut self.unit.code.shared;
                if shared.first().is_none_or(|(range, _)| *range != window::RESERVED_SHARED) {
                    shared.insert(0, (window::RESERVED_SHARED, "reserved shared memory".into()));
                }
                [window::RESERVED_SHARED.start; 32]
            }
            _ => {
                let Some(special) = varying(name) else {
                    return unsupported(&format!("`{name:.80}` is not implemented"));
                };
                let slot = self.temp(wide);
                self.emit(Kind::Special(special), &[slot], &[]);
                return Ok(slot);
            }
        };
        Ok(self.constant_row(&fixed, wide))
    }
}

fn varying(name: &str) -> Option<Special> {
    if let Some((stem, axis)) = name.split_once('.') {
        let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
        return Some(match stem {
            "%tid" => Special::Thread(axis),
            "%ntid" => Special::BlockSize(axis),
            "%ctaid" => Special::Block(axis),
            "%nctaid" => Special::GridSize(axis),
            "%clusterid" => Special::Cluster(axis),
            "%nclusterid" => Special::Clusters(axis),
            "%cluster_ctaid" => Special::BlockInCluster(axis),
            "%cluster_nctaid" => Special::ClusterSize(axis),
            _ => return None,
        });
    }
    Some(match name {
        "%cluster_ctarank" => Special::Rank,
        "%cluster_nctarank" => Special::Ranks,
        "%is_explicit_cluster" => Special::ExplicitCluster,
        "%warpid" => Special::Warp,
        "%smid" => Special::Multiprocessor,
        "%nsmid" => Special::Multiprocessors,
        "%dynamic_smem_size" => Special::DynamicShared,
        "%total_smem_size" => Special::TotalShared,
        "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => Special::Time(0),
        "%clock_hi" | "%globaltimer_hi" => Special::Time(32),
        "%envreg1" => Special::Workspace(32),
        "%envreg2" => Special::Workspace(0),
        _ => return None,
    })
}
