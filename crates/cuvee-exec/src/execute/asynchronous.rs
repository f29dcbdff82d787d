//! Asynchronous copies and products that are under way.
//!
//! Each finishes as late as it may: when a thread waits for its group, or for a barrier that cannot
//! complete without it. Until then what it brings is not in shared memory, and touching what it uses
//! is reported.

use std::ops::Range;

use super::cells::Located;
use super::grid::Grid;
use super::machine::Machine;
use super::scalar::mbarrier;
use super::shared::SharedMemory;
use crate::check::{Accessor, Hazard, Hazards, WarpAccess};
use crate::code::{Access, MbarrierOp, Queue, Space};
use crate::fault::{Checked, problem};
use crate::lanes::{first_lane, lanes, lanes_where};
use crate::{FaultKind, limits};

/// The most stores to global memory that are watched at once. Few kernels ever wait for them.
const MOST_STORES: usize = 8;

/// One lane's access to shared memory.
struct Piece {
    offset: u32,
    bytes: u8,
    lane: u8,
    /// What it writes.
    data: Option<[u64; 2]>,
}

impl Piece {
    fn range(&self) -> Range<usize> {
        self.offset as usize..self.offset as usize + usize::from(self.bytes)
    }
}

/// What makes an operation finish.
pub(super) enum Trigger {
    /// A wait by these lanes, each for its group.
    Wait { queue: Queue, lanes: u32, groups: [u32; 32] },
    /// A wait at the barrier at this offset. It counts `bytes`, and the arrivals of `lanes`, whose
    /// earlier copies finish with it.
    Barrier { offset: u32, bytes: u32, lanes: u32 },
}

/// A copy or a product that a warp has started.
struct AsyncOp {
    warp: usize,
    site: u16,
    trigger: Trigger,
    pieces: Vec<Piece>,
    /// What it has stored in global memory, which is not there yet on a GPU.
    stored: Vec<Range<u64>>,
}

/// A warp's progress through its groups, which `commit_group` closes and `wait_group` waits for.
#[derive(Clone, Default)]
pub(super) struct WarpGroups {
    /// How many groups each lane has committed, by queue.
    pub committed: [[u32; 32]; 3],
    /// How many groups of products have been waited for.
    pub products_done: u32,
    /// For each tracked register, the group of the product that writes it, and that product's site.
    pub results: Vec<Option<(u32, u16)>>,
    pub has_fenced: bool,
}

/// The asynchronous work of one cluster.
pub(super) struct AsyncOps {
    /// Oldest first.
    under_way: Vec<AsyncOp>,
    /// The accesses of the one that is being started.
    pieces: Vec<Piece>,
    stored: Vec<Range<u64>>,
    piece_count: usize,
    pub hazards: Hazards,
    pub warps: Vec<WarpGroups>,
}

impl AsyncOps {
    pub fn new(grid: &Grid<'_>, shared_bytes: usize) -> Self {
        Self {
            under_way: Vec::new(),
            pieces: Vec::new(),
            stored: Vec::new(),
            piece_count: 0,
            hazards: Hazards::new(shared_bytes),
            warps: vec![WarpGroups::default(); grid.blocks_per_cluster * grid.warps_per_block],
        }
    }

    /// Forgets what the last cluster left unfinished.
    pub fn reset(&mut self, grid: &Grid<'_>) {
        for piece in self.under_way.drain(..).flat_map(|operation| operation.pieces) {
            self.hazards.finish(piece.range(), piece.data.is_some());
        }
        self.piece_count = 0;
        self.hazards.fence();
        let results = vec![None; grid.code.tracked_registers as usize];
        self.warps.fill(WarpGroups { results, ..WarpGroups::default() });
    }
}

impl SharedMemory {
    /// Only a kernel that has asynchronous work asks for it.
    pub fn async_ops(&mut self) -> &mut AsyncOps {
        self.async_ops.as_mut().expect("the kernel is asynchronous")
    }
}

impl Machine<'_, '_> {
    pub fn groups(&mut self) -> &mut WarpGroups {
        let warp = self.cluster_warp();
        &mut self.shared.async_ops().warps[warp]
    }

    #[cold]
    pub fn hazard(&self, lane: usize, why: String) -> Checked {
        match self.grid.launch.check_races {
            true => self.tolerate(problem(FaultKind::AsyncHazard, lane, why)),
            false => Ok(()),
        }
    }

