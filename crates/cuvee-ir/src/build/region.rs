//! Regions and jumps, and the variables that become their phis.
//!
//! A [`Variable`] exists only while a function is recorded. Each jump notes what every variable
//! holds, and where the jumps to a region disagree, the variable goes on as a phi.

use std::panic::Location;

use super::{Builder, Operand, Value, with};
use crate::{Id, Line, Op, Type, Unroll};

/// A region that is open.
pub(super) struct Region {
    pub start: Id,
    /// What the variables held as it began. Those declared since end with it.
    variables: Vec<Id>,
    /// Each jump to it, with what those variables held there, and then the results that it gave.
    jumps: Vec<(Id, Vec<Id>)>,
    was_unreachable: bool,
}

/// A block or a loop that can be jumped to while it is open.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    start: Id,
    session: u32,
}

/// A value that can be replaced, to carry it out of a branch or around a loop. It lasts until the
/// region that it was declared in ends.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    number: usize,
    /// Tells it from a later variable that has taken its number.
    generation: u32,
    initial: Value,
}

impl Variable {
    /// A variable that starts as `initial`.
    #[track_caller]
    pub fn new(initial: Value) -> Self {
        let id = initial.usable_id();
        with(|builder| {
            let number = builder.variables.len();
            builder.variables.push(id);
            let generations = &mut builder.generations;
            generations.resize(generations.len().max(number + 1), 0);
            generations[number] = generations[number].wrapping_add(1);
            Self { number, generation: generations[number], initial }
        })
    }

    /// The present value. A later [`set`](Self::set) does not change it.
    #[track_caller]
    pub fn get(self) -> Value {
        // Once the variable has ended, its initial value is refused as any stray value is.
        with(|builder| self.slot(builder).copied().map_or(self.initial, |id| builder.value(id)))
    }

    /// Replaces the value.
    #[track_caller]
    pub fn set(self, value: impl Operand) {
        let id = value.to_value(self.initial.ty()).usable_id();
        self.initial.usable_id();
        with(|builder| self.slot(builder).map(|slot| *slot = id));
    }

    fn slot(self, builder: &mut Builder) -> Option<&mut Id> {
        let Builder { function, variables, generations, session, .. } = builder;
        let lives = self.initial.session == *session && !function[self.initial.id()].is_closed;
        let lives = lives && generations[self.number] == self.generation;
        let slot = variables.get_mut(self.number).filter(|_| lives)?;
        (function[*slot].ty == self.initial.ty()).then_some(slot)
    }
}

/// Ends this variable and all that were declared after it, which later regions then need not
/// carry. No region may have begun since, unless it has ended.
#[track_caller]
pub fn forget_variables_from(first: Variable) {
    with(|builder| {
        let outer = builder.regions.last().map_or(0, |region| region.variables.len());
        builder.variables.truncate(first.number.max(outer));
    });
}

/// Begins a region that a jump leaves. Its end is such a jump too.
#[track_caller]
pub fn begin_block() -> Label {
    let line = Location::caller();
    with(|builder| builder.begin(Op::Block { end: Id(0) }, &[], line))
}

/// Begins a region that a jump restarts. Its end is such a jump too, so it is left by a jump to a
/// block around it.
#[track_caller]
pub fn begin_loop(unroll: Unroll) -> Label {
    let line = Location::caller();
    with(|builder| {
        let label = builder.begin(Op::Loop { end: Id(0), unroll }, &[], line);
        for number in 0..builder.variables.len() {
            let ty = builder.function[builder.variables[number]].ty;
            let phi = Op::Phi { region: label.start, number: number as u32 };
            builder.variables[number] = builder.append(phi, ty, &[], line);
        }
        label
    })
}

/// Changes how far the innermost open loop is unrolled.
#[track_caller]
pub fn set_unroll(wanted: Unroll) {
    with(|builder| {
        for region in builder.regions.iter().rev() {
            let start = &mut builder.function.instructions[region.start.index()];
            if let Op::Loop { unroll, .. } = &mut start.op {
                return *unroll = wanted;
            }
        }
    });
}

/// Begins a region that runs only where `condition` holds. It must jump away before its end.
#[track_caller]
pub fn begin_if(condition: Value) {
    let (line, condition) = (Location::caller(), condition.expect(Type::Bool).usable_id());
    with(|builder| builder.begin(Op::If { end: Id(0) }, &[condition], line));
}

/// Goes to the end of a block or the start of a loop. It does nothing where no thread can be.
#[track_caller]
pub fn jump(label: Label) {
    jump_with(label, &[]);
}

/// Leaves a block with results, which [`end`] gives. Every jump to it must bring the same types.
#[track_caller]
pub fn jump_with(label: Label, results: &[Value]) {
    let line = Location::caller();
    with(|builder| {
        let is_open = |region: &Region| region.start == label.start;
        let depth = builder.regions.iter().rposition(is_open);
        let depth = depth.filter(|_| label.session == builder.session);
        let depth = depth.expect("a label is jumped to only from inside its region");
        builder.jump(depth, results, line);
    });
}

/// Ends the innermost region, and gives the results that [jumps brought](jump_with) to it.
#[track_caller]
pub fn end() -> Vec<Value> {
    let line = Location::caller();
    with(|builder| builder.end(line))
}

/// How many regions are open.
#[track_caller]
pub fn depth() -> usize {
    with(|builder| builder.regions.len())
}

/// Whether any thread can get here. After a jump none can, until a region ends.
#[track_caller]
pub fn is_reachable() -> bool {
    with(|builder| !builder.is_unreachable)
}

/// Whether a loop is open, so that a thread may come here again.
#[track_caller]
pub fn is_in_loop() -> bool {
    with(|builder| {
        let is_loop =
            |region: &Region| matches!(builder.function[region.start].op, Op::Loop { .. });
        builder.regions.iter().any(is_loop)
    })
}

