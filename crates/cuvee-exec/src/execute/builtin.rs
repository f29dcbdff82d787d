//! The functions that the driver supplies on a GPU: `printf`, `assert`, `malloc`, `free` and launches.

use super::children::NOT_SUPPORTED;
use super::machine::Machine;
use super::printf::{self, Arguments};
use crate::check::Accessor;
use crate::code::{Access, Builtin, Call, Order, Space};
use crate::fault::{Checked, problem};
use crate::{FaultKind, Question, limits};

/// Reads one lane's memory, with the usual checks.
struct Reader<'r, 'm, 'g> {
    machine: &'r mut Machine<'m, 'g>,
    lane: usize,
    /// The address of the next of `printf`'s arguments.
    next: u64,
    taken: u64,
}

/// One plain access at a generic address.
fn scalar(element: u8) -> Access {
    let (space, order, site) = (Space::Generic, Order::Weak, Accessor::NO_SITE);
    Access { space, order, offset: 0, element, count: 1, signed: false, asynchronous: false, site }
}

impl Reader<'_, '_, '_> {
    fn read(&mut self, address: u64, element: u8) -> Checked<u64> {
        Ok(self.machine.peek(&scalar(element), self.lane, address)? as u64)
    }

    fn text(&mut self, address: u64) -> Checked<String> {
        Ok(String::from_utf8_lossy(&self.string(address, usize::MAX)?).into_owned())
    }
}

impl Arguments for Reader<'_, '_, '_> {
    fn next(&mut self, bytes: u8) -> Checked<u64> {
        let address = self.next.wrapping_add(self.next.wrapping_neg() % u64::from(bytes));
        (self.next, self.taken) = (address.wrapping_add(bytes.into()), self.taken + 1);
        self.read(address, bytes)
    }

    fn string(&mut self, address: u64, most: usize) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < most.min(limits::PRINTED_BYTES) {
            match self.read(address.wrapping_add(bytes.len() as u64), 1)? {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        Ok(bytes)
    }
}

impl Machine<'_, '_> {
    pub fn call_builtin(&mut self, builtin: Builtin, call: &Call, lane: usize) -> Checked {
        let base = self.warp.frame().base;
        // The widest argument is a `dim3`.
        let word = |place: &std::ops::Range<u32>| {
            base + place.start..base + place.end.min(place.start + 16)
        };
        let mut arguments = [[0; 16]; 4];
        for (argument, place) in arguments.iter_mut().zip(&call.params) {
            let bytes = self.warp.stack.bytes(lane, word(place));
            argument[..bytes.len()].copy_from_slice(bytes);
        }
        let result = self.run_builtin(builtin, arguments.map(u128::from_le_bytes), lane)?;
        if let Some(place) = call.results.first() {
            let bytes = self.warp.stack.bytes(lane, word(place));
            bytes.copy_from_slice(&u128::from(result).to_le_bytes()[..bytes.len()]);
        }
        Ok(())
    }

    /// Stores a call's output, and gives the status of success.
    fn give(&mut self, address: u64, value: u64, bytes: u8, lane: usize) -> Checked<u64> {
        self.stage(lane, value.into());
        self.store_staged(&scalar(bytes), &[address; 32], 1 << lane).map(|()| 0)
    }

    fn run_builtin(&mut self, builtin: Builtin, arguments: [u128; 4], lane: usize) -> Checked<u64> {
        let (heap, [a, b, c, d]) = (self.grid.launch.heap, arguments.map(|wide| wide as u64));
        let mut reader = Reader { machine: self, lane, next: b, taken: 0 };
        match builtin {
            Builtin::Print if a == 0 => Ok(u64::MAX),
            Builtin::Print => {
                let format = reader.string(a, usize::MAX)?;
                let (text, taken) = (printf::format(&format, &mut reader)?, reader.taken);
                self.host.print(self.place.cluster, text);
                Ok(taken)
            }
            Builtin::AssertFailed => {
                let (condition, file, function) =
                    (reader.text(a)?, reader.text(b)?, reader.text(d)?);
                let why = format!("`{condition}` at {file}:{}, in {function}", c as u32);
                Err(problem(FaultKind::Assert, lane, why))
            }
            // Plain `malloc` has no second argument, which then reads as 0.
            Builtin::Malloc => {
                let address = heap.and_then(|heap| heap.allocate(a, b)).unwrap_or(0);
                // The block's next owner is ordered after its last.
                self.shared.clocks.acquire_published(self.cluster_warp());
                Ok(address)
            }
            Builtin::DescribeChild => self.describe_child(arguments, lane),
            Builtin::LaunchChild => self.launch_child(a, b, lane),
            Builtin::LastError { clears } => Ok(self.last_error(clears, lane)),
            Builtin::ErrorText { is_name } => Ok(self.error_text(a as u32, is_name)),
            Builtin::Ask(question) => {
                let question = question([b as u32, c as u32]);
                let bytes = if matches!(question, Question::Limit(_)) { 8 } else { 4 };
                match self.grid.launch.answer.map_or(Err(NOT_SUPPORTED), |answer| answer(question))
                {
                    Ok(value) => self.give(a, value, bytes, lane),
                    Err(status) => Ok(self.fail(status, lane)),
                }
            }
            // Any value serves that is not one of the named streams.
            Builtin::CreateHandle => self.give(a, 256, 8, lane),
            Builtin::Succeed => Ok(0),
            Builtin::SetConditional => {
                if self.grid.launch.set_conditional.is_some_and(|set| set(a, b as u32)) {
                    return Ok(0);
                }
                let why = format!("`cudaGraphSetConditional` of {a:#x}, which no graph has");
                Err(problem(FaultKind::OutOfBounds, lane, why))
            }
            Builtin::Free => {
                self.publish(true);
                if a == 0 || heap.is_some_and(|heap| heap.free(a)) {
                    return Ok(0);
                }
                let why = format!("`free` of {a:#x}, which is already freed or not from `malloc`");
                Err(problem(FaultKind::UseAfterFree, lane, why))
            }
        }
    }
}
