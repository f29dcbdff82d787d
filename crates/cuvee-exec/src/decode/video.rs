//! The SIMD video instructions, behind intrinsics such as `__vabsdiffu4`.

use super::compare::Relation;
use super::lowering::Lowering;
use super::{Lowered, Slot, invalid};
use crate::number::low_bits;
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    /// An operand, and the elements that its selector names, lowest first.
    fn selected(
        &mut self,
        index: usize,
        default: std::ops::Range<u32>,
    ) -> Lowered<(Slot, Vec<u32>)> {
        let Operand::Selected(register, selector) = *self.operand(index)? else {
            let slot = if index == 0 { self.dst(Type::U32)? } else { self.src(index, Type::U32)? };
            return Ok((slot, default.collect()));
        };
        let count = default.len();
        let digits = selector.chars().rev().map_while(|digit| digit.to_digit(2 * count as u32));
        let elements: Vec<u32> = digits.collect();
        if elements.len() + 1 != selector.len() || index != 0 && elements.len() != count {
            return invalid("a selector does not suit it");
        }
        Ok((self.target(&Operand::Register(register), Type::U32)?, elements))
    }

    pub fn video(&mut self, operation: &str) -> Lowered {
        let name = &operation[1..operation.len() - 1];
        let count = if operation.ends_with('4') { 4 } else { 2 };
        let bits = 32 / count;
        let mut element = || self.modifiers.ty_in("u32 s32").map(|ty| Type { bits, ..ty });
        let result_ty = if name == "set" { Type::U32 } else { element()? };
        let (a_ty, b_ty) = (element()?, element()?);
        let f: Box<dyn Fn(i128, i128) -> i128 + Send + Sync> = match name {
            "add" => Box::new(|a, b| a + b),
            "sub" => Box::new(|a, b| a - b),
            "avrg" => Box::new(|a, b| (a + b + i128::from(a + b >= 0)) >> 1),
            "absdiff" => Box::new(|a, b| (a - b).abs()),
            "min" => Box::new(i128::min),
            "max" => Box::new(i128::max),
            _ => {
                let relation = Relation::named(self.modifiers.one_of("eq ne lt le gt ge")?);
                Box::new(move |a, b| relation.holds(a, b).into())
            }
        };
        let (saturate, accumulate) = (self.modifiers.take("sat"), self.modifiers.take("add"));
        let (d, written) = self.selected(0, 0..count)?;
        let (a, from_a) = self.selected(1, 0..count)?;
        let (b, from_b) = self.selected(2, count..2 * count)?;
        let c = self.src(3, Type::U32)?;
        self.lanes(d, &[a, b, c], move |[a, b, c, _]| {
            let pick = |ty: Type, element: u32| ty.integer((b << 32 | a) >> (element * bits));
            (0..count).filter(|index| written.contains(index)).fold(c, |d, index| {
                let value =
                    f(pick(a_ty, from_a[index as usize]), pick(b_ty, from_b[index as usize]));
                let value = if saturate { result_ty.clamp(value) } else { value } as u64;
                let field = low_bits(bits) << (index * bits);
                if accumulate {
                    d.wrapping_add(value)
                } else {
                    d & !field | value << (index * bits) & field
                }
            })
        });
        Ok(())
    }
}
