//! Finds among which threads each value is the same, and refuses a barrier or an exchange that
//! some of its threads might not reach.

use std::ops::Range;
use std::rc::Rc;

use super::access::ArrayAccess;
use super::threads::Threads;
use crate::{Barrier, Binary, Comparison, Function, Id, MemoryKind, Op, Refusal};
use crate::{Shuffle, Special, WARP_SIZE, evaluate};

/// The largest group of threads in which something is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Block,
    Warp,
    Thread,
}

/// How a value varies. The bits let `(256 * block + thread) / 32` be the same in a warp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Spread {
    level: Level,
    /// The lanes of a warp differ only in so many low bits.
    varying_bits: u32,
    /// So many low bits are zero.
    zero_bits: u32,
}

impl Spread {
    /// What is assumed of a value that has not been reached yet.
    const UNSEEN: Self = Self { level: Level::Block, varying_bits: 0, zero_bits: 64 };

    fn at(level: Level) -> Self {
        Self { level, varying_bits: if level == Level::Thread { 64 } else { 0 }, zero_bits: 0 }
    }

    fn join(self, other: Self) -> Self {
        Self {
            level: self.level.max(other.level),
            varying_bits: self.varying_bits.max(other.varying_bits),
            zero_bits: self.zero_bits.min(other.zero_bits),
        }
    }

    /// Whether this is the same in a warp, and has no bit where `other` varies.
    fn is_coarser_than(self, other: Self) -> bool {
        self.level <= Level::Warp && self.zero_bits >= other.varying_bits
    }
}

/// Which threads get somewhere together, and the `If` that parts the others from them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Control {
    level: Level,
    cause: Option<Id>,
}

impl Control {
    fn join(self, other: Self) -> Self {
        if other.level > self.level { other } else { self }
    }
}

pub(super) struct Uniformity<'f> {
    function: &'f Function,
    threads: Threads,
    decides_control: Vec<bool>,
    /// The bits in each thread, of values that depend only on the thread's index.
    tables: Vec<Option<Rc<[u64]>>>,
    spreads: Vec<Spread>,
    /// For a loop, the control inside it.
    controls: Vec<Control>,
    /// The jumps so far whose regions are still open.
    escapes: Vec<(Id, Control)>,
    has_changed: bool,
}

impl<'f> Uniformity<'f> {
    pub fn new(function: &'f Function) -> Self {
        let mut this = Self {
            function,
            threads: Threads::of(function),
            decides_control: function.dependencies(|id| matches!(function[id].op, Op::If { .. })),
            tables: vec![None; function.len()],
            spreads: vec![Spread::UNSEEN; function.len()],
            controls: vec![Control::default(); function.len()],
            escapes: Vec::new(),
            has_changed: true,
        };
        while std::mem::take(&mut this.has_changed) {
            this.walk(function.body(), Control::default());
        }
        this
    }

    pub fn of_value(&self, id: Id) -> Level {
        self.spreads[id.index()].level
    }

    /// The largest group whose threads all run an instruction together, or none of them. For a
    /// loop, it is the group that goes round together.
    pub fn of_control(&self, id: Id) -> Level {
        self.controls[id.index()].level
    }

    pub fn check(&self) -> Result<(), Refusal> {
        let function = self.function;
        for id in function.ids() {
            let (needed, group) = match function[id].op {
                Op::Collective(_) => (Level::Block, "block"),
                _ if function[id].is_trusted => continue,
                op if op.needs_whole_warps() => (Level::Warp, "warp"),
                Op::Barrier(_) => (Level::Block, "block"),
                _ => continue,
            };
            if let Control { level, cause: Some(cause) } = self.controls[id.index()]
                && level > needed
            {
                let refusal = Refusal::new(
                    format!("every thread of a {group} must get here together, and some might not"),
                    "Move it out of the branch or loop, or guard the work instead of leaving early. \
                     A vote, such as `any`, makes a condition the same in all threads.",
                );
                let differs = format!("this condition can differ within a {group}");
                return Err(refusal
                    .at(function.line(id), format!("this waits for the whole {group}"))
                    .at(function.line(cause), differs));
            }
            if let Op::Collective(_) = function[id].op {
                self.check_operands(id)?;
            }
        }
        Ok(())
    }

