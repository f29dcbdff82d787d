//! Operands to slots.

use super::integer::ADD;
use super::lowering::{Lowering, Role};
use super::{Kind, Lowered, Op, Slot, invalid};
use crate::number::low_bits;
use crate::parse::{Class, Number, Operand, Register, Type};

impl<'a> Lowering<'_, '_, 'a> {
    fn fresh(&mut self, wide: bool, role: Role) -> Slot {
        self.roles.push(role);
        Slot::new(self.roles.len() - 1, wide)
    }

    /// A slot for use within the current instruction.
    pub fn temp(&mut self, wide: bool) -> Slot {
        self.fresh(wide, Role::Temporary)
    }

    pub fn register(&mut self, register: Register) -> Slot {
        if let Some(&slot) = self.slots.get(&register.id) {
            return slot;
        }
        let slot = self.fresh(register.bits > 32, Role::Declared);
        self.slots.insert(register.id, slot);
        slot
    }

    pub fn constant(&mut self, value: u64, wide: bool) -> Slot {
        let value = value & low_bits(if wide { 64 } else { 32 });
        if let Some(&slot) = self.constants.get(&(value, wide)) {
            return slot;
        }
        let slot = self.fresh(wide, Role::Invariant);
        self.prologue.push(Op::new(Kind::Constant(value), None, &[slot], &[]));
        self.constants.insert((value, wide), slot);
        slot
    }

    pub fn operand(&mut self, index: usize) -> Lowered<&'a Operand<'a>> {
        self.operands_used = self.operands_used.max(index + 1);
        self.operands.get(index).map_or_else(|| invalid("it has too few operands"), Ok)
    }

    pub fn has_operand(&self, index: usize) -> bool {
        index < self.operands.len()
    }

    /// Marks all operands as seen, for an instruction that has no effect here.
    pub fn ignore_operands(&mut self) {
        self.operands_used = self.operands.len();
    }

    /// The elements of a vector operand, or the one of a scalar.
    pub fn elements(&mut self, index: usize, count: usize) -> Lowered<&'a [Operand<'a>]> {
        match self.operand(index)? {
            Operand::Vector(elements) if elements.len() == count => Ok(elements),
            scalar if count == 1 => Ok(std::slice::from_ref(scalar)),
            _ => invalid(&format!("operand {} must be a vector of {count}", index + 1)),
        }
    }

    /// The slots of a vector operand.
    pub fn fragment(
        &mut self,
        index: usize,
        count: usize,
        ty: Type,
        written: bool,
    ) -> Lowered<Vec<Slot>> {
        let slot = |operand: &Operand<'_>, this: &mut Self| {
            if written { this.target(operand, ty) } else { this.value(operand, ty) }
        };
        self.elements(index, count)?.iter().map(|operand| slot(operand, self)).collect()
    }

    pub fn immediate(&mut self, index: usize) -> Lowered<u64> {
        match self.operand(index)? {
            Operand::Number(Number::Integer(value)) => Ok(*value),
            _ => invalid(&format!("operand {} must be an integer constant", index + 1)),
        }
    }

    fn fitting(&mut self, register: Register, ty: Type) -> Lowered<Slot> {
        if register.bits < ty.bits || (register.bits == 1) != (ty.class == Class::Predicate) {
            return invalid(&format!("a register does not fit the type .{}", ty.name));
        }
        Ok(self.register(register))
    }

    /// The value of `operand`, in a slot as wide as `ty`.
    pub fn value(&mut self, operand: &Operand<'_>, ty: Type) -> Lowered<Slot> {
        let wide = ty.bits > 32;
        let slot = match *operand {
            Operand::Register(register) => self.fitting(register, ty)?,
            Operand::Not(register) => {
                let (predicate, negated) = (self.fitting(register, ty)?, self.temp(false));
                self.invert(negated, predicate);
                negated
            }
            Operand::Sum(register, offset) => {
                let base = self.fitting(register, ty)?;
                self.offset_by(base, offset)
            }
            Operand::Number(number) => self.constant(number.bits_as(ty), wide),
            Operand::Special(name) => self.special(name, wide)?,
            Operand::Symbol(symbol, offset) => self.symbol_address(symbol, offset, wide)?,
            _ => return invalid("an operand is not a value"),
        };
        Ok(self.resized(slot, wide))
    }

    pub fn resized(&mut self, slot: Slot, wide: bool) -> Slot {
        if slot.is_wide() == wide {
            return slot;
        }
        let resized = self.temp(wide);
        self.copy(resized, slot);
        resized
    }

    pub fn offset_by(&mut self, base: Slot, offset: u64) -> Slot {
        let offset = self.constant(offset, base.is_wide());
        self.derived(ADD, &[base, offset])
    }

    pub fn src(&mut self, index: usize, ty: Type) -> Lowered<Slot> {
        let operand = self.operand(index)?;
        self.value(operand, ty)
    }

    /// The destination and `N` sources, all of one type.
    pub fn uniform<const N: usize>(&mut self, ty: Type) -> Lowered<(Slot, [Slot; N])> {
        let mut sources = [Slot::NONE; N];
        self.sources(ty, &mut sources)?;
        Ok((self.dst(ty)?, sources))
    }

    /// Fills `sources` from the operands after the first.
    pub fn sources(&mut self, ty: Type, sources: &mut [Slot]) -> Lowered {
        for (index, source) in sources.iter_mut().enumerate() {
            *source = self.src(index + 1, ty)?;
        }
        Ok(())
    }

    /// A register that is at least as wide as `ty`, as loads and conversions allow.
    pub fn roomy_target(&mut self, operand: &Operand<'_>, ty: Type) -> Lowered<Slot> {
        match *operand {
            Operand::Register(register) => self.fitting(register, ty),
            Operand::Sink => Ok(self.temp(ty.bits > 32)),
            _ => invalid("its destination is not a register"),
        }
    }

    pub fn target(&mut self, operand: &Operand<'_>, ty: Type) -> Lowered<Slot> {
        let slot = self.roomy_target(operand, ty)?;
        if slot.is_wide() == (ty.bits > 32) {
            Ok(slot)
        } else {
            invalid("its destination is too wide")
        }
    }

    pub fn dst(&mut self, ty: Type) -> Lowered<Slot> {
        let operand = self.operand(0)?;
        self.target(operand, ty)
    }

    /// `d` or `d|p`.
    pub fn dst_pair(&mut self, ty: Type) -> Lowered<[Slot; 2]> {
        Ok(match self.operand(0)? {
            Operand::Pair(pair) => {
                [self.target(&pair[0], ty)?, self.target(&pair[1], Type::PREDICATE)?]
            }
            single => [self.target(single, ty)?, Slot::NONE],
        })
    }
}
