//! Small changes, each of which may or may not make a sound kernel unsound.

use super::expression::{COMPARISONS, INTEGERS, OPERATIONS};
use super::{Choices, Generator, Level};
use crate::program::{Argument, Expr, Items, Order, Program, Statement, Team, Type, size};

impl Generator {
    pub(super) fn mutate(&mut self, program: &mut Program) {
        let (statements, expressions) = program.size();
        let variable = |(number, &ty)| (Expr::Variable(ty, number), Level::Block);
        self.scope.variables = self.variables.iter().enumerate().map(variable).collect();
        if expressions > 0 && self.random.u8(..5) < 3 {
            program.change_expression(self.random.usize(..expressions), |expr| {
                *expr = self.mutated(expr.clone()).cast(expr.ty());
            });
        } else if statements > 0 {
            program.change_statement(self.random.usize(..statements), |body, place| {
                self.mutate_statement(body, place);
            });
        }
    }

    fn mutated(&mut self, expr: Expr) -> Expr {
        let level = self.level();
        match (self.random.u8(..10), expr) {
            (0..7, Expr::Compare(_, pair)) => Expr::Compare(self.random.pick(&COMPARISONS), pair),
            (choice, condition) if condition.ty() == Type::Bool => match choice % 2 {
                0 => condition.or_else(self.condition(level)),
                _ => self.condition(level).and_then(condition),
            },
            (0..7, Expr::Constant(ty, bits)) => {
                let near = [bits.wrapping_add(1), bits.wrapping_sub(1), bits << 1, bits >> 1];
                Expr::Constant(ty, self.random.pick(&near) & ty.mask())
            }
            (0..4, Expr::Binary(_, pair)) => {
                let [a, b] = *pair;
                a.binary(self.random.pick(&OPERATIONS), b)
            }
            (0 | 1, _) => self.atom(level),
            (2..5, expr) => expr.cast(self.random.pick(&INTEGERS)),
            (5..8, expr) => expr.binary(self.random.pick(&OPERATIONS), self.constant()),
            (_, expr) => expr.binary(self.random.pick(&OPERATIONS), self.atom(level)),
        }
    }

    fn mutate_statement(&mut self, body: &mut Vec<Statement>, place: usize) {
        let (mut statement, level) = (body.remove(place), self.level());
        let replacement = match (self.random.u8(..10), &mut statement) {
            (0..3, Statement::Sync(_)) if self.has_warps() => vec![Statement::Sync(Team::Warp)],
            (0..4, Statement::If(_, then, _)) => std::mem::take(then),
            (0..4, Statement::For(_, Items::Range { order, is_inclusive, .. }, _)) => {
                let group = self.group();
                let orders =
                    [Order::Shared(Team::Grid), Order::Shared(group), Order::Claimed(group)];
                match self.random.bool() {
                    true => *order = self.random.pick(&orders),
                    false => *is_inclusive ^= true,
                }
                vec![statement]
            }
            (0..3, Statement::Store(place, _)) => {
                place.width = self.random.pick(&[1, 2, 4]);
                vec![statement]
            }
            (0..3, _) => Vec::new(),
            (3 | 4, _) => vec![Statement::when(self.condition(level), vec![statement])],
            (5 | 6, _) => {
                let jumps = [Statement::Break(0), Statement::Continue(0), Statement::Break(1)];
                let jump = vec![self.random.pick(&jumps)];
                let mut both = vec![Statement::when(self.condition(level), jump), statement];
                self.random.shuffle(&mut both);
                both
            }
            (7, _) => {
                let end = self.random.pick(&[size(2), Expr::Argument(Argument::M)]);
                let counter = vec![self.declare(Type::U64, level).0];
                vec![Statement::For(
                    counter,
                    Items::range(size(0), end, Order::Rising),
                    vec![statement],
                )]
            }
            // A second access that is nearly the same as the first.
            (_, Statement::Store(place, _)) => {
                let mut other = place.clone();
                other.index = self.mutated(other.index);
                vec![statement, Statement::Observe(other.load())]
            }
            _ => return body.insert(self.random.usize(..=body.len()), statement),
        };
        body.splice(place..place, replacement);
    }
}
