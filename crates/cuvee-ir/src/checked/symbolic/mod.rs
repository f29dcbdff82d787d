//! Describes each integer that an index or a condition depends on as a polynomial, and settles
//! what follows from that: which bounds hold, which values fit in 32 bits, which loops run once.
//!
//! One walk goes through the function in order, and keeps the conditions that led to each place.

mod arithmetic;
mod bounds;
mod facts;
mod loops;
mod polynomial;
mod prover;

pub(super) use bounds::{Verdict, Visit};
pub(super) use polynomial::{Atom, Monomial, Polynomial, gcd};
pub(super) use prover::{Grounds, Meaning, Prover};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assumptions::Oracle;
use super::host::host_values;
use crate::{Function, Id, Op, Type};

/// What is known of an integer.
#[derive(Clone, Debug)]
struct Form {
    /// A polynomial that is equal to it.
    exact: Polynomial,
    /// One that has the same bits. They differ where the arithmetic may have wrapped, and `exact`
    /// is then just an atom.
    wrapped: Polynomial,
}

/// Which 32-bit types hold a 64-bit value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fit {
    pub unsigned: bool,
    pub signed: bool,
}

impl Fit {
    pub fn and(self, other: Self) -> Self {
        Self { unsigned: self.unsigned && other.unsigned, signed: self.signed && other.signed }
    }

    pub fn narrow_type(self) -> Option<Type> {
        if self.unsigned { Some(Type::U32) } else { self.signed.then_some(Type::I32) }
    }
}

/// A jump, as the walk found it.
struct Arrival {
    jump: Id,
    /// What had become known since the start of its region.
    facts: Vec<Polynomial>,
    values: Vec<Option<Polynomial>>,
    fits: Vec<Fit>,
}

/// What the walk found.
#[derive(Default)]
pub(super) struct Findings {
    /// What is to be done about each `Check`, and each `Assert` that cannot fail.
    pub verdicts: FxHashMap<Id, Verdict>,
    /// Each `Read`, `Write` and `Update`.
    pub visits: FxHashMap<Id, Visit>,
    /// The arithmetic that gives what unbounded integers would, and divides nothing negative.
    pub never_wraps: FxHashSet<Id>,
    /// Minimums, maximums and selections that are always the same one of their operands.
    pub same_as: FxHashMap<Id, Id>,
    pub fits: FxHashMap<Id, Fit>,
    /// The loops whose first test fails the second time, each with the `If` of that test.
    pub single_trips: FxHashMap<Id, Id>,
}

impl Findings {
    pub fn fit(&self, id: Id) -> Fit {
        self.fits.get(&id).copied().unwrap_or_default()
    }
}

pub(super) struct Analysis<'f, 'o, 'a> {
    pub function: &'f Function,
    pub prover: Prover<'o, 'a>,
    pub findings: Findings,
    pub is_host: Vec<bool>,
    is_relevant: Vec<bool>,
    /// Whether to find the values that fit in 32 bits, which only the last analysis needs.
    narrows: bool,
    forms: Vec<Option<Form>>,
    /// The open regions, each with the number of facts at its start.
    regions: Vec<(Id, usize)>,
    arrivals: FxHashMap<Id, Vec<Arrival>>,
    /// The phis of loops that turned out not to go in even steps.
    irregular: FxHashSet<Id>,
    steps: FxHashMap<Id, Polynomial>,
}

impl<'f, 'o, 'a> Analysis<'f, 'o, 'a> {
    pub fn new(function: &'f Function, oracle: &'o mut Oracle<'a>, narrows: bool) -> Self {
        let is_root = |id| {
            matches!(
                function[id].op,
                Op::Check { .. } | Op::Assert(_) | Op::If { .. } | Op::Array(_)
            )
        };
        let is_relevant = function.dependencies(is_root);
        let mut this = Self {
            function,
            prover: Prover::new(oracle),
            findings: Findings::default(),
            is_host: host_values(function),
            is_relevant,
            narrows,
            forms: Vec::new(),
            regions: Vec::new(),
            arrivals: FxHashMap::default(),
            irregular: FxHashSet::default(),
            steps: FxHashMap::default(),
        };
        // A counter is taken to go in even steps until its loop shows that it may wrap. All that
        // was concluded from that is then void, and the walk starts again.
        loop {
            let irregular = this.irregular.len();
            this.forms = vec![None; function.len()];
            this.walk(function.body());
            if this.irregular.len() == irregular {
                return this;
            }
            this.prover = Prover::new(this.prover.oracle);
            (this.findings, this.arrivals, this.steps) = Default::default();
        }
    }

