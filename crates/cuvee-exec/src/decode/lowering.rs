//! The state of decoding one function, and the ways to emit an operation.

use std::collections::HashMap;

use super::modifiers::Modifiers;
use super::{
    Call, Kind, LaneFn, Lowered, Op, Refusal, Routine, Slot, Unit, invalid, layout, registers,
};
use crate::execute::{Lane, row_fn};
use crate::parse::{Body, Instruction, Operand, Position};

pub(super) struct Lowering<'l, 'u, 'a> {
    pub unit: &'l mut Unit<'u>,
    pub body: &'a Body<'a>,
    pub modifiers: Modifiers<'a>,
    pub operands: &'a [Operand<'a>],
    /// How many of the operands a rule has looked at.
    pub operands_used: usize,
    pub guard: Option<(Slot, bool)>,
    pub position: Position,
    /// The slot of each PTX register. Slots are numbered freely until `registers` packs them.
    pub slots: HashMap<u32, Slot>,
    /// For each slot, whether it lives only within one instruction.
    pub temporary: Vec<bool>,
    pub frame_bytes: u32,
    pub ops: Vec<Op>,
    pub positions: Vec<Position>,
}

impl<'l, 'u, 'a> Lowering<'l, 'u, 'a> {
    pub fn new(unit: &'l mut Unit<'u>, body: &'a Body<'a>, position: Position) -> Self {
        Self {
            unit,
            body,
            modifiers: Modifiers::default(),
            operands: &[],
            operands_used: 0,
            guard: None,
            position,
            slots: HashMap::new(),
            temporary: Vec::new(),
            frame_bytes: body.frame_bytes,
            ops: Vec::new(),
            positions: Vec::new(),
        }
    }

    pub fn routine(mut self) -> Result<Routine, (Refusal, Position)> {
        let rows = self.lower_body().map_err(|refusal| (refusal, self.position))?;
        let code = &mut self.unit.code;
        let entry = code.ops.len() as u32;
        for target in self.ops.iter_mut().flat_map(Op::targets) {
            *target += entry;
        }
        code.ops.append(&mut self.ops);
        code.positions.append(&mut self.positions);
        let signature = Call {
            params: self.body.params.iter().map(|formal| formal.place.clone()).collect(),
            results: self.body.results.iter().map(|formal| formal.place.clone()).collect(),
        };
        let (frame_bytes, frame_align) = (self.frame_bytes, self.body.frame_align);
        Ok(Routine { entry, rows, frame_bytes, frame_align, signature })
    }

    fn lower_body(&mut self) -> Lowered<usize> {
        let instructions = &self.body.instructions;
        self.load_register_params();
        let mut first_op = vec![0; instructions.len() + 1];
        let blocks = layout::order(self.body)?;
        for (index, block) in blocks.iter().enumerate() {
            first_op[block.start] = self.ops.len() as u32;
            for instruction in &instructions[block.start..block.end] {
                self.instruction(instruction).map_err(|Refusal(kind, why)| {
                    Refusal(kind, format!("`{:.200}`: {why}", instruction.opcode))
                })?;
            }
            self.guard = None;
            if block.start == instructions.len() {
                self.ret();
            } else if block.falls_through
                && blocks.get(index + 1).is_none_or(|b| b.start != block.end)
            {
                self.emit(Kind::Branch(block.end as u32), &[], &[]);
            }
        }
        for target in self.ops.iter_mut().flat_map(Op::targets) {
            *target = first_op[*target as usize];
        }
        self.hoist();
        registers::pack(&mut self.ops, &self.temporary)
    }

    fn instruction(&mut self, instruction: &'a Instruction<'a>) -> Lowered {
        (self.position, self.operands, self.operands_used) =
            (instruction.position, &instruction.operands, 0);
        self.guard = None;
        if let Some((predicate, negated)) = instruction.guard {
            let mut slot = self.register(predicate);
            // The first of two results could overwrite the guard.
            if matches!(self.operands, [Operand::Pair(_), ..]) {
                slot = self.copied(slot);
            }
            self.guard = Some((slot, negated));
        }
        let operation = self.modifiers.reset(&instruction.opcode);
        self.dispatch(operation)?;
        self.modifiers.finish()?;
        if self.operands_used < self.operands.len() {
            invalid("it has too many operands")
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    pub fn emit(&mut self, kind: Kind, dst: &[Slot], src: &[Slot]) {
        let mut op = Op { kind, guard: self.guard, dst: [Slot::NONE; 4], src: [Slot::NONE; 5] };
        op.dst[..dst.len()].copy_from_slice(dst);
        op.src[..src.len()].copy_from_slice(src);
        self.ops.push(op);
        self.positions.push(self.position);
    }

    /// Emits a computation that runs lane by lane. This takes slots of any width.
    #[inline]
    pub fn lanes(
        &mut self,
        d: Slot,
        src: &[Slot],
        f: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) {
        self.boxed_lanes(d, src, Box::new(f));
    }

    #[inline(never)]
    pub fn boxed_lanes(&mut self, d: Slot, src: &[Slot], f: LaneFn) {
        self.emit(Kind::Lanes(f), &[d], src);
    }

    /// Emits a computation that is compiled to vector instructions. Each use costs build time, so
    /// these are kept for what kernels do most. The slots' widths must be those of the types.
    pub fn ternary<A: Lane, B: Lane, C: Lane, D: Lane>(
        &mut self,
        d: Slot,
        src: [Slot; 3],
        f: impl Fn(A, B, C) -> D + Copy + Send + Sync + 'static,
    ) {
        self.emit(Kind::Rows(row_fn(f)), &[d], &src);
    }

    pub fn binary<A: Lane, B: Lane, D: Lane>(
        &mut self,
        d: Slot,
        [a, b]: [Slot; 2],
        f: impl Fn(A, B) -> D + Copy + Send + Sync + 'static,
    ) {
        self.ternary(d, [a, b, Slot::NONE], move |a, b, ()| f(a, b));
    }

    pub fn unary<A: Lane, D: Lane>(
        &mut self,
        d: Slot,
        a: Slot,
        f: impl Fn(A) -> D + Copy + Send + Sync + 'static,
    ) {
        self.ternary(d, [a, Slot::NONE, Slot::NONE], move |a, (), ()| f(a));
    }

    /// Copies `a` to `d`, cut or extended with zeros to its width.
    pub fn copy(&mut self, d: Slot, a: Slot) {
        match (d.is_wide(), a.is_wide()) {
            (false, true) => self.unary(d, a, |a: u64| a as u32),
            (true, false) => self.unary(d, a, |a: u32| u64::from(a)),
            _ => self.emit(Kind::Move, &[d], &[a]),
        }
    }

    pub fn copied(&mut self, a: Slot) -> Slot {
        let copy = self.temp(a.is_wide());
        self.copy(copy, a);
        copy
    }
}

/// Runs `$body` with `$t` as `u64` or `u32`, whichever the slot holds.
macro_rules! by_width {
    ($slot:expr, $t:ident => $body:expr) => {
        if $slot.is_wide() {
            type $t = u64;
            $body
        } else {
            type $t = u32;
            $body
        }
    };
}
pub(super) use by_width;

impl Op {
    /// The operations that this one may jump to.
    pub(super) fn targets(&mut self) -> &mut [u32] {
        match &mut self.kind {
            Kind::Branch(target) => std::slice::from_mut(target),
            Kind::BranchTable(targets) => targets,
            _ => &mut [],
        }
    }
}
