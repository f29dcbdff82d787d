//! Copies instructions from a finished function into the one that is being recorded.
//!
//! Every pass works this way, and so does inlining. What is copied is folded again on the way.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::build::{self, Label, Session, Value, Variable};
use crate::{Function, Id, Op, Refusal, Type, Unroll};

/// One copy of some instructions of a function.
pub struct Rewriter<'f> {
    /// The function that is copied from.
    pub source: &'f Function,
    values: Vec<Option<Value>>,
    /// Which instructions to copy, unless all.
    is_live: Option<Vec<bool>>,
    regions: FxHashMap<Id, Region>,
    /// Whether copies of trusted instructions are trusted. Only this crate's passes may say so:
    /// the promise was made of the source, and other code could change what it rests on.
    pub(crate) keeps_trust: bool,
    /// Whether the loops that are copied from now on are to stay rolled.
    pub(crate) keeps_loops_rolled: bool,
    /// Phis whose values are carried in a narrower type that holds them all.
    pub(crate) narrow_phis: FxHashMap<Id, Type>,
}

/// The copy of a block or loop, with a variable for each of its phis that is live.
struct Region {
    label: Label,
    variables: Vec<(Id, Variable)>,
}

impl<'f> Rewriter<'f> {
    /// A rewriter that has copied nothing yet.
    pub fn new(source: &'f Function) -> Self {
        let values = vec![None; source.len()];
        let (regions, narrow_phis) = Default::default();
        Self {
            source,
            values,
            is_live: None,
            regions,
            keeps_trust: false,
            keeps_loops_rolled: false,
            narrow_phis,
        }
    }

    /// A rewriter that passes over what nothing depends on.
    pub fn without_dead_code(source: &'f Function) -> Self {
        Self::only(source, source.liveness())
    }

    /// A rewriter that copies only the marked instructions, such as a [slice](Function::slice).
    pub fn only(source: &'f Function, is_copied: Vec<bool>) -> Self {
        Self { is_live: Some(is_copied), ..Self::new(source) }
    }

    /// A new function, like `source` but for the instructions that `replace` takes over.
    ///
    /// It leaves out dead code, and computes no pure value twice.
    pub(crate) fn pass(
        source: &'f Function,
        mut replace: impl FnMut(&mut Self, Id) -> bool,
    ) -> Result<Function, Refusal> {
        let session = Session::like(source);
        Self::for_pass(source).copy(source.body(), &mut replace);
        session.finish()
    }

    /// The rewriter of a pass that records more than the copy, in a session of its own.
    pub(crate) fn for_pass(source: &'f Function) -> Self {
        Self { keeps_trust: true, ..Self::without_dead_code(source) }
    }

    /// What a value of the source has become.
    #[track_caller]
    pub fn value(&self, id: Id) -> Value {
        self.values[id.index()].expect("a value is copied before its uses")
    }

    /// What the operands of an instruction have become.
    pub fn operands(&self, id: Id) -> Vec<Value> {
        self.source.operands(id).iter().map(|&operand| self.value(operand)).collect()
    }

    /// Says what a value of the source has become.
    #[track_caller]
    pub fn define(&mut self, id: Id, value: Value) {
        assert_eq!(self.source[id].ty, value.ty(), "{id} must keep its type");
        self.values[id.index()] = Some(value);
    }

    /// Says what the results of an instruction that has several have become.
    pub fn define_parts(&mut self, id: Id, values: impl IntoIterator<Item = Value>) {
        let source = self.source;
        source.parts(id).zip(values).for_each(|(part, value)| self.define(part, value));
    }

    /// Whether an instruction of the source is one to copy.
    pub fn is_live(&self, id: Id) -> bool {
        self.is_live.as_ref().is_none_or(|is_live| is_live[id.index()])
    }

    /// Copies whole statements, under their own source lines, until no thread is left.
    ///
    /// `replace` sees each instruction first, except for parts and phis. If it returns true, it has
    /// recorded something in its place and [defined](Self::define) its value or its parts.
    pub fn copy(&mut self, range: Range<Id>, replace: &mut dyn FnMut(&mut Self, Id) -> bool) {
        let source = self.source;
        let outer = build::with(|builder| (builder.pinned_line, builder.is_trusted));
        for id in source.statements(range) {
            if !build::is_reachable() {
                break;
            }
            if self.is_live(id) && !matches!(source[id].op, Op::Part(_) | Op::Phi { .. }) {
                build::with(|builder| {
                    builder.is_trusted = outer.1 || source[id].is_trusted && self.keeps_trust;
                    builder.pinned_line = Some(source.line(id));
                });
                if !replace(self, id) {
                    self.copy_one(id, replace);
                }
            }
        }
        build::with(|builder| (builder.pinned_line, builder.is_trusted) = outer);
    }

