//! Loads and stores.

use super::lowering::Lowering;
use super::{Access, Field, Kind, Lowered, Order, Slot, Space, invalid};
use crate::code::window;
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    /// Reads `.relaxed` and the like, with its scope.
    pub fn order(&mut self) -> Option<Order> {
        self.modifiers.ignore_scope();
        let name = self.modifiers.any_of("weak volatile relaxed acquire release acq_rel")?;
        Some(match name {
            "weak" => Order::Weak,
            "release" | "acq_rel" => Order::Release,
            _ => Order::Strong,
        })
    }

    /// Drops cache hints, and the policy operand that one of them brings.
    pub fn ignore_cache_hints(&mut self) -> bool {
        let has_policy = self.modifiers.take("L2::cache_hint");
        if has_policy {
            self.ignore_operands();
        }
        self.modifiers.ignore("ca cs lu wb wt nc mmio L1::* L2::*");
        has_policy
    }

    fn transfer(&mut self) -> Lowered<(Space, Order, (Type, usize))> {
        self.ignore_cache_hints();
        let uncached = if self.modifiers.take("cg cv") { Order::Uncached } else { Order::Weak };
        let (order, count) = (self.order().unwrap_or(uncached), self.modifiers.vector_width());
        let ty = self.modifiers.ty()?;
        Ok((self.space(), order, if ty.bits == 128 { (Type::U64, 2 * count) } else { (ty, count) }))
    }

    /// The 32-bit base of an access, if it is an ordinary one to a word of shared memory.
    fn shared_word_base(&mut self, access: &Access, base: Slot, value: Slot) -> Option<Slot> {
        let is_word = (access.element, access.count, value.is_wide()) == (4, 1, false);
        (is_word && access.space == Space::Shared && access.order == Order::Weak)
            .then(|| self.resized(base, false))
    }

    pub fn load(&mut self) -> Lowered {
        let (space, order, (ty, count)) = self.transfer()?;
        let (access, base) = self.access(1, space, order, (ty, count))?;
        let mut dst = [Slot::NONE; 4];
        let mut wanted = Vec::new();
        for (index, element) in self.elements(0, count)?.iter().enumerate().take(dst.len()) {
            dst[index] = self.roomy_target(element, ty)?;
            wanted.extend((!matches!(element, Operand::Sink)).then_some(index));
        }
        // An element that goes to `_` is not read, and may lie outside the buffer.
        if wanted.len() < count && access.space != Space::Param {
            wanted.sort_by_key(|&index| dst[index] == base);
            for index in wanted {
                let offset = access.offset.wrapping_add(index as u64 * u64::from(access.element));
                self.emit(
                    Kind::Load(Access { offset, count: 1, ..access }),
                    &[dst[index]],
                    &[base],
                );
            }
            return Ok(());
        }
        let start = access.offset.wrapping_sub(window::PARAM);
        let in_params = start.saturating_add(access.bytes() as u64) <= self.unit.param_bytes as u64;
        if access.space != Space::Param || base != Slot::NONE || !in_params {
            match self.shared_word_base(&access, base, dst[0]) {
                Some(base) => self.emit(Kind::LoadSharedWord(access), &dst, &[base]),
                None => self.emit(Kind::Load(access), &dst, &[base]),
            }
            return Ok(());
        }
        let (bytes, signed) = (u32::from(access.element), access.signed);
        for (offset, d) in (start as u32..).step_by(bytes as usize).zip(&dst[..count]) {
            self.emit(Kind::Param(Field { offset, bits: bytes * 8, signed }), &[*d], &[]);
        }
        Ok(())
    }

    pub fn store(&mut self) -> Lowered {
        let completes = self.completes_transaction();
        let (space, order, (ty, count)) = self.transfer()?;
        let (access, base) = self.access(0, space, order, (ty, count))?;
        if access.space == Space::Param && base == Slot::NONE {
            return invalid("a kernel's parameters cannot be written");
        }
        let mut src = [base, Slot::NONE, Slot::NONE, Slot::NONE, Slot::NONE];
        for (slot, element) in src[1..].iter_mut().zip(self.elements(1, count)?) {
            *slot = self.value(element, ty)?;
        }
        match self.shared_word_base(&access, base, src[1]) {
            Some(base) => self.emit(Kind::StoreSharedWord(access), &[], &[base, src[1]]),
            None => self.emit(Kind::Store(access), &[], &src),
        }
        if completes {
            let bytes = self.constant(access.bytes() as u64, false);
            self.complete_transaction(2, space, bytes)?;
        }
        Ok(())
    }
}
