//! Special registers.

use super::bits::{SHIFT_LEFT, XOR};
use super::lowering::Lowering;
use super::{Kind, Lowered, Slot, Special, unsupported};
use crate::code::window;

impl Lowering<'_, '_, '_> {
    pub fn special(&mut self, name: &str, wide: bool) -> Lowered<Slot> {
        let fixed = match name {
            "%lanemask_eq" => return Ok(self.lane_mask(1, false)),
            "%lanemask_ge" => return Ok(self.lane_mask(u32::MAX, false)),
            "%lanemask_lt" => return Ok(self.lane_mask(u32::MAX, true)),
            "%lanemask_gt" => return Ok(self.lane_mask(u32::MAX << 1, false)),
            "%lanemask_le" => return Ok(self.lane_mask(u32::MAX << 1, true)),
            "%nwarpid" => 64,
            "%gridid" => 1,
            "%envreg0" | "%current_graph_exec" => 0,
            // Cooperative groups keep the state of tiles larger than a warp here.
            "%reserved_smem_offset_1" => {
                let shared = &mut self.unit.code.shared;
                if shared.first().is_none_or(|(range, _)| *range != window::RESERVED_SHARED) {
                    shared.insert(0, (window::RESERVED_SHARED, "reserved shared memory".into()));
                }
                window::RESERVED_SHARED.start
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
        Ok(self.constant(fixed, wide))
    }

    /// `bits` shifted left by the lane's number, and perhaps `inverted`.
    fn lane_mask(&mut self, bits: u32, inverted: bool) -> Slot {
        let (lane, bits) = (self.temp(false), self.constant(bits.into(), false));
        self.emit(Kind::Special(Special::Lane), &[lane], &[]);
        let mask = self.derived(SHIFT_LEFT, &[bits, lane]);
        let flip = self.constant(u64::from(inverted).wrapping_neg(), false);
        self.derived(XOR, &[mask, flip])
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
        "%laneid" => Special::Lane,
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
