//! Runs a [`Task`].

use super::asynchronous::Trigger;
use super::machine::Machine;
use crate::FaultKind;
use crate::code::{Action, Factor, Task};
use crate::fault::{Checked, problem};
use crate::lanes::{first_lane, lanes};

impl Machine<'_, '_> {
    #[inline(never)]
    pub fn run_task(&mut self, task: &Task, mask: u32) -> Checked {
        let src = &task.src[..];
        match task.action {
            Action::LoadMatrices { .. }
            | Action::StoreMatrices { .. }
            | Action::Transpose
            | Action::Multiply { .. } => return self.run_with_whole_warp(task, mask),
            Action::Texture(ref op) => self.run_texture_op(op, task, mask)?,
            // There is nothing to order or to wait for.
            _ if self.shared.async_ops.is_none() => {}
            Action::Copy { ref to, ref from } => self.copy_small(to, from, src, mask)?,
            Action::Bulk(ref copy) => {
                lanes(mask).try_for_each(|lane| self.copy_bulk(copy, src, lane))?
            }
            Action::Commit(queue) => {
                let committed = &mut self.groups().committed[queue as usize];
                lanes(mask).for_each(|lane| committed[lane] = committed[lane].wrapping_add(1));
            }
            Action::Wait { queue, newest, only_reads } => {
                self.wait_for_groups(queue, newest, only_reads, mask)
            }
            Action::ArriveAfterCopies(ref barrier) => {
                let addresses = self.addresses(barrier, src[0]);
                for lanes in super::collective::partition(mask, &addresses) {
                    let lane = first_lane(lanes);
                    let offset = self.locate_barrier(barrier, addresses[lane], lane)?;
                    // The arrival also orders what the warp did before it.
                    self.publish(false);
                    self.start_async(barrier.site, Trigger::Barrier { offset, bytes: 0, lanes });
                }
            }
            Action::FinishForBarrier { ref barrier, bit } => {
                let addresses = self.addresses(barrier, src[0]);
                for lane in super::collective::partition(mask, &addresses).map(first_lane) {
                    let offset = self.locate_barrier(barrier, addresses[lane], lane)?;
                    self.finish_for_barrier(offset, self.warp.registers.lane(src[1], lane) >> bit);
                }
            }
            Action::ProxyFence => self.shared.async_ops().hazards.fence(),
            Action::ProductFence => self.groups().has_fenced = true,
        }
        Ok(())
    }

    fn run_with_whole_warp(&mut self, task: &Task, mask: u32) -> Checked {
        if mask != u32::MAX {
            let why =
                format!("it needs the whole warp, and lanes {:#010x} do not take part", !mask);
            return Err(problem(FaultKind::DivergentBarrier, first_lane(mask), why));
        }
        match &task.action {
            Action::LoadMatrices { access, transposed } => {
                self.load_matrices(task, access, *transposed)?
            }
            Action::StoreMatrices { access, transposed } => {
                self.store_matrices(task, access, *transposed)?
            }
            Action::Multiply { product, factors, tracked } => {
                self.multiply(task, product, factors)?;
                if let (Some(results), Factor::Shared { access, .. }) = (tracked, factors[1]) {
                    self.start_product(access.site, results)?;
                }
            }
            _ => self.transpose(task),
        }
        // Which lane touches which bytes is not the kernel's choice, so none of them may race afterwards.
        self.shared.clocks.whole_warp_meets(self.cluster_warp());
        Ok(())
    }
}
