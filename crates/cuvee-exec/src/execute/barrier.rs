//! A block's barriers, and the ways in which threads can miss one.

use std::collections::HashSet;

use super::cluster::Block;
use super::grid::Grid;
use super::machine::Machine;
use super::warp::{State, Warp};
use crate::FaultKind::{DivergentBarrier, Invalid};
use crate::check::{Clock, Clocks};
use crate::code::{Barrier, BarrierAction, Code, Kind};
use crate::fault::{Checked, Problem, problem};
use crate::lanes::{first_lane, lanes, lanes_where};

/// The barriers that a kernel can name.
const NAMED_BARRIERS: usize = 16;
/// After those comes one for each warpgroup.
pub(super) const BARRIERS: usize = NAMED_BARRIERS + 8;

/// All live lanes of a warp, at one barrier.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub barrier: Barrier,
    number: usize,
    /// The threads that it waits for; 0 means the whole block.
    threads: u32,
    pc: u32,
    /// How many lanes gave a true predicate, and how many a false one.
    votes: [u32; 2],
}

/// The warps that have arrived at a barrier.
#[derive(Default)]
pub(super) struct BarrierState {
    first: Option<Arrival>,
    arrivals: u32,
    waiting: u32,
    votes: [u32; 2],
    clock: Clock,
}

impl Machine<'_, '_> {
    /// Called when no path can run.
    pub fn arrival(&mut self) -> Checked<Arrival> {
        let (code, mut whole) = (self.grid.code, None::<Arrival>);
        self.warp.paths.sort_by_key(|path| path.state != State::AtBarrier);
        for index in 0..self.warp.paths.len() {
            let path = self.warp.paths[index];
            self.warp.enter(&path);
            let (op, lane, registers) =
                (&code.ops[path.pc as usize], first_lane(path.mask), &self.warp.registers);
            let Kind::Barrier(barrier) = op.kind else {
                let members = registers.lane(op.src[0], lane) as u32 & self.warp.live & !path.mask;
                let why =
                    format!("lanes {members:#010x} are in the member mask, but wait elsewhere");
                return Err(problem(DivergentBarrier, lane, why));
            };
            let [number, threads] = [0, 1].map(|index| registers.lane(op.src[index], lane));
            if number >= NAMED_BARRIERS as u64 || threads % 32 != 0 {
                let why = format!("there is no barrier {number} for {threads} threads");
                return Err(problem(Invalid, lane, why));
            }
            let (number, threads) = match barrier.action {
                BarrierAction::Warpgroup => (NAMED_BARRIERS + self.index / 4, 128),
                _ => (number as usize, threads as u32),
            };
            let first = whole.get_or_insert(Arrival {
                barrier,
                number,
                threads,
                pc: path.pc,
                votes: [0; 2],
            });
            if first.pc != path.pc && (barrier.aligned || first.barrier != barrier)
                || first.number != number
            {
                let why = format!("other lanes of the warp wait at {}", self.grid.line(first.pc));
                return Err(problem(DivergentBarrier, lane, why));
            }
            let yes = if barrier.action == BarrierAction::Sync {
                0
            } else {
                lanes_where(|lane| registers.lane(op.src[2], lane) != 0)
            };
            first.votes[0] += (path.mask & yes).count_ones();
            first.votes[1] += (path.mask & !yes).count_ones();
        }
        Ok(whole.expect("a live warp has a path"))
    }
}

impl Warp<'_> {
    /// Moves all paths past the barrier that they wait at.
    #[inline]
    pub fn pass_barrier(&mut self, code: &Code, votes: [u32; 2]) {
        if self.together_at.is_none() {
            self.pass_barrier_in_parts(code, votes);
        }
        self.last_store = (0, 0);
    }

    #[inline(never)]
    fn pass_barrier_in_parts(&mut self, code: &Code, [yes, no]: [u32; 2]) {
        while let Some(index) = self.paths.iter().position(|path| path.state == State::AtBarrier) {
            let path = self.paths.swap_remove(index);
            let op = &code.ops[path.pc as usize];
            let result = match op.kind {
                Kind::Barrier(Barrier { action: BarrierAction::Count, .. }) => Some(yes.into()),
                Kind::Barrier(Barrier { action: BarrierAction::All, .. }) => {
                    Some(u64::from(no == 0).wrapping_neg())
                }
                Kind::Barrier(Barrier { action: BarrierAction::Any, .. }) => {
                    Some(u64::from(yes > 0).wrapping_neg())
                }
                _ => None,
            };
            if let Some(result) = result {
                self.enter(&path);
                self.registers.broadcast(op.dst[0], path.mask, result);
            }
            self.park(path.step());
        }
    }
}

/// A problem, and the warp that has it.
pub(super) type WarpResult<T = ()> = Result<T, (usize, Box<Problem>)>;

impl Arrival {
    fn plain(pc: u32) -> Self {
        let barrier = Barrier { action: BarrierAction::Sync, aligned: true, plain: true };
        Self { barrier, number: 0, threads: 0, pc, votes: [0; 2] }
    }

