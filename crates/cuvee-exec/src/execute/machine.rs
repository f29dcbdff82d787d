//! The interpreter's loop.

use super::cluster::Place;
use super::grid::Grid;
use super::shared::SharedMemory;
use super::spin::Verdict;
use super::warp::{Path, State, Warp};
use super::worker::Host;
use crate::FaultKind;
use crate::code::{Kind, Op};
use crate::fault::{Checked, problem};
use crate::lanes::{first_lane, lanes};
use crate::simd::{Simd, vectorized};

/// Why a warp stopped.
pub(super) enum Pause {
    Exited,
    /// The whole warp is at a `__syncthreads()`.
    AtPlainBarrier,
    /// It is at another barrier, or came in parts.
    Arrived,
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
    pub fn run(&mut self, simd: Simd) -> Checked<Pause> {
        let mut pause = Pause::Busy;
        loop {
            while let Some((pc, lanes, meeting_point)) = self.warp.take_next() {
                match self.run_path(simd, pc as usize, lanes, meeting_point)? {
                    Verdict::AtBarrier => return Ok(Pause::AtPlainBarrier),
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
                return Ok(if self.warp.wake() { pause } else { Pause::Arrived });
            }
        }
    }

    /// Runs a path until it splits, waits or catches up with another.
    #[inline(always)]
    fn run_path(
        &mut self,
        simd: Simd,
        mut pc: usize,
        mut lanes: u32,
        meeting_point: u32,
    ) -> Checked<Verdict> {
        let (ops, frame) = (&self.grid.code.ops[..], self.warp.current);
        let mut ops = &ops[..ops.len().min(meeting_point as usize)];
        let path = |pc: usize, mask| Path { pc: pc as u32, frame, mask, state: State::Ready };
        while let Some(op) = ops.get(pc) {
            let (registers, mut mask) = (&mut self.warp.registers, lanes);
            pc += 1;
            if let Kind::Vector(vector) = &op.kind {
                registers.compute_vector(vector, op, mask | op.spare_lanes);
                continue;
            }
            if let Kind::BranchIf { test, flip, .. } = op.kind {
                mask &= simd.test(test, registers.get(op.src[0]), registers.get(op.src[1]))
                    ^ flip.0 as u32;
            } else if let Some((slot, negated)) = op.guard {
                mask &= simd.truth(registers.get(slot)) ^ u32::from(negated).wrapping_neg();
            }
            if mask == 0 {
                continue;
            }
            if let Kind::Branch(target) | Kind::BranchIf { target, .. } = op.kind {
                let (target, backward) = (target as usize, (target as usize) < pc);
                if mask != lanes {
                    // The lanes that are further behind go on, until they catch up with the others.
                    let ahead = if backward { path(pc, lanes & !mask) } else { path(target, mask) };
                    self.warp.park(ahead);
                    (lanes, ops) = (lanes & !ahead.mask, &ops[..ops.len().min(ahead.pc as usize)]);
                    if !backward {
                        continue;
                    }
                }
                pc = target;
                let verdict = if backward { self.warp.spin.iterate() } else { Verdict::Continue };
                if verdict != Verdict::Continue {
                    return Ok(self.resume_later(path(pc, lanes), verdict));
                }
                continue;
            }
            self.warp.pc = pc as u32 - 1;
            match &op.kind {
                Kind::LoadSharedWord(access) => {
                    if !self.load_shared_word(op, access, mask) {
                        self.load(op, access, mask)?;
                    }
                }
                Kind::StoreSharedWord(access) => {
                    if !self.store_shared_word(op, access, mask) {
                        self.store(op, access, mask)?;
                    }
                }
                Kind::Load(access) => self.load(op, access, mask)?,
                Kind::Store(access) => self.store(op, access, mask)?,
                &Kind::Special(special) => {
                    self.read_special(special, op.dst[0], mask | op.spare_lanes)
                }
                Kind::Barrier(barrier) if barrier.plain && mask == self.warp.live => {
                    // It is ready to go on as soon as its block lets it run again.
                    (self.warp.together_at, self.warp.last_store) = (Some(pc as u32), (0, 0));
                    return Ok(Verdict::AtBarrier);
                }
                Kind::Return if mask == self.warp.live && frame == 0 => {
                    self.warp.exit(&path(pc, lanes));
                    return Ok(Verdict::Continue);
                }
                _ => {
                    if !self.run_in_place(op, mask)? {
                        self.warp.park(path(pc, lanes & !mask));
                        return self.transfer_control(op, path(pc - 1, mask));
                    }
                }
            }
        }
        Ok(self.resume_later(path(pc, lanes), Verdict::Continue))
    }

    #[inline(always)]
    pub fn resume_later(&mut self, path: Path, verdict: Verdict) -> Verdict {
        if matches!(verdict, Verdict::Waiting | Verdict::EndOfTurn) {
            self.warp.park(Path { state: State::Yielded, ..path });
        } else if path.mask == self.warp.live && path.frame == self.warp.current {
            self.warp.together_at = Some(path.pc);
        } else if let [other] = self.warp.paths[..]
            && (other.pc, other.frame, other.state) == (path.pc, self.warp.current, State::Ready)
            && (path.frame, path.mask | other.mask) == (other.frame, self.warp.live)
        {
            self.warp.paths.clear();
            self.warp.together_at = Some(path.pc);
        } else {
            self.warp.park(Path { state: State::Ready, ..path });
        }
        verdict
    }

    /// Runs one of the rarer operations. Returns false if it moves or stops its lanes instead.
    #[inline(never)]
    fn run_in_place(&mut self, op: &'g Op, mask: u32) -> Checked<bool> {
        let all = mask | op.spare_lanes;
        match &op.kind {
            Kind::Scalar(scalar) => self.warp.registers.compute_scalar(scalar, op, all),
            &Kind::Constant(value) => self.warp.registers.broadcast(op.dst[0], all, value),
            &Kind::Param(field) => {
                self.warp.registers.broadcast(op.dst[0], all, self.grid.param(field))
            }
            Kind::Atomic(access, update) => self.atomic(op, access, update, mask)?,
            Kind::Exchange { access, compares } => self.exchange(op, access, *compares, mask)?,
            Kind::Task(task) => self.run_task(task, mask)?,
            &Kind::Track(track) => self.track(track, first_lane(mask))?,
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
