//! The blocks that one host thread runs together: a cluster, which is usually a single block.

use std::collections::HashSet;

use super::barrier::{BARRIERS, BarrierState, WarpResult};
use super::grid::Grid;
use super::machine::{Machine, Pause};
use super::shared::SharedMemory;
use super::warp::Warp;
use super::worker::Host;
use crate::check::Clock;
use crate::code::BarrierAction;
use crate::fault::{Problem, problem};
use crate::lanes::{first_lane, lanes};
use crate::number::low_bits;
use crate::simd::{Simd, with_simd};
use crate::{Fault, FaultKind};

#[derive(Default)]
pub(super) struct Place {
    /// The cluster's number in the grid.
    pub cluster: u64,
    pub rank: usize,
    pub block: [u32; 3],
}

/// Its sets of warps are bit masks.
#[derive(Default)]
pub(super) struct Block<'g> {
    pub place: Place,
    pub warps: Vec<Warp<'g>>,
    pub live: u32,
    pub runnable: u32,
    pub barriers: [BarrierState; BARRIERS],
    /// The barriers that some warp has arrived at.
    pub open: u32,
    /// Pairs of a barrier and an exiting thread's last store that were found harmless.
    pub allowed_exits: HashSet<(u32, u32)>,
    /// At the cluster's barrier: the warps that have arrived, that wait, and that need not wait.
    arrived: u32,
    waiting: u32,
    cleared: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    /// Every warp that can run is spinning.
    Waiting,
    Busy,
    Done,
}

pub(super) struct Cluster<'g> {
    blocks: Vec<Block<'g>>,
    shared: SharedMemory,
    clock: Clock,
    pub number: u64,
}

impl<'g> Block<'g> {
    /// Gives each runnable warp a turn, and again while no other block needs one. Returns the warps
    /// that stopped because they spin, and those whose time was up.
    /// `clock` is that of the cluster's barrier.
    #[inline(always)]
    fn take_turns(
        &mut self,
        simd: Simd,
        grid: &'g Grid<'g>,
        host: &mut Host<'g>,
        shared: &mut SharedMemory,
        clock: &mut Clock,
    ) -> WarpResult<[u32; 2]> {
        let (mut waiting, mut busy, mut synced) = (0, 0, 0);
        let mut turns = self.runnable;
        while turns != 0 {
            let index = first_lane(turns);
            let (place, warp, bit) = (&self.place, &mut self.warps[index], 1 << index);
            let mut machine = Machine { grid, host, shared, place, warp, index };
            match machine.run(simd).map_err(|why| (index, why))? {
                Pause::Waiting => waiting |= bit,
                Pause::Busy => busy |= bit,
                Pause::Streaming => {}
                Pause::Exited => {
                    (self.live, self.runnable) = (self.live & !bit, self.runnable & !bit);
                    if self.open != 0 {
                        self.release_complete(grid, &mut shared.clocks)?;
                    }
                }
                Pause::AtPlainBarrier => synced |= bit,
                Pause::Arrived => {
                    let arrival = machine.arrival().map_err(|why| (index, why))?;
                    match arrival.barrier.action {
                        BarrierAction::ClusterArrive => {
                            let in_cluster = machine.cluster_warp();
                            self.arrived |= bit;
                            shared.clocks.release(in_cluster, clock);
                            self.warps[index].pass_barrier(grid.code, [0; 2]);
                        }
                        BarrierAction::ClusterWait => {
                            (self.waiting, self.runnable) =
                                (self.waiting | bit, self.runnable & !bit);
                        }
                        _ => self.arrive(grid, &mut shared.clocks, index, arrival)?,
                    }
                }
            }
            turns &= !bit;
            if turns == 0 && synced != 0 {
                self.arrive_plainly(grid, &mut shared.clocks, std::mem::take(&mut synced))?;
            }
            if turns | waiting | busy == 0 && grid.blocks_per_cluster == 1 {
                turns = self.runnable;
            }
        }
        Ok([waiting, busy])
    }
}