    /// Copies one statement, without asking `replace` about it but only about what is inside it.
    pub fn copy_one(&mut self, id: Id, replace: &mut dyn FnMut(&mut Self, Id) -> bool) {
        let source = self.source;
        match source[id].op {
            Op::Nop => {}
            Op::End | Op::Phi { .. } | Op::Part(_) => panic!("{id} is no statement"),
            Op::Copy => self.define(id, self.value(source.operands(id)[0])),
            Op::Block { .. } | Op::Loop { .. } => self.copy_peeling(id, replace, &mut |_, _| false),
            Op::If { .. } => {
                let condition = self.value(source.operands(id)[0]);
                match condition.known_bits() {
                    Some(0) => {}
                    Some(_) => self.copy(source.inside(id), replace),
                    None => {
                        build::begin_if(condition);
                        self.copy(source.inside(id), replace);
                        build::end();
                    }
                }
            }
            Op::Jump(region) => {
                let region = &self.regions[&region];
                for &(phi, variable) in &region.variables {
                    variable.set(self.brought(id, phi).cast(self.carried_type(phi)));
                }
                build::jump(region.label);
            }
            _ => self.copy_with(id, &self.operands(id)),
        }
    }

    /// Copies an instruction that is no region and no jump, with these operands.
    pub(crate) fn copy_with(&mut self, id: Id, operands: &[Value]) {
        let (source, line) = (self.source, self.source.line(id));
        let op = build::with(|builder| {
            let mut text = |text| builder.intern(source.text(text));
            match source[id].op {
                Op::Check { span, name } => Op::Check { span, name: text(name) },
                Op::Assert(message) => Op::Assert(text(message)),
                Op::Print(format) => Op::Print(text(format)),
                Op::Ptx(statements) => Op::Ptx(text(statements)),
                op => op,
            }
        });
        let value = build::with(|builder| builder.push(op, source[id].ty, operands, line));
        self.define(id, value);
        for part in source.parts(id) {
            let (op, ty) = (source[part].op, source[part].ty);
            self.define(part, build::with(|builder| builder.push(op, ty, &[value], line)));
        }
    }

    /// What a jump, or the start of a loop, gives to a phi.
    pub fn brought(&self, jump: Id, phi: Id) -> Value {
        let Op::Phi { number, .. } = self.source[phi].op else { panic!("{phi} is no phi") };
        self.value(self.source.operands(jump)[number as usize])
    }

    fn carried_type(&self, phi: Id) -> Type {
        self.narrow_phis.get(&phi).copied().unwrap_or(self.source[phi].ty)
    }

    /// Copies a block or a loop. A loop's first rounds are copied one by one, for as long as `peels`
    /// says so when it is shown the phis of the next.
    pub(crate) fn copy_peeling(
        &mut self,
        id: Id,
        replace: &mut Replace<'_, 'f>,
        peels: &mut dyn FnMut(&mut Self, &mut Replace<'_, 'f>) -> bool,
    ) {
        let carried = self.carry(id);
        loop {
            let (label, is_peeled) = match self.source[id].op {
                Op::Loop { .. } if peels(self, replace) => (build::begin_block(), true),
                Op::Loop { .. } if self.keeps_loops_rolled => {
                    (build::begin_loop(Unroll::Never), false)
                }
                Op::Loop { unroll, .. } => (build::begin_loop(unroll), false),
                _ => (build::begin_block(), false),
            };
            self.copy_region(&carried, label, replace);
            if !is_peeled || !build::is_reachable() {
                break carried.end();
            }
        }
    }

    /// Declares the variables that stand for the phis of a block or a loop.
    pub(crate) fn carry(&mut self, region: Id) -> Carried {
        let is_loop = matches!(self.source[region].op, Op::Loop { .. });
        let declare = |phi: Id| {
            let ty = self.carried_type(phi);
            let first =
                if is_loop { self.brought(region, phi).cast(ty) } else { build::from_bits(ty, 0) };
            (phi, Variable::new(first))
        };
        let phis = self.source.phis(region).filter(|&phi| self.is_live(phi));
        let carried = Carried { region, variables: phis.map(declare).collect() };
        self.read(&carried);
        carried
    }

    /// Gives each phi what its variable holds now.
    pub(crate) fn read(&mut self, carried: &Carried) {
        for &(phi, variable) in &carried.variables {
            self.define(phi, variable.get().cast(self.source[phi].ty));
        }
    }

    /// Copies the inside of a region into one that has just begun, and ends that. The inside of a
    /// loop that is copied into a block is one round of it.
    pub(crate) fn copy_region(
        &mut self,
        carried: &Carried,
        label: Label,
        replace: &mut Replace<'_, 'f>,
    ) {
        self.read(carried);
        self.regions.insert(carried.region, Region { label, variables: carried.variables.clone() });
        self.copy(self.source.inside(carried.region), replace);
        build::end();
        self.read(carried);
    }
}

/// A variable for each live phi of a region of the source.
pub(crate) struct Carried {
    region: Id,
    variables: Vec<(Id, Variable)>,
}

impl Carried {
    /// The live phis.
    pub fn phis(&self) -> impl Iterator<Item = Id> {
        self.variables.iter().map(|&(phi, _)| phi)
    }

    /// Spares later regions from carrying the variables.
    pub fn end(self) {
        if let Some(&(_, first)) = self.variables.first() {
            build::forget_variables_from(first);
        }
    }
}

/// What a copy asks about each instruction.
type Replace<'r, 'f> = dyn FnMut(&mut Rewriter<'f>, Id) -> bool + 'r;
