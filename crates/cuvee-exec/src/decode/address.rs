//! Addresses: of symbols, in brackets, and between state spaces.

use super::integer::ADD;
use super::lowering::Lowering;
use super::{
    Access, AddressOp, Kind, Lowered, Order, Scalar, Slot, Space, Special, invalid, unsupported,
};

use crate::check::Accessor;
use crate::code::window;
use crate::parse::{Number, Operand, Symbol, Type};

const SPACES: &str =
    "global const local shared shared::cta shared::cluster param param::entry param::func";

fn space_named(name: &str) -> Space {
    match name.split(':').next() {
        Some("shared") => Space::Shared,
        Some("local") => Space::Local,
        Some("param") => Space::Param,
        _ => Space::Global,
    }
}

impl Lowering<'_, '_, '_> {
    pub fn space(&mut self) -> Space {
        self.modifiers.any_of(SPACES).map_or(Space::Generic, space_named)
    }

    /// A symbol's space, and its address there.
    fn locate(&self, symbol: Symbol) -> Lowered<(Space, u64)> {
        let program = self.unit.program;
        let contents = program.module().contents();
        Ok(match symbol {
            Symbol::Shared(index) => (Space::Shared, self.unit.shared_addresses[&index]),
            Symbol::Frame { offset, .. } => (Space::Frame, offset.into()),
            Symbol::Param(offset) => (Space::Param, window::PARAM + u64::from(offset)),
            Symbol::Variable(index) if contents.undefined.contains(&index) => {
                let name = &contents.variables[index as usize].name;
                return invalid(&format!("the module does not define `{name:.200}`"));
            }
            _ => (Space::Global, program.address_of(symbol).unwrap_or(0)),
        })
    }

    pub fn symbol_address(&mut self, symbol: Symbol, offset: u64, wide: bool) -> Lowered<Slot> {
        let (space, address) = self.locate(symbol)?;
        let address = address.wrapping_add(offset);
        if space == Space::Frame {
            let slot = self.temp(wide);
            self.emit(Kind::FrameAddress(address), &[slot], &[]);
            return Ok(slot);
        }
        Ok(self.constant(address, wide))
    }

    /// Describes an access to `count` values of `ty` at operand `index`. Returns its base too.
    pub fn access(
        &mut self,
        index: usize,
        mut space: Space,
        order: Order,
        (ty, count): (Type, usize),
    ) -> Lowered<(Access, Slot)> {
        let inner = match self.operand(index)? {
            Operand::Address(inner) => &**inner,
            Operand::Indexed(parts) => &parts[0],
            _ => return invalid(&format!("operand {} must be an address in brackets", index + 1)),
        };
        let (base, offset) = match *inner {
            Operand::Register(register) => (self.register(register), 0),
            Operand::Sum(register, offset) => (self.register(register), offset),
            Operand::Number(Number::Integer(address)) => (Slot::NONE, address),
            Operand::Symbol(symbol, offset) => {
                let (own, address) = self.locate(symbol)?;
                let in_frame = own == Space::Frame && matches!(space, Space::Local | Space::Param);
                if space != own && space != Space::Generic && !in_frame {
                    return invalid("the variable is in another state space");
                }
                space = own;
                (Slot::NONE, address.wrapping_add(offset))
            }
            _ => return invalid("its address is not a register, a variable or a number"),
        };
        if ty.bits < 8 || ty.bytes() * count > 32 || count > 4 {
            return unsupported("it has no access of this size");
        }
        let access = self.plain_access(space, offset, ty.bytes(), count);
        self.unit.code.polls |= order != Order::Weak;
        Ok((Access { order, signed: ty.is_signed(), ..access }, base))
    }

    pub fn plain_access(
        &mut self,
        space: Space,
        offset: u64,
        element: usize,
        count: usize,
    ) -> Access {
        let code = &mut self.unit.code;
        let mut site = Accessor::NO_SITE;
        if matches!(space, Space::Generic | Space::Shared) {
            code.granule = code.granule.min((element * count).ilog2());
        }
        if !matches!(space, Space::Frame | Space::Local | Space::Param)
            && code.sites.len() < site.into()
        {
            site = code.sites.len() as u16;
            code.sites.push(self.position);
        }
        let (element, count) = (element as u8, count as u8);
        Access {
            space,
            order: Order::Weak,
            offset,
            element,
            count,
            signed: false,
            asynchronous: false,
            site,
        }
    }

    pub fn address_operation(&mut self, operation: &str) -> Lowered {
        let name = self.modifiers.any_of(SPACES);
        if operation == "isspacep" {
            return self.is_in_space(name.unwrap_or_default());
        }
        let ty = self.modifiers.ty_in("u32 u64")?;
        let a = self.src(1, ty)?;
        match operation {
            "cvta" => {
                let base = match name.map(space_named) {
                    Some(Space::Shared) => window::SHARED,
                    Some(Space::Local) => window::LOCAL,
                    Some(_) => 0,
                    None => return invalid("it needs a state space"),
                };
                let base = if self.modifiers.take("to") { base.wrapping_neg() } else { base };
                let d = self.dst(ty)?;
                if base == 0 {
                    self.copy(d, a);
                } else {
                    let base = self.constant(base, a.is_wide());
                    self.by_width(ADD, d, &[a, base]);
                }
            }
            "mapa" => {
                let (d, rank) = (self.dst(ty)?, self.src(2, Type::U32)?);
                self.scalar(Scalar::Address(AddressOp::InBlock), d, &[a, rank]);
            }
            _ => {
                let (d, own) = (self.dst(Type::U32)?, self.own_rank());
                self.scalar(Scalar::Address(AddressOp::Rank), d, &[a, own]);
            }
        }
        Ok(())
    }

    fn own_rank(&mut self) -> Slot {
        let rank = self.temp(false);
        self.emit(Kind::Special(Special::Rank), &[rank], &[]);
        rank
    }

    fn is_in_space(&mut self, name: &'static str) -> Lowered {
        let (d, a, own) = (self.dst(Type::PREDICATE)?, self.src(1, Type::U64)?, self.own_rank());
        let ranges = self.unit.program.constant_memory();
        let question = match name {
            "const" | "global" => AddressOp::IsConstant { inside: name == "const", ranges },
            "shared" | "shared::cta" => AddressOp::IsInOwnBlock,
            _ => AddressOp::IsIn(space_named(name)),
        };
        self.scalar(Scalar::Address(question), d, &[a, own]);
        Ok(())
    }
}
