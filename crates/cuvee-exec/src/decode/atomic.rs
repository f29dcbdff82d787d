//! `atom` and `red`.

use super::lowering::Lowering;
use super::{Access, FloatOp, IntegerOp, Kind, Lowered, Order, Scalar, Slot, Space, unsupported};
use crate::number::Mode;
use crate::parse::Type;

pub(super) fn update(operation: &'static str, ty: Type) -> Lowered<Box<Scalar>> {
    let max = operation == "max";
    let integer = |operation| Scalar::Integer(operation, ty);
    let update = match (operation, ty.format().map(Mode::plain)) {
        ("add", Some(mode)) => Scalar::Float(FloatOp::AtomicAdd, mode),
        ("min" | "max", Some(mode)) => {
            Scalar::Float(FloatOp::Extreme { max, keeps_nan: false, by_magnitude: false }, mode)
        }
        (_, Some(_)) => return unsupported("it has no floating-point form"),
        ("add", _) => integer(IntegerOp::Add { subtract: false, saturate: false }),
        ("min" | "max", _) => integer(IntegerOp::Extreme { max, relu: false }),
        ("and", _) => integer(IntegerOp::And),
        ("or", _) => integer(IntegerOp::Or),
        ("xor", _) => integer(IntegerOp::Xor),
        ("inc", _) => integer(IntegerOp::Increment),
        ("dec", _) => integer(IntegerOp::Decrement),
        ("exch", _) => integer(IntegerOp::Exchange),
        _ => integer(IntegerOp::CompareAndSwap),
    };
    Ok(Box::new(update.for_type(ty)))
}

impl Lowering<'_, '_, '_> {
    pub fn atomic(&mut self, returns: bool) -> Lowered {
        let operation = self.modifiers.one_of("add min max and or xor inc dec exch cas")?;
        let completes = self.completes_transaction();
        self.ignore_cache_hints();
        self.modifiers.ignore("noftz");
        let least = if operation == "cas" { Order::Swap } else { Order::Strong };
        let order = self.order().map_or(least, |order| order.max(least));
        let (space, count) = (self.space(), self.modifiers.vector_width());
        let ty = self
            .modifiers
            .ty_in("b16 b32 b64 b128 u32 u64 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2")?;
        if ty.bits == 128 {
            return self.exchange_wide(operation, space, order);
        }
        let address = usize::from(returns);
        let (access, base) = self.access(address, space, order, (ty, 1))?;
        let mut values = Vec::new();
        for element in self.elements(address + 1, count)? {
            let value = self.value(element, ty)?;
            // An earlier element's result could overwrite it.
            values.push(if count > 1 { self.copied(value) } else { value });
        }
        let swap_in = if operation == "cas" { self.src(address + 2, ty)? } else { Slot::NONE };
        for (index, value) in values.into_iter().enumerate() {
            let d = match returns {
                true => self.elements(0, count).and_then(|all| self.target(&all[index], ty))?,
                false => Slot::NONE,
            };
            let offset = access.offset.wrapping_add((index * ty.bytes()) as u64);
            let kind = Kind::Atomic(Access { offset, ..access }, update(operation, ty)?);
            self.emit(kind, &[d], &[base, value, swap_in]);
        }
        if completes {
            let bytes = self.constant(ty.bytes() as u64, false);
            self.complete_transaction(2, space, bytes)?;
        }
        Ok(())
    }

    fn exchange_wide(&mut self, operation: &str, space: Space, order: Order) -> Lowered {
        let compares = match operation {
            "cas" => true,
            "exch" => false,
            _ => return unsupported("it has no 128-bit form"),
        };
        let (access, base) = self.access(1, space, order, (Type::U64, 2))?;
        let (mut dst, mut src) = (Vec::new(), vec![base]);
        for element in self.elements(0, 2)? {
            dst.push(self.target(element, Type::U64)?);
        }
        for &index in if compares { &[3, 2][..] } else { &[2] } {
            for element in self.elements(index, 2)? {
                src.push(self.value(element, Type::U64)?);
            }
        }
        self.emit(Kind::Exchange { access, compares }, &dst, &src);
        Ok(())
    }
}
