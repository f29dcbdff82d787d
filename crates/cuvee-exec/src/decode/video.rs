//! The SIMD video instructions, behind intrinsics such as `__vabsdiffu4`.

use super::lowering::Lowering;
use super::{Lowered, Scalar, Slot, Video, VideoOp, invalid};
use crate::number::Relation;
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
        let operation = match name {
            "add" => VideoOp::Add,
            "sub" => VideoOp::Subtract,
            "avrg" => VideoOp::Average,
            "absdiff" => VideoOp::Difference,
            "min" => VideoOp::Min,
            "max" => VideoOp::Max,
            _ => VideoOp::Compare(Relation::named(self.modifiers.one_of("eq ne lt le gt ge")?)),
        };
        let (saturate, accumulate) = (self.modifiers.take("sat"), self.modifiers.take("add"));
        let (d, written) = self.selected(0, 0..count)?;
        let (a, from_a) = self.selected(1, 0..count)?;
        let (b, from_b) = self.selected(2, count..2 * count)?;
        let c = self.src(3, Type::U32)?;
        let elements = (0..count).filter(|index| written.contains(index));
        let elements =
            elements.map(|index| [index, from_a[index as usize], from_b[index as usize]]).collect();
        let types = [result_ty, a_ty, b_ty];
        let video = Video { operation, types, elements, saturate, accumulate };
        self.scalar(Scalar::Video(video), d, &[a, b, c]);
        Ok(())
    }
}
