//! Turns a kernel, and the functions that it can call, into [`Code`].
//!
//! Instructions are decoded by operation, type and modifier. A modifier that no rule consumes makes
//! the instruction unsupported, so nothing runs on a guess.

mod address;
mod atomic;
mod bits;
mod compare;
mod control;
mod convert;
mod copies;
mod dispatch;
mod float;
mod integer;
mod layout;
mod lowering;
mod mbarrier;
mod memory;
mod modifiers;
mod moves;
mod operands;
mod optimize;
mod registers;
mod special;
mod synchronize;
mod tensor;
mod texture;
mod video;

use std::collections::HashMap;

use lowering::Lowering;

use crate::code::*;
use crate::parse::{Position, Reach};
use crate::{Fault, FaultKind, Program, limits};

/// Unmapped bytes after each shared variable, so that running off one does not land in the next.
const SHARED_GAP: u64 = 256;

/// Why an instruction cannot be decoded.
struct Refusal(FaultKind, String);

type Lowered<T = ()> = Result<T, Refusal>;

fn invalid<T>(why: &str) -> Lowered<T> {
    Err(Refusal(FaultKind::Invalid, why.into()))
}

fn unsupported<T>(why: &str) -> Lowered<T> {
    Err(Refusal(FaultKind::Unsupported, why.into()))
}

/// What all functions of a kernel share while they are decoded.
struct Unit<'a> {
    program: &'a Program,
    code: Code,
    param_bytes: usize,
    shared_addresses: HashMap<u32, u64>,
}

pub(crate) fn kernel(program: &Program, kernel: usize) -> Result<Code, Fault> {
    let module = program.module();
    let reach = Reach::of(module.contents(), kernel);
    if reach.shared.len() > limits::SHARED_VARIABLES {
        let why = format!("its shared variables exceed the limit of {}", limits::SHARED_VARIABLES);
        return Err(program.fault_at_entry(kernel, FaultKind::Unsupported, why));
    }
    let mut unit = Unit {
        program,
        code: Code { granule: 2, ..Code::default() },
        param_bytes: module.kernels()[kernel].param_bytes,
        shared_addresses: HashMap::new(),
    };
    unit.place_shared(&reach);
    for (position, &function) in reach.functions.iter().enumerate() {
        match unit.function(function) {
            Ok(Some(Callee::Routine(routine))) if position == 0 => unit.code.kernel = routine,
            Ok(callee) => {
                unit.code.callees.extend(callee.map(|c| (window::function_address(function), c)));
            }
            Err((Refusal(kind, why), at)) if position < reach.direct => {
                return Err(program.fault(kernel, kind, why, at));
            }
            // A pointer to it may never be called, so it fails only if it is.
            Err((refusal, at)) => unit.add_failing(function, refusal, at),
        }
    }
    Ok(unit.code)
}

impl Unit<'_> {
    fn place_shared(&mut self, reach: &Reach) {
        let variables = &self.program.module().contents().shared;
        let mut next = window::FIRST_SHARED;
        let (dynamic, fixed): (Vec<u32>, Vec<u32>) =
            reach.shared.iter().partition(|&&index| variables[index as usize].bytes == 0);
        for index in fixed {
            let variable = &variables[index as usize];
            let start = next.next_multiple_of(variable.align.max(16) as u64);
            let end = start + variable.bytes as u64;
            self.shared_addresses.insert(index, start);
            self.code.shared.push((start..end, format!("shared variable `{}`", variable.name)));
            next = end + SHARED_GAP;
        }
        let align =
            dynamic.iter().map(|&index| variables[index as usize].align).fold(128, usize::max);
        let start = next.next_multiple_of(align as u64);
        self.code.dynamic_shared_start = start;
        self.shared_addresses.extend(dynamic.into_iter().map(|index| (index, start)));
    }

    fn function(&mut self, index: u32) -> Result<Option<Callee>, (Refusal, Position)> {
        let module = self.program.module();
        let function = &module.contents().functions[index as usize];
        let Some(body) = module.body(function.alias.unwrap_or(index)) else {
            return Ok(control::builtin(&function.name).map(Callee::Builtin));
        };
        let start = Position { line: function.line, source: None };
        Lowering::new(self, &body, start).routine().map(|routine| Some(Callee::Routine(routine)))
    }

    fn add_failing(&mut self, function: u32, Refusal(kind, why): Refusal, at: Position) {
        let entry = self.code.ops.len() as u32;
        let routine = Routine { entry, body: entry, ..Routine::default() };
        let kind = Kind::Fail(kind, why.into());
        self.code.ops.push(Op::new(kind, None, &[], &[]));
        self.code.positions.push(at);
        self.code.callees.insert(window::function_address(function), Callee::Routine(routine));
    }
}
