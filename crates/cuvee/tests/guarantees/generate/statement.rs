//! Random statements: assignments, branches, loops, and accesses that cannot race.

use fastrand::Rng;

use super::expression::{COMPARISONS, INTEGERS, OPERATIONS};
use super::{Choices, Generator, Level, rank};
use crate::program::{
    Argument, Array, Binary, Collective, Comparison, Expr, Items, Operand, Order,
};
use crate::program::{Place, REGISTERS, Shuffle, Statement, Team, Type, Update, WARP, size};

/// Adds some statements to a body.
pub type Kind = fn(&mut Generator, &mut Vec<Statement>);

const DEEPEST: u32 = 3;

pub fn some_kinds(random: &mut Rng) -> Vec<Kind> {
    let weighted: [(Kind, usize); 21] = [
        (Generator::define, 3),
        (Generator::reassign, 2),
        (Generator::read_input, 2),
        (Generator::guarded_read, 3),
        (Generator::use_private, 1),
        (Generator::update, 1),
        (Generator::collective, 1),
        (Generator::assert, 1),
        (Generator::sync, 1),
        (Generator::guarded_sync, 2),
        (Generator::branch, 3),
        (Generator::jump, 2),
        (Generator::count_through, 3),
        (Generator::repeat_while, 1),
        (Generator::own_outputs, 6),
        (Generator::exchange, 4),
        (Generator::exchange_in_warp, 2),
        (Generator::fill_and_read, 2),
        (Generator::tree, 1),
        (Generator::take_turns, 1),
        (Generator::reach_anywhere, 2),
    ];
    let chosen = weighted.into_iter().filter(|_| random.u8(..5) < 2);
    let kinds = chosen.flat_map(|(kind, weight)| vec![kind; weight]);
    kinds.chain([Generator::use_owned as Kind]).collect()
}

impl Generator {
    pub(super) fn body(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        let count = match self.scope.depth {
            0 => self.random.usize(1..=4),
            _ => self.random.usize(1..=2),
        };
        (0..count).for_each(|_| self.statement(&mut body));
        body
    }

    pub(super) fn statement(&mut self, to: &mut Vec<Statement>) {
        match self.scope.depth < DEEPEST {
            true => self.random.pick(&self.kinds)(self, to),
            false => self.use_owned(to),
        }
    }

    pub(super) fn perhaps_statement(&mut self, to: &mut Vec<Statement>) {
        if self.random.one_in(3) {
            self.inside(Level::Launch, |this| this.statement(to));
        }
    }

    fn define(&mut self, to: &mut Vec<Statement>) {
        let level = self.level();
        let value = self.number(level);
        let variable = self.bind(value, level, to);
        to.push(Statement::Observe(variable));
    }

    fn reassign(&mut self, to: &mut Vec<Statement>) {
        let control = self.scope.control;
        let mutable = self.scope.variables.iter().filter(|variable| variable.1 >= control);
        let Some((old @ Expr::Variable(ty, number), level)) =
            self.random.choice(mutable.cloned().collect::<Vec<_>>())
        else {
            return self.define(to);
        };
        let new = match self.random.u8(..4) {
            0 => self.number(level).cast(ty),
            1 => old.binary(self.random.pick(&OPERATIONS), self.atom(level)),
            _ => old.binary(self.random.pick(&OPERATIONS), self.constant()),
        };
        to.push(Statement::Assign(number, new));
    }

    fn read_input(&mut self, to: &mut Vec<Statement>) {
        let (array, level) = (self.random.pick(&[Array::Input, Array::InputMatrix]), self.level());
        to.push(Statement::Observe(self.place(array, level).load()));
    }

    fn guarded_read(&mut self, to: &mut Vec<Statement>) {
        let (level, width) = (self.level(), self.random.pick(&[1, 1, 1, 2, 4]));
        let index = self.number(level);
        let index = self.bind(index, level, to);
        let guard = self.in_range(&index, width, Array::Input.len());
        let read = Statement::Observe(Place { width, ..Array::Input.at(index.clone()) }.load());
        to.extend([Statement::when(guard, vec![read]), Statement::Observe(index)]);
    }

    pub(super) fn use_owned(&mut self, to: &mut Vec<Statement>) {
        let Some(place) = self.random.choice(&self.scope.owned).cloned() else {
            return self.read_input(to);
        };
        to.push(match self.random.u8(..6) {
            0 => Statement::Observe(place.load()),
            1 => Statement::Store(place.clone(), place.load() + self.word()),
            _ => Statement::Store(place, self.word()),
        });
    }