/// The region that is around all others, if it is a block.
#[track_caller]
pub fn outermost() -> Option<Label> {
    with(|builder| {
        let start = builder.regions.first()?.start;
        let is_block = matches!(builder.function[start].op, Op::Block { .. });
        is_block.then_some(Label { start, session: builder.session })
    })
}

impl Builder {
    fn begin(&mut self, op: Op, operands: &[Id], line: Line) -> Label {
        let start = self.append(op, Type::Bool, operands, line);
        let (variables, was_unreachable) = (self.variables.clone(), self.is_unreachable);
        self.regions.push(Region { start, variables, jumps: Vec::new(), was_unreachable });
        // What a dead region holds must be well formed too.
        self.is_unreachable = false;
        Label { start, session: self.session }
    }

    fn jump(&mut self, depth: usize, results: &[Value], line: Line) {
        if std::mem::replace(&mut self.is_unreachable, true) {
            return;
        }
        let mut values = self.variables[..self.regions[depth].variables.len()].to_vec();
        values.extend(results.iter().map(|&result| self.id_of(result, line)));
        let region = &self.regions[depth];
        let first = region.jumps.first().map_or(&values, |(_, first)| first);
        let ty = |&id: &Id| self.function[id].ty;
        let agrees = first.iter().map(ty).eq(values.iter().map(ty));
        assert!(agrees, "the jumps to a block must bring results of the same types");
        let jump = self.append(Op::Jump(region.start), Type::Bool, &[], line);
        self.regions[depth].jumps.push((jump, values));
    }

    fn end(&mut self, line: Line) -> Vec<Value> {
        let depth = self.regions.len().checked_sub(1).expect("a region is open");
        let op = self.function[self.regions[depth].start].op;
        if matches!(op, Op::If { .. }) {
            assert!(self.is_unreachable, "an `if` region must end in a jump");
        }
        self.jump(depth, &[], line);
        let region = self.regions.pop().expect("a region is open");
        match op {
            Op::Block { .. } if self.only_falls_through(&region) => self.dissolve(&region),
            Op::Block { .. } => self.end_block(&region, line),
            Op::Loop { .. } => self.end_loop(&region, line),
            _ => {
                self.close(&region, line);
                self.is_unreachable = false;
            }
        }
        self.is_unreachable |= region.was_unreachable;
        let results = self.variables.split_off(region.variables.len());
        results.into_iter().map(|id| self.value(id)).collect()
    }

    fn only_falls_through(&self, block: &Region) -> bool {
        matches!(block.jumps[..], [(jump, _)] if jump.next() == self.function.body().end)
    }

    /// Takes a needless block away, so that its values, constants above all, stay in reach.
    fn dissolve(&mut self, block: &Region) {
        let (jump, values) = &block.jumps[0];
        self.function.instructions[block.start.index()].op = Op::Nop;
        self.function.instructions[jump.index()].op = Op::Nop;
        self.variables.clone_from(values);
        self.is_unreachable = false;
    }

    fn close(&mut self, region: &Region, line: Line) {
        let last = self.append(Op::End, Type::Bool, &[], line);
        let inside = &mut self.function.instructions[region.start.index()..];
        inside.iter_mut().for_each(|instruction| instruction.is_closed = true);
        if let Op::Block { end } | Op::Loop { end, .. } | Op::If { end } = &mut inside[0].op {
            *end = last;
        }
        self.variables.clone_from(&region.variables);
    }

    fn end_block(&mut self, block: &Region, line: Line) {
        self.close(block, line);
        self.is_unreachable = block.jumps.is_empty();
        let Some((_, first)) = block.jumps.first() else { return };
        self.variables.clone_from(first);
        let (mut merged, mut constants) = (Vec::new(), Vec::new());
        for (variable, &value) in first.iter().enumerate() {
            let function = &self.function;
            let mut all = block.jumps.iter().map(|(_, values)| function.original(values[variable]));
            let (value, ty) = (function.original(value), function[value].ty);
            if value < block.start && all.clone().all(|other| other == value) {
                self.variables[variable] = value;
            } else if let Some(bits) = function.constant(value)
                && all.all(|other| function.constant(other) == Some(bits))
            {
                constants.push((variable, bits, ty));
            } else {
                let phi = Op::Phi { region: block.start, number: merged.len() as u32 };
                merged.push(variable);
                self.variables[variable] = self.append(phi, ty, &[], line);
            }
        }
        // They come after the phis, which must follow the end directly.
        for (variable, bits, ty) in constants {
            self.variables[variable] = self.push_ids(Op::Constant(bits), ty, &[], line);
        }
        self.pass(block, &merged);
    }

    fn end_loop(&mut self, this: &Region, line: Line) {
        let mut carried = Vec::new();
        for (variable, &initial) in this.variables.iter().enumerate() {
            let phi = Id(this.start.0 + 1 + variable as u32);
            let keeps = |(_, values): &(_, Vec<_>)| self.function.original(values[variable]) == phi;
            self.function.instructions[phi.index()].op = if this.jumps.iter().all(keeps) {
                self.set_operands(phi, [initial]);
                Op::Copy
            } else {
                carried.push(variable);
                Op::Phi { region: this.start, number: carried.len() as u32 - 1 }
            };
        }
        self.set_operands(this.start, carried.iter().map(|&variable| this.variables[variable]));
        self.pass(this, &carried);
        self.close(this, line);
    }

    /// Makes each jump to the region bring what these variables held.
    fn pass(&mut self, region: &Region, variables: &[usize]) {
        for (jump, values) in &region.jumps {
            self.set_operands(*jump, variables.iter().map(|&variable| values[variable]));
        }
    }
}
