//! `atom` and `red`.

use super::float::extreme;
use super::integer::each_half;
use super::lowering::Lowering;
use super::mode::Mode;
use super::{Access, Kind, LaneFn, Lowered, Order, Slot, Space, unsupported};
use crate::number::Format;
use crate::parse::Type;

/// The new value, from the old one, the two operands, and whether the address is in shared memory.
fn update(operation: &'static str, ty: Type) -> Lowered<LaneFn> {
    let max = operation == "max";
    Ok(match (operation, ty.format()) {
        ("add", Some(format)) => each_half(
            ty,
            Box::new(move |[old, b, _, in_shared]| {
                // Only the adder in global memory flushes single-precision subnormals.
                Mode { flush: format == Format::F32 && in_shared == 0, ..Mode::plain(format) }
                    .add(old, b)
            }),
        ),
        ("min" | "max", Some(format)) => each_half(
            ty,
            Box::new(move |[old, b, ..]| {
                format.nearest(extreme(format.decode(old), format.decode(b), max))
            }),
        ),
        (_, Some(_)) => return unsupported("it has no floating-point form"),
        ("add", _) => Box::new(|[old, b, ..]| old.wrapping_add(b)),
        ("min" | "max", _) => {
            Box::new(
                move |[old, b, ..]| if (ty.integer(old) < ty.integer(b)) == max { b } else { old },
            )
        }
        ("and", _) => Box::new(|[old, b, ..]| old & b),
        ("or", _) => Box::new(|[old, b, ..]| old | b),
        ("xor", _) => Box::new(|[old, b, ..]| old ^ b),
        ("inc", _) => Box::new(|[old, limit, ..]| if old >= limit { 0 } else { old + 1 }),
        ("dec", _) => {
            Box::new(|[old, limit, ..]| if old == 0 || old > limit { limit } else { old - 1 })
        }
        ("exch", _) => Box::new(|[_, b, ..]| b),
        _ => Box::new(move |[old, b, c, _]| if ty.integer(old) == ty.integer(b) { c } else { old }),
    })
}

impl Lowering<'_, '_, '_> {
    pub fn atomic(&mut self, returns: bool) -> Lowered {
        let operation = self.modifiers.one_of("add min max and or xor inc dec exch cas")?;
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