    fn check_operands(&self, id: Id) -> Result<(), Refusal> {
        if self.function.operands(id).iter().all(|&it| self.of_value(it) == Level::Block) {
            return Ok(());
        }
        let refusal = Refusal::new(
            "every thread of a block must name the same tile, and they might not",
            "Work its place out from the arguments, the block's index and what all threads read.",
        );
        Err(refusal.at(self.function.line(id), "the block reaches it here"))
    }

    fn walk(&mut self, range: Range<Id>, mut control: Control) {
        let function = self.function;
        for id in function.statements(range) {
            let earlier = self.escapes.len();
            self.restrict(id, control);
            match function[id].op {
                Op::Block { .. } => self.walk(function.inside(id), control),
                Op::If { .. } => {
                    let level = self.of_value(function.operands(id)[0]);
                    self.walk(
                        function.inside(id),
                        control.join(Control { level, cause: Some(id) }),
                    );
                }
                Op::Loop { .. } => {
                    self.bring(id, id, Control::default());
                    self.walk(function.inside(id), self.controls[id.index()]);
                    // Once some threads have left, or gone round early, later rounds lack them.
                    let parting = self.escapes[earlier..].iter().map(|escape| escape.1);
                    self.restrict(id, parting.fold(control, Control::join));
                }
                Op::Jump(region) => {
                    self.escapes.push((region, control));
                    self.bring(id, region, control);
                }
                Op::Phi { .. } => {}
                _ => {
                    let spread = self.spread(id);
                    self.widen(id, spread);
                }
            }
            if function[id].op.region_end().is_some() {
                self.escapes.retain(|escape| escape.0 != id);
                control =
                    self.escapes[earlier..].iter().fold(control, |all, jump| all.join(jump.1));
            }
        }
    }

    fn restrict(&mut self, id: Id, control: Control) {
        let known = &mut self.controls[id.index()];
        self.has_changed |= control.level > known.level;
        *known = known.join(control);
    }

    fn widen(&mut self, id: Id, spread: Spread) {
        let known = &mut self.spreads[id.index()];
        self.has_changed |= known.join(spread) != *known;
        *known = known.join(spread);
    }

    /// Threads that take different jumps get different values, even if each jump brings one.
    fn bring(&mut self, jump: Id, region: Id, control: Control) {
        let function = self.function;
        for (phi, value) in function.phis(region).zip(function.operands(jump)) {
            let chosen = Spread { zero_bits: 64, ..Spread::at(control.level) };
            self.widen(phi, self.spreads[value.index()].join(chosen));
        }
    }

