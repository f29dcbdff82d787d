//! `mov`, which also packs and unpacks vectors.

use super::bits::{OR, SHIFT_LEFT, SHIFT_RIGHT};
use super::lowering::Lowering;
use super::{Lowered, Slot, Vector, invalid};
use crate::parse::{Class, Operand, Type};

impl Lowering<'_, '_, '_> {
    pub fn mov(&mut self) -> Lowered {
        let (count, ty) = (self.modifiers.vector_width(), self.modifiers.ty()?);
        let (to, from) = (self.operand(0)?, self.operand(1)?);
        if count > 1 || ty.bits == 128 {
            let (count, ty) = if ty.bits == 128 { (2, Type::U64) } else { (count, ty) };
            let pieces =
                |operand: &Operand<'_>| matches!(operand, Operand::Vector(v) if v.len() == 4);
            return match (to, from) {
                (Operand::Vector(to), Operand::Vector(from))
                    if count == 2 && to.len() != from.len() =>
                {
                    self.regroup(to, from, pieces(&self.operands[0]), ty)
                }
                _ => self.move_elements(count, ty),
            };
        }
        match (to, from) {
            (Operand::Vector(parts), _) => self.unpack(parts, from, ty),
            (_, Operand::Vector(parts)) => self.pack(to, parts, ty),
            _ => {
                let (d, [a]) = self.uniform(ty)?;
                self.copy(d, a);
                Ok(())
            }
        }
    }

    fn move_elements(&mut self, count: usize, ty: Type) -> Lowered {
        let mut values = Vec::new();
        for element in self.elements(1, count)? {
            let value = self.value(element, ty)?;
            values.push(self.copied(value));
        }
        for (element, value) in self.elements(0, count)?.iter().zip(values) {
            let d = self.target(element, ty)?;
            self.copy(d, value);
        }
        Ok(())
    }

    /// Moves between the two halves of a 128-bit register and four words.
    fn regroup(
        &mut self,
        to: &[Operand<'_>],
        from: &[Operand<'_>],
        unpack: bool,
        half: Type,
    ) -> Lowered {
        match (to, from, unpack) {
            ([_, _, _, _], [_, _], true) => {
                to.chunks(2).zip(from).try_for_each(|(to, from)| self.unpack(to, from, half))
            }
            ([_, _], [_, _, _, _], false) => {
                to.iter().zip(from.chunks(2)).try_for_each(|(to, from)| self.pack(to, from, half))
            }
            _ => invalid("its vectors differ in size"),
        }
    }

    fn unpack(&mut self, parts: &[Operand<'_>], from: &Operand<'_>, ty: Type) -> Lowered {
        let (part_ty, whole) = (part_type(ty, parts.len())?, self.value(from, ty)?);
        for (shift, part) in (0..).step_by(part_ty.bits as usize).zip(parts) {
            let d = self.target(part, part_ty)?;
            match shift {
                0 if whole.is_wide() && !d.is_wide() => self.vector(Vector::Low, d, &[whole]),
                32 => self.vector(Vector::High, d, &[whole]),
                _ => {
                    let shift = self.constant(shift, false);
                    let shifted = self.derived(SHIFT_RIGHT, &[whole, shift]);
                    self.copy(d, shifted);
                }
            }
        }
        Ok(())
    }

    fn pack(&mut self, to: &Operand<'_>, parts: &[Operand<'_>], ty: Type) -> Lowered {
        let (part_ty, d) = (part_type(ty, parts.len())?, self.target(to, ty)?);
        let mut values = Vec::new();
        for part in parts {
            values.push(self.value(part, part_ty)?);
        }
        if part_ty.bits == 32 && d.is_wide() {
            self.vector(Vector::Join, d, &values);
        } else {
            self.concatenate(d, &values, part_ty.bits);
        }
        Ok(())
    }

    /// Sets `d` to the lowest `bits` of each part, with the first part lowest.
    pub fn concatenate(&mut self, d: Slot, parts: &[Slot], bits: u32) {
        let mut whole = self.constant(0, d.is_wide());
        for (index, &part) in parts.iter().enumerate() {
            let part = self.resized(part, d.is_wide());
            let part = self.extended(part, Type { class: Class::Bits, bits, ..Type::U32 });
            let shift = self.constant(index as u64 * u64::from(bits), false);
            whole = match index {
                0 => part,
                _ => {
                    let shifted = self.derived(SHIFT_LEFT, &[part, shift]);
                    self.derived(OR, &[whole, shifted])
                }
            };
        }
        self.copy(d, whole);
    }
}

fn part_type(whole: Type, parts: usize) -> Lowered<Type> {
    match parts {
        1 | 2 | 4 if whole.bits as usize >= 8 * parts => {
            Ok(Type { class: Class::Bits, bits: whole.bits / parts as u32, ..whole })
        }
        _ => invalid("its vector does not divide the type"),
    }
}
