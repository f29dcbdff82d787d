//! The ways in which the threads of a grid divide an output among them.

use super::{Choices, Generator, Level, rank};
use crate::program::{
    Argument, Array, Axis, Comparison, Expr, Items, Order, Part, Place, Position,
};
use crate::program::{Statement, TILE, Team, Type, size};

/// The loops and guards that lead each thread to elements of its own.
#[derive(Default)]
struct Division {
    /// From the outside in, each with an empty body.
    around: Vec<(Statement, Level)>,
    /// A second element that the thread owns, if it has one.
    partner: Option<Place>,
}

impl Division {
    fn guard(&mut self, condition: Expr) {
        self.around.push((Statement::when(condition, Vec::new()), Level::Thread));
    }
}

impl Generator {
    pub(super) fn own_outputs(&mut self, to: &mut Vec<Statement>) {
        use Array::*;
        let arrays =
            [Output, Output, Output, Output, OutputMatrix, OutputMatrix, OutputQuads, Segments];
        let (array, mut division) = (self.random.pick(&arrays), Division::default());
        let mut place = self.as_before(array as u64, |this| match array {
            Output => this.divide_list(array, &mut division),
            OutputMatrix => this.divide_matrix(&mut division),
            OutputQuads => {
                let row = this.divide_list(array, &mut division).index;
                let (index, width) = this.random.pick(&[(0, 4), (0, 4), (0, 2), (2, 2), (1, 1)]);
                Place { width, ..array.at_row(row, size(index)) }
            }
            _ => this.divide_rows(array, &mut division),
        });
        if self.random.one_in(6) {
            place.parts.push(Part::Masked);
        }
        to.extend(self.nest(&division.around, place, division.partner));
    }

    fn nest(
        &mut self,
        around: &[(Statement, Level)],
        place: Place,
        partner: Option<Place>,
    ) -> Vec<Statement> {
        let Some(((statement, level), rest)) = around.split_first() else {
            let with_partner = partner.map(|partner| match self.random.bool() {
                true => Statement::Observe(partner.load()),
                false => Statement::Store(partner, place.clone().load()),
            });
            return with_partner.into_iter().chain(self.owning(place)).collect();
        };
        let (mut statement, outer) = (statement.clone(), self.scope.clone());
        self.scope.control = outer.control.max(*level);
        if let Statement::For(numbers, ..) = &statement {
            let counter =
                |&number: &usize| (Expr::Variable(self.variables[number], number), *level);
            self.scope.variables.extend(numbers.iter().map(counter));
            self.scope.loops.push(self.scope.control);
        }
        let mut body = Vec::new();
        if *level < Level::Thread {
            self.perhaps_statement(&mut body);
        }
        body.extend(self.nest(rest, place, partner));
        *statement.bodies()[0] = body;
        self.scope = outer;
        vec![statement]
    }

    /// Writes a place, and perhaps does more with it.
    pub(super) fn owning(&mut self, place: Place) -> Vec<Statement> {
        let mut body = Vec::new();
        self.scope.owned.push(place.clone());
        self.perhaps_statement(&mut body);
        body.push(Statement::Store(place, self.word()));
        self.perhaps_statement(&mut body);
        self.scope.owned.pop();
        body
    }

    fn go_through(&mut self, items: Items, level: Level, division: &mut Division) -> Vec<Expr> {
        let types = match &items {
            Items::Range { start, .. } => vec![start.ty()],
            _ => vec![Type::U64; 2],
        };
        let (numbers, counters) = types.into_iter().map(|ty| self.declare(ty, level)).unzip();
        division.around.push((Statement::For(numbers, items, Vec::new()), level));
        counters
    }

    fn count_to(&mut self, end: Expr, order: Order, division: &mut Division) -> Expr {
        self.stride(size(0).cast(end.ty()), end, size(1), order, division)
    }

    fn stride(
        &mut self,
        start: Expr,
        end: Expr,
        step: Expr,
        order: Order,
        of: &mut Division,
    ) -> Expr {
        let level = if matches!(start, Expr::Binary(..)) { Level::Thread } else { order.level() };
        let items = Items::Range { start, end, step, is_inclusive: false, order };
        self.go_through(items, level, of).remove(0)
    }

    /// A thread's place among all threads along an axis, in some type.
    fn place_in_grid(&mut self, axis: Axis) -> Expr {
        let ty = self.random.pick(&[Type::U64, Type::U64, Type::U64, Type::U32, Type::I32]);
        let [block, thread] = [Position::Block(axis), Position::Thread(axis)].map(Expr::Position);
        block.cast(ty) * u64::from(self.threads[axis as usize]) + thread
    }

    fn own_number(&mut self) -> Expr {
        match self.threads {
            [_, 1, 1] if self.random.bool() => self.place_in_grid(Axis::X),
            _ => Expr::Position(Position::Rank(Team::Grid)) + 0,
        }
    }