    /// Registers and local memory.
    fn use_private(&mut self, to: &mut Vec<Statement>) {
        let (index, other) = (self.atom(Level::Thread), self.number(Level::Thread));
        let other = other & (REGISTERS as u64 - 1);
        if self.random.bool() {
            to.push(Statement::SetRegister(index, self.word()));
            to.push(Statement::Observe(Expr::Register(other.into())));
        } else {
            to.push(Statement::Store(self.place(Array::Local, Level::Thread), self.word()));
            to.push(Statement::Observe(Array::Local.at(other).load()));
        }
    }

    fn update(&mut self, to: &mut Vec<Statement>) {
        use Update::*;
        let (array, usual) = self.as_before(100, |this| {
            let arrays = [Array::Output, Array::OutputMatrix, Array::Scratch, Array::Scratch];
            (this.random.pick(&arrays), this.random.pick(&[Add, Add, Max, Multiply]))
        });
        let (place, value) = (self.place(array, Level::Thread), self.word());
        if self.random.one_in(6) {
            let update = self.random.pick(&[Load, Store, Add, Swap]);
            self.bind(Expr::Atomic(update, place.into(), value.into()), Level::Thread, to);
        } else {
            to.push(Statement::Update(usual, place, value));
        }
        if array == Array::Scratch && self.scope.control <= Level::Block {
            let read = Statement::Observe(array.at(rank()).load());
            to.extend([Statement::Sync(Team::Block), read, Statement::Sync(Team::Block)]);
        }
    }

    /// A team that is all here, if there is one. Now and then it is one that may not be.
    fn whole_group(&mut self) -> Option<Team> {
        match self.scope.control {
            _ if self.random.one_in(10) => Some(self.group()),
            Level::Launch | Level::Block => Some(self.group()),
            Level::Warp if self.has_warps() => Some(Team::Warp),
            _ => None,
        }
    }

    fn collective(&mut self, to: &mut Vec<Statement>) {
        use Collective::*;
        let Some(team) = self.whole_group() else { return };
        let (value, mut level) = (self.word(), Level::Thread);
        let result = if team == Team::Warp && self.random.bool() {
            let mode =
                self.random.pick(&[Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Xor]);
            let lane_level = self.level();
            level = if mode == Shuffle::Index { lane_level.max(Level::Warp) } else { level };
            Expr::Shuffle(mode, [value, self.number(lane_level)].into())
        } else {
            let collective = self.random.pick(&[Any, Count, Sum, Max, InclusiveSum, FromLast]);
            if collective != InclusiveSum {
                level = if team == Team::Warp { Level::Warp } else { Level::Block };
            }
            Expr::Collective(team, collective, value.into())
        };
        let result = self.bind(result, level, to);
        to.push(Statement::Observe(result));
    }

    fn assert(&mut self, to: &mut Vec<Statement>) {
        to.push(Statement::Assert(self.condition(Level::Thread)));
    }

    fn sync(&mut self, to: &mut Vec<Statement>) {
        to.extend(self.whole_group().map(Statement::Sync));
    }

    /// A barrier under a condition that is the same in its team only if the right bits drop out.
    fn guarded_sync(&mut self, to: &mut Vec<Statement>) {
        let Some(team) = self.whole_group() else { return };
        let threads = if team == Team::Warp { WARP } else { self.count() };
        let mut near =
            || self.random.pick(&[threads, threads, threads, 2 * threads, threads / 2, 1]);
        let (spacing, unit) = (near(), near().max(1));
        let (base, limit) = (self.number(Level::Block), self.number(Level::Block));
        let own = base * spacing + rank();
        let own = if self.random.one_in(4) { own.cast(self.random.pick(&INTEGERS)) } else { own };
        let comparison = self.random.pick(&COMPARISONS);
        let condition = match self.random.u8(..4) {
            0 => own.compare(comparison, limit * unit),
            1 => (own.binary(Binary::Shr, u64::from(unit.ilog2())) & 1).equals(0),
            _ => (own / unit).compare(comparison, limit),
        };
        let store = Statement::Update(Update::Add, Array::Scratch.at(rank()), self.word());
        let guarded = Statement::when(condition, vec![Statement::Sync(team), store]);
        to.extend([guarded, Statement::Sync(team)]);
    }

    fn branch(&mut self, to: &mut Vec<Statement>) {
        let level = self.level();
        let (condition, then) = (self.condition(level), self.inside(level, Self::body));
        let otherwise =
            if self.random.bool() { self.inside(level, Self::body) } else { Vec::new() };
        to.push(Statement::If(condition, then, otherwise));
    }

