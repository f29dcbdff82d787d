//! Cuts a kernel down to what a fault needs.

use crate::program::{Expr, Program};

pub fn shrink(mut program: Program, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
    loop {
        let size = program.size();
        let without_statement =
            (0..size.0).rev().flat_map(|number| (0..3).map(move |it| (number, it)));
        for (number, kept_body) in without_statement {
            let mut smaller = program.clone();
            smaller.change_statement(number, |body, place| {
                let kept = body[place].bodies().into_iter().nth_back(2 - kept_body).cloned();
                body.splice(place..=place, kept.unwrap_or_default());
            });
            keep_if_smaller(&mut program, smaller, &mut still_fails);
        }
        for (number, choice) in
            (0..size.1).rev().flat_map(|number| (0..4).map(move |it| (number, it)))
        {
            let mut smaller = program.clone();
            smaller.change_expression(number, |expr| {
                let ty = expr.ty();
                *expr = match choice {
                    0 | 1 => Expr::Constant(ty, choice as u64),
                    _ => expr
                        .operands()
                        .get(choice - 2)
                        .map_or(Expr::Constant(ty, 0), |it| (*it).clone().cast(ty)),
                };
            });
            keep_if_smaller(&mut program, smaller, &mut still_fails);
        }
        if program.size() == size {
            return program;
        }
    }
}

fn keep_if_smaller(
    program: &mut Program,
    mut other: Program,
    fails: &mut impl FnMut(&Program) -> bool,
) {
    if other.size() < program.size() && fails(&other) {
        *program = other;
    }
}
