//! Turns regions into labels and branches, and phis into moves.
//!
//! A region's label is its id: at the start of a loop, and at the end of a block or an `If`.

use std::ops::Range;

use cuvee_ir::{Id, Op};

use super::Emitter;
use super::body::Guard;

impl Emitter<'_> {
    /// Each live phi of a region, with the value that a jump or the start of a loop gives it.
    pub(super) fn brought(&self, jump: Id, region: Id) -> impl Iterator<Item = (Id, Id)> {
        let phis = self.function.phis(region).zip(self.function.operands(jump).iter().copied());
        phis.filter(|(phi, _)| self.is_live[phi.index()])
    }

    /// The statements of a range that make any code.
    fn with_code(&self, range: Range<Id>) -> impl Iterator<Item = Id> {
        self.function.statements(range).filter(|&id| {
            let op = self.function[id].op;
            let is_silent = matches!(op, Op::Constant(_) | Op::Copy | Op::Phi { .. } | Op::Part(_));
            self.is_live[id.index()] && !is_silent
        })
    }

    pub(super) fn statements(&self, range: Range<Id>) {
        for id in self.with_code(range) {
            self.body.borrow_mut().line = Some(self.function.line(id));
            match self.function[id].op {
                Op::Block { .. } => {
                    self.statements(self.function.inside(id));
                    self.body.borrow_mut().label(id);
                }
                Op::Loop { .. } => {
                    self.pass_values(id, id);
                    self.body.borrow_mut().loop_label(id);
                    self.statements(self.function.inside(id));
                }
                Op::If { .. } => self.branch(id),
                Op::Jump(region) => {
                    self.pass_values(id, region);
                    self.body.borrow_mut().branch(None, region);
                }
                _ => self.instruction(id),
            }
        }
    }

    /// The block that this statement leaves, if it is a jump to one.
    fn left_block(&self, id: Id) -> Option<Id> {
        let Op::Jump(region) = self.function[id].op else { return None };
        matches!(self.function[region].op, Op::Block { .. }).then_some(region)
    }

    /// Writes an `If`.
    ///
    /// Each way's moves stay on that way. Before the branch they would spare one, but the assembler
    /// then keeps a value and its phi in two registers.
    fn branch(&self, id: Id) {
        let (inside, condition) = (self.function.inside(id), self.function.operands(id)[0]);
        let condition = self.in_register(self.value(condition));
        let left = |jump| self.left_block(jump).map(|block| (jump, block));
        let only_jump = self.with_code(inside.clone()).next().and_then(left);
        match only_jump.filter(|&(jump, block)| self.brought(jump, block).next().is_none()) {
            Some((_, block)) => {
                self.body.borrow_mut().branch(Some(Guard { condition, holds: true }), block);
            }
            None => {
                self.body.borrow_mut().branch(Some(Guard { condition, holds: false }), id);
                self.statements(inside);
                self.body.borrow_mut().label(id);
            }
        }
    }

    /// Gives the phis of a region their values, as if all at once.
    fn pass_values(&self, jump: Id, region: Id) {
        let moves = self.brought(jump, region).map(|(phi, it)| (self.value(phi), self.value(it)));
        let mut moves: Vec<_> = moves.filter(|&(to, from)| !to.is_same_place(from)).collect();
        for later in 0..moves.len() {
            let from = moves[later].1;
            if moves[..later].iter().any(|&(to, _)| to.is_same_place(from)) {
                moves[later].1 = self.copied(from);
            }
        }
        moves.into_iter().for_each(|(to, from)| self.assign(to, from));
    }
}
