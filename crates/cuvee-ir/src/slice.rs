//! Program slices: the part of a function that decides whether some instructions run, and on what.
//!
//! A thread that runs only the slice reaches those instructions as often, in the same order and with
//! the same operands as one that runs the whole function. That is how one warp can run ahead of its
//! block and start its copies.

use crate::{Function, Id, Op};

impl Function {
    /// For each instruction, whether it is a root, or is needed to reach a root with its operands.
    /// [`Rewriter::only`](crate::Rewriter::only) copies those.
    pub fn slice(&self, is_root: impl Fn(Id) -> bool) -> Vec<bool> {
        let parents = self.parents();
        let mut is_needed: Vec<_> = self.ids().map(is_root).collect();
        loop {
            let mut wider = self.dependencies(|id| is_needed[id.index()]);
            for id in self.ids().rev() {
                match self[id].op {
                    Op::Phi { region, .. } => wider[region.index()] |= wider[id.index()],
                    Op::Jump(to) => {
                        wider[id.index()] |= self.jump_matters(id, to, &wider, &parents)
                    }
                    _ => {}
                }
                if let Some(parent) = parents[id.index()] {
                    wider[parent.index()] |= wider[id.index()];
                }
            }
            if wider == is_needed {
                break;
            }
            is_needed = wider;
        }
        // A region must end in its jump, even where that leads past nothing that is needed.
        for id in self.ids().filter(|&id| matches!(self[id].op, Op::Jump(_))) {
            is_needed[id.index()] = parents[id.index()].is_none_or(|it| is_needed[it.index()]);
        }
        is_needed
    }

    /// The innermost region around each instruction.
    fn parents(&self) -> Vec<Option<Id>> {
        let mut open = Vec::new();
        let parent = |id: Id| {
            let parent = if self[id].op == Op::End { open.pop() } else { open.last().copied() };
            open.extend(self[id].op.region_end().map(|_| id));
            parent
        };
        self.ids().map(parent).collect()
    }

    /// Whether a thread that ignored a jump could do something else among the needed instructions.
    fn jump_matters(&self, jump: Id, to: Id, is_needed: &[bool], parents: &[Option<Id>]) -> bool {
        let needed = |id: Id| is_needed[id.index()];
        let around = std::iter::successors(parents[jump.index()], |it| parents[it.index()]);
        let mut loops = around.take_while(|&it| it >= to);
        loops.any(|it| matches!(self[it].op, Op::Loop { .. }) && needed(it))
            || self.phis(to).any(needed)
            || Id::all(jump.next()..self.inside(to).end).any(needed)
    }
}