    /// Checks an access to shared memory against the operations under way. An asynchronous one joins the next to be
    /// [started](Self::start_async), with the staged values if it `writes`.
    #[inline(never)]
    pub fn check_async_shared(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        writes: bool,
    ) -> Checked {
        let shift = at.shift.wrapping_sub(self.shared.host_address());
        let (async_ops, staging, mut found) = (self.shared.async_ops(), &self.host.staging, None);
        for lane in lanes(at.mask) {
            let piece = Piece {
                offset: at.addresses[lane].wrapping_add(shift) as u32,
                bytes: at.bytes as u8,
                lane: lane as u8,
                data: writes.then(|| [staging[0][lane], staging[1][lane]]),
            };
            let hazard =
                async_ops.hazards.access(piece.range(), writes, access.asynchronous, access.site);
            found = found.or(hazard.map(|hazard| (lane, hazard)));
            if access.asynchronous {
                async_ops.pieces.push(piece);
            }
        }
        let Some((lane, hazard)) = found else { return Ok(()) };
        let own = self.shared_access(at, lane, if writes { "write" } else { "read" });
        let (missing, other, site) = match hazard {
            Hazard::UnfinishedRead(site) => ("wait", "an asynchronous read", site),
            Hazard::UnfinishedWrite(site) => ("wait", "an asynchronous copy", site),
            Hazard::UnfencedStore(site) => ("`fence.proxy.async`", "a write", site),
        };
        self.hazard(
            lane,
            format!("no {missing} separates {own} from {other}{}", self.grid.site(site)),
        )
    }