    /// Whether every thread of the block must come to this very instruction.
    fn is_for_all(&self) -> bool {
        self.barrier.aligned && self.threads == 0
    }
}

impl Block<'_> {
    /// Like `arrive` for each of `warps`, but quick if they are the whole block, at one barrier.
    #[inline(always)]
    pub fn arrive_plainly(
        &mut self,
        grid: &Grid<'_>,
        clocks: &mut Clocks,
        warps: u32,
    ) -> WarpResult {
        let pc = self.warps[first_lane(warps)].pc;
        let is_simple = |warp: &Warp<'_>| warp.pc == pc && warp.parting_store.is_none();
        let is_whole = warps == self.live && self.open == 0 && grid.blocks_per_cluster == 1;
        if is_whole && self.warps.iter().all(is_simple) {
            clocks.whole_block_meets(0);
            return Ok(());
        }
        lanes(warps).try_for_each(|warp| {
            self.arrive(grid, clocks, warp, Arrival::plain(self.warps[warp].pc))
        })
    }

    #[inline(never)]
    pub fn arrive(
        &mut self,
        grid: &Grid<'_>,
        clocks: &mut Clocks,
        warp: usize,
        arrival: Arrival,
    ) -> WarpResult {
        let barrier = &mut self.barriers[arrival.number];
        let first = barrier.first.get_or_insert(arrival);
        if first.pc != arrival.pc && first.is_for_all() && arrival.is_for_all() {
            let why = format!("other warps wait at the barrier at {}", grid.line(first.pc));
            return Err((warp, problem(DivergentBarrier, first_lane(self.warps[warp].live), why)));
        }
        barrier.arrivals += 1;
        (0..2).for_each(|side| barrier.votes[side] += arrival.votes[side]);
        if arrival.threads != 0 || grid.blocks_per_cluster > 1 {
            clocks.release(self.place.rank * grid.warps_per_block + warp, &mut barrier.clock);
        }
        if arrival.barrier.action == BarrierAction::Arrive {
            self.warps[warp].pass_barrier(grid.code, [0; 2]);
        } else {
            barrier.waiting |= 1 << warp;
            self.runnable &= !(1 << warp);
        }
        self.open |= 1 << arrival.number;
        self.release_complete(grid, clocks)
    }

    /// Releases each barrier that has all its threads. Those that have exited count as arrived.
    #[inline]
    pub fn release_complete(&mut self, grid: &Grid<'_>, clocks: &mut Clocks) -> WarpResult {
        for number in lanes(self.open) {
            let barrier = &mut self.barriers[number];
            let everyone = barrier.waiting == self.live;
            let counted =
                |first: &mut Arrival| first.threads != 0 && barrier.arrivals * 32 >= first.threads;
            let Some(first) = barrier.first.take_if(|first| everyone || counted(first)) else {
                continue;
            };
            if everyone {
                clocks.whole_block_meets(self.place.rank);
            }
            for warp in lanes(barrier.waiting) {
                if !everyone || grid.blocks_per_cluster > 1 {
                    clocks.acquire(self.place.rank * grid.warps_per_block + warp, &barrier.clock);
                }
                self.warps[warp].pass_barrier(grid.code, barrier.votes);
            }
            self.runnable |= std::mem::take(&mut barrier.waiting);
            (barrier.arrivals, barrier.votes) = (0, [0; 2]);
            self.open &= !(1 << number);
            if first.is_for_all() {
                self.check_bypass(grid, first.pc)?;
            }
        }
        Ok(())
    }

    /// Returning early is allowed. Going round a barrier to store in the code after it is not.
    fn check_bypass(&mut self, grid: &Grid<'_>, barrier: u32) -> WarpResult {
        let code = grid.code;
        for (index, warp) in self.warps.iter_mut().enumerate() {
            if let Some((store, lane)) = warp.parting_store.take()
                && store > barrier
                && self.allowed_exits.insert((barrier, store))
                && reaches(code, barrier, store)
                && !reaches(code, store, barrier)
            {
                warp.pc = barrier;
                let why = format!("the thread skipped it, and went on to {}", grid.line(store));
                return Err((index, problem(DivergentBarrier, lane, why)));
            }
        }
        Ok(())
    }
}

fn reaches(code: &Code, from: u32, to: u32) -> bool {
    let (mut pending, mut seen) = (vec![from], HashSet::new());
    while let Some(pc) = pending.pop() {
        if !seen.insert(pc) {
            continue;
        }
        let op = &code.ops[pc as usize];
        match &op.kind {
            Kind::Branch(target) => pending.push(*target),
            Kind::BranchIf { target, .. } => pending.extend([*target, pc + 1]),
            Kind::BranchTable(targets) => pending.extend(targets),
            Kind::Return | Kind::Exit | Kind::Fail(..) => {}
            _ => pending.push(pc + 1),
        }
        pending.extend(op.guard.map(|_| pc + 1));
    }
    seen.contains(&to)
}