    fn walk(&mut self, range: std::ops::Range<Id>) {
        let function = self.function;
        for id in function.statements(range) {
            match function[id].op {
                Op::Block { .. } => self.walk_region(id, |_| {}),
                Op::Loop { .. } => self.walk_loop(id),
                Op::If { .. } => {
                    let condition = function.operands(id)[0];
                    self.walk_region(id, |this| this.assume(condition, true));
                    self.assume(condition, false);
                }
                Op::Jump(region) => self.arrive(id, region),
                Op::Check { span, .. } => self.settle_check(id, span),
                Op::Assert(_) if self.follows(function.operands(id)[0], true, true) => {
                    self.findings.verdicts.insert(id, Verdict::OnHost);
                }
                Op::Read { .. } | Op::Write { .. } | Op::Update(_) => {
                    self.note_visit(id);
                    self.describe(id);
                }
                _ => self.describe(id),
            }
        }
    }

    fn walk_region(&mut self, region: Id, enter: impl FnOnce(&mut Self)) {
        let outer = self.prover.facts.len();
        self.regions.push((region, outer));
        enter(self);
        self.walk(self.function.inside(region));
        self.regions.pop();
        self.prover.facts.truncate(outer);
    }

    fn arrive(&mut self, jump: Id, region: Id) {
        let start = self.regions.iter().find(|open| open.0 == region).expect("it is open").1;
        let (mut values, mut fits) = (Vec::new(), Vec::new());
        for &operand in self.function.operands(jump) {
            let value = self.forms[operand.index()].is_some().then(|| self.exact(operand));
            fits.push(self.fit_here(operand));
            values.push(value);
        }
        let facts = self.prover.facts[start..].to_vec();
        self.arrivals.entry(region).or_default().push(Arrival { jump, facts, values, fits });
    }

    fn form(&self, id: Id) -> &Form {
        self.forms[id.index()].as_ref().expect("the operands of a relevant value are relevant")
    }

    /// A polynomial that is equal to a value wherever that exists, if it is a relevant integer.
    pub fn polynomial(&self, id: Id) -> Option<&Polynomial> {
        self.forms[id.index()].as_ref().map(|form| &form.exact)
    }

    /// Whether all that a polynomial mentions has been computed on the way to an access. What is
    /// known of any other atom need not hold there, and may even contradict the access's own facts.
    pub fn exists_at(&self, polynomial: &Polynomial, access: Id) -> bool {
        let (function, visit) = (self.function, &self.findings.visits[&access]);
        let is_visible = |value: Id| {
            let ends =
                Id::all(function.body().start..value).filter_map(|id| function[id].op.region_end());
            value < access && ends.filter(|&end| end > value).all(|end| end > access)
        };
        let exists = |atom| match &self.prover.knowledge(atom).meaning {
            Meaning::Host(_) | Meaning::ThreadIndex(_) | Meaning::BlockIndex(_) => true,
            &Meaning::Value(id) => is_visible(id),
            &Meaning::Iteration(id) => function.inside(id).contains(&access),
            // Only where it was computed is another divisor known to be positive.
            Meaning::Quotient(a, b) | Meaning::Remainder(a, b) => {
                b.as_constant().is_some() && self.exists_at(a, access)
            }
        };
        let mentioned = || visit.indices.iter().chain(&visit.facts).flat_map(Polynomial::atoms);
        polynomial.atoms().all(|atom| mentioned().any(|it| it == atom) || exists(atom))
    }

    /// The most telling polynomial that is equal to a value here, where more may be known than
    /// where it was computed.
    fn exact(&mut self, id: Id) -> Polynomial {
        let Form { exact, wrapped } = self.form(id).clone();
        let range = self.function[id].ty.range();
        if exact != wrapped && self.prover.is_within(&wrapped, range) { wrapped } else { exact }
    }

    /// Which narrow types hold a value here.
    fn fit_here(&mut self, id: Id) -> Fit {
        let known = self.findings.fit(id);
        let is_wide = matches!(self.function[id].ty, Type::U64 | Type::I64);
        let Some(form) = self.forms[id.index()].clone().filter(|_| self.narrows && is_wide) else {
            return known;
        };
        if known.narrow_type().is_some() {
            return known;
        }
        let fit = self.fit_of(&form.wrapped);
        if fit.narrow_type().is_none() && form.exact != form.wrapped {
            return self.fit_of(&form.exact);
        }
        fit
    }

    fn fit_of(&mut self, value: &Polynomial) -> Fit {
        let (prover, (least, most)) = (&mut self.prover, Type::I32.range());
        if !prover.is_at_most(value, &most.into()) {
            let (low, high) = prover.interval(value).unwrap_or((-1, -1));
            return Fit { unsigned: low >= 0 && high <= u32::MAX.into(), signed: false };
        }
        let unsigned = prover.is_always_at_most(&0.into(), value);
        Fit { unsigned, signed: unsigned || prover.is_at_most(&least.into(), value) }
    }
}