    /// The same for global memory, where a store has only to wait before it is read.
    #[inline(never)]
    pub fn check_async_stores(
        &mut self,
        access: &Access,
        at: &Located<'_>,
        writes: bool,
    ) -> Checked {
        let (async_ops, (start, end)) = (self.shared.async_ops(), at.hull);
        if writes {
            match async_ops.stored.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => async_ops.stored.push(start..end),
            }
            return Ok(());
        }
        let stores = async_ops.under_way.iter().filter(|operation| !operation.stored.is_empty());
        let found = stores.rev().take(MOST_STORES).find_map(|operation| {
            let near =
                operation.stored.iter().filter(|range| range.start < end && start < range.end);
            let mut hits =
                near.map(|range| at.mask & lanes_where(|lane| range.contains(&at.addresses[lane])));
            Some((first_lane(hits.find(|&hit| hit != 0)?), operation.site))
        });
        let Some((lane, site)) = found else { return Ok(()) };
        let (place, other) = (self.host.regions.describe(at.addresses[lane]), self.grid.site(site));
        let own = format!("a {}-byte read {place}", access.bytes());
        self.hazard(lane, format!("no wait separates {own} from an asynchronous copy{other}"))
    }

    /// The trigger for work that `lanes` add to their current groups.
    pub fn in_group(&mut self, queue: Queue, lanes: u32) -> Trigger {
        Trigger::Wait { queue, lanes, groups: self.groups().committed[queue as usize] }
    }

    /// Makes one operation of the asynchronous accesses since the last.
    pub fn start_async(&mut self, site: u16, trigger: Trigger) {
        let (warp, async_ops) = (self.cluster_warp(), self.shared.async_ops());
        let (pieces, stored) =
            (std::mem::take(&mut async_ops.pieces), std::mem::take(&mut async_ops.stored));
        async_ops.piece_count += pieces.len();
        async_ops.under_way.push(AsyncOp { warp, site, trigger, pieces, stored });
        // A kernel that never waits must not fill the host's memory.
        while self.shared.async_ops().under_way.len() > limits::UNFINISHED_OPERATIONS
            || self.shared.async_ops().piece_count > limits::UNFINISHED_PIECES
        {
            self.finish_async(0, u32::MAX, false);
        }
    }

    /// Finishes what `mask` does in an operation. Returns true if that leaves nothing, and it is gone.
    fn finish_async(&mut self, index: usize, mask: u32, keeps_stores: bool) -> bool {
        let operation = &mut self.shared.async_ops().under_way[index];
        let (site, owner) = (operation.site, operation.warp);
        let pieces: Vec<Piece> =
            operation.pieces.extract_if(.., |piece| mask >> piece.lane & 1 != 0).collect();
        let (signal, left) = match &mut operation.trigger {
            Trigger::Wait { lanes, .. } => {
                *lanes &=
                    if keeps_stores && !operation.stored.is_empty() { u32::MAX } else { !mask };
                (None, *lanes)
            }
            &mut Trigger::Barrier { offset, bytes, lanes } => (Some((offset, bytes, lanes)), 0),
        };
        self.shared.async_ops().piece_count -= pieces.len();
        if left == 0 {
            self.shared.async_ops().under_way.remove(index);
        }
        // The data counts as written now, by the warp that waits for it.
        let first = Accessor::new(self.shared.clocks.now, self.cluster_warp() * 32, false, site);
        for piece in pieces {
            self.shared.async_ops().hazards.finish(piece.range(), piece.data.is_some());
            let Some(data) = piece.data else { continue };
            self.shared.bytes()[piece.range()]
                .copy_from_slice(&bytemuck::bytes_of(&data)[..piece.bytes.into()]);
            self.shared.overwrite(&WarpAccess {
                start: piece.offset,
                end: piece.range().end as u32,
                scattered: None,
                mask: 1 << piece.lane,
                bytes: piece.bytes.into(),
                first,
                horizon: self.shared.clocks.horizon(self.place.rank),
            });
        }
        if let Some((offset, bytes, arriving)) = signal {
            self.finish_groups(index, owner, false, |queue, _| {
                if queue == Queue::Copies { arriving } else { 0 }
            });
            let sources = [
                self.shared.barrier(offset),
                arriving.count_ones().into(),
                bytes.wrapping_neg().into(),
                0,
            ];
            let state = mbarrier::compute(MbarrierOp::Update { leave: false }, sources);
            self.shared.bytes()[offset as usize..][..8].copy_from_slice(&state.to_ne_bytes());
            self.publish(false);
        }
        left == 0
    }

    /// Among the first `end` operations, finishes the lanes that `due` picks in those of a warp's groups.
    fn finish_groups(
        &mut self,
        mut end: usize,
        warp: usize,
        keeps_stores: bool,
        due: impl Fn(Queue, &[u32; 32]) -> u32,
    ) {
        let mut index = 0;
        while index < end {
            let operation = &self.shared.async_ops().under_way[index];
            let mask = match &operation.trigger {
                Trigger::Wait { queue, lanes, groups } if operation.warp == warp => {
                    lanes & due(*queue, groups)
                }
                _ => 0,
            };
            if mask != 0 && self.finish_async(index, mask, keeps_stores) {
                end -= 1
            } else {
                index += 1
            }
        }
    }

    /// Finishes all but the `newest` committed groups of the lanes in `mask`.
    pub fn wait_for_groups(&mut self, queue: Queue, newest: u32, only_reads: bool, mask: u32) {
        let groups = self.groups();
        let committed = groups.committed[queue as usize];
        if queue == Queue::Products {
            groups.products_done = groups.products_done.max(committed[0].saturating_sub(newest));
        }
        let end = self.shared.async_ops().under_way.len();
        self.finish_groups(end, self.cluster_warp(), only_reads, |own_queue, groups| {
            let due = lanes_where(|lane| committed[lane].wrapping_sub(groups[lane]) > newest);
            if own_queue == queue { mask & due } else { 0 }
        });
    }

    /// Finishes the operations that a barrier counts, until it is past the phase of this parity.
    pub fn finish_for_barrier(&mut self, barrier: u32, parity: u64) {
        let is_counted = |operation: &AsyncOp| match operation.trigger {
            Trigger::Barrier { offset, .. } => offset == barrier,
            Trigger::Wait { .. } => false,
        };
        let has_passed = MbarrierOp::HasPassed { bit: 0 };
        while mbarrier::compute(has_passed, [self.shared.barrier(barrier), parity, 0, 0]) == 0
            && let Some(index) = self.shared.async_ops().under_way.iter().position(is_counted)
        {
            self.finish_async(index, u32::MAX, false);
        }
    }

    /// Where in the cluster's shared memory a lane's barrier is.
    pub fn locate_barrier(&mut self, access: &Access, address: u64, lane: usize) -> Checked<u32> {
        let mut offset = None;
        self.with_lanes(
            access,
            (&[address; 32], 1 << lane),
            access.usage(false, false),
            &mut |machine, at| {
                let shift = at.shift.wrapping_sub(machine.shared.host_address());
                offset = (at.space == Space::Shared).then_some(address.wrapping_add(shift) as u32);
                Ok(())
            },
        )?;
        offset.ok_or_else(|| {
            problem(FaultKind::OutOfBounds, lane, "its barrier is not in shared memory")
        })
    }
}
