//! The ways in which a block's threads pass values through shared memory.

use super::{Choices, Generator, Level, rank};
use crate::program::{Array, Axis, Binary, Comparison, Expr, Items, Order, Place, Position};
use crate::program::{SHARED_MATRIX, Statement, Team, Type, WARP, size};

const BARRIER: Statement = Statement::Sync(Team::Block);

impl Generator {
    /// An index that differs in each thread of the block.
    pub(super) fn own_index(&mut self) -> Expr {
        let (count, uniform) = (self.count(), self.number(Level::Block));
        let own = rank().cast(self.random.pick(&[Type::U64, Type::U64, Type::U32, Type::I32]));
        let [x, y] = [Axis::X, Axis::Y].map(|axis| Expr::Position(Position::Thread(axis)));
        match self.random.u8(..16) {
            0 => size(count - 1) - own,
            1 => own ^ self.random.u64(..count),
            2 => (own + uniform) % count,
            3 => own * 2 + self.random.u64(..2),
            4 => own + uniform,
            5 => uniform.cast(Type::U64) - own,
            6 => (own * 5 + uniform) & (count.next_power_of_two() - 1),
            7 => own.clone() % 2 * count.div_ceil(2) + own / 2,
            8 => own.clone() + own.binary(Binary::Shr, 2),
            9 => own + uniform.cast(Type::U64) % 2 * count,
            10 if self.threads[2] == 1 => x * u64::from(self.threads[1]) + y,
            _ => own,
        }
    }

    fn own_shared_place(&mut self) -> Place {
        let (index, width) = (self.own_index(), SHARED_MATRIX[1] as u64);
        match self.random.u8(..10) {
            0 => Place { width: 4, ..Array::SharedQuads.at_row(index, size(0)) },
            1 => Array::SharedQuads.at_row(index, self.number(Level::Thread) & 3),
            2 => Array::SharedMatrix.at_row(rank() / width, rank() % width),
            3 => Place { width: 2, ..Array::Shared.at(index * 2) },
            4 | 5 => Array::Scratch.at(index),
            _ => Array::Shared.at(index),
        }
    }

    /// Reads a value that others have written, and keeps it for later indices and conditions.
    fn read_shared(&mut self, array: Array, to: &mut Vec<Statement>) {
        let level = self.level();
        let place = match self.random.bool() && array.is_list() && level == Level::Thread {
            true => array.at(self.own_index()),
            false => self.place(array, level),
        };
        let value = self.bind(place.load(), level.max(Level::Block), to);
        to.push(Statement::Observe(value));
    }

    /// Adds the barrier that keeps a later write from the reads, where one may follow.
    fn finish_reading(&mut self, to: &mut Vec<Statement>) {
        if !self.scope.loops.is_empty() || !self.random.one_in(3) {
            to.push(BARRIER);
        }
    }

    pub(super) fn exchange(&mut self, to: &mut Vec<Statement>) {
        if self.scope.control > Level::Block {
            return self.use_owned(to);
        }
        let place = self.own_shared_place();
        let (array, write) = (place.array, Statement::Store(place.clone(), self.word()));
        to.push(match self.random.u8(..5) {
            0 => Statement::when(self.condition(Level::Thread), vec![write]),
            1 => Statement::when(rank().equals(0), vec![write]),
            _ => write,
        });
        self.scope.owned.push(place);
        self.perhaps_statement(to);
        self.scope.owned.pop();
        to.push(BARRIER);
        self.read_shared(array, to);
        self.perhaps_statement(to);
        self.finish_reading(to);
    }

    pub(super) fn exchange_in_warp(&mut self, to: &mut Vec<Statement>) {
        if self.scope.control > Level::Warp || !self.has_warps() {
            return self.exchange(to);
        }
        let (array, lane) = (Array::Scratch, Expr::Position(Position::Rank(Team::Warp)));
        let partner = match self.random.u8(..3) {
            0 => rank() ^ self.random.u64(1..WARP),
            1 => rank() / WARP * WARP + (lane + self.random.u64(1..40)) % WARP,
            _ => rank() - lane,
        };
        to.extend([Statement::Store(array.at(rank()), self.word()), Statement::Sync(Team::Warp)]);
        self.perhaps_statement(to);
        let value = self.bind(array.at(partner).load(), Level::Thread, to);
        to.extend([Statement::Observe(value), Statement::Sync(Team::Warp)]);
    }

    /// The block shares out a whole array.
    pub(super) fn fill_and_read(&mut self, to: &mut Vec<Statement>) {
        if self.scope.control > Level::Block {
            return self.use_owned(to);
        }
        let array = self.random.pick(&[Array::Shared, Array::Scratch, Array::SharedMatrix]);
        to.push(self.inside_loop(Level::Thread, |this| {
            let (number, index) = this.declare(Type::U64, Level::Thread);
            let (numbers, items, place) = if array.is_matrix() {
                let (second, column) = this.declare(Type::U64, Level::Thread);
                (
                    vec![number, second],
                    Items::Cells(array, Team::Block),
                    array.at_row(index, column),
                )
            } else {
                let all = Items::range(size(0), array.len(), Order::Shared(Team::Block));
                (vec![number], all, array.at(index))
            };
            Statement::For(numbers, items, this.owning(place))
        }));
        to.push(BARRIER);
        self.read_shared(array, to);
        self.finish_reading(to);
    }

    /// A reduction whose steps halve or double.
    pub(super) fn tree(&mut self, to: &mut Vec<Statement>) {
        if self.scope.control > Level::Block {
            return self.use_owned(to);
        }
        let (array, count, halves) = (Array::Shared, self.count(), self.random.bool());
        let (number, step) = self.declare(Type::U64, Level::Block);
        let (first, goes_on, next, works) = if halves {
            let first = self.random.pick(&[size(count / 2), size(count / 2), array.len() / 2]);
            let goes_on = step.clone().compare(Comparison::Gt, 0);
            (first, goes_on, step.clone() / 2, rank().below(step.clone()))
        } else {
            let works = (rank() % (step.clone() * 2)).equals(0);
            (size(1), step.clone().below(count), step.clone() * 2, works)
        };
        let sum = array.at(rank()).load() + array.at(rank() + step).load();
        let add = Statement::when(works, vec![Statement::Store(array.at(rank()), sum)]);
        to.extend([
            Statement::Store(array.at(rank()), self.word()),
            BARRIER,
            Statement::Assign(number, first),
            Statement::While(goes_on, vec![add, BARRIER, Statement::Assign(number, next)]),
        ]);
        self.read_shared(array, to);
        self.finish_reading(to);
    }

    /// Rounds that write one buffer of several and read another, with one barrier each.
    pub(super) fn take_turns(&mut self, to: &mut Vec<Statement>) {
        if self.scope.control > Level::Block {
            return self.use_owned(to);
        }
        let (array, count, buffers) = (Array::Shared, self.count(), self.random.u64(2..=4));
        let unknown = self.atom(Level::Launch).cast(Type::U64) & 63;
        let rounds = self.random.pick(&[size(3), size(50), unknown]);
        let other = (rank() + self.random.u64(1..4)) % count;
        to.push(self.inside_loop(Level::Block, |this| {
            let (number, round) = this.declare(Type::U64, Level::Block);
            let base = round % buffers * count;
            let mut body = vec![Statement::Store(array.at(base.clone() + rank()), this.word())];
            body.extend([BARRIER, Statement::Observe(array.at(base + other).load())]);
            this.perhaps_statement(&mut body);
            Statement::For(vec![number], Items::range(size(0), rounds, Order::Rising), body)
        }));
        self.finish_reading(to);
    }
}
