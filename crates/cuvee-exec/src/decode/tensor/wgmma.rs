//! `wgmma`. Each of a warpgroup's four warps computes 16 rows of the result.

use crate::code::{Access, Action, Barrier, BarrierAction, Factor, Kind, Queue, Space};
use crate::decode::lowering::Lowering;
use crate::decode::{Lowered, invalid};
use crate::number::dot::Element;
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    pub(super) fn wgmma(&mut self) -> Lowered {
        match self.modifiers.one_of("mma_async fence commit_group wait_group")? {
            "mma_async" => return self.multiply_async(),
            "fence" => self.signal(Action::ProductFence),
            "commit_group" => self.signal(Action::Commit(Queue::Products)),
            _ => {
                self.wait_for_groups(Queue::Products)?;
                // On a GPU the four warps finish a product together, and one thread may speak for all.
                let barrier =
                    Barrier { action: BarrierAction::Warpgroup, aligned: true, plain: false };
                self.emit(Kind::Barrier(barrier), &[], &[]);
            }
        }
        Ok(())
    }

    fn multiply_async(&mut self) -> Lowered {
        let ([m, n, k], elements) = (self.modifiers.shape()?, self.element_list());
        let [d, a, b] = elements[..] else { return invalid("it needs three types") };
        let selector = self.sparsity(4)?;
        // The operands from the predicate on follow a sparse product's two.
        let (predicate, row_bits) = if selector.is_some() { (5, 512) } else { (3, 256) };
        if m != 64 || k * a.bits() != row_bits || a.bits() == 64 {
            return invalid("there is no such shape for its types");
        }
        let mut product = self.product_of([16, n, k], [d, a, b, d], selector)?;
        let has_registers = matches!(self.operand(1)?, Operand::Vector(_));
        let mut transposed = [false; 2];
        if let Element::Float(_) = a {
            product.negate =
                (self.immediate(predicate + 1)? != 1) != (self.immediate(predicate + 2)? != 1);
            if a.bits() == 8 {
                product.kept_bits = 13;
            }
        }
        if a.bits() == 16 {
            let last = predicate + if has_registers { 3 } else { 4 };
            transposed = [self.immediate(predicate + 3)? != 0, self.immediate(last)? != 0];
        }
        let access = Access { asynchronous: true, ..self.plain_access(Space::Shared, 0, 4, 4) };
        let mut factors = transposed.map(|transposed| Factor::Shared { access, transposed });
        let mut src = vec![self.src(predicate, Type::PREDICATE)?];
        if selector.is_some() {
            src.push(self.src(3, Type::U32)?);
        }
        if has_registers {
            factors[0] = Factor::Registers(4);
            src.extend(self.fragment(1, 4, Type::U32, false)?);
        } else {
            src.push(self.src(1, Type::U64)?);
        }
        src.push(self.src(2, Type::U64)?);
        let dst = self.fragment(0, product.fragments()[0].registers(), Type::U32, true)?;
        src.extend(&dst);
        self.unit.code.is_asynchronous = true;
        self.task(Action::Multiply { product, factors, tracked: Some(Vec::new()) }, dst, src);
        Ok(())
    }
}
