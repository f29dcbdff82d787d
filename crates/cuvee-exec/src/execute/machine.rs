//! The interpreter's loop.

use super::barrier::Arrival;
use super::cluster::Place;
use super::grid::Grid;
use super::shared::SharedMemory;
use super::simd::vectorized;
use super::spin::Verdict;
use super::warp::{Path, State, Warp};
use super::worker::Host;
use super::{first_lane, lanes};
use crate::FaultKind;
use crate::decode::{Kind, Op};
use crate::fault::{Checked, problem};

/// Why a warp stopped.
pub(super) enum Pause {
    Exited,
    Arrived(Arrival),
    /// It spins until another thread acts.
    Waiting,
    /// It lets its neighbours catch up, since they use the memory next to its own.
    Streaming,
    /// Its time is up for now.
    Busy,
}

/// A warp, with all that it can reach.
pub(super) struct Machine<'m, 'g> {
    pub grid: &'g Grid<'g>,
    pub host: &'m mut Host<'g>,
    pub shared: &'m mut SharedMemory,
    pub place: &'m Place,
    pub warp: &'m mut Warp<'g>,
    /// The warp's index in its block.
    pub index: usize,
}

impl<'g> Machine<'_, 'g> {
    /// The warp's index in its cluster.
    #[inline]
    pub fn cluster_warp(&self) -> usize {
        self.place.rank * self.grid.warps_per_block + self.index
    }

    #[inline(always)]
    pub fn run(&mut self) -> Checked<Pause> {
        let mut pause = Pause::Busy;
        loop {
            while let Some(path) = self.warp.take_next() {
                match self.run_path(path)? {
                    Verdict::EndOfSlice => return Ok(Pause::Busy),
                    Verdict::Streaming => return Ok(Pause::Streaming),
                    Verdict::Waiting => pause = Pause::Waiting,
                    _ => {}
                }
            }
            if self.warp.live == 0 {
                return Ok(Pause::Exited);
            }
            // Lanes that have exited may have been all that a collective was waiting for.
            if !self.resolve_collectives() {
                return if self.warp.wake() {
                    Ok(pause)
                } else {
                    self.arrival().map(Pause::Arrived)
                };
            }
        }
    }

    /// Runs a path until it splits, waits or catches up with another.
    #[inline(always)]
    fn run_path(&mut self, mut path: Path) -> Checked<Verdict> {
        self.warp.enter(&path);
        let (ops, meeting_point) = (&self.grid.code.ops[..], self.warp.meeting_point());
        loop {
            let op = &ops[path.pc as usize];
            self.warp.pc = path.pc;
            let registers = &mut self.warp.registers;
            let mask = match op.guard {
                None => path.mask,
                Some((slot, negated)) => {
                    path.mask & (registers.truth(slot) ^ u32::from(negated).wrapping_neg())
                }
            };
            path.pc += 1;
            match &op.kind {
                _ if mask == 0 => {}
                Kind::Rows(f) => registers.compute_rows(f, op.dst[0], &op.src, mask),
                Kind::Lanes(f) => registers.compute_lanes(f, op.dst[0], &op.src, mask),
                Kind::Move => registers.copy(op.dst[0], op.src[0], mask),
                Kind::Load(access) => self.load(op, access, mask)?,
                Kind::Store(access) => self.store(op, access, mask)?,
                &Kind::Special(special) => self.read_special(special, op.dst[0], mask),
                &Kind::Param(field) => registers.broadcast(op.dst[0], mask, self.grid.param(field)),
                Kind::Return if mask == self.warp.live && path.frame == 0 => {
                    self.warp.exit(&path);
                    return Ok(Verdict::Continue);
                }
                &Kind::Branch(target) if mask == path.mask => {
                    let backward = target < std::mem::replace(&mut path.pc, target);
                    let verdict =
                        if backward { self.warp.spin.iterate() } else { Verdict::Continue };
                    if verdict != Verdict::Continue {
                        return Ok(self.resume_later(path, verdict));
                    }
                }
                _ => {
                    if !self.run_in_place(op, mask)? {
                        self.warp.park(Path { mask: path.mask & !mask, ..path });
                        return self.transfer_control(op, Path { pc: path.pc - 1, mask, ..path });
                    }
                }
            }
            if path.pc >= meeting_point {
                return Ok(self.resume_later(path, Verdict::Continue));
            }
        }
    }

    pub fn resume_later(&mut self, path: Path, verdict: Verdict) -> Verdict {
        let yields = matches!(verdict, Verdict::Waiting | Verdict::EndOfTurn);
        self.warp.park(Path { state: if yields { State::Yielded } else { State::Ready }, ..path });
        verdict
    }

    /// Runs one of the rarer operations. Returns false if it moves or stops its lanes instead.
    #[inline(never)]
    fn run_in_place(&mut self, op: &'g Op, mask: u32) -> Checked<bool> {
        match &op.kind {
            Kind::Atomic(access, update) => self.atomic(op, access, update, mask)?,
            Kind::Exchange { access, compares } => self.exchange(op, access, *compares, mask)?,
            Kind::Copy(accesses) => self.copy(op, accesses, mask)?,
            Kind::Collective(collective) => {
                return Ok(vectorized(
                    #[inline(always)]
                    || self.try_collective(op, *collective, mask),
                ));
            }
            Kind::FrameAddress(offset) => {
                let address = offset.wrapping_add(self.warp.frame().base.into());
                self.warp.registers.broadcast(op.dst[0], mask, address);
            }
            &Kind::Fence { whole_grid } => {
                std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
                self.publish(whole_grid);
            }
            Kind::Sleep => self.warp.spin.polled(0),
            Kind::ActiveMask => self.warp.registers.broadcast(op.dst[0], mask, mask.into()),
            Kind::Allocate(align) => self.allocate(op, *align, mask)?,
            Kind::Fail(kind, why) => return Err(problem(*kind, first_lane(mask), &**why)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn transfer_control(&mut self, op: &'g Op, path: Path) -> Checked<Verdict> {
        match &op.kind {
            &Kind::Branch(pc) => {
                let verdict =
                    if pc <= path.pc { self.warp.spin.iterate() } else { Verdict::Continue };
                return Ok(self.resume_later(Path { pc, ..path }, verdict));
            }
            Kind::BranchTable(targets) => {
                let verdict = self.warp.spin.iterate();
                for lane in lanes(path.mask) {
                    let index = self.warp.registers.lane(op.src[0], lane);
                    let Some(&pc) = targets.get(index as usize) else {
                        let why = format!("entry {index} of a jump table with {}", targets.len());
                        return Err(problem(FaultKind::BadCall, lane, why));
                    };
                    self.resume_later(Path { pc, mask: 1 << lane, ..path }, verdict);
                }
                return Ok(verdict);
            }
            Kind::Call(call) => return self.call(op, call, path),
            Kind::Return => self.ret(&path),
            Kind::Exit => self.warp.exit(&path),
            Kind::Barrier(_) => self.warp.park(Path { state: State::AtBarrier, ..path }),
            _ => {
                self.warp.park(Path { state: State::AtCollective, ..path });
                self.resolve_collectives();
            }
        }
        Ok(Verdict::Continue)
    }
}
