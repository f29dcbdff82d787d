//! Calls and returns.

use super::machine::Machine;
use super::spin::Verdict;
use super::warp::Path;
use crate::code::{Call, Callee, Kind, Op};
use crate::fault::{Checked, problem};
use crate::lanes::{first_lane, lanes};
use crate::{FaultKind, limits};

impl<'g> Machine<'_, 'g> {
    /// The base of `bytes` more local memory above the current frame.
    fn grow_stack(&self, bytes: u64, align: u32, lane: usize) -> Checked<u32> {
        let base = self.warp.frame().top.next_multiple_of(align.max(16));
        if u64::from(base).saturating_add(bytes) > limits::STACK_BYTES as u64 {
            let why = format!("local memory exceeds the limit of {} bytes", limits::STACK_BYTES);
            return Err(problem(FaultKind::StackOverflow, lane, why));
        }
        Ok(base)
    }

    pub fn allocate(&mut self, op: &Op, align: u32, mask: u32) -> Checked {
        let most =
            lanes(mask).map(|lane| self.warp.registers.lane(op.src[0], lane)).max().unwrap_or(0);
        let base = self.grow_stack(most, align, first_lane(mask))?;
        self.warp.frames[self.warp.current].top = base + most as u32;
        self.warp.stack.extend(mask, base..base + most as u32);
        self.warp.registers.broadcast(op.dst[0], mask, base.into());
        Ok(())
    }

    pub fn call(&mut self, op: &Op, call: &Call, path: Path) -> Checked<Verdict> {
        let lane = first_lane(path.mask);
        let addresses = self.warp.registers.values(op.src[0]);
        // Lanes that hold another pointer come back to this call afterwards.
        let others = lanes(path.mask).filter(|&other| addresses[other] != addresses[lane]);
        let others = others.fold(0, |mask, lane| mask | 1 << lane);
        self.warp.park(Path { mask: others, ..path });
        let path = Path { mask: path.mask & !others, ..path };
        let routine = match self.grid.code.callees.get(&addresses[lane]) {
            Some(Callee::Routine(routine)) => routine,
            Some(&Callee::Builtin(builtin)) => {
                lanes(path.mask).try_for_each(|lane| self.call_builtin(builtin, call, lane))?;
                return Ok(self.resume_later(path.step(), Verdict::Continue));
            }
            None => {
                let why = format!("{:#x} is not the address of a device function", addresses[lane]);
                return Err(problem(FaultKind::BadCall, lane, why));
            }
        };
        if self.warp.frame().depth == limits::CALL_DEPTH {
            let why = format!("calls nest deeper than the limit of {}", limits::CALL_DEPTH);
            return Err(problem(FaultKind::StackOverflow, lane, why));
        }
        if self.warp.frame().rows_in_use() + routine.rows > limits::LIVE_REGISTERS {
            let why =
                format!("the calls' registers exceed the limit of {}", limits::LIVE_REGISTERS);
            return Err(problem(FaultKind::StackOverflow, lane, why));
        }
        let base = self.grow_stack(routine.frame_bytes.into(), routine.frame_align, lane)?;
        let (from, called) = (self.warp.frame().base, self.warp.open_frame(&path, routine, base));
        self.warp.stack.pass(path.mask, (from, &call.params), (base, &routine.signature.params));
        let verdict = self.warp.spin.called();
        Ok(self.resume_later(called, verdict))
    }

    pub fn ret(&mut self, path: &Path) {
        let (base, routine) = (self.warp.frame().base, self.warp.frame().routine);
        let Some((frame, pc)) = self.warp.frame().caller else { return self.warp.exit(path) };
        if let Kind::Call(call) = &self.grid.code.ops[pc as usize].kind {
            let to = (self.warp.frames[frame].base, &call.results[..]);
            self.warp.stack.pass(path.mask, (base, &routine.signature.results), to);
        }
        self.warp.leave(path.frame, path.mask);
        let back = Path { pc, frame, ..*path }.step();
        // The frame may be reused at once, so its rows must be back in it.
        self.warp.enter(&back);
        self.warp.park(back);
    }
}
