//! Writes a function as a PTX module.

mod arithmetic;
mod body;
mod coalesce;
mod control;
mod convert;
mod division;
mod inline;
mod memory;
mod module;
mod operand;
mod threads;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use cuvee_ir::{Binary, Function, Id, Op, Type, Unary, expand_math, unroll_loops};

use body::Body;
use operand::{Operand, REGISTER_CLASSES, class};

/// The text of a PTX module that holds this kernel.
///
/// ```
/// use cuvee_ir::{Target, Type, build};
///
/// let square = build::function("square", Target::Sm75, || {
///     let x = build::pointer_parameter().index(build::thread_index(), 4);
///     x.store(x.load(Type::F32).sqrt());
/// });
/// assert!(cuvee_ptx::emit(&square.unwrap()).contains("sqrt.rn.f32"));
/// ```
///
/// # Panics
///
/// If the function still has a checked operation or a hole. Those are lowered first.
pub fn emit(function: &Function) -> String {
    if let Some(unrolled) = unroll_loops(function) {
        return emit(&unrolled);
    }
    if function.ids().any(|id| matches!(function[id].op, Op::Math(_))) {
        return emit(&expand_math(function));
    }
    let emitter = Emitter::new(function);
    emitter.statements(function.body());
    emitter.module()
}

/// One function on its way to text. Its methods take `&self`, so that calls of them can nest.
struct Emitter<'f> {
    function: &'f Function,
    is_live: Vec<bool>,
    /// Whether something live takes each value. An atomic is live even if its value is not used.
    is_used: Vec<bool>,
    /// Whether anything but arithmetic takes each value, and so could tell two NaNs apart.
    shows_bits: Vec<bool>,
    /// Whether anything takes each value whose low bits depend on its high ones.
    shows_padding: Vec<bool>,
    /// The selections that a load makes, by the parts that they choose.
    fallbacks: HashMap<Id, Id>,
    /// Where each value is, once it has been written.
    values: Vec<Cell<Option<Operand>>>,
    /// The registers that two phis share, and that so change in the middle of a loop's round.
    shared_registers: Vec<Operand>,
    register_counts: [Cell<u32>; REGISTER_CLASSES.len()],
    /// The declarations that the instructions so far need, outside the kernel and inside it.
    globals: RefCell<BTreeSet<String>>,
    locals: RefCell<BTreeSet<String>>,
    body: RefCell<Body>,
}

/// Whether the low bits of its result depend only on those of its operands. A narrow integer that only
/// such operations take need not be cut to its size.
fn wraps(op: Op) -> bool {
    matches!(op, Op::Binary(Binary::Add | Binary::Sub | Binary::Mul))
}

impl<'f> Emitter<'f> {
    fn new(function: &'f Function) -> Self {
        let mut this = Self {
            function,
            is_live: function.liveness(),
            is_used: vec![false; function.len()],
            shows_bits: vec![false; function.len()],
            shows_padding: vec![false; function.len()],
            fallbacks: HashMap::new(),
            values: vec![Cell::new(None); function.len()],
            shared_registers: Vec::new(),
            register_counts: Default::default(),
            globals: RefCell::default(),
            locals: RefCell::default(),
            body: RefCell::default(),
        };
        for id in function.ids().filter(|id| this.is_live[id.index()]) {
            let used: Vec<_> = match function[id].op {
                Op::Jump(region) => this.brought(id, region).map(|(_, value)| value).collect(),
                Op::Loop { .. } => this.brought(id, id).map(|(_, value)| value).collect(),
                _ => function.operands(id).to_vec(),
            };
            let is_numeric = matches!(
                function[id].op,
                Op::Binary(_) | Op::Compare(_) | Op::MulAdd | Op::Approximate(_)
            );
            for value in used {
                this.is_used[value.index()] = true;
                this.shows_bits[value.index()] |= !is_numeric;
                this.shows_padding[value.index()] |= !wraps(function[id].op);
            }
        }
        this.fallbacks = coalesce::fallbacks(function, &this.is_live);
        for (phi, partner) in coalesce::shared_registers(function, &this.is_live) {
            let register = this.value(partner);
            this.values[phi.index()].set(Some(register));
            this.shared_registers.push(register);
        }
        this
    }

    /// Where a value is. A phi or a part gets its register when it is first asked for.
    fn value(&self, id: Id) -> Operand {
        let id = self.function.original(id);
        let (ty, slot) = (self.function[id].ty, &self.values[id.index()]);
        let value = slot.get().unwrap_or_else(|| match self.function[id].op {
            Op::Constant(bits) => Operand::immediate(ty, bits),
            _ => self.register(ty),
        });
        slot.set(Some(value));
        value
    }