    fn spread(&mut self, id: Id) -> Spread {
        let function = self.function;
        if let Some(table) = self.table(id) {
            return spread_of(&table);
        }
        let operands = function.operands(id);
        let of = |number: usize| self.spreads[operands[number].index()];
        let level = (0..operands.len()).map(|number| of(number).level).max().unwrap_or_default();
        let plain = Spread::at(level);
        let zeros = |zero_bits: u32| Spread { zero_bits: zero_bits.min(64), ..plain };
        let constant = operands.get(1).and_then(|&operand| function.constant(operand));
        let is_integer = operands.first().is_some_and(|&first| function[first].ty.is_integer());
        match function[id].op {
            Op::Constant(bits) => zeros(bits.trailing_zeros()),
            Op::Special(Special::ThreadIndex(_) | Special::Lane | Special::LanesBefore) => {
                Spread::at(Level::Thread)
            }
            Op::Copy => of(0),
            Op::Cast if is_integer && function[id].ty.is_integer() => {
                let keeps_sign_bit = of(0).varying_bits
                    < function[operands[0]].ty.bits().min(function[id].ty.bits());
                if keeps_sign_bit { of(0) } else { zeros(of(0).zero_bits) }
            }
            Op::Binary(Binary::Add | Binary::Or) if is_integer => {
                let (a, b) = (of(0), of(1));
                let is_apart = a.is_coarser_than(b) || b.is_coarser_than(a);
                if is_apart { a.join(b) } else { zeros(a.join(b).zero_bits) }
            }
            Op::Binary(Binary::Mul) if is_integer => zeros(of(0).zero_bits + of(1).zero_bits),
            Op::Binary(Binary::Shl) => {
                zeros(of(0).zero_bits + constant.unwrap_or(0).min(64) as u32)
            }
            Op::Binary(binary @ (Binary::Shr | Binary::Div)) if is_integer => {
                let dropped = match (binary, constant) {
                    (Binary::Shr, Some(amount)) => amount.min(63) as u32,
                    (_, Some(by @ 1..)) if !function[id].ty.is_signed() => by.trailing_zeros(),
                    _ => return plain,
                };
                if dropped >= of(0).varying_bits {
                    Spread::at(level.min(Level::Warp))
                } else {
                    plain
                }
            }
            Op::Compare(Comparison::Lt | Comparison::Ge)
                if is_integer
                    && of(1).is_coarser_than(of(0))
                    && of(0).varying_bits < function[operands[0]].ty.bits() =>
            {
                Spread::at(level.min(Level::Warp))
            }
            Op::Barrier(Barrier::Any | Barrier::Count) if !function[id].is_trusted => {
                Spread::at(Level::Block)
            }
            Op::Collective(_) if !operands.is_empty() => plain,
            Op::Vote(_) | Op::WarpReduce(_) => Spread::at(Level::Warp),
            Op::Shuffle(Shuffle::Index) if of(1).level <= Level::Warp => {
                Spread::at(of(0).level.min(Level::Warp))
            }
            // Threads that read one place see one value, or else the kernel is refused for a race.
            Op::Read { is_atomic: false }
                if ArrayAccess::new(function, id).array.memory.kind != MemoryKind::Local =>
            {
                plain
            }
            op if op.is_pure() || matches!(op, Op::Part(_) | Op::Array(_) | Op::Check { .. }) => {
                plain
            }
            _ => Spread::at(Level::Thread),
        }
    }

    fn table(&mut self, id: Id) -> Option<Rc<[u64]>> {
        let function = self.function;
        if self.tables[id.index()].is_some() || !self.decides_control[id.index()] {
            return self.tables[id.index()].clone();
        }
        let (op, operands) = (function[id].op, function.operands(id));
        let bits = |operand: Id, thread: usize| match &self.tables[operand.index()] {
            Some(table) => Some(table[thread]),
            None => function.constant(operand),
        };
        let in_thread = |thread| match op {
            Op::Special(Special::ThreadIndex(axis)) => {
                Some(self.threads.index(thread, axis).into())
            }
            _ if op.is_arithmetic() => {
                let typed = operands.iter().map(|&id| Some((function[id].ty, bits(id, thread)?)));
                evaluate(
                    op,
                    function[id].ty,
                    &typed.collect::<Option<smallvec::SmallVec<[_; 3]>>>()?,
                )
            }
            _ => None,
        };
        self.tables[id.index()] = (0..self.threads.count()).map(in_thread).collect();
        self.tables[id.index()].clone()
    }
}

fn spread_of(table: &[u64]) -> Spread {
    let differences = |group: &[u64]| group.iter().fold(0, |all, bits| all | (bits ^ group[0]));
    let in_warps =
        table.chunks(WARP_SIZE as usize).map(differences).fold(0, |all, bits| all | bits);
    Spread {
        level: match (differences(table), in_warps) {
            (0, _) => Level::Block,
            (_, 0) => Level::Warp,
            _ => Level::Thread,
        },
        varying_bits: 64 - in_warps.leading_zeros(),
        zero_bits: table.iter().fold(0, |all, bits| all | bits).trailing_zeros(),
    }
}
