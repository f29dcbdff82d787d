//! The state of decoding one function, and the ways to emit an operation.

use std::collections::HashMap;

use super::modifiers::Modifiers;
use super::{
    Action, Call, Kind, Lowered, Op, Refusal, Routine, Scalar, Slot, Task, Unit, Vector, invalid,
    layout, registers, unsupported,
};
use crate::parse::{Body, Instruction, Operand, Position};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Declared,
    /// It lives only within one instruction.
    Temporary,
    /// The prologue writes it, and nothing else does.
    Invariant,
}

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
    /// By the slot's index.
    pub roles: Vec<Role>,
    pub constants: HashMap<(u64, bool), Slot>,
    pub frame_bytes: u32,
    pub prologue: Vec<Op>,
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
            roles: vec![Role::Invariant],
            constants: HashMap::new(),
            prologue: Vec::new(),
            frame_bytes: body.frame_bytes,
            ops: Vec::new(),
            positions: Vec::new(),
        }
    }

    pub fn routine(mut self) -> Result<Routine, (Refusal, Position)> {
        let rows = self.lower_body().map_err(|refusal| (refusal, self.position))?;
        let code = &mut self.unit.code;
        let entry = code.ops.len() as u32;
        code.ops.append(&mut self.prologue);
        code.positions.resize(code.ops.len(), self.position);
        let body = code.ops.len() as u32;
        for target in self.ops.iter_mut().flat_map(Op::targets) {
            *target += body;
        }
        code.ops.append(&mut self.ops);
        code.positions.append(&mut self.positions);
        let signature = Call {
            params: self.body.params.iter().map(|formal| formal.place.clone()).collect(),
            results: self.body.results.iter().map(|formal| formal.place.clone()).collect(),
        };
        let (frame_bytes, frame_align) = (self.frame_bytes, self.body.frame_align);
        Ok(Routine { entry, body, rows, frame_bytes, frame_align, signature })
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
        if self.roles.len() > Slot::LIMIT {
            return unsupported(&format!("its values exceed the limit of {}", Slot::LIMIT));
        }
        self.track_products();
        self.optimize();
        registers::pack(&mut self.prologue, &mut self.ops, &self.roles)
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
        self.ops.push(Op::new(kind, self.guard, dst, src));
        self.positions.push(self.position);
    }

    #[inline(never)]
    pub fn task(&mut self, action: Action, dst: Vec<Slot>, src: Vec<Slot>) {
        self.emit(Kind::Task(Box::new(Task { action, dst, src })), &[], &[]);
    }

    /// Emits a task that has no operands.
    pub fn signal(&mut self, action: Action) {
        self.task(action, Vec::new(), Vec::new());
    }

    /// Emits a computation that runs lane by lane. This takes slots of any width.
    #[inline(never)]
    pub fn scalar(&mut self, scalar: Scalar, d: Slot, src: &[Slot]) {
        self.emit(Kind::Scalar(Box::new(scalar)), &[d], src);
    }

    /// Under a guard, it computes all lanes and then selects those that count.
    #[inline(never)]
    pub fn vector(&mut self, vector: Vector, d: Slot, src: &[Slot]) {
        let guard = self.guard.take();
        match guard.filter(|_| self.roles[d.index()] != Role::Temporary) {
            None => self.emit(Kind::Vector(vector), &[d], src),
            Some((predicate, negated)) => {
                let mut new = src[0];
                if !matches!(vector, Vector::Move32 | Vector::Move64) {
                    new = self.temp(d.is_wide());
                    self.vector(vector, new, src);
                }
                self.choose(d, if negated { [d, new, predicate] } else { [new, d, predicate] });
            }
        }
        self.guard = guard;
    }

    /// Emits the 32-bit or the 64-bit one of two computations, whichever suits `d`.
    pub fn by_width(&mut self, vectors: [Vector; 2], d: Slot, src: &[Slot]) {
        self.vector(vectors[usize::from(d.is_wide())], d, src);
    }

    /// Computes a temporary value that is as wide as the first source.
    pub fn derived(&mut self, vectors: [Vector; 2], src: &[Slot]) -> Slot {
        let d = self.temp(src[0].is_wide());
        self.by_width(vectors, d, src);
        d
    }

    /// Copies `a` to `d`, cut or extended with zeros to its width.
    pub fn copy(&mut self, d: Slot, a: Slot) {
        // A value that was computed just for this can go straight to its place.
        if let Some(op) = self.ops.last_mut()
            && op.dst[0] == a
            && op.guard == self.guard
            && a.is_wide() == d.is_wide()
            && self.roles[a.index()] == Role::Temporary
        {
            op.dst[0] = d;
            return;
        }
        let vectors = match a.is_wide() {
            true => [Vector::Low, Vector::Move64],
            false => [Vector::Move32, Vector::ZeroExtend],
        };
        self.by_width(vectors, d, &[a]);
    }

    pub fn copied(&mut self, a: Slot) -> Slot {
        self.derived([Vector::Move32, Vector::Move64], &[a])
    }
}