    /// A register that nothing has written.
    fn register(&self, ty: Type) -> Operand {
        let count = &self.register_counts[class(ty)];
        Operand::register(ty, count.replace(count.get() + 1))
    }

    /// Appends an instruction, without its `;`.
    fn write(&self, instruction: impl Display) {
        self.body.borrow_mut().push(format!("{instruction};"));
    }

    /// Appends an instruction that has one result, and gives that.
    fn compute(&self, ty: Type, opcode: impl Display, operands: &[Operand]) -> Operand {
        let operands: String = operands.iter().map(|&it| format!(", {}", self.spell(it))).collect();
        let result = self.register(ty);
        self.write(format_args!("{opcode} {result}{operands}"));
        result
    }

    /// The operand as arithmetic takes it, which has no immediates for predicates and halves.
    fn spell(&self, operand: Operand) -> Operand {
        let is_spelled = operand.ty != Type::Bool && !operand.ty.is_half();
        if is_spelled { operand } else { self.in_register(operand) }
    }

    fn in_register(&self, operand: Operand) -> Operand {
        if operand.bits().is_some() { self.copied(operand) } else { operand }
    }

    fn copied(&self, operand: Operand) -> Operand {
        let copy = self.register(operand.ty);
        self.assign(copy, operand);
        copy
    }

    fn assign(&self, to: Operand, from: Operand) {
        self.write(format_args!("mov.{} {to}, {from}", operand::move_suffix(to.ty)));
    }

    /// Writes an instruction that neither starts nor leaves a region.
    fn instruction(&self, id: Id) {
        let (op, ty) = (self.function[id].op, self.function[id].ty);
        let operands: Vec<_> =
            self.function.operands(id).iter().map(|&it| self.value(it)).collect();
        let result = match (op, &operands[..]) {
            (Op::Parameter { number, offset }, []) => self.parameter(number, offset, ty),
            (Op::Special(special), []) => self.special(special),
            (Op::AddressOf(storage), []) => self.address_of(storage, ty),
            (Op::Unary(unary @ (Unary::Neg | Unary::Abs)), &[a])
                if matches!(ty, Type::F32 | Type::F64) && !self.shows_bits[id.index()] =>
            {
                self.sign_of_number(unary, a)
            }
            (Op::Unary(unary), &[a]) => self.unary(unary, a),
            (Op::Binary(binary), &[a, b])
                if wraps(op) && ty.is_integer() && !self.shows_padding[id.index()] =>
            {
                let [a, b] = [a, b].map(|it| self.cast(it, operand::widened(ty)));
                self.binary(binary, a, b).retyped(ty)
            }
            (Op::Binary(binary), &[a, b]) => self.binary(binary, a, b),
            (Op::Compare(comparison), &[a, b]) => self.compare(comparison, a, b),
            (Op::MulAdd, _) => self.arithmetic("mad.lo", "fma.rn", &operands),
            (Op::Select, &[_, loaded, _])
                if self.fallbacks.contains_key(&self.function.operands(id)[1]) =>
            {
                loaded
            }
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::Cast, &[a]) => self.cast(a, ty),
            (Op::Bitcast, &[a]) => self.bitcast(a, ty),
            (Op::BitField, _) => {
                self.compute(ty, format_args!("bfe.{}", operand::wide_suffix(ty)), &operands)
            }
            (Op::PermuteBytes, _) => self.compute(ty, "prmt.b32", &operands),
            (Op::Approximate(function), _) => self.approximate(function, &operands),
            (Op::Barrier(barrier), &[condition]) => self.reducing_barrier(barrier, condition),
            (Op::Shuffle(mode), &[value, lane]) => self.shuffle(mode, value, lane),
            (Op::Vote(vote), &[condition]) => self.vote(vote, condition),
            (Op::MatchAny, &[value]) => self.match_any(value),
            (Op::WarpReduce(reduction), &[value]) => self.reduce_warp(reduction, value),
            (Op::Barrier(barrier), []) => return self.barrier(barrier),
            (Op::Fence(scope), []) => return self.fence(scope),
            (Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. }, _) => {
                return self.access(id, &operands);
            }
            (Op::Print(format), _) => return self.print(id, self.function.text(format), &operands),
            (Op::Ptx(text), _) => return self.inline(id, self.function.text(text), &operands),
            _ => panic!("{op:?} must be lowered before PTX is written"),
        };
        // A cast that needs no instruction gives its operand's own register.
        let may_change = self.shared_registers.iter().any(|it| it.is_same_place(result));
        self.values[id.index()].set(Some(if may_change { self.copied(result) } else { result }));
    }
}