    pub(super) fn jump(&mut self, to: &mut Vec<Statement>) {
        let outwards = self.random.pick(&[0, 0, 0, 0, 1, 2]);
        let (level, jump) = match self.scope.loops.iter().nth_back(outwards) {
            Some(&level) if self.random.bool() => (level, Statement::Break(outwards)),
            Some(&level) => (level, Statement::Continue(outwards)),
            None => (self.level(), Statement::RETURN),
        };
        self.scope.control = self.scope.control.max(level);
        to.push(Statement::when(self.condition(level), vec![jump]));
    }

    fn count_through(&mut self, to: &mut Vec<Statement>) {
        let (mut level, group) = (self.level(), self.group());
        let ty = self.random.pick(&[Type::U8, Type::I32, Type::U32, Type::I64].map(Some));
        let ty = ty.filter(|_| self.random.one_in(3)).unwrap_or(Type::U64);
        let start = if self.random.bool() { size(0) } else { self.number(level) }.cast(ty);
        let end = match self.random.u8(..8) {
            0 | 1 => self.random.pick(&[1, 2, 3, 4, 5, 8, 45]).to_expr(ty),
            2 | 3 => self.random.pick(&[Expr::Argument(Argument::N), Array::Input.len()]).cast(ty),
            4 | 5 => start.clone() + self.constant() % 50,
            6 => start.clone().binary(Binary::SaturatingAdd, self.atom(level) & 7),
            _ => self.number(level).cast(ty),
        };
        let step = match self.random.u8(..8) {
            0 | 1 => size(self.constant().max(1)),
            2 => self.atom(level).cast(Type::U64),
            _ => size(1),
        };
        let order = match self.random.u8(..10) {
            0 => Order::Falling,
            1 => Order::Shared(Team::Grid),
            2 => Order::Shared(group),
            3 => Order::Claimed(group),
            _ => Order::Rising,
        };
        level = level.max(order.level());
        let items = Items::Range { start, end, step, is_inclusive: self.random.one_in(6), order };
        to.push(self.inside_loop(level, |this| {
            let (number, counter) = this.declare(ty, level);
            let mut body = this.body();
            if this.random.bool() {
                let index = counter.binary(this.random.pick(&OPERATIONS[..8]), this.atom(level));
                body.push(Statement::Observe(Array::Input.at(index).load()));
            }
            Statement::For(vec![number], items, body)
        }));
    }

    fn repeat_while(&mut self, to: &mut Vec<Statement>) {
        let level = self.level();
        let (limit, step) = (self.atom(level), self.constant());
        let mut first = self.number(level);
        let (comparison, operation, limit, step) = match self.random.u8(..6) {
            0 => (Comparison::Gt, Binary::Div, size(0), 2),
            1 => (Comparison::Ne, Binary::Shr, size(0), 1),
            2 => (Comparison::Lt, Binary::Mul, limit, 2),
            3 => (Comparison::Gt, Binary::Sub, size(step), step.max(1)),
            _ => (Comparison::Lt, Binary::Add, limit, step.max(1)),
        };
        if operation == Binary::Mul {
            first = first.binary(Binary::Or, 1);
        }
        let counter = self.bind(first, level, to);
        let (Expr::Variable(_, number), mut body) =
            (counter.clone(), self.inside_loop(level, Self::body))
        else {
            unreachable!()
        };
        let next = Statement::Assign(number, counter.clone().binary(operation, step));
        body.insert(self.random.pick(&[0, body.len(), body.len()]), next);
        to.push(Statement::While(counter.compare(comparison, limit), body));
    }

    /// Sound only by luck.
    fn reach_anywhere(&mut self, to: &mut Vec<Statement>) {
        use Array::*;
        let array = self.as_before(101, |this| {
            this.random.pick(&[Shared, Shared, Shared, Output, Output, OutputMatrix, SharedMatrix])
        });
        let place = self.place(array, Level::Thread);
        let access = match self.random.u8(..3) {
            0 => Statement::Observe(place.load()),
            _ => Statement::Store(place, self.word()),
        };
        to.push(match self.random.u8(..4) {
            0 => Statement::when(self.condition(Level::Thread), vec![access]),
            1 => Statement::when(rank().equals(self.atom(Level::Block)), vec![access]),
            _ => access,
        });
    }
}

impl Order {
    pub(super) fn level(self) -> Level {
        match self {
            Self::Rising | Self::Falling => Level::Launch,
            Self::Claimed(Team::Warp) => Level::Warp,
            Self::Claimed(_) => Level::Block,
            Self::Shared(_) => Level::Thread,
        }
    }
}