impl<'g> Cluster<'g> {
    pub fn new(grid: &'g Grid<'g>) -> Self {
        let warp = |_| Warp::new(grid);
        let block =
            |_| Block { warps: (0..grid.warps_per_block).map(warp).collect(), ..Block::default() };
        let blocks = (0..grid.blocks_per_cluster).map(block).collect();
        Self { blocks, shared: SharedMemory::new(grid), clock: Clock::default(), number: 0 }
    }

    /// Whether it can serve another cluster: its logical time must not run out meanwhile.
    pub fn is_reusable(&self) -> bool {
        self.shared.clocks.now < u32::MAX / 2
    }

    pub fn start(&mut self, grid: &Grid<'g>, number: u64) {
        self.number = number;
        self.shared.clocks.start_cluster();
        if let Some(async_ops) = &mut self.shared.async_ops {
            async_ops.reset(grid);
        }
        for (rank, block) in self.blocks.iter_mut().enumerate() {
            block.place = Place { cluster: number, rank, block: grid.block_index(number, rank) };
            block.live = low_bits(grid.warps_per_block as u32) as u32;
            (block.runnable, block.arrived, block.cleared) = (block.live, 0, 0);
            for (first, warp) in (0..).step_by(32).zip(&mut block.warps) {
                warp.start(low_bits(grid.threads_per_block - first) as u32);
            }
        }
    }

    /// Runs the warps in turn, until all have exited or one has run for long.
    pub fn advance(
        &mut self,
        grid: &'g Grid<'g>,
        host: &mut Host<'g>,
    ) -> Result<Progress, Box<Fault>> {
        loop {
            let (mut paused, mut only_waiting) = (false, true);
            for rank in 0..self.blocks.len() {
                let (block, shared) = (&mut self.blocks[rank], &mut self.shared);
                let round = with_simd(
                    #[inline(always)]
                    |simd| block.take_turns(simd, grid, host, shared, &mut self.clock),
                );
                let [waiting, busy] =
                    round.map_err(|(warp, why)| self.fault(grid, rank, warp, *why))?;
                paused |= waiting | busy != 0;
                only_waiting &= waiting == self.blocks[rank].runnable;
            }
            if self.blocks.iter().any(|block| block.arrived | block.waiting != 0) {
                self.release_cluster_barrier(grid);
            }
            if paused {
                return Ok(if only_waiting { Progress::Waiting } else { Progress::Busy });
            }
            if self.blocks.iter().all(|block| block.runnable == 0) {
                let Some(stuck) = self.blocks.iter().find(|block| block.live != 0) else {
                    return Ok(Progress::Done);
                };
                let warp = first_lane(stuck.live);
                let why =
                    "it never completes, because the threads that it waits for wait at another";
                let why =
                    problem(FaultKind::DivergentBarrier, first_lane(stuck.warps[warp].live), why);
                return Err(self.fault(grid, stuck.place.rank, warp, *why));
            }
        }
    }

    fn release_cluster_barrier(&mut self, grid: &Grid<'g>) {
        let complete = self.blocks.iter().all(|block| block.live & !block.arrived == 0);
        for block in &mut self.blocks {
            if complete {
                block.cleared = std::mem::take(&mut block.arrived);
            }
            let passing = block.waiting & block.cleared;
            for warp in lanes(passing) {
                self.shared
                    .clocks
                    .acquire(block.place.rank * grid.warps_per_block + warp, &self.clock);
                block.warps[warp].pass_barrier(grid.code, [0; 2]);
            }
            (block.waiting, block.cleared) = (block.waiting & !passing, block.cleared & !passing);
            block.runnable |= passing;
        }
    }

    #[cold]
    fn fault(&self, grid: &Grid<'g>, rank: usize, warp: usize, why: Problem) -> Box<Fault> {
        let block = &self.blocks[rank];
        Box::new(grid.fault(block.place.block, warp, &block.warps[warp], why))
    }
}