    fn divide_list(&mut self, array: Array, division: &mut Division) -> Place {
        let (count, len, n) = (self.count(), array.len(), Expr::Argument(Argument::N));
        let (block, own) = (Expr::Position(Position::BlockNumber), self.own_number());
        let (width, by_grid) = (self.random.pick(&[2, 4]), Order::Shared(Team::Grid));
        let index = match self.random.u8(..22) {
            0..4 => return array.at(self.count_to(len, by_grid, division)),
            4 => {
                let first = self.stride(size(0), len, size(width as u64), by_grid, division);
                return Place { width, parts: vec![Part::Masked], ..array.at(first) };
            }
            5 => {
                let step = Expr::Position(Position::Size(Team::Grid));
                let end = len.cast(own.ty());
                return array.at(self.stride(own, end, step, Order::Rising, division));
            }
            6 => {
                let round = self.count_to(size(width as u64), Order::Rising, division);
                match self.random.bool() {
                    true => block * (count * width as u64) + round * count + rank(),
                    false => own * width as u64 + round,
                }
            }
            7 => {
                division.guard(rank().below(n.clone()));
                block * n + rank()
            }
            8 => len.clone() - 1 - own,
            9 => own * self.random.u64(1..4) + self.number(Level::Launch),
            10 => {
                division.guard(rank().equals(self.random.u64(..count)));
                block
            }
            11 => self.own_index(),
            12 => block * (4 * count) + self.own_index(),
            13 => {
                let row = self.count_to(
                    Expr::Argument(Argument::M),
                    Order::Claimed(Team::Block),
                    division,
                );
                row * n.clone() + self.count_to(n, Order::Shared(Team::Block), division)
            }
            14 => {
                let [x, y] = [Axis::X, Axis::Y].map(|axis| self.place_in_grid(axis));
                division.guard(x.clone().below(n.clone()));
                y * n + x
            }
            15 => {
                let start = block * n.clone();
                let parts = vec![Part::Slice(start.clone(), start + n.clone())];
                let index = self.count_to(n, Order::Shared(Team::Block), division);
                if array.is_list() {
                    return Place { parts, ..array.at(index) };
                }
                index
            }
            16..20 if array.is_list() => {
                let (half, mask) =
                    (len.clone() / 2, self.random.pick(&[n.clone(), size(1), size(6)]));
                let (partner, border) = match self.random.u8(..4) {
                    0 => (own.clone() + half.clone(), half),
                    1 => (own.clone() + n.clone(), n),
                    2 => (len.clone() - 1 - own.clone(), half),
                    _ => (own.clone() ^ mask.clone(), own.clone() ^ mask),
                };
                division.guard(own.clone().below(border));
                division.partner = Some(array.at(partner));
                own
            }
            _ => own,
        };
        if !self.random.one_in(4) {
            division.guard(self.in_range(&index, 1, len));
        }
        array.at(index)
    }

    fn divide_matrix(&mut self, division: &mut Division) -> Place {
        let array = Array::OutputMatrix;
        let [rows, columns] = [0, 1].map(|axis| Expr::Len(array, axis));
        let [row, column] = match self.random.u8(..9) {
            6 => {
                let cells =
                    self.go_through(Items::Cells(array, Team::Grid), Level::Thread, division);
                division.guard(cells[0].clone().below(cells[1].clone()));
                division.partner = Some(array.at_row(cells[1].clone(), cells[0].clone()));
                cells.try_into().unwrap()
            }
            0 | 1 => {
                let cells =
                    self.go_through(Items::Cells(array, Team::Grid), Level::Thread, division);
                cells.try_into().unwrap()
            }
            2 => {
                let corner = self.go_through(Items::Tiles(array), Level::Block, division);
                let (cells, width) = (size((TILE[0] * TILE[1]) as u64), TILE[1] as u64);
                let cell = self.count_to(cells, Order::Shared(Team::Block), division);
                let mut place = array.at_row(cell.clone() / width, cell % width);
                place.parts.insert(0, Part::Tile(corner[0].clone(), corner[1].clone()));
                return place;
            }
            3 => {
                let own = self.own_number().cast(Type::U64);
                division.guard(own.clone().below(rows * columns.clone()));
                let row = own.clone() / columns.clone();
                let column = [own.clone() % columns.clone(), own - row.clone() * columns];
                [row, self.random.pick(&column)]
            }
            4 => {
                let column = self.count_to(columns, Order::Shared(Team::Grid), division);
                let row = self.count_to(rows, Order::Falling, division);
                return Place { parts: vec![Part::Column(column)], ..array.at(row) };
            }
            5 => {
                let [x, y] = [Axis::X, Axis::Y].map(|axis| self.place_in_grid(axis));
                division.guard(
                    y.clone().below(rows).and_then(columns.compare(Comparison::Gt, x.clone())),
                );
                [y, x]
            }
            _ => return self.divide_rows(array, division),
        };
        array.at_row(row, column)
    }

    /// A row or a segment for each block or warp.
    fn divide_rows(&mut self, array: Array, division: &mut Division) -> Place {
        let group = self.group();
        let row = self.count_to(array.len(), Order::Claimed(group), division);
        let len = if array.is_matrix() { Expr::Len(array, 1) } else { Expr::Argument(Argument::N) };
        array.at_row(row, self.count_to(len, Order::Shared(group), division))
    }
}
